"""The graph's facts of files. Those that a first index put off are extracted and stored when first read."""

import asyncio
import zlib
from collections.abc import Sequence

import msgspec

from codewell.graph import ir
from codewell.indexer.jobs import PUT_OFF, Job, Task, batches
from codewell.indexer.pool import ParsePool
from codewell.model.code import Layout
from codewell.model.index import File
from codewell.snapshots.contents import stored_parts
from codewell.store import blobs
from codewell.store.database import Database

_UNREADABLE = ir.encode(ir.Facts([], [], [ir.Scope(ir.Kind.MODULE, -1, {})], is_complete=False))


async def facts_of(database: Database, pool: ParsePool, files: Sequence[File]) -> list[bytes]:
    """As `ir.decode` takes them, in the order of `files`."""
    stored = await database.read(stored_parts, {file.key for file in files}, "facts")
    found = {key: facts for key, (facts,) in stored.items()}
    lacking = {file.key: file for file in files if found[file.key] == PUT_OFF}
    waiting = batches(list(lacking.values()), pool.size)

    async def work_through() -> None:
        for batch in waiting:
            found.update(await _extracted(database, pool, batch))

    if lacking:
        await asyncio.gather(*(work_through() for _ in range(pool.size + 1)))
    return [found[file.key] for file in files]


async def _extracted(database: Database, pool: ParsePool, files: list[File]) -> dict[str, bytes]:
    stored = await database.read(stored_parts, {file.key for file in files}, "text", "layout")
    jobs = [Job(f.key, f.language, zlib.decompress(stored[f.key][0]), task=Task.FACTS) for f in files]
    found, fitting = dict.fromkeys(stored, _UNREADABLE), {}
    for job, blob in zip(jobs, await pool.analyse(jobs), strict=True):
        if not blob.facts:
            continue
        definitions = _layout(blob.layout).definitions
        if definitions == _layout(stored[job.key][1]).definitions:
            fitting[job.key] = blob.facts
        else:  # facts number the definitions, and an older analyser found others
            found[job.key] = ir.encode(
                msgspec.structs.replace(ir.decode(blob.facts), definitions=definitions)
            )
    await database.write(blobs.put_facts, fitting)
    return found | fitting


def _layout(packed: bytes) -> Layout:
    return msgspec.msgpack.decode(packed, type=Layout)
