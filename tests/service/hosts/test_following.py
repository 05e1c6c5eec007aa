"""Listings alone decide what is registered, so most of these run no job."""

import asyncio
import subprocess
import sys
import time
from dataclasses import replace
from random import Random

import pytest
from sqlalchemy import create_engine

from codewell import migrations
from codewell.app import offered_tools
from codewell.errors import Forbidden, InvalidInput, NotFound, SourceError
from codewell.model.hosts import ListingChange
from codewell.model.orgs import AddOrgRequest, RemoveOrgRequest, SyncOrgsRequest
from codewell.model.status import AddRepoRequest, RemoveRepoRequest
from codewell.service.callers import Caller, Role
from codewell.service.core import JobQueue
from codewell.service.hosts import listing
from codewell.service.hosts.orgs import add_org, list_orgs, remove_org, sync_orgs
from codewell.service.hosts.reconciling import reconcile
from codewell.service.repos import catalogue, hints
from codewell.service.repos.registration import add_repo, remove_repo
from codewell.service.repos.snapshots import open_snapshots
from codewell.service.sync import dispatcher, job
from codewell.store import orgs, syncs
from tests.support import host_changes
from tests.support.github import settled, until
from tests.support.hosts import host, hurried, listed, on_github, on_gitlab, registered, variables
from tests.support.running import COLLABORATOR_TOKEN, http_client, local_session, serving
from tests.support.searching import paths

__all__ = ["host", "hurried", "variables"]

one_database = pytest.mark.one_database


async def follow(session, host, name="acme", **filters):
    return await add_org(session, AddOrgRequest(f"{host.key}:{name}", **filters))


async def sync(session, org=None, **options):
    return (await sync_orgs(session, SyncOrgsRequest(org, **options))).orgs[0]


@one_database
async def test_filters_choose_among_every_page(session, host):
    host.page_size = 3
    for name in ("shop", "Web-Till", "web-old", "mail"):
        host.add_project(f"acme/{name}")
    host.add_project("acme/site", "public")
    host.add_project("acme/borrowed", fork=True)
    host.add_project("acme/ancient", archived=True)
    host.add_project("acme-labs/shop")
    for filters, names in [
        ({}, "mail shop site Web-Till web-old"),
        ({"include": ["web-*,acme/shop"], "exclude": ["*-OLD"]}, "shop Web-Till"),
        ({"include": ["borrowed", "ancient"], "forks": True}, "borrowed"),
        ({"include": ["borrowed", "ancient", "site"], "archived": True}, "ancient site"),
    ]:
        info = await follow(session, host, "ACME", **filters)
        assert set(await registered(session.core)) == {f"acme/{name}" for name in names.split()}
        assert (info.org, info.state, info.listed) == (f"{host.key}:acme", "importing", 7)
    known = await registered(session.core)
    assert known["acme/ancient"].is_restricted and not known["acme/site"].is_restricted
    assert "check its filters" in (await follow(session, host, include=["nothing"])).warnings[0]
    assert len((await list_orgs(session)).orgs) == 1

    for org, failure in [
        ("acme", InvalidInput),
        (f"{host.key}:../a", InvalidInput),
        (f"{host.key}:no", NotFound),
    ]:
        with pytest.raises(failure):
            await add_org(session, AddOrgRequest(org))
    with pytest.raises(InvalidInput, match="not a pattern"):
        await follow(session, host, include=["a b"])
    with pytest.raises(Forbidden):
        await follow(replace(session, caller=Caller("dev", Role.COLLABORATOR)), host)
    assert (await add_org(session, AddOrgRequest(f"{host.url}/acme/"))).repos == 5


@one_database
async def test_without_a_token_only_what_is_public_is_followed(environment, host):
    for name, facts in {"site": {}, "ancient": {"archived": True}}.items():
        host.add_project(f"acme/{name}", "public", **facts)
    host.add_project("acme/shop")
    async with local_session(environment, GITHUB_TOKEN="", GITLAB_TOKEN="") as session:
        assert "only public repositories" in (await follow(session, host)).warnings[0]
        [repo] = (await registered(session.core)).values()
    assert (repo.name, repo.is_restricted) == ("acme/site", False)


