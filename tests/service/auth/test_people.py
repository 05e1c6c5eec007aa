"""People sign in with their code host, and read what it lets them."""

import asyncio
import logging
from random import Random

import pytest

from codewell.service.auth import standing
from codewell.service.auth.access import authenticate
from codewell.service.core import Session
from codewell.service.repos.catalogue import readable, register
from codewell.service.sync import dispatcher
from tests.support.github import until
from tests.support.host_people import HOSTS
from tests.support.office import SECRET_KEY, hidden_fields, reads
from tests.support.running import COLLABORATOR_TOKEN, mcp_over_http
from tests.support.stored import stored_bytes

pytestmark = pytest.mark.one_database
both_hosts = pytest.mark.parametrize("host", HOSTS, indirect=True)

FIVE_MINUTES, AN_HOUR = 300, 3600


@pytest.fixture(autouse=True)
def unindexed(monkeypatch):
    """Who may read a repository does not depend on its code, which is slow to clone."""
    monkeypatch.setattr(dispatcher, "is_due", lambda *_: False)


async def delivered(office, host, delivery):
    (await host.deliver(office.owner, *delivery)).raise_for_status()


@both_hosts
async def test_only_those_who_are_named_get_in_and_they_read_what_the_host_lets_them(
    office, host, shop, caplog
):
    caplog.set_level(logging.DEBUG, "codewell")
    host.add_project("acme/shop", readers={"ada"})
    host.add_project("acme/till", teams={"sales"})
    host.add_project("acme/vault")
    host.add_project("acme/site", "public")
    host.add_project("acme/wiki", "internal")
    host.join("bob", "acme", "sales")
    host.page_size = 2
    await office.follow(f"{host.key}:acme")
    for name, visibility in (("others/open", "public"), ("others/closed", "private")):
        await register(office.session, f"{host.url}/{host.add_project(name, visibility).name}.git", name)
    await register(office.session, str(shop.path), "folder")

    assert "in no group that this server lets in" in (await office.sign_in(host, "ada", 401)).page.text
    await office.allow(f"{host.key}:acme/Sales")
    await office.sign_in(host, "ada", 401)
    bob = await office.log_in(await office.sign_in(host, "bob"))
    assert await reads(bob) == {"acme/till", "acme/site", "acme/wiki", "others/open"}

    await office.allow(f"{host.key}:acme", repos=["*"])  # it gives only what the host does not have
    ada = await office.log_in(await office.sign_in(host, "ada"))
    assert await reads(ada) == {"acme/shop", "acme/site", "acme/wiki", "others/open", "folder"}
    await office.sign_in(host, "eve", 401)
    await office.allow(f"{host.key}:@eve", role="owner")
    eve = await office.log_in(await office.sign_in(host, "eve"))
    assert await reads(eve) == await reads(office.owner)

    assert (await ada.delete("/api/access", params={"who": f"{host.key}:acme"})).status_code == 403
    (await eve.delete("/api/access", params={"who": f"{host.key}:acme"})).raise_for_status()
    assert (await reads(ada), len(await reads(bob))) == (401, 4)
    states = {one["user"]: one["state"] for one in (await eve.get("/api/access")).json()["people"]}
    assert states[f"{host.key}:@ada"] == "not let in" and states[f"{host.key}:@bob"] == "active"
    assert [action for action, _ in await office.log(f"{host.key}:@ada")] == [
        *("sign-in refused", "sign-in refused", "joined", "gained", "signed in", "connected")
    ]

    shown = [(await eve.get(path)).text for path in ("/access", "/account", "/access/log", "/api/access")]
    everything = (await stored_bytes(office.core)).decode(errors="replace") + caplog.text + "".join(shown)
    assert host.all_tokens and not [token for token in host.all_tokens if token in everything]


@pytest.mark.parametrize("host", ["gitlab"], indirect=True)
async def test_gitlab_shows_more_projects_than_it_lets_one_read(office, host):
    host.add_project("acme/seen-as-guest")
    host.add_project("acme/wiki", "internal")
    host.add_project("acme/site", "public")
    closing = host.add_project("acme/docs", "public", readers={"ada"})
    await office.follow("gitlab:acme")
    await office.allow("gitlab:acme")
    host.external.add("bob")
    host.extras[closing.id] = {"repository_access_level": "private"}
    ada, bob = [await office.log_in(await office.sign_in(host, login)) for login in ("ada", "bob")]
    assert (await reads(ada), await reads(bob)) == ({"acme/wiki", "acme/site", "acme/docs"}, {"acme/site"})

    host.blocked.add("ada")
    await office.wait(FIVE_MINUTES)
    assert await reads(ada) == 401


