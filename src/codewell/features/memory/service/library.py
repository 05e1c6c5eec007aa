"""A process's search index of the records, kept current from the database, and their vectors."""

import asyncio
from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection

from codewell.embeddings.base import Embedder
from codewell.features.memory.model.index import Shelf
from codewell.features.memory.model.ranking import pieces
from codewell.features.memory.model.records import Body, opened
from codewell.features.memory.store import record_vectors, records
from codewell.features.memory.store.record_vectors import Change
from codewell.features.memory.store.rows import Row
from codewell.service.core import Core

CHANGES_PER_READ = 5000
RECORDS_PER_BATCH = 32


class Library:
    """A part of the core. A kind is loaded when it is first asked for."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._shelves: dict[type[Body], Shelf] = {}
        self._reading = asyncio.Lock()
        self.dimensions: int | None = None  # of the latest vector that the embedder gave

    async def shelves(self, kinds: Sequence[type[Body]]) -> list[Shelf]:
        """With every write that had been acknowledged, by any process, when this was called."""
        database = self._core.database
        now = await database.read(records.now)
        async with self._reading:
            for kind in kinds:
                if kind not in self._shelves or self._shelves[kind].is_worn:
                    self._shelves[kind] = Shelf(kind)
            shelves = [self._shelves[kind] for kind in kinds]
            await self._pass_unchanged(shelves, now)
            while behind := [shelf for shelf in shelves if shelf.tick < now]:
                for shelf, changes in zip(behind, await database.read(self._changes, behind), strict=True):
                    if changes:
                        await asyncio.to_thread(shelf.feed, changes)
                    if len(changes) < CHANGES_PER_READ:
                        shelf.tick = max(shelf.tick, now)
        return shelves

    async def _pass_unchanged(self, shelves: list[Shelf], now: int) -> None:
        """A write is to one kind or two, so one query spares one for each of the others."""
        if loaded := {shelf.kind.kind: shelf for shelf in shelves if 0 < shelf.tick < now}:
            oldest = min(shelf.tick for shelf in loaded.values())
            changed = await self._core.database.read(record_vectors.changed_kinds, list(loaded), oldest)
            for kind in loaded.keys() - changed:
                loaded[kind].tick = now

    def _changes(self, connection: Connection, shelves: list[Shelf]) -> list[list[Change]]:
        embedder = self._core.embedder.identity if self._core.embedder else ""
        return [
            record_vectors.changes(connection, shelf.kind.kind, shelf.tick, embedder, CHANGES_PER_READ)
            for shelf in shelves
        ]

    async def still_there(self, ids: list[str]) -> list[Row]:
        """Forgets the others, since a delete leaves nothing in the feed of changes."""
        rows = await self._core.database.read(records.by_ids, ids) if ids else []
        if deleted := list(set(ids) - {row.id for row in rows}):
            for shelf in self._shelves.values():
                shelf.forget(deleted)
        return rows

    async def lacking(self, kinds: Sequence[type[Body]]) -> list[str]:
        """Records without vectors: all of them, or else more than a batch."""
        shelves = await self.shelves([kind for kind in kinds if kind.embedded])
        return [one for shelf in shelves for one in shelf.lacking(self.dimensions, RECORDS_PER_BATCH + 1)]

    async def embed_some(self, embedder: Embedder, kinds: Sequence[type[Body]]) -> int:
        """Gives vectors to a batch of the latest records that lack them, and says how many there were."""
        wanted = (await self.lacking(kinds))[:RECORDS_PER_BATCH]
        if rows := await self.still_there(wanted):
            parts = [pieces(opened(row).body.search_text()) for row in rows]
            vectors = await asyncio.to_thread(embedder.embed, [piece for part in parts for piece in part])
            self.dimensions = vectors.shape[1]
            own = np.split(vectors.astype("<f2"), np.cumsum([len(part) for part in parts])[:-1])
            made = [(row.id, row.body, packed.tobytes()) for row, packed in zip(rows, own, strict=True)]
            await self._core.database.write(record_vectors.put, embedder.identity, vectors.shape[1], made)
        return len(wanted)
