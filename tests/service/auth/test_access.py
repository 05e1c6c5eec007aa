"""The walk finds routes and tools by discovery, so a new one is covered without a change here."""

import re

import pytest

from codewell.app import offered_tools, web_server
from codewell.errors import Misconfigured
from codewell.service.auth.access import authenticate
from codewell.service.auth.tokens import first_owner_token
from codewell.settings import load_settings
from codewell.store import tokens
from tests.support.github import Remote, deliver, settled
from tests.support.github_server import GitHubServer
from tests.support.running import COLLABORATOR_TOKEN, OWNER_TOKEN, http_client, local_session
from tests.support.searching import index
from tests.support.walk import NO_TOKEN_NEEDED, OWN_SECRET, call_route, call_tool, routes_of


@pytest.fixture
def variables():
    with GitHubServer() as github:
        yield {"CODEWELL_TOOLSETS": "all", "CODEWELL_USER_RATE_LIMIT": "off", **github.environment}


async def new_token(http, user, **options):
    return (await http.post("/api/tokens", json={"user": user, **options})).raise_for_status().json()["token"]


@pytest.mark.one_database("postgresql")
async def test_every_route_and_tool_refuses_no_token_a_revoked_one_and_a_missing_grant(
    http, session, server, tmp_path
):
    vault = Remote(
        tmp_path, "acme/vault", {"plan.py": "def classified():\n    return 'canary'\n"}, github_id=2
    )
    vault.push({"plan.py": "def classified():\n    return 'canary', 2\n"})
    await index(session, vault.url, "acme/vault")
    await deliver(http, vault.push({"canary.py": "from plan import classified\n"}))
    await settled(http)
    revoked, limited = (
        await new_token(http, "gone", role="owner"),
        await new_token(http, "dev", repos=["acme/shop"]),
    )
    await http.delete("/api/tokens", params={"id": "gone"})
    routes, tools = routes_of(session.core), list(offered_tools("all").tools.values())
    assert {("POST", "/mcp"), ("GET", "/metrics"), ("GET", "/docs")} <= set(routes) and len(tools) > 8
    guarded = [(method, path) for method, path in routes if path not in NO_TOKEN_NEEDED | OWN_SECRET]
    calls = {f"{m} {p}": lambda http, repo=None, m=m, p=p: call_route(http, m, p, repo) for m, p in guarded}
    calls |= {tool.name: lambda http, repo=None, tool=tool: call_tool(http, tool, repo) for tool in tools}

    for token in (None, revoked):
        async with http_client(server, token) as stranger:
            for name, call in calls.items():
                assert (await call(stranger, "acme/shop"))[0] == 401, name
            for method, path in routes:
                assert path not in OWN_SECRET or (await call_route(stranger, method, path))[0] in (401, 403)

    async with http_client(server, limited) as dev, http_client(server, COLLABORATOR_TOKEN) as member:
        showed_it = set()
        for name, call in calls.items():
            (status, text), (absent_status, absent_text) = (
                await call(dev, "acme/vault"),
                await call(dev, "acme/absent"),
            )
            assert status == absent_status and status < 500 and "canary" not in text, name
            assert not re.search("canary|acme/vault", (await call(dev))[1] + absent_text), name
            if "canary" in (await call(member, "acme/vault"))[1]:
                showed_it.add(name)
            if name in showed_it or "vault" in text:
                assert text.replace("vault", "absent") == absent_text, name
    assert {"GET /api/code/search", "GET /api/code/file", "GET /", "search_code", "read_code"} <= showed_it


async def test_a_stored_token_carries_its_rights_and_is_kept_only_as_a_hash(http, session, server):
    options = {
        "role": "agent",
        "repos": ["ACME/shop"],
        "project": "shop",
        "agent": "ren",
        "powers": ["fetch_url"],
    }
    token = await new_token(http, "Dev", **options)
    caller = await authenticate(session.core, token)
    assert (caller.id, caller.role, caller.project, caller.agent) == ("dev", "agent", "shop", "ren")
    assert caller.powers == {"fetch_url"} and len(caller.grants) == 1
    assert (
        token[3:]
        not in repr(await session.core.database.read(tokens.list_all)) + (await http.get("/api/tokens")).text
    )

    async with (
        http_client(server, token) as dev,
        http_client(server, await new_token(http, "x", days=1e-9)) as late,
    ):
        assert "expired" in (await late.get("/api/code/repos")).json()["error"]
        for method, options in (
            ("GET", {}),
            ("POST", {"json": {"user": "me"}}),
            ("DELETE", {"params": {"id": "x"}}),
        ):
            assert (await dev.request(method, "/api/tokens", **options)).status_code == 403
        await http.delete("/api/code/repos", params={"name": "acme/shop"})
        await index(session, session.core.settings.home.parent / "checkouts/acme/shop", "acme/shop")
        assert (await dev.get("/api/code/repos")).json() == {"repos": []}  # a namesake is not the one granted

    for wrong in (
        {"user": "a b"},
        {"role": "king"},
        {"role": "owner", "repos": []},
        {"days": -1},
        {"powers": ["\0"]},
    ):
        assert (await http.post("/api/tokens", json={"user": "x", **wrong})).status_code == 400


async def test_the_first_owner_token_is_made_once_and_only_without_any_other(environment, session):
    assert await first_owner_token(session.core) is None
    async with local_session(environment, USER_TOKEN_OWNER="", USER_TOKEN_MEMBER="") as bare:
        assert (await authenticate(bare.core, await first_owner_token(bare.core))).role == "owner"
        assert await first_owner_token(bare.core) is None


@pytest.mark.one_database
async def test_the_environment_can_grant_and_its_mistakes_stop_the_start(environment, session, shop):
    granted = (await index(session, shop, "acme/shop")).repo
    for pattern, expected in (("Acme/*", {granted.id}), ("other", set())):
        async with local_session(environment, USER_REPOS_MEMBER=pattern) as limited:
            assert (await authenticate(limited.core, COLLABORATOR_TOKEN)).grants == expected
    for name, value in {
        "USER_ROLE_MEMBER": "king",
        "USER_REPOS_OWNER": "acme/shop",
        "USER_TOKEN_MEMBER": OWNER_TOKEN,
        "CODEWELL_SEARCH_RATE_LIMIT": "fast",
        "CODEWELL_REDIS_URL": "localhost",
        "CODEWELL_AUTO_REGISTER_URL": "https://example.com/",
    }.items():
        async with local_session(environment, **{name: value}) as wrong:
            with pytest.raises(Misconfigured, match=name):
                web_server(wrong.core)


def test_a_list_of_grants_that_is_empty_by_mistake_grants_nothing():
    with pytest.raises(Misconfigured, match="USER_REPOS_GUEST is empty"):
        load_settings({"USER_TOKEN_GUEST": "guest-token", "USER_REPOS_GUEST": " "})