async def test_a_name_that_changes_hands_takes_neither_a_rule_nor_anyones_identity(office, host):
    host.invited.add("bob")
    await office.allow("github:acme")
    await office.sign_in(host, "bob", 401)
    await office.allow("github:@eve", role="owner")
    first = await office.log_in(await office.sign_in(host, "eve"))
    ada = await office.log_in(await office.sign_in(host, "ada"))

    host.accounts["eva"] = host.accounts.pop("eve")
    host.accounts["eva"].login = "eva"
    host.orgs["acme-corp"] = host.orgs.pop("acme")
    host.orgs["acme-corp"].name = "acme-corp"
    host.join("eve", "acme")  # a new account, in a new organisation
    await office.sign_in(host, "eve", 401)
    host.join("eve", "acme-corp")
    second = await office.log_in(await office.sign_in(host, "eve"))
    await office.wait(FIVE_MINUTES)
    found = [(await one.get("/api/me")).json() for one in (first, second, ada)]
    assert [(me["user"], me["role"]) for me in found] == [
        ("github:@eve", "owner"),
        ("github:@eve#2", "collaborator"),
        ("github:@ada", "collaborator"),
    ]
    # The rule is the first Eve's, and an owner who edits it would mean the second.
    edited = await office.owner.put("/api/access", json={"who": "github:@eve", "role": "owner"})
    assert edited.status_code == 409 and "github:@eva" in edited.text
    warnings = (await office.owner.get("/api/access")).json()["warnings"]
    assert any("`github:acme` lets in `github:acme-corp`" in one for one in warnings)
    for wrong in ("acme", "github:*", "github:acme/*", "gitlab:@*", "oidc:", "oidc:@ada", "oidc:a\0b"):
        assert (await office.owner.put("/api/access", json={"who": wrong})).status_code == 400, wrong


async def test_what_the_host_has_said_holds_although_it_fails_to_say_the_rest(office, host):
    for name in ("acme/shop", "acme/taken-down"):
        host.add_project(name, readers={"ada", "bob"})
    host.join("bob", "acme", "admins")
    await office.follow("github:acme")
    await office.allow("github:acme")
    await office.allow("github:acme/admins", role="owner")
    ada, bob = [await office.log_in(await office.sign_in(host, login)) for login in ("ada", "bob")]

    host.intercept = lambda request: (451, {}) if request.path.endswith("/taken-down") else None
    await office.wait(AN_HOUR)
    assert (await reads(ada), len(await reads(bob))) == ({"acme/shop"}, 2)

    host.intercept = lambda request: (502, {}) if request.path.startswith("/repos/") else None
    host.leave("ada", "acme")
    host.leave("bob", "acme", "admins")
    await office.wait(FIVE_MINUTES)
    assert (await reads(ada), (await bob.get("/api/me")).json()["role"]) == (401, "collaborator")


async def test_a_first_private_repository_goes_to_a_later_pattern_and_to_no_request_under_way(office, host):
    await office.follow("github:acme")
    patterned = await office.token("ci", repos=["acme/*"])
    under_way = Session(office.core, await authenticate(office.core, COLLABORATOR_TOKEN))
    host.add_project("acme/vault")
    await office.follow("github:acme")
    assert (await reads(patterned), await readable(under_way)) == ({"acme/vault"}, [])


async def test_an_answer_counts_only_in_the_browser_that_asked_and_only_once(office, host):
    await office.allow("github:acme")
    asker, other = await office.client(), await office.client()
    wanted = {"provider": "github", "next": "//example.com"}
    at_host = await asker.get("/auth/start", params=wanted, follow_redirects=True)
    await other.get("/auth/start", params=wanted, follow_redirects=True)
    back = (await asker.get(at_host.url.copy_add_param("login", "ada"))).headers["Location"]
    ticket = {"Cookie": f"codewell_sign_in={asker.cookies['codewell_sign_in']}"}

    assert "another browser" in (await other.get(back)).text
    denied = await asker.get(back.replace("code=", "error=access_denied&was="))
    assert denied.status_code == 401 and "access_denied" in denied.text
    assert (await asker.get(back)).headers["Location"] == "/"
    assert (await other.get(back, headers=ticket)).status_code == 401
    assert [(await one.get("/account")).status_code for one in (asker, other)] == [200, 401]
    unknown = await asker.get("/auth/start", params={"provider": "gitlab"}, follow_redirects=True)
    assert unknown.status_code == 404


