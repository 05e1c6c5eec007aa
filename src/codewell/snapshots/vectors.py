"""Scores a query's vector against a corpus: exactly in memory, or through pgvector's HNSW index
when the vectors would not fit there.
"""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import TTLCache
from numpy.typing import NDArray

from codewell.embeddings.base import Vectors, cosines_with
from codewell.model.index import Snapshot
from codewell.search.corpus import Corpus
from codewell.search.evidence import Similarities
from codewell.search.segment import Segment
from codewell.snapshots.segments import MIN_KEPT_FILES, computed, segment_folder
from codewell.sources.caches import read_cache, write_cache
from codewell.store.database import Database
from codewell.store.vectors import VectorTable, list_tables

NEIGHBOURS, MAX_NEIGHBOURS = 1000, 20_000  # pgvector's iterative scan stops at the second
_KEYS_PER_READ = 4000


@dataclass
class _Matrix:
    """A segment's vectors, a row for each of its `vector_keys`."""

    table: VectorTable
    rows: NDArray[np.float16]
    present: NDArray[np.bool_]
    seen: dict[str, tuple[str, int]] = field(default_factory=dict)  # by repository: a snapshot, its progress
    rest_until: float = 0
    loading: asyncio.Lock = field(default_factory=asyncio.Lock)


