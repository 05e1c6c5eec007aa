"""How long a search and a brief take among 100,000 records, as tool calls.

    python benchmarks/memory.py [--records N] [--reuse]

It fills the database that CODEWELL_HOME or CODEWELL_DATABASE_URL names, which must hold no memory yet
(or this benchmark's, with --reuse). Texts are drawn from a Zipf distribution over the standard library's
documentation. Stored vectors are random, which costs the same to score; queries go through the real model.
The peer is SQLite's FTS5, ranking the same texts by words alone, with no permissions, in the same run.
"""

import argparse
import asyncio
import inspect
import random
import re
import sqlite3
import sys
import time
from collections import Counter
from importlib import import_module

import numpy as np
from sqlalchemy import Connection

from codewell.app import offered_tools, open_core
from codewell.features.memory.model import labels
from codewell.features.memory.model.kinds import opened
from codewell.features.memory.model.kinds.bookkeeping import Project
from codewell.features.memory.model.kinds.core_memory import Passage, Signal
from codewell.features.memory.model.kinds.knowledge import Lesson
from codewell.features.memory.model.kinds.projects import Entry
from codewell.features.memory.model.kinds.sessions import Item
from codewell.features.memory.model.ranking import pieces
from codewell.features.memory.model.records import EVERYTHING, Body, Row
from codewell.features.memory.service.rows import first_row, keep
from codewell.features.memory.store import records
from codewell.search.query import parse_query
from codewell.service.callers import Caller, Role
from codewell.service.core import Core, Session
from codewell.settings import child_environment, load_settings

PROJECTS, CALLS, BATCH = 20, 100, 5000
KINDS = [kind.kind for kind in (Passage, Signal, Lesson, Entry, Item)]

chance = random.Random(7)
_modules = map(
    import_module, ("argparse", "asyncio", "decimal", "email", "logging", "os", "sqlite3", "typing")
)
_documentation = " ".join(
    inspect.getdoc(value) or "" for module in _modules for value in vars(module).values()
)
VOCABULARY = [word for word, _ in Counter(re.findall("[a-z]{2,}", _documentation.lower())).most_common()]
_ZIPF = np.cumsum(1 / np.arange(1, len(VOCABULARY) + 1)).tolist()


def prose(shortest: int = 15, longest: int = 80) -> str:
    return " ".join(chance.choices(VOCABULARY, cum_weights=_ZIPF, k=chance.randint(shortest, longest)))


def a_body() -> Body:
    match chance.randrange(10):
        case 0 | 1:
            return Signal(prose(), "directional", "project", "2026-01-01")
        case 2:
            return Lesson("gotcha", prose(5, 15), prose())
        case 3:
            return Entry("decisions_log", content=prose())
        case 4:
            threads = (Item("open_thread", prose(), status) for status in ("open", "resolved"))
            return chance.choice([Item("decision", prose()), Item("next_step", prose(), "done"), *threads])
    return Passage(prose(), "assistant")


async def fill(core: Core, count: int) -> None:
    def add(connection: Connection, rows: list[Row]) -> None:
        records.save(connection, rows)
        if core.embedder:
            sizes = (len(pieces(opened(row).body.search_text())) * dimensions for row in rows)
            numbers = (
                np.random.default_rng(n).normal(0, dimensions**-0.5, size) for n, size in enumerate(sizes)
            )
            made = [
                (row.id, row.body, one.astype("<f2").tobytes())
                for row, one in zip(rows, numbers, strict=True)
            ]
            records.put_vectors(connection, core.embedder.identity, dimensions, made)

    dimensions = core.embedder.embed(["probe"]).shape[1] if core.embedder else 0
    for number in range(PROJECTS):
        project = Project(f"p{number}", "other", "shared" if number % 5 else "private")
        await core.database.write(keep, project, project.name)
    for start in range(0, count, BATCH):
        scopes = [labels.project(f"p{chance.randrange(PROJECTS)}") for _ in range(min(BATCH, count - start))]
        await core.database.write(
            add, [first_row(a_body(), scope, None, None, [scope], "other") for scope in scopes]
        )


def report(name: str, seconds: list[float]) -> float:
    middle, high = np.percentile(seconds, [50, 95]) * 1000
    print(f"{name:32} p50 {middle:6.1f} ms   p95 {high:6.1f} ms", flush=True)
    return float(high)


async def measure(core: Core) -> float:
    """Returns the p95 of a search of everything."""
    registry, session = (
        offered_tools("memory,brief,signals"),
        Session(core, Caller("reader", Role.COLLABORATOR)),
    )

    async def timed(tool: str, **arguments: object) -> float:
        started = time.perf_counter()
        reply = await registry.call(session, tool, arguments)
        is_real = reply.text.startswith("Saved") or len(reply.text) > 40
        assert is_real and "by words alone" not in reply.text, reply.text
        return time.perf_counter() - started

    for label in ("always_loaded_core", "pending_thoughts"):
        await timed("write_core_memory", block_label=label, value=prose(500, 600))
    print(f"first search, which loads the index: {await timed('search_memory', query=prose(4, 8)):.1f} s")
    everything = report(
        "search_memory", [await timed("search_memory", query=prose(4, 8)) for _ in range(CALLS)]
    )
    report(
        "archival_memory_search",
        [await timed("archival_memory_search", query=prose(4, 8)) for _ in range(CALLS)],
    )
    for tool in ("get_session_brief", "get_memory_bundle"):
        report(tool, [await timed(tool, project=chance.choice(["*", "p1"])) for _ in range(CALLS)])
    written, searched = [], []
    for _ in range(CALLS // 2):
        written.append(await timed("archival_memory_insert", content=prose()))
        searched.append(await timed("search_memory", query=prose(4, 8)))
    report("archival_memory_insert", written)
    report("search_memory, after a write", searched)
    return everything


def measure_peer(rows: list[Row]) -> float:
    peer = sqlite3.connect(":memory:")
    peer.execute("CREATE VIRTUAL TABLE notes USING fts5(text, tokenize=porter)")
    peer.executemany("INSERT INTO notes VALUES (?)", ((opened(row).body.search_text(),) for row in rows))
    seconds = []
    for _ in range(CALLS // 2):
        query = " OR ".join(f'"{word}"' for word in parse_query(prose(4, 8)).words)
        started = time.perf_counter()
        peer.execute("SELECT text FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT 10", [query]).fetchall()
        seconds.append(time.perf_counter() - started)
    return report("FTS5, words alone", seconds)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--reuse", action="store_true", help="measure what an earlier run filled in")
    parser.add_argument("--fill-only", action="store_true")
    options = parser.parse_args()
    settings = load_settings(child_environment() | {"CODEWELL_USER_RATE_LIMIT": "off"})
    async with open_core(settings) as core:
        if not options.reuse:
            if await core.database.read(records.now) or not (settings.home_folder or settings.database_url):
                sys.exit("name a database without memory, in CODEWELL_HOME or CODEWELL_DATABASE_URL")
            await fill(core, options.records)
        if not options.fill_only:
            chance.seed(8)
            ours = await measure(core)
            rows = await core.database.read(records.matching, KINDS, EVERYTHING)
            ratio = ours / measure_peer(rows)
            print(f"{len(rows):,} records on {core.database.kind}; the p95 is {ratio:.2f} of FTS5's")


if __name__ == "__main__":
    asyncio.run(main())