@pytest.mark.one_database("postgresql")
async def test_replicas_heed_one_delivery_and_spend_a_refresh_token_once(office, host, tmp_path):
    shop = host.add_project("acme/shop", readers={"ada"})
    await office.follow("github:acme")
    await office.allow("github:acme")
    host.person_token_seconds = 1  # so each question needs a refresh
    here = await office.log_in(await office.sign_in(host, "ada"))
    token, keys = here.headers["Authorization"].split()[1], f"{'n' * 32},{SECRET_KEY}"
    there = await office.client(token, await office.replica(CODEWELL_HOME=str(tmp_path / "two")))

    await office.wait(FIVE_MINUTES)
    given = len(host.all_tokens)
    assert await asyncio.gather(*map(reads, [here, there] * 4)) == [{"acme/shop"}] * 8
    assert len(host.all_tokens) == given + 2

    # The delivery comes before the host's API shows the change.
    await delivered(office, host, host.reader_event("ada", shop, False))
    assert await reads(there) == {"acme/shop"}
    host.share(shop, "ada", False)
    await office.wait(standing.UNSETTLED_SECONDS)
    assert await reads(there) == set()

    rekeyed = await office.client(token, await office.replica(CODEWELL_SECRET_KEY=keys))
    await delivered(office, host, host.share(shop, "ada"))
    assert await reads(rekeyed) == {"acme/shop"}
    await office.wait(AN_HOUR)
    assert "CODEWELL_SECRET_KEY" in (await here.get("/api/me")).json()["error"]

    host.withdraw_consent("ada")
    await office.wait(FIVE_MINUTES)
    assert "sign in again" in (await rekeyed.get("/api/me")).json()["error"]
    await office.sign_in(host, "ada")
    assert await reads(there) == {"acme/shop"}

    # Someone who leaves and never comes back is noticed too.
    host.leave("ada", "acme")
    await office.wait(standing.IDLE_SECONDS)
    await office.replica()

    async def is_logged():
        return (await office.log("github:@ada"))[-2:] == [("left", "github:acme"), ("lost", "acme/shop")]

    await until(is_logged)


async def test_a_persons_own_token_never_outranks_them(office, host):
    shop, till = (host.add_project(name, readers={"ada"}) for name in ("acme/shop", "acme/till"))
    host.add_project("acme/vault")
    await office.follow("github:acme")
    await office.allow("github:acme")
    await office.allow("github:@bob", role="owner")
    browser = await office.sign_in(host, "ada")
    ada, bob = await office.log_in(browser), await office.log_in(await office.sign_in(host, "bob"))

    async def make(maker, status=201, **asked):
        made = await maker.post("/api/tokens", json={"user": "owner", **asked})
        assert made.status_code == status, made.text
        return made.is_success and await office.client(made.json()["token"])

    plain, wide, narrow = await make(ada), await make(ada, repos=["*"]), await make(ada, repos=["acme/shop"])
    assert await reads(plain) == await reads(wide) == {"acme/shop", "acme/till"}
    assert (await plain.get("/api/me")).json()["user"] == "github:@ada"
    for asked in ({"role": "owner"}, {"role": "agent"}, {"powers": ["fetch_url"]}):
        await make(ada, 403, **asked)
    await make(ada, 404, repos=["acme/vault"])
    await make(narrow, 403, own=True)
    assert await reads(await office.log_in(narrow)) == {"acme/shop"}
    ids = [one["id"] for one in (await ada.get("/api/tokens")).json()["tokens"]]
    assert (await narrow.put("/api/tokens", json={"id": ids[3], "all": True})).status_code == 403
    await delivered(office, host, host.share(shop, "ada", False))
    assert [await reads(one) for one in (plain, wide, narrow)] == [{till.name}, {till.name}, set()]

    strong = await make(bob, own=True, role="owner", powers=["fetch_url"])
    assert (await strong.get("/api/access")).status_code == 200
    assert (await strong.post("/api/admin/failsafe-message", json={"command": "PING"})).status_code == 401
    await office.allow("github:@bob")
    assert ((await strong.get("/api/access")).status_code, await reads(strong)) == (403, set())
    assert (await bob.delete("/api/tokens", params={"id": ids[1]})).status_code == 404

    form = hidden_fields(await browser.get("/account"), "/tokens/create")
    assert "cannot be a name" in (await browser.post("/tokens/create", data=form | {"name": "a b"})).text
    page = await browser.post("/tokens/create", data=form | {"name": "script", "days": ""})
    assert "shown only this once" in page.text and page.headers["Cache-Control"] == "no-store"
    await browser.post("/tokens/revoke", data=form | {"id": ids[1]})
    assert (await reads(plain), await reads(wide)) == (401, {till.name})
    await office.owner.delete("/api/tokens", params={"id": "github:@ada"})
    assert (await reads(wide), await reads(ada), (await browser.get("/")).status_code) == (401, 401, 401)


