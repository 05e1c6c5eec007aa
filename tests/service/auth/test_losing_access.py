"""Every route, page and tool, through losing a repository, an outage of the host, and leaving."""

import re
from functools import partial

import pytest

from codewell.app import offered_tools
from tests.support.github import settled
from tests.support.memory import VARIABLES, Member
from tests.support.models import Call, ModelServer
from tests.support.running import mcp_over_http, page_routes
from tests.support.walk import NO_TOKEN_NEEDED, OWN_SECRET, call_route, call_tool, routes_of

OF_OAUTH = re.compile(r"/(\.well-known/.*|authorize|register|revoke|token)")  # see test_connections.py
FAILSAFE = "POST /api/admin/failsafe-message"  # it takes no person's token

# A route or tool must take the walk's arguments, or it has only been seen to refuse them. Give a new one what it
# needs below, or name it here if what it is about can never belong to a repository.
ABOUT_NO_REPOSITORY = re.compile(
    r"jotting|skill|phase|gate|work_item|qa_evidence|portrait|core_memory|block|project_state|fetch_url|consent"
    r"|tokens|/api/access|/api/orgs|letta-import|/agents/remove|POST /api/memory/transcripts|POST /mcp"
)
ARGUMENTS = {
    **dict.fromkeys(("message", "anchor", "problem_solved", "next_move_enabled", "content"), "classified"),
    "signal_type": "texture",
    "subject": "project",
    "project_slug": "default",
    "entry_type": "decisions_log",
    "agent": "assistant",
    "seen": 1,
    "expected": 1,
    "version": 1,
}
OWN_ARGUMENTS = {
    "impact": {"symbol": None},
    "POST /impact": {
        "base": None,
        "head": None,
        "symbol": None,
        "diff": "--- /dev/null\n+++ b/b.py\n@@ -0,0 +1 @@\n+b = 1\n",
    },
}


@pytest.fixture
def model():
    with ModelServer() as model:
        yield model


@pytest.fixture
def variables(model):
    return VARIABLES | model.environment


async def plant_notes(url):
    """Returns their ids, by the parameters that take them."""
    about, said = {"repo": "acme/vault"}, "classified canary"
    async with mcp_over_http(url) as client:
        owner = Member(client)
        lesson = await owner.record_lesson(
            kind="gotcha", trigger=said, action=said, anchor="classified", **about
        )
        talk, other = [await owner.create_conversation(title=said, **about) for _ in range(2)]
        passage = await owner.archival_memory_insert(content=said, **about)
        card = await owner.create_notecard(text=said, **about)
        touchstone = await owner.record_touchstone(
            touchstone_type="work", title=said, problem_solved=said, next_move_enabled=said, **about
        )
        work = await owner.open_session(title="Work")
        closed = await owner.close_session(session_id=work["id"], summary=said, decisions=[said], **about)
        await owner.write_doc(name="x", content=said, **about)
        await owner.write_component(name="x", description=said, **about)
        await owner.write_signal(signal_type="texture", subject="project", content=said, **about)
        await owner.append_t4_entry(project_slug="default", entry_type="decisions_log", content=said, **about)
        [anchor] = (await owner.get_record(record_id=lesson["id"]))["anchors"]
    records = {"record": lesson, "lesson": lesson, "conversation": talk, "target": other, "passage": passage}
    records |= {"notecard": card, "touchstone": touchstone, "session": work, "item": closed["items"][0]}
    return {f"{name}_id": record["id"] for name, record in (records | {"anchor": anchor}).items()}


class Walk:
    """Pages are read with the cookie, and all else is called with a token. Reads come before writes."""

    def __init__(self, core, browser, client):
        self.readers_of_code, reads, writes = set(), {}, {}
        pages = {(method, route.path) for route in page_routes(core) for method in route.methods}
        for method, path in routes_of(core):
            name, is_page = f"{method} {path}", (method, path) in pages
            if path not in NO_TOKEN_NEEDED | OWN_SECRET and not OF_OAUTH.fullmatch(path) and name != FAILSAFE:
                http = browser if is_page and method == "GET" else client
                (reads if method == "GET" else writes)[name] = partial(
                    call_route, http, method, path, is_form=is_page
                )
            if name.startswith("GET /api/code/"):
                self.readers_of_code.add(name)
        for tool in offered_tools("all").tools.values():
            (reads if tool.read_only else writes)[tool.name] = partial(call_tool, client, tool)
        self.readers_of_code |= {tool.name for tool in offered_tools("code").tools.values()}
        self._ways = reads | writes

    async def answers(self, repo=None, **ids):
        """The status and the text of each."""
        answers = {}
        for name, call in self._ways.items():
            own = {
                key: value
                for part, some in OWN_ARGUMENTS.items()
                if part in name
                for key, value in some.items()
            }
            answers[name] = await call(repo, **ARGUMENTS | ids | own)
        return answers