@one_database
async def test_a_failed_or_partial_listing_removes_nothing(session, host):
    host.page_size = 2
    projects = [host.add_project(f"acme/r{number}") for number in range(5)]
    host.add_project("acme/site", "public")
    await follow(session, host)
    before = await registered(session.core)

    def on_page_two(answer):
        return lambda request: answer(request) if request.query.get("page") == "2" else None

    for intercept, cause in [
        (lambda _: (503, {}), "answered 503"),
        (on_page_two(lambda _: (502, {})), "answered 502"),
        (on_page_two(lambda _: (404, {})), "has no such"),
        (on_page_two(lambda _: (200, b"<html>Sign in</html>")), "was not"),
        (on_page_two(lambda _: (200, [], {"X-GitHub-SSO": "partial-results; organizations=1"})), "SSO"),
        (on_page_two(lambda _: (200, [])), None),  # it ends early, but each that is missing is still there
    ]:
        host.intercept = intercept
        info = await sync(session)
        assert cause in info.error if cause else info.error is None
        assert await registered(session.core) == before

    host.intercept, host.token_sees_private = lambda _: None, False
    info = await sync(session)
    assert info.state == "failing" and "no longer shows 5 repositories of 6" in info.error
    assert await registered(session.core) == before
    host.token_sees_private = True
    host.delete(projects[0])
    assert ((info := await sync(session)).repos, info.error) == (5, None)
    for project in projects[1:]:
        host.delete(project)
    assert [(await sync(session, prune=prune)).repos for prune in (False, True)] == [5, 1]


@one_database
async def test_a_rate_limit_is_waited_out_and_unchanged_pages_are_not_sent_again(session, host):
    host.page_size = 2
    for name in "abcd":
        host.add_project(f"acme/{name}")
    await follow(session, host)
    await sync(session)
    host.seen.clear()
    await sync(session)
    assert {status for _, _, status in host.seen} == {304}
    host.add_project("acme/alone-on-a-new-page")
    assert (await sync(session)).repos == 5

    prefix, reset = "X-" if host.key == "github" else "", int(time.time()) + 900
    host.refusal = 429, {f"{prefix}RateLimit-Remaining": 0, f"{prefix}RateLimit-Reset": reset}
    host.seen.clear()
    for _ in range(2):
        assert "rate limit" in (await sync(session)).error
    [stored] = await session.core.database.read(orgs.list_all)
    assert len(host.seen) == 1 and abs(stored.retry_at - reset) < 3


@on_github
async def test_what_an_owner_did_by_hand_stays(session, host):
    projects = {name: host.add_project(f"acme/{name}") for name in ("early", "late", "named", "gone", "shop")}
    await catalogue.register(session, f"{host.url}/Acme/Early.git", "first")
    await catalogue.register(session, "https://git.test/acme/shop", "acme/shop")
    await follow(session, host)
    await add_repo(session, AddRepoRequest(f"{host.url}/acme/late"))
    await add_repo(session, AddRepoRequest("acme/named", "mine"))
    await remove_repo(session, RemoveRepoRequest("acme/gone"))
    for name in ("early", "named", "shop"):
        host.rename(projects[name], f"acme/{name}2")
    known = await registered(session.core)
    assert set(known) == {"first", "acme/late", "mine", "acme/shop", "github/acme/shop"}
    assert [known[name].is_restricted for name in ("first", "acme/late")] == [False, True]

    assert (await sync(session)).exclude == ["acme/gone"]
    known = await registered(session.core)
    assert set(known) == {"first", "acme/late", "mine", "acme/shop", "acme/shop2"}
    assert [known[name].source for name in ("first", "mine")] == [
        f"{host.url}/acme/{name}2.git" for name in ("early", "named")
    ]
    for name in ("early", "late"):
        host.delete(projects[name])
    host.add_project("acme/early2")
    assert "first is registered in its place" in (await sync(session)).warnings[0]
    assert await registered(session.core) == known

    assert not (await remove_org(session, RemoveOrgRequest("github:acme", keep=True))).repos
    await follow(session, host, exclude=["gone"])
    assert set((await remove_org(session, RemoveOrgRequest("github:acme"))).repos) == {"mine", "acme/shop2"}
    assert set(await registered(session.core)) == {"first", "acme/late", "acme/shop"}


