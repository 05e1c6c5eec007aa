import asyncio
import shutil
import time

import pytest

from codewell.model.status import AddRepoRequest
from codewell.service.repos.registration import add_repo
from codewell.service.sync import job
from codewell.sources.repository import Source
from codewell.store import repos, snapshots, syncs
from tests.support.github import Remote, deliver, settled, until
from tests.support.running import http_client, serving
from tests.support.searching import index


async def search(http, query, **options):
    return (await http.get("/api/code/search", params={"q": query, "mode": "exact", **options})).json()


async def refs(http):
    [repo] = (await http.get("/api/code/status")).json()["repos"]
    return {snapshot["ref"]: snapshot["commit"] for snapshot in repo["snapshots"]}


async def delivered(http, *payloads):
    for payload in payloads:
        assert (await deliver(http, payload)).status_code == 202
    return (await settled(http))[0]


@pytest.fixture
def gate(session, monkeypatch):
    """Holds a run after it has fetched, while `gate.open` is clear."""

    class Gate:
        open, reached = asyncio.Event(), asyncio.Event()

    real = session.core.indexer.index

    async def held(*arguments, **options):
        if not Gate.open.is_set():
            Gate.reached.set()
            await Gate.open.wait()
        return await real(*arguments, **options)

    Gate.open.set()
    monkeypatch.setattr(session.core.indexer, "index", held)
    yield Gate
    Gate.open.set()


@pytest.mark.parametrize("variables", [{"CODEWELL_TRACK": "release/*, v*"}])
async def test_force_pushes_tags_deletions_late_deliveries_and_a_new_default_branch(http, remote):
    early, late = remote.push({"a.py": "early = 1\n"}), remote.push({"a.py": "late = 1\n"})
    assert (await delivered(http, late, early))["commit"] == late["after"]

    remote.work.git("reset", "--quiet", "--hard", "HEAD~2")
    forced = remote.push({"b.py": "forced = 1\n"})
    await delivered(http, forced)
    assert (await search(http, "late = 1"))["total"] == 0 and (await search(http, "forced = 1"))["total"] == 1

    release = remote.push({"c.py": "release = 1\n"}, "refs/heads/release/1")
    remote.work.git("tag", "--annotate", "--message", "One", "v1")
    remote.work.git("push", "--quiet", "origin", "v1")
    await delivered(http, release, remote.event("refs/tags/v1", remote.work.git("rev-parse", "v1")))
    assert await refs(http) == {
        "main": forced["after"],
        "release/1": release["after"],
        "v1": release["after"],
    }

    await delivered(http, remote.delete("refs/heads/release/1"))
    assert set(await refs(http)) == {"main", "v1"}
    assert "unknown ref" in (await search(http, "release", ref="release/1"))["error"]

    remote.push(None, "refs/heads/trunk")
    remote.bare.git("symbolic-ref", "HEAD", "refs/heads/trunk")
    trunk = remote.push({"d.py": "trunk = 1\n"}, "refs/heads/trunk")
    repo = await delivered(http, trunk)
    assert (repo["ref"], repo["commit"]) == ("trunk", trunk["after"])


async def test_a_burst_during_a_run_makes_one_more_run_and_answers_say_that_they_are_behind(
    http, remote, gate
):
    old = remote.work.head
    gate.open.clear()
    first = remote.push({"n.py": "n = 0\n"})
    await deliver(http, first)
    await gate.reached.wait()
    answer = await search(http, "TAX_RATE")
    assert (answer["snapshots"][0]["commit"], answer["snapshots"][0]["stale"]) == (old, True)
    assert f"commit {first['after'][:10]} is being indexed" in answer["warnings"][0]
    for n in range(1, 6):
        last = remote.push({"n.py": f"n = {n}\n"})
        await deliver(http, last)
    gate.open.set()
    await settled(http)
    [repo] = (await http.get("/api/code/status")).json()["repos"]
    assert [run["commit"] for run in repo["runs"]] == [last["after"], first["after"], old]
    assert not repo["snapshots"][0]["stale"]


