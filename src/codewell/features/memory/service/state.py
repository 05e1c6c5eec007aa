"""What a process keeps of memory between requests. Most of it is the search index."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from sqlalchemy import Connection

from codewell.embeddings.base import Embedder
from codewell.features.memory.model.index import KindIndex
from codewell.features.memory.model.kinds import opened
from codewell.features.memory.model.ranking import pieces
from codewell.features.memory.model.records import Body, Change, Row
from codewell.features.memory.settings import MemorySettings
from codewell.features.memory.store import records
from codewell.features.memory.store.uploads import Bucket, Folder, Uploads
from codewell.service.core import Core

CHANGES_PER_READ = 5000
RECORDS_PER_BATCH = 32


class SearchIndex:
    """An index for each kind, loaded when it is first asked for and kept current from the database."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._by_kind: dict[type[Body], KindIndex] = {}
        self._reading = asyncio.Lock()
        self.dimensions: int | None = None  # of the latest vector that the embedder gave

    async def of_kinds(self, kinds: Sequence[type[Body]]) -> list[KindIndex]:
        """With every write that had been acknowledged, by any process, when this was called."""
        database = self._core.database
        now = await database.read(records.now)
        async with self._reading:
            for kind in kinds:
                if kind not in self._by_kind or self._by_kind[kind].is_worn:
                    self._by_kind[kind] = KindIndex(kind)
            indexes = [self._by_kind[kind] for kind in kinds]
            await self._pass_unchanged(indexes, now)
            while behind := [index for index in indexes if index.tick < now]:
                for index, changes in zip(behind, await database.read(self._changes, behind), strict=True):
                    if changes:
                        await asyncio.to_thread(index.feed, changes)
                    if len(changes) < CHANGES_PER_READ:
                        index.tick = max(index.tick, now)
        return indexes

    async def _pass_unchanged(self, indexes: list[KindIndex], now: int) -> None:
        """A write is to one kind or two, so one query spares one for each of the others."""
        if loaded := {index.kind.kind: index for index in indexes if 0 < index.tick < now}:
            oldest = min(index.tick for index in loaded.values())
            changed = await self._core.database.read(records.changed_kinds, list(loaded), oldest)
            for kind in loaded.keys() - changed:
                loaded[kind].tick = now

    def _changes(self, connection: Connection, indexes: list[KindIndex]) -> list[list[Change]]:
        embedder = self._core.embedder.identity if self._core.embedder else ""
        return [
            records.changes(connection, index.kind.kind, index.tick, embedder, CHANGES_PER_READ)
            for index in indexes
        ]

    async def still_there(self, ids: list[str]) -> list[Row]:
        """Forgets the others, since a delete leaves nothing in the feed of changes."""
        rows = await self._core.database.read(records.by_ids, ids) if ids else []
        if deleted := list(set(ids) - {row.id for row in rows}):
            for index in self._by_kind.values():
                index.forget(deleted)
        return rows

    async def lacking(self, kinds: Sequence[type[Body]]) -> list[str]:
        """Records without vectors: all of them, or else more than a batch."""
        indexes = await self.of_kinds([kind for kind in kinds if kind.embedded])
        return [one for index in indexes for one in index.lacking(self.dimensions, RECORDS_PER_BATCH + 1)]

    async def embed_some(self, embedder: Embedder, kinds: Sequence[type[Body]]) -> int:
        """Gives vectors to a batch of the latest records that lack them, and says how many there were."""
        wanted = (await self.lacking(kinds))[:RECORDS_PER_BATCH]
        if rows := await self.still_there(wanted):
            parts = [pieces(opened(row).body.search_text()) for row in rows]
            vectors = await asyncio.to_thread(embedder.embed, [piece for part in parts for piece in part])
            self.dimensions = vectors.shape[1]
            own = np.split(vectors.astype("<f2"), np.cumsum([len(part) for part in parts])[:-1])
            made = [(row.id, row.body, packed.tobytes()) for row, packed in zip(rows, own, strict=True)]
            await self._core.database.write(records.put_vectors, embedder.identity, vectors.shape[1], made)
        return len(wanted)


class MemoryState:
    def __init__(self, core: Core) -> None:
        self._settings = core.settings
        self.search_index = SearchIndex(core)
        self.written = asyncio.Event()  # set whenever this process has written
        self.followed: dict[str, tuple[str, int]] = {}  # by anchors' repository: the snapshot, and the clock
        self.following: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    @cached_property
    def uploads(self) -> Uploads:
        if bucket := self._settings.section(MemorySettings).s3_bucket:
            return Bucket(bucket, self._settings.environment)
        return Folder(self._settings.home / "uploads")


def state_of(core: Core) -> MemoryState:
    state: MemoryState = core.feature_state("memory")
    return state