class VectorCache:
    def __init__(
        self, database: Database, home: Path, budget: int, note_growth: Callable[[int], None]
    ) -> None:
        self._database, self._home, self._budget = database, home, budget
        self._note_growth = note_growth
        self._matrices: WeakKeyDictionary[Segment, _Matrix] = WeakKeyDictionary()
        self._tables: list[tuple[str, int]] = []
        self._table_sizes: TTLCache[VectorTable, int] = TTLCache(maxsize=8, ttl=60)

    async def exist(self, embedder: str, dimensions: int | None = None) -> bool:
        """Whether that embedder has made any vectors, of that size if one is given."""

        def is_known() -> bool:
            return any(name == embedder and dimensions in (None, size) for name, size in self._tables)

        if not is_known():
            self._tables = await self._database.read(list_tables)
        return is_known()

    def forget_tables(self) -> None:
        self._tables = []

    async def index_if_needed(self, table: VectorTable, snapshot: Snapshot) -> None:
        if self._needs_index(table, snapshot):
            await self._database.index_vectors(table)

    def _needs_index(self, table: VectorTable, snapshot: Snapshot) -> bool:
        return table.can_search and snapshot.units * table.dimensions * 2 > self._budget

    def size_for(self, segment: Segment) -> int:
        return self._matrices[segment].rows.nbytes if segment in self._matrices else 0

    async def similarities(
        self, corpus: Corpus, snapshots: Sequence[Snapshot], table: VectorTable, query: Vectors
    ) -> tuple[Similarities, list[float]]:
        """Also the share of each snapshot that had a vector."""
        matrices: dict[Segment, _Matrix] = {}
        too_large: dict[int, list[Segment]] = {}  # by shelf
        for segment, shelves in zip(corpus.segments, corpus.shelves_in, strict=True):
            if segment.id and self._needs_index(table, snapshots[shelves[0]]):
                too_large.setdefault(shelves[0], []).append(segment)
            else:
                matrices[segment] = await self._matrix(segment, [snapshots[n] for n in shelves], table)
        cosines = await computed(corpus, _exact, matrices, query)
        shares = _shares_present(corpus, matrices)
        for shelf, segments in too_large.items():
            snapshot = snapshots[shelf]
            cosines.update(
                zip(segments, await self._approximate(segments, snapshot, table, query), strict=True)
            )
            shares[shelf] = (
                snapshot.embedded_share(table.embedder) if snapshot.dimensions == len(query) else 0
            )
        return Similarities(*_files_and_chunks(corpus, cosines)), shares

    async def _matrix(self, segment: Segment, snapshots: list[Snapshot], table: VectorTable) -> _Matrix:
        """A bundle's segment has no id, and may serve several snapshots. Its vectors are not kept on disk."""
        matrix = self._matrices.get(segment)
        if matrix and matrix.table is table and matrix.present.all():
            return matrix
        cache_file = None
        if segment.id and len(segment.files) >= MIN_KEPT_FILES:
            cache_file = segment_folder(self._home, snapshots[0].repo_id) / f"{segment.id}.{table.name}"
        if matrix is None or matrix.table is not table:
            matrix = await asyncio.to_thread(_open_matrix, cache_file, len(segment.vector_keys), table)
            self._matrices[segment] = matrix
            self._note_growth(matrix.rows.nbytes)
        async with matrix.loading:
            moved = [one for one in snapshots if matrix.seen.get(one.repo_id) != (one.id, one.embedded)]
            # While a large snapshot fills, looking for new vectors may take a tenth of our time at most.
            resting = time.monotonic() < matrix.rest_until and all(one.embedded < one.units for one in moved)
            if moved and not resting and not matrix.present.all():
                started = time.monotonic()
                await self._load_missing(matrix, segment.vector_keys)
                matrix.seen |= {one.repo_id: (one.id, one.embedded) for one in moved}
                matrix.rest_until = started + 10 * (time.monotonic() - started)
                if cache_file and matrix.present.all():
                    await asyncio.to_thread(_keep_matrix, cache_file, matrix)
        return matrix

    async def _load_missing(self, matrix: _Matrix, keys: NDArray[np.int64]) -> None:
        missing = np.flatnonzero(~matrix.present)
        missing = missing[keys[missing].argsort()]
        for start in range(0, len(missing), _KEYS_PER_READ):
            rows = missing[start : start + _KEYS_PER_READ]
            found, vectors = await self._database.read(matrix.table.get, set(keys[rows].tolist()))
            rows = rows[np.isin(keys[rows], found)]
            matrix.rows[rows] = vectors[found.searchsorted(keys[rows])]
            matrix.present[rows] = True

    async def _approximate(
        self, segments: list[Segment], snapshot: Snapshot, table: VectorTable, query: Vectors
    ) -> list[NDArray[np.float32]]:
        """The table is shared, so we ask for as many neighbours as should hold enough of our own."""
        if (size := self._table_sizes.get(table)) is None:
            size = self._table_sizes[table] = await self._database.read(table.count)
        count = min(NEIGHBOURS * max(size // snapshot.units, 1), MAX_NEIGHBOURS)
        nearest = await self._database.read(table.nearest, query, count)
        return await asyncio.to_thread(_spread, segments, nearest)


def _open_matrix(cache_file: Path | None, count: int, table: VectorTable) -> _Matrix:
    shape = count, table.dimensions
    if cache_file and (data := read_cache(cache_file)):
        return _Matrix(table, np.frombuffer(data, np.float16).reshape(shape), np.ones(count, bool))
    return _Matrix(table, np.zeros(shape, np.float16), np.zeros(count, bool))


def _keep_matrix(cache_file: Path, matrix: _Matrix) -> None:
    """In place of what another model left for the segment."""
    with suppress(OSError):  # only a cache
        for other in cache_file.parent.glob(f"{cache_file.stem}.vectors_*"):
            other.unlink(missing_ok=True)
        write_cache(cache_file, matrix.rows.data)


def _shares_present(corpus: Corpus, matrices: dict[Segment, _Matrix]) -> list[float]:
    """Of each shelf's texts."""
    if all(matrix.present.all() for matrix in matrices.values()):
        return [1.0] * len(corpus.shelves)
    present = {segment: np.ones(len(segment.vector_keys), bool) for segment in corpus.segments}
    present |= {segment: matrix.present for segment, matrix in matrices.items()}
    files, chunks = _files_and_chunks(corpus, present)
    known = files + np.add.reduceat(chunks, corpus.first_chunks, dtype=np.int64)
    shelves, wanted = corpus.shelf_of[corpus.live], 1 + corpus.chunk_counts[corpus.live]
    shares: list[float] = (np.bincount(shelves, known[corpus.live]) / np.bincount(shelves, wanted)).tolist()
    return shares


def _files_and_chunks(
    corpus: Corpus, by_key: dict[Segment, NDArray[Any]]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """From a value for each of the segments' `vector_keys`."""
    files = [by_key[segment][: len(segment.files)] for segment in corpus.segments]
    chunks = [by_key[segment][len(segment.files) :] for segment in corpus.segments]
    return np.concatenate(files), np.concatenate(chunks)


def _exact(matrices: dict[Segment, _Matrix], query: Vectors) -> dict[Segment, NDArray[np.float32]]:
    return {
        segment: np.where(matrix.present, cosines_with(matrix.rows, query), np.float32("nan"))
        for segment, matrix in matrices.items()
    }


def _spread(segments: list[Segment], nearest: dict[int, float]) -> list[NDArray[np.float32]]:
    """What is not among the neighbours counts as half as near as the farthest of them."""
    keys = np.array(sorted(nearest), np.int64)
    values = np.array([nearest[key] for key in keys.tolist()], np.float32)
    cosines = []
    for segment in segments:
        own = np.full(len(segment.vector_keys), values.min() / 2 if nearest else np.nan, np.float32)
        rows = np.flatnonzero(np.isin(segment.vector_keys, keys))
        own[rows] = values[keys.searchsorted(segment.vector_keys[rows])]
        cosines.append(own)
    return cosines
