"""Fills in a snapshot's vectors: the most useful first. Each batch is saved as it comes."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import Connection

from codewell.embeddings.base import Embedder, Vectors
from codewell.errors import EmbedderError
from codewell.indexer.build import Progress
from codewell.languages.table import LANGUAGES
from codewell.model.code import Layout, split_lines
from codewell.model.index import File, Snapshot
from codewell.search.postings import chunk_text, summary_text, vector_key
from codewell.search.terms import as_prose
from codewell.search.traits import traits_of
from codewell.snapshots.cache import SnapshotCache
from codewell.store import snapshots
from codewell.store.sql import slices
from codewell.store.vectors import VectorTable

_FILES_AT_ONCE = 200


def model_input(embedder: Embedder, code: str) -> str:
    return code if embedder.reads_code else as_prose(code[:20_000])


async def fill_vectors(
    cache: SnapshotCache, embedder: Embedder, snapshot: Snapshot, progress: Progress, *, sparing: bool = False
) -> None:
    """Returns early if no ref holds the snapshot any more. A failure is recorded on it, and raised."""
    try:
        # Only an answer tells the size of a server's vectors, and that may change under one name.
        probe = await asyncio.to_thread(embedder.embed, ["probe"])
        table = cache.database.vector_table(embedder.identity, probe.shape[1])
        await cache.database.write(table.create)
        with suppress(_Gone):
            await _Fill(cache, embedder, table, snapshot, progress, sparing=sparing).run()
    except EmbedderError as error:
        await cache.database.write(_record_failure, snapshot.id, embedder.identity, str(error))
        raise


def _record_failure(connection: Connection, snapshot_id: str, embedder: str, reason: str) -> None:
    current = snapshots.get(connection, snapshot_id)
    if current and current.embedder != embedder:
        snapshots.change(connection, snapshot_id, embedder=embedder, dimensions=None, embedded=0)
    snapshots.change(connection, snapshot_id, embed_error=reason)


class _Gone(Exception):
    """The snapshot was erased meanwhile, so vectors stored now would outlive their repository."""


class _Fill:
    def __init__(
        self,
        cache: SnapshotCache,
        embedder: Embedder,
        table: VectorTable,
        snapshot: Snapshot,
        progress: Progress,
        *,
        sparing: bool,
    ) -> None:
        self._cache, self._database, self._embedder, self._table = cache, cache.database, embedder, table
        self._snapshot, self._progress, self._sparing = snapshot, progress, sparing
        self._done = 0

    async def run(self) -> None:
        files = await self._files_to_check()
        self._done = self._snapshot.units - sum(1 + file.chunks for file in files)
        implementation, others = await asyncio.to_thread(_by_role, files)
        steps = (self._summaries, files), (self._chunks, implementation), (self._chunks, others)
        for texts_of, chosen in steps:
            for group in slices(chosen, _FILES_AT_ONCE):
                if not await self._database.read(snapshots.is_held, self._snapshot.id):
                    return
                await self._embed_missing(await texts_of(group))
        await self._cache.vectors.index_if_needed(self._table, self._snapshot)
        await self._database.write(self._save, self._snapshot.units)
        self._progress(self._snapshot.units, self._snapshot.units)

    async def _files_to_check(self) -> list[File]:
        """Those that no finished snapshot of the repository has."""
        files = list((await self._cache.view(self._snapshot)).files.values())
        for other in await self._database.read(snapshots.list_of, self._snapshot.repo_id):
            finished = other.embedded_share(self._table.embedder) == 1
            if finished and other.dimensions == self._table.dimensions and other.id != self._snapshot.id:
                covered = (await self._cache.view(other)).files
                return [file for file in files if covered.get(file.path) != file]
        return files

    async def _summaries(self, files: list[File]) -> list[str]:
        layouts = await self._cache.contents.layouts(files)
        return [summary_text(file.path, layout.summary) for file, layout in zip(files, layouts, strict=True)]

    async def _chunks(self, files: list[File]) -> list[str]:
        contents = self._cache.contents
        return await asyncio.to_thread(
            chunk_texts, await contents.texts(files), await contents.layouts(files)
        )

    async def _embed_missing(self, texts: list[str]) -> None:
        by_key = await asyncio.to_thread(lambda: {vector_key(text): text for text in texts})
        present = await self._database.read(self._table.present, by_key)
        missing = [key for key in by_key if key not in present]
        self._done += len(texts) - len(missing)
        for keys in slices(missing, self._embedder.batch_size):
            vectors = await asyncio.to_thread(self._embed, [by_key[key] for key in keys])
            self._done += len(keys)
            # The last step is kept for `run`, so that a finished snapshot has its index.
            await self._database.write(self._save, min(self._done, self._snapshot.units - 1), keys, vectors)
            self._progress(self._done, self._snapshot.units)

    def _embed(self, texts: list[str]) -> Vectors:
        inputs = [model_input(self._embedder, text) for text in texts]
        vectors = self._embedder.embed(inputs, sparing=self._sparing)
        if vectors.shape[1] != self._table.dimensions:
            raise EmbedderError("the embedder changed its vectors' size midway; it will be tried again")
        return vectors

    def _save(
        self, connection: Connection, done: int, keys: Sequence[int] = (), vectors: Vectors | None = None
    ) -> None:
        space = {"embedder": self._table.embedder, "dimensions": self._table.dimensions}
        if not snapshots.change(connection, self._snapshot.id, **space, embedded=done, embed_error=None):
            raise _Gone
        if vectors is not None:
            self._table.put(connection, keys, vectors)


def _by_role(files: list[File]) -> tuple[list[File], list[File]]:
    """The implementation, where most answers are, and the rest: tests, examples, documents and data."""
    implementation, others = [], []
    for file in files:
        if traits_of(LANGUAGES, file.path, file.language):
            others.append(file)
        else:
            implementation.append(file)
    return implementation, others


def chunk_texts(texts: list[bytes], layouts: list[Layout]) -> list[str]:
    found = []
    for text, layout in zip(texts, layouts, strict=True):
        lines = split_lines(text.decode())
        found += [
            chunk_text(c.symbol, "\n".join(lines[c.start_line - 1 : c.end_line])) for c in layout.chunks
        ]
    return found
