"""What a long first index does early, what it puts off, and that neither changes an answer."""

import asyncio
import os
import signal

import numpy as np
import pytest
from msgspec import msgpack, structs
from sqlalchemy import select, update

from codewell.app import open_core
from codewell.errors import StoreError
from codewell.indexer import build
from codewell.indexer.jobs import PUT_OFF, Job
from codewell.model.code import Layout
from codewell.model.graph import GraphRequest
from codewell.search import segment
from codewell.service.core import Session
from codewell.service.graph.edges import traverse
from codewell.snapshots import segments
from codewell.sources import caches
from codewell.store import blobs, tables
from tests.support.repos import Repository
from tests.support.searching import ask, index, paths

FILES = {
    "prices.py": "def rounded(price):\n    return round(price)\n",
    "cart.py": "from prices import rounded\n\n\ndef total(prices):\n    return rounded(sum(prices))\n",
    "greeting.py": "def greet():\n    print('hello')\n",
}
NOTES = {f"notes/{n}.txt": f"walrus number{n}\n" for n in range(segments.MIN_KEPT_FILES)}


async def stored_facts(session):
    rows = await session.core.database.read(
        lambda db: db.execute(select(*tables.blobs.c["key", "facts"])).all()
    )
    return dict(map(tuple, rows))


async def put_off(session):
    return list((await stored_facts(session)).values()).count(PUT_OFF)


async def test_facts_that_were_put_off_are_extracted_for_the_files_that_the_graph_reads(
    session, tmp_path, monkeypatch
):
    monkeypatch.setattr(build, "FACTS_WAIT_BYTES", 0)
    repo = Repository(tmp_path / "repo", FILES)
    assert (await paths(session, repo, "greet"))[0] == "greeting.py"
    assert await put_off(session) == 3
    hop = await traverse(session, GraphRequest("rounded", str(repo)))
    assert "cart.py" in repr(hop)
    assert await put_off(session) == 1
    extracted = {key: facts for key, facts in (await stored_facts(session)).items() if facts != PUT_OFF}

    await index(session, repo, full=True)
    assert await put_off(session) == 0
    assert extracted.items() <= (await stored_facts(session)).items()


@pytest.mark.one_database
async def test_facts_that_cannot_be_had_are_reported_and_not_stored(session, tmp_path, monkeypatch):
    monkeypatch.setattr(build, "FACTS_WAIT_BYTES", 0)
    repo = Repository(tmp_path / "repo", FILES)
    await ask(session, repo, "greet")
    analyse = session.core.indexer.pool.analyse

    async def failing(jobs):
        return await analyse(
            [Job(job.key, job.language, job.data, unparsed="hung", task=job.task) for job in jobs]
        )

    monkeypatch.setattr(session.core.indexer.pool, "analyse", failing)
    hop = await traverse(session, GraphRequest("rounded", str(repo)))
    assert "followed to its end" in repr(hop)
    assert await put_off(session) == 3


@pytest.mark.one_database
async def test_facts_fit_a_file_in_which_an_older_analyser_found_other_definitions(
    session, tmp_path, monkeypatch
):
    def as_found_earlier(db):
        for key, packed in db.execute(select(*tables.blobs.c["key", "layout"])).all():
            layout = msgpack.decode(packed, type=Layout)
            kept = [structs.replace(one, signature="") for one in layout.definitions if one.name != "CENT"]
            packed = msgpack.encode(structs.replace(layout, definitions=kept))
            db.execute(update(tables.blobs).where(tables.blobs.c.key == key).values(layout=packed))

    monkeypatch.setattr(build, "FACTS_WAIT_BYTES", 0)
    repo = Repository(tmp_path / "repo", FILES | {"prices.py": f"CENT = 1\n{FILES['prices.py']}"})
    await ask(session, repo, "greet")
    await session.core.database.write(as_found_earlier)
    async with open_core(session.core.settings) as upgraded:
        hop = await traverse(Session(upgraded, session.caller), GraphRequest("rounded", str(repo)))
    assert (hop.symbol.name, hop.warnings) == ("rounded", [])
    assert [(edge.kind, edge.other.name) for edge in hop.edges] == [
        ("calls", "total"),
        ("imports", "cart.py"),
    ]