@on_gitlab
@one_database
async def test_subgroups_and_what_gitlab_hides(session, host):
    host.add_org("acme")
    deep, members_only, doomed = (host.add_project(f"acme/web/{name}", "public") for name in "abc")
    host.extras[members_only.id] = {"repository_access_level": "private"}
    host.extras[doomed.id] = {"marked_for_deletion_on": "2026-01-01"}
    await follow(session, host)
    await follow(session, host, "acme/web", include=["a"])
    known = await registered(session.core)
    assert {name: repo.visibility for name, repo in known.items()} == {
        deep.name: "public",
        members_only.name: "private",
    }
    assert (await remove_org(session, RemoveOrgRequest("gitlab:acme"))).repos == [members_only.name]
    assert (await sync(session)).repos == 1


@one_database
async def test_a_renamed_organisation_is_followed_and_its_old_name_is_not(session, host):
    project = host.add_project("acme/shop")
    await follow(session, host)
    before = (await registered(session.core))["acme/shop"]

    def rename_while_listed(request):
        if request.path.endswith(("/repos", "/projects")) and "acme" in host.orgs:
            host.orgs["apex"] = host.orgs.pop("acme")
            host.orgs["apex"].name, project.name = "apex", "apex/shop"
            return 200, [host.describe(project)]
        return None

    host.intercept = rename_while_listed
    assert (await sync(session)).repos == 1
    host.add_project("acme/squatter", "public")
    assert (await sync(session)).org == f"{host.key}:apex"
    assert {name: repo.id for name, repo in (await registered(session.core)).items()} == {
        "apex/shop": before.id
    }


@on_github
@one_database
async def test_a_listing_that_a_delivery_has_overtaken_does_not_open_what_that_closed(session, host):
    site, core = host.add_project("acme/site", "public"), session.core
    await follow(session, host)
    github, [org] = core.hosts["github"], await core.database.read(orgs.list_all)
    earlier = await listing.list_orgs(core, github, [org.id], prune=False)
    await hints.note_delivery(core, github, "", "repository", ListingChange(site.id, site.name, True))
    await core.database.write(reconcile, core, github, earlier)
    assert (await registered(core))["acme/site"].is_restricted
    await sync(session)  # the host says that it is public again
    assert not (await registered(core))["acme/site"].is_restricted


@on_github
@one_database
async def test_a_user_is_followed_with_what_the_token_can_see(session, host):
    for login in ("indexer", "ann"):
        host.add_account(login)
        host.add_project(f"{login}/diary")
        host.add_project(f"{login}/site", "public")
        await follow(session, host, login)
    assert set(await registered(session.core)) == {"indexer/diary", "indexer/site", "ann/site"}


@on_github
@one_database
async def test_the_latest_pushed_are_imported_first_and_a_push_does_not_wait_for_them(session, host):
    for age in Random(1).sample(range(40), 40):
        host.add_project(f"acme/r{age}", pushed_at=10_000 - age)
    await follow(session, host)
    core = session.core
    await core.database.write(syncs.change, (await registered(core))["acme/r39"].id, synced_at=1)
    due = dispatcher._in_turn(await core.database.read(syncs.registered))
    assert [repo.name for repo, _ in due] == ["acme/r39", *(f"acme/r{age}" for age in range(16))]

    await job.sync(core, due[1][0].id)
    at_server = replace(session, core=replace(core, jobs=JobQueue("none")))
    await core.database.write(syncs.change, due[0][0].id, done=1)  # as one with no commits
    opening = await open_snapshots(at_server, "*", None)
    [warning] = opening.warnings
    assert [one.repo.name for one in opening.opened] == ["acme/r0"]
    assert "still being imported: acme/r1, " in warning and warning.endswith("and 30 more")