async def test_a_failure_is_shown_everywhere_and_retried_until_it_heals(http, remote):
    push = remote.push({"new.py": "def healed(): ...\n"})
    away = remote.bare.path.rename(remote.bare.path.with_name("away"))
    await deliver(http, push)

    async def backing_off():
        """If the start-up poll is what fails first, the delivery is tried at once, with no back-off yet."""
        [repo] = await settled(http, "failing")
        return repo["sync"]["retry_at"] and repo

    assert (await until(backing_off))["sync"]["lag_seconds"] > 0
    answer = await search(http, "TAX_RATE")
    assert (
        answer["total"] and "does not appear to be a git repository" in answer["snapshots"][0]["stale_reason"]
    )
    health = await http.get("/health")
    assert (health.status_code, health.json()["status"]) == (200, "degraded") and "shop" not in health.text
    assert 'codewell_repo_behind{repo="acme/shop"} 1.0' in (await http.get("/metrics")).text

    away.rename(remote.bare.path)
    await settled(http)
    assert (await search(http, "healed"))["total"] == 1
    assert (await http.get("/health")).json()["status"] == "ok"


@pytest.mark.one_database
@pytest.mark.parametrize("variables", [{"CODEWELL_TRACK": "a*"}])
async def test_a_branch_that_cannot_be_indexed_leaves_the_others_current(http, remote):
    good = remote.push({"good.py": "good = 1\n"})
    await deliver(http, remote.push({".codewellignore": b"\0\1\2" * 50}, "refs/heads/awkward"))
    [repo] = await settled(http, "failing")
    assert "awkward: .codewellignore" in repo["sync"]["reason"]

    async def main_is_current():
        [snapshot] = (await search(http, "good = 1"))["snapshots"]
        return snapshot["commit"] == good["after"] and not snapshot["stale"]

    await until(main_is_current)


@pytest.mark.one_database
async def test_tracked_refs_answer_without_the_remote_or_a_clone(http, remote, session, monkeypatch):
    await until(lambda: asyncio.sleep(0, not session.core.tasks._running))
    shutil.rmtree(session.core.settings.home / "clones")
    monkeypatch.setattr(Source, "fetch", lambda *_: pytest.fail("the remote was asked"))
    for options in ({}, {"ref": "main"}, {"ref": remote.work.head}):
        answer = await search(http, "TAX_RATE", **options)
        assert answer["total"] == 2 and not answer["snapshots"][0]["stale"]


@pytest.mark.one_database
async def test_another_ref_is_indexed_on_demand_and_expires(http, remote, session):
    remote.push({"topic.py": "topic = 1\n"}, "refs/heads/topic")
    assert (await search(http, "topic = 1", ref="topic"))["total"] == 1
    assert (
        await deliver(http, remote.push({"topic.py": "topic = 2\n"}, "refs/heads/topic"))
    ).status_code == 200
    assert (await search(http, "topic = 2", ref="topic"))["total"] == 1

    [repo] = await session.core.database.read(repos.list_all)
    long_ago = time.time() - 8 * 86_400
    await session.core.database.write(snapshots.note_checked, repo.id, ["refs/heads/topic"], long_ago)
    await http.post("/api/code/repos", json={"source": "acme/shop"})
    await settled(http)
    assert set(await refs(http)) == {"main"}


@pytest.mark.one_database
async def test_an_empty_repository_says_so_and_is_indexed_at_its_first_push(session, server, tmp_path):
    empty = Remote(tmp_path, "acme/empty", files=None)
    await add_repo(session, AddRepoRequest(empty.url, "acme/empty"))
    async with http_client(server) as http:
        assert "no commits" in (await search(http, "first"))["error"]
        await delivered(http, empty.push({"first.py": "first = 1\n"}))
        assert (await search(http, "first"))["total"] == 1


@pytest.mark.one_database("postgresql")
@pytest.mark.parametrize("variables", [{"CODEWELL_MAX_LAG_SECONDS": "0"}])
async def test_a_server_without_workers_says_that_a_push_is_waiting(session, remote):
    await index(session, remote.url, "acme/shop")
    async with serving(session.core, takes_jobs=False) as url, http_client(url) as http:
        await deliver(http, remote.push())
        assert "check that a worker is running" in (await search(http, "TAX_RATE"))["warnings"][0]
        assert (await http.get("/health")).json()["index"] == {"ok": False}


async def test_a_run_that_lost_its_lock_asks_for_another(session, remote):
    database = session.core.database
    await add_repo(session, AddRepoRequest(remote.url))
    [repo] = await database.read(repos.list_all)
    overtaken = await database.write(syncs.begin, repo.id)
    await job.sync(session.core, repo.id)
    assert not (await database.read(syncs.of, [repo]))[repo.id].is_waiting
    assert (await database.write(syncs.finish, overtaken, None)).is_waiting
