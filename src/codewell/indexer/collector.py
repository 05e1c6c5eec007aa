"""Deletes the snapshots, blobs and vectors that nothing needs, beside readers and writers.

Readers are safe because a released snapshot is kept for a while. Writers are safe because a sweep
excludes publishing, marks what was published since it began, and publishing checks that its blobs
are still there.
"""

import asyncio
import time
from collections.abc import Iterable
from dataclasses import dataclass

import msgspec
import numpy as np
from sqlalchemy import Connection

from codewell.model.index import File
from codewell.search.postings import BlobTerms, summary_text, vector_key
from codewell.store import blobs, runs, snapshots, vectors
from codewell.store.database import Database
from codewell.store.sql import hold, slices

_FILES_AT_ONCE = 300
_LONGEST_RUN_SECONDS = 6 * 3600
# Vectors cost hours or money, and whoever changed the model may soon change it back.
UNUSED_MODEL_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class Collected:
    snapshots: int = 0
    blobs: int = 0
    vectors: int = 0


async def collect(database: Database, keep_seconds: float, *, always: bool = False) -> Collected:
    """Blobs and vectors are swept only if a snapshot went, or `always`."""
    async with database.lock("collect"):
        before = time.time() - keep_seconds
        removed = await database.write(snapshots.remove_released, before)
        retired = await _retire_unused_models(database)
        swept = await _sweep(database, before, set()) if removed or always else Collected()
        return Collected(removed, swept.blobs, retired + swept.vectors)


async def erase(database: Database, manifests: Iterable[bytes]) -> None:
    """After snapshots were deleted that must leave no trace: sweeps what only they had, however new it is."""
    theirs = {file.key for packed in manifests for file in _stored_files(packed)}
    async with database.lock("collect"):
        await database.write(snapshots.remove_released, 0)  # none; only the histories that lost theirs
        now = time.time()
        running_since = await database.read(runs.earliest_open, now - _LONGEST_RUN_SECONDS)
        await _sweep(database, running_since or now, theirs)
    await database.scrub()


async def _retire_unused_models(database: Database) -> int:
    """Not while a new model fails, since the old one may be the only way back."""
    tables = [database.vector_table(*row) for row in await database.read(vectors.list_tables)]
    if len(tables) < 2 or await database.read(snapshots.any_failed_to_embed):
        return 0
    now = time.time()
    return sum([await database.write(table.retire_if_unused, now, UNUSED_MODEL_SECONDS) for table in tables])


async def _sweep(database: Database, before: float, condemned: set[str]) -> Collected:
    """Of the blobs stored since `before`, which a run may yet publish, only the `condemned` can go."""
    tables = [database.vector_table(*row) for row in await database.read(vectors.list_tables)]
    # Listed before marking, so that whatever is written from here on is no candidate.
    stored_blobs = await database.read(blobs.stored_before, before)
    stored_vectors = {table: await database.read(table.keys) for table in tables}
    marks = _Marks()
    for snapshot_id in await database.read(snapshots.all_ids):
        files = await asyncio.to_thread(
            marks.add, snapshot_id, await database.read(snapshots.manifest, snapshot_id)
        )
        for group in slices(files if tables else (), _FILES_AT_ONCE):
            await database.read(marks.add_vectors, group)

    def sweep(connection: Connection) -> Collected:
        hold(connection, snapshots.SWEEP_LOCK)
        for snapshot_id in snapshots.all_ids(connection) - marks.snapshots:
            marks.add_vectors(connection, marks.add(snapshot_id, snapshots.manifest(connection, snapshot_id)))
        candidates = (stored_blobs - blobs.stored_since(connection, before)) | condemned
        dead_blobs = candidates - {file.key for file in marks.files}
        blobs.remove(connection, dead_blobs)
        needed = np.frombuffer(b"".join(marks.vector_keys), "<i8")
        dead_vectors = {table: keys[~np.isin(keys, needed)] for table, keys in stored_vectors.items()}
        for table, keys in dead_vectors.items():
            table.remove(connection, keys.tolist())
        return Collected(0, len(dead_blobs), sum(map(len, dead_vectors.values())))

    return await database.write(sweep)


def _stored_files(packed: bytes) -> list[File]:
    manifest = snapshots.unpack_manifest(packed)
    return manifest.files + manifest.plain


class _Marks:
    def __init__(self) -> None:
        self.snapshots: set[str] = set()
        self.files: set[File] = set()
        self.vector_keys: list[bytes] = []

    def add(self, snapshot_id: str, manifest: bytes | None) -> set[File]:
        """Returns the files that were not marked yet."""
        self.snapshots.add(snapshot_id)
        new = set(_stored_files(manifest) if manifest else ()) - self.files
        self.files |= new
        return new

    def add_vectors(self, connection: Connection, files: Iterable[File]) -> None:
        for group in slices(files, _FILES_AT_ONCE):
            packed = blobs.parts(connection, {file.key for file in group}, "terms")
            for file in (file for file in group if packed[file.key][0]):  # a plain file has no terms
                terms = msgspec.msgpack.decode(packed[file.key][0], type=BlobTerms)
                summary_key = vector_key(summary_text(file.path, terms.summary))
                self.vector_keys += [terms.vector_keys, summary_key.to_bytes(8, "little", signed=True)]