@pytest.mark.one_database
@pytest.mark.parametrize("filed_from", [0, segment.MIN_FILED_CHUNKS])
async def test_the_first_search_finds_the_word_index_laid_out(session, tmp_path, monkeypatch, filed_from):
    for module in (segment, segments):
        monkeypatch.setattr(module, "MIN_FILED_CHUNKS", filed_from)
    repo = Repository(tmp_path / "repo", NOTES)
    await index(session, repo)
    read, parts = [], blobs.parts
    monkeypatch.setattr(
        blobs, "parts", lambda db, keys, *names: read.extend(names) or parts(db, keys, *names)
    )
    assert (await paths(session, repo, "number7"))[0] == "notes/7.txt"
    assert "text" in read and "terms" not in read


def test_a_damaged_file_is_not_read(tmp_path):
    path, room = tmp_path / "words", memoryview(bytearray(4))
    caches.write_cache(path, b"wal", b"rus")
    opened = caches.open_cache(path)
    opened.read_into(room, 2)
    assert room == b"lrus"
    path.write_bytes(path.read_bytes()[:-1])
    assert caches.open_cache(path) is None
    with pytest.raises(StoreError, match="damaged"):
        opened.read_into(room, 2)


def test_postings_in_a_file_are_found_as_those_in_memory(monkeypatch):
    monkeypatch.setattr(segment, "_BLOCK", 4)
    chance = np.random.default_rng(17)
    for _ in range(300):
        postings = np.unique(chance.integers(0, 200, chance.integers(0, 120))).astype(np.uint64)

        def read_into(room, offset, postings=postings):
            room[:] = postings[offset // 8 :][: len(room)].data

        filed = segment.FiledPostings(postings[::4], len(postings), read_into, 0)
        lowest = 10 * chance.integers(0, 22, chance.integers(0, 8)).astype(np.uint64)
        found = filed.around(lowest, lowest + 10)
        assert found.tolist() == sorted(set(found.tolist()))
        assert set(postings[np.isin(postings // 10 * 10, lowest)].tolist()) <= set(found.tolist())
        assert len(found) <= len(lowest) * (10 + 2 * 4)
    zeroed = segment.FiledPostings(np.array([7], np.uint64), 3, lambda room, _: np.asarray(room).fill(0), 0)
    with pytest.raises(StoreError, match="damaged"):
        zeroed.around(np.array([0], np.uint64), np.array([10], np.uint64))


@pytest.mark.one_database
async def test_a_long_history_has_its_credentials_blanked(session, tmp_path, monkeypatch):
    monkeypatch.setattr(build, "_MANY_COMMITS", 0)
    repo = Repository(tmp_path / "repo", FILES)
    repo.commit({"a.txt": "a\n"}, "Fetch from https://ann:s3cr3tpw@example.com")
    repo.commit({"b.txt": "b\n"}, "Add b")
    view = await session.core.cache.view((await index(session, repo)).snapshot)
    subjects = [commit.subject for commit in await view.commits()]
    assert subjects[:2] == ["Add b", "Fetch from https://ann:[redacted]@example.com"]


@pytest.mark.one_database
async def test_parsing_goes_on_after_its_processes_are_killed(session):
    pool, jobs = session.core.indexer.pool, [Job("key", "python", b"def walrus(): ...\n")]
    expected = await pool.analyse(jobs)
    os.killpg(os.getpgid(pool._idle[0].id), signal.SIGKILL)
    await asyncio.sleep(0.2)
    assert await pool.analyse(jobs) == expected