@on_github
@one_database
async def test_new_code_is_not_fetched_from_a_namesake_or_as_public_once_private(session, host):
    shop = host.add_project("acme/shop", "public", {"a.py": "def open_to_all(): ...\n"})
    await follow(session, host)
    core, repo = session.core, (await registered(session.core))["acme/shop"]

    async def run():
        await core.database.write(syncs.request, repo.id)
        await job.sync(core, repo.id)
        return (await core.database.read(syncs.of, [repo]))[repo.id].error

    host.set_visibility(shop, "private")
    assert await run() is None and (await registered(core))["acme/shop"].is_restricted
    host.rename(shop, "acme/store")
    host.add_project("acme/shop", files={"b.py": "def classified(): ...\n"})
    assert "is now another repository" in await run()
    with pytest.raises(SourceError, match="another repository"):
        await asyncio.to_thread(core.source(repo).fetch)
    await sync(session)
    assert await run() is None and await paths(session, "acme/store", "classified", mode="exact") == []


@on_github
@one_database
async def test_one_that_was_added_by_hand_is_not_fetched_from_a_namesake_either(session, host):
    """Every token reads it, and would then read a private one that was only followed."""
    first = host.add_project("acme/shop")
    session.core.source(
        await catalogue.register(session, f"{host.url}/acme/shop.git", "first")
    )  # as any use does
    await follow(session, host)
    host.delete(first)
    host.add_project("acme/shop", files={"b.py": "def classified(): ...\n"})
    source = session.core.source((await registered(session.core))["first"])
    with pytest.raises(SourceError, match="another repository"):
        await asyncio.to_thread(source.fetch)

    host.intercept = lambda request: (404, {}) if request.path.startswith("/repos/") else None
    assert (await asyncio.to_thread(source.fetch)).commits  # git may have credentials that the API lacks


@on_github
@one_database
async def test_deliveries_bring_new_renamed_moved_and_archived_repositories(server, host):
    shop = host.add_project("acme/shop", files={"cart.py": "def add_to_cart(): ...\n"})
    host.add_org("labs")
    async with http_client(server) as http, http_client(server, COLLABORATOR_TOKEN) as earlier:

        async def after(delivery):
            assert (await host.deliver(http, *delivery)).status_code == 202
            await listed(http)
            return [repo["name"] for repo in await settled(http)]

        for name in ("acme", "labs"):
            (await http.post("/api/orgs", json={"org": f"{host.key}:{name}"})).raise_for_status()
        await settled(http)
        assert (await earlier.get("/api/code/repos")).json()["repos"] == []
        made = await http.post("/api/tokens", json={"user": "dev", "repos": ["acme/shop"]})
        async with http_client(server, made.json()["token"]) as dev:

            async def found():
                answer = (await dev.get("/api/code/search", params={"q": "add_to_cart"})).json()
                return [(one["repo"], one["snapshot_id"]) for one in answer["snapshots"]], answer["results"]

            [(_, snapshot)], results = await found()
            assert results[0]["file_path"] == "cart.py"
            assert await after(host.rename(shop, "labs/store")) == ["labs/store"]
            assert (await found())[0] == [("labs/store", snapshot)]

            site = host.add_project("acme/site", "public", {"a.py": "a = 1\n"})  # only its push says so
            assert await after(host.push(site, {"b.py": "b = 1\n"})) == ["acme/site", "labs/store"]
            assert len((await earlier.get("/api/code/repos")).json()["repos"]) == 1
            assert await after(host.archive(shop)) == ["acme/site"]
            await after(host.archive(shop, False))
            assert (await found())[0][0][0] == "labs/store"

        host.outage = True
        await host.deliver(http, *host.set_visibility(site, "private"))
        assert (await earlier.get("/api/code/repos")).json()["repos"] == []