@pytest.mark.parametrize(
    "variables",
    [{"CODEWELL_TOOLSETS": "all", "USER_TOKEN_WIDE": "wide-token", "USER_REPOS_WIDE": "*,acme/named"}],
)
async def test_following_an_organisation_opens_its_private_repositories_to_no_earlier_token(
    office, host, shop
):
    for name in ("acme/vault", "acme/named", "acme/by-hand"):
        host.add_project(name)
    host.add_project("acme/site", "public")
    await register(office.session, f"{host.url}/acme/by-hand.git", "acme/by-hand")
    await register(office.session, str(shop.path), "gone")
    plain, patterned = await office.token("plain"), await office.token("patterned", repos=["acme/*"])
    member, wide = await office.client(COLLABORATOR_TOKEN), await office.client("wide-token")
    await office.follow("github:acme")

    open_ones = {"acme/by-hand", "acme/site"}
    assert await reads(plain) == await reads(member) == open_ones | {"gone"}
    assert (await reads(patterned), await reads(wide)) == (open_ones, open_ones | {"gone", "acme/named"})
    for repos, expected in ((["acme/v*", "gone"], {"acme/vault", "gone"}), ([], set())):
        (await office.owner.put("/api/tokens", json={"id": "patterned", "repos": repos})).raise_for_status()
        assert await reads(patterned) == expected
    assert (await office.owner.put("/api/tokens", json={"id": "patterned"})).status_code == 400
    assert (await office.log("patterned"))[-1][1].endswith("from gone, acme/v* to no repositories")

    # Notes outlive their repository, with those who could read it.
    async with mcp_over_http(office.url) as mcp:
        for repo in ("acme/vault", "gone"):
            await mcp.call_tool("archival_memory_insert", {"content": f"gadget of {repo}", "repo": repo})
    await office.owner.delete("/api/code/repos", params={"name": "gone"})
    host.delete(host.named("acme/vault"))
    host.add_project("acme/vault", "public")
    await office.owner.post("/api/orgs/sync", json={})
    assert "acme/vault" in await reads(plain)
    for _ in ("while a namesake is followed", "and after"):
        found = [(await one.get("/api/memory/search?q=gadget")).text for one in (office.owner, plain)]
        assert [("of gone" in text, "of acme/vault" in text) for text in found] == [
            (True, True),
            (True, False),
        ]
        await office.owner.delete("/api/orgs", params={"org": "github:acme"})
    assert await reads(office.owner) == {"acme/by-hand"}


def a_change(host, random):
    login, team = random.choice(["ada", "bob", "eve"]), random.choice(["red", "blue"])
    project, org, does = random.choice(list(host.projects.values())), host.orgs["acme"], random.random()
    if does < 0.3:
        return host.share(project, login, login not in project.readers)
    if does < 0.45:
        return host.share_with_team(project, team, team not in project.teams)
    if does < 0.65:
        return (host.leave if login in org.teams.get(team, ()) else host.join)(login, "acme", team)
    if does < 0.75 or login not in org.members:
        return (host.leave if login in org.members else host.join)(login, "acme")
    if does < 0.9:
        others = sorted({"public", "internal", "private"} - {project.visibility})
        return host.set_visibility(project, random.choice(others))
    return host.rename(project, f"acme/renamed-{host.next_number()}")


@both_hosts
async def test_a_hundred_changes_with_a_third_of_their_deliveries_dropped_end_with_the_same_grants(
    office, host
):
    random, clients = Random(16), {}
    for number in range(6):
        host.add_project(f"acme/repo-{number}")
    await office.follow(f"{host.key}:acme")
    await office.allow(f"{host.key}:acme")

    async def grants_of(login):
        """Someone who has come back signs in again."""
        if login in host.orgs["acme"].members and (
            login not in clients or await reads(clients[login]) == 401
        ):
            clients[login] = await office.log_in(await office.sign_in(host, login))
        return await reads(clients[login]) if login in clients else 401

    async def assert_same_on_both_sides():
        (await office.owner.post("/api/orgs/sync", json={})).raise_for_status()  # for the names alone
        for login in ("ada", "bob", "eve"):
            there = {one.name for one in host.projects.values() if host.may_read(login, one)}
            assert await grants_of(login) == (there if login in host.orgs["acme"].members else 401), login

    await assert_same_on_both_sides()
    dropped, is_behind, heeded = 0, False, 0
    for made in range(1, 101):
        delivery = a_change(host, random)
        if delivery is None or random.random() < 1 / 3:
            dropped, is_behind = dropped + 1, True
        else:
            await delivered(office, host, delivery)
        if made % 4 == 0:
            await office.wait(FIVE_MINUTES if is_behind else 0)
            await assert_same_on_both_sides()
            is_behind, heeded = False, heeded + (not is_behind)
    assert dropped >= 25 and heeded >= 2
