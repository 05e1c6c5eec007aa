"""Repositories that are searched together share merged segments, which must change no answer."""

from dataclasses import replace

import pytest
from msgspec.structs import replace as changed

from codewell.model.answers import SearchRequest
from codewell.model.index import Commit, Manifest
from codewell.service.callers import Caller, Role
from codewell.service.core import JobQueue
from codewell.service.search.search import search
from codewell.snapshots import bundles
from codewell.snapshots.cache import SnapshotCache
from codewell.store import repos, snapshots, syncs
from tests.support.repos import SHOP, Repository
from tests.support.searching import index

pytestmark = [pytest.mark.anyio, pytest.mark.one_database]

COUNT = 30
QUERIES = ["price of the cart", "Cart", "refund an order", "refund_order_7", "refnud_order_12", "sym:total"]


@pytest.fixture
def variables(openai):
    return openai.environment


@pytest.fixture
async def estate(session, tmp_path):
    """Each has a part of the shop and a file of its own. They are cut from one, since git takes its time."""
    own = {
        f"own{n}.py": f"def refund_order_{n}(cart):\n    return {'cart.total() + ' * n}0\n"
        for n in range(COUNT + 1)
    }
    indexed = await index(session, Repository(tmp_path / "all", SHOP | own).url)
    files = (await session.core.cache.view(indexed.snapshot)).files
    shared = sorted(files.keys() - own.keys())

    def publish(connection, number, paths, replacing=None):
        repo = changed(indexed.repo, id=f"r{number}", name=f"r{number:02}", default_ref=indexed.ref.name)
        chosen = [files[path] for path in sorted(paths)]
        chunks = sum(file.chunks for file in chosen)
        snapshot = changed(
            indexed.snapshot,
            id=f"snap-{number}-{len(paths)}",
            repo_id=repo.id,
            files=len(chosen),
            chunks=chunks,
            embedded=len(chosen) + chunks,
        )
        history = [Commit(str(n), n, f"Mend the price of refund {n}", paths[n:]) for n in range(number % 3)]
        if not replacing:
            repos.add(connection, repo)
        ref = changed(indexed.ref, repo_id=repo.id, snapshot_id=snapshot.id)
        packed = snapshots.pack(Manifest(chosen, [])), snapshots.pack(history)
        snapshots.publish(connection, snapshot, *packed, ref=ref, replacing=replacing, blob_keys=[])

    def paths_of(number):
        return [f"own{number}.py", *shared[number % 4 :: 2]]

    def fill(connection):
        repos.remove(connection, indexed.repo.id)
        for number in range(COUNT):
            publish(connection, number, paths_of(number))

    async def push(number):
        paths = paths_of(number)
        before = f"snap-{number}-{len(paths)}"
        await session.core.database.write(publish, number, [*paths, f"own{COUNT}.py"], before)

    await session.core.database.write(fill)
    return push


def on_a_server(session, numbers=None, *, is_new=False):
    core = session.core
    core = replace(core, jobs=JobQueue("idle"))
    if is_new:
        core.cache = SnapshotCache(core.database, core.settings)
    grants = None if numbers is None else frozenset(f"r{number}" for number in numbers)
    return replace(session, core=core, caller=Caller("reader", Role.COLLABORATOR, grants), is_counted=True)


async def answers(session):
    return [await search(session, SearchRequest(query, limit=20, explain=True)) for query in QUERIES]


async def test_neither_bundles_nor_what_others_may_read_change_an_answer(session, estate, monkeypatch):
    async def compare(numbers):
        found = await answers(on_a_server(session, numbers))
        with monkeypatch.context() as patch:
            patch.setattr(bundles, "MAX_LOOSE", COUNT)
            assert found == await answers(on_a_server(session, numbers, is_new=True))
        assert all(info.embedded == 1 for info in found[0].snapshots) and len(found[0].results) > 10
        return found

    async def segments_searched(numbers):
        entries = await session.core.cache.inventory.current()
        views = [await session.core.cache.view(entries[f"r{number}"].default[1]) for number in numbers]
        return len((await session.core.cache.pooled(views)).segments)

    monkeypatch.setattr(bundles, "MAX_SMALL_BUNDLES", 2)
    for numbers in (range(10), range(5, 20), range(COUNT)):
        await compare(numbers)
    assert await segments_searched(range(COUNT)) == 1
    odd = await compare(range(1, COUNT, 2))
    assert await segments_searched(range(1, COUNT, 2)) == 1
    assert "did you mean" in odd[4].warnings[0] and "refund_order_12" not in odd[4].warnings[0]

    await estate(3)
    await compare(range(COUNT))
    assert await segments_searched(range(COUNT)) == 2
    for number in range(10, COUNT):
        await estate(number)
    await compare(range(COUNT))
    assert await segments_searched(range(COUNT)) == 1


async def test_each_change_is_in_the_next_answer_and_many_warnings_are_folded(session, estate):
    reader, database = on_a_server(session), session.core.database
    request = SearchRequest("refund_order_7")
    assert (await search(reader, request)).results[0].repo == "r07"
    await database.write(repos.change, "r7", name="renamed")
    assert (await search(reader, request)).results[0].repo == "renamed"
    await database.write(repos.remove, "r7")
    assert "renamed" not in [info.repo for info in (await search(reader, request)).snapshots]

    for number in range(10, COUNT):
        await database.write(syncs.request, f"r{number}")
    answer = await search(reader, SearchRequest("refund_order_5", limit=1))
    assert [warning[:22] for warning in answer.warnings[:5]] == [
        f"r{number} may be out of date" for number in range(10, 15)
    ]
    assert answer.warnings[5].startswith("the like goes for r15, ") and "and 7 more" in answer.warnings[5]
    short = answer.abridged(beyond=20)
    assert [info.repo for info in short.snapshots] == ["r05", *(f"r{number}" for number in range(10, 19))]
    assert short.more_snapshots == COUNT - 11
    assert answer.abridged(beyond=COUNT) == answer