@on_github
@one_database
async def test_notes_outlast_a_rename_and_an_absence(session, host):
    call, project = offered_tools("all").call, host.add_project("acme/shop")
    lesson = {
        "kind": "gotcha",
        "trigger": "a name is empty",
        "action": "greet the stranger",
        "project": "shop",
    }
    await follow(session, host)
    await call(session, "record_lesson", lesson | {"anchor": "greet", "repo": "acme/shop"})
    host.rename(project, "acme/store")
    for archived, count in ((False, 1), (True, 0), (False, 1)):
        host.archive(project, archived)
        assert (await sync(session)).repos == count
    notes = await call(session, "list_code_notes", {"symbol": "greet", "repo": "acme/store"})
    assert lesson["action"] in notes.text


@one_database
async def test_a_hundred_random_changes_end_with_the_same_repositories_on_both_sides(
    session, host, monkeypatch
):
    random, core, followed = Random(host.key), session.core, host_changes.OWNERS[:2]
    host.page_size = 5
    host_changes.seed(host, random)
    monkeypatch.setattr(dispatcher, "_in_turn", lambda *_: [])  # no cloning, which another test covers
    ids = {}

    async def agrees():
        ours = {
            (one.host_id, one.name, one.source, one.visibility) for one in (await registered(core)).values()
        }
        return ours == {
            (one.id, one.name, f"{host.url}/{one.name}.git", one.visibility)
            for one in host.projects.values()
            if one.owner in followed and not one.fork and not one.archived and "/tmp-" not in one.name
        }

    async with serving(core) as url, http_client(url) as http:
        for name in followed:
            await follow(session, host, name, exclude=["tmp-*"])
        async for made in host_changes.change_at_random(host, http, random):
            for repo in (await registered(core)).values():
                assert ids.setdefault(repo.host_id, repo.id) == repo.id  # which grants and notes hold
            if made % 25 == 0:
                # The time for a poll has come. Under the lock, or a listing that is under way would undo this.
                async with core.database.lock(f"orgs:{host.key}"):
                    for org in await core.database.read(orgs.list_all):
                        await core.database.write(orgs.change, org.id, listed_at=1)
                await until(agrees)
    assert len(ids) > 10


def test_an_upgrade_keeps_what_deliveries_have_told():
    with create_engine("sqlite://").begin() as connection:
        migrations.upgrade(connection, "0007")
        connection.exec_driver_sql("INSERT INTO repos VALUES ('r', 'shop', 'url', 'here', 1, NULL, 0, 0)")
        connection.exec_driver_sql(
            "INSERT INTO syncs (repo_id, github_id, github_name, polled_at, track, requested, fetched, done, rebuild,"
            " wanted, attempts, tried_at, failures, retry_at) VALUES ('r', 7, 'acme/shop', 0, '[]', 0, 0, 0, 0, '{}', 0, 0, 0, 0)"
        )
        migrations.upgrade(connection)
        [(repo, state)] = syncs.registered(connection)
    assert (state.host, state.host_id, state.host_name) == ("github", 7, "acme/shop")
    assert not repo.followed and not repo.is_restricted


_ALONE = """
import sys
from codewell.cli import main
from codewell.app import offered_tools
for arguments in (["search", "cart"], ["status"]):
    sys.argv[1:] = arguments
    try:
        main()
    except SystemExit as end:
        assert not end.code
    print("loaded", *sys.modules)
offered_tools("code")
print("loaded", *sys.modules)
"""


@on_github
@one_database
def test_a_person_who_works_alone_loads_none_of_this(environment, shop):
    printed = subprocess.check_output(
        [sys.executable, "-c", _ALONE], env=environment, cwd=shop.path, text=True
    )
    search, *others = (line.split() for line in printed.splitlines() if line.startswith("loaded"))
    of_hosts = {name for name in search if name.startswith("codewell.sources.hosts.")}
    assert of_hosts == {"codewell.sources.hosts.table"} and "codewell.service.search.search" in search
    teams = (
        "service.hosts",
        "orgs",
        "reviews",
        "hosts.rest",
        "hints",
        "vault",
        "github.app",
        "b.api",
        "b.deliveries",
    )
    assert [name for name in others[-1] if name.startswith("codewell.") and name.endswith(teams)] == []
    assert "jwt" not in others[0]