def those(answers, test):
    return {name for name, (status, text) in answers.items() if test(status, text)}


def assert_none(answers, test):
    errors = {
        name: re.findall(r'"error":"[^"]*|role="alert".{300}', answers[name][1], re.DOTALL)
        for name in those(answers, test)
    }
    assert not errors, "\n".join(f"{name} {answers[name][0]} {errors[name]}" for name in errors)


def refuses_its_arguments(status, text):
    """A conflict has found its record, and what is for owners alone she never had."""
    is_refused = status in (400, 404) or re.search('"code":"(invalid_input|not_found)"', text)
    return status >= 500 or (is_refused and "there is no tool" not in text)


@pytest.mark.one_database
async def test_every_route_tool_and_page_follows_the_host(office, host, model):
    host.add_project("acme/shop", readers={"ada"})
    vault = host.add_project("acme/vault", files={"plan.py": "def classified(): ...\n"}, readers={"ada"})
    caller = "from plan import classified\n\nclassified()\n"
    host.push(vault, {"plan.py": "def classified():\n    return 'canary'\n", "canary.py": caller})
    await office.follow("github:acme")
    await settled(office.owner)
    await office.allow("github:acme")
    browser = await office.sign_in(host, "ada")
    walk = Walk(office.core, browser, await office.log_in(browser))
    secret = f"canary|{vault.git.head[:7]}"

    model.will(Call("read_code", path="plan.py", repo="acme/vault"), *["It is the canary."] * 20)
    before = await walk.answers("acme/vault", **await plant_notes(office.url))
    assert_none(
        {name: before[name] for name in before if not ABOUT_NO_REPOSITORY.search(name)}, refuses_its_arguments
    )
    showed = those(before, lambda status, text: re.search(secret, text) or status == 403)
    assert walk.readers_of_code | {"GET /", "GET /memory", "search_memory", "POST /api/send"} <= showed
    assert "acme/vault" in before["GET /metrics"][1] and "canary" in model.asked[1].text

    ids = await plant_notes(office.url)  # the walk has deleted some
    (await host.deliver(office.owner, *host.share(vault, "ada", False))).raise_for_status()
    model.script.clear()
    model.asked.clear()
    model.will(Call("read_code", path="plan.py", repo="acme/vault"), *["I cannot tell."] * 20)
    named = await walk.answers("acme/vault", **ids)
    assert_none(named, lambda status, text: status >= 500 or re.search(secret, text))

    host.outage = True
    await office.wait(3000)
    unnamed = await walk.answers(**ids)
    assert_none(unnamed, lambda status, text: status in (500, 503) or re.search(f"{secret}|acme/vault", text))
    assert "acme/shop" in unnamed["search_code"][1] and "acme/shop" in unnamed["GET /metrics"][1]
    assert len(model.asked) > 4 and not [asked for asked in model.asked if re.search(secret, asked.text)]

    await office.wait(600)
    lapsed = await walk.answers("acme/shop", **ids)
    assert_none(lapsed, lambda status, text: status != 503 or "has not confirmed your access" not in text)
    host.outage = False
    await office.wait(10)
    assert (await browser.get("/code?repo=acme/shop")).status_code == 200

    # What a delivery has put in doubt does not hold through an outage.
    leaving, host.outage = host.leave("ada", "acme"), True
    (await host.deliver(office.owner, *leaving)).raise_for_status()
    assert (await browser.get("/code?repo=acme/shop")).status_code == 503
    host.outage = False
    await office.wait(10)
    assert_none(await walk.answers("acme/shop", **ids), lambda status, _text: status != 401)
