"""Keeps a trigram index for each repository, which grows with the files that line searches have to read.

A file that the index does not cover is simply scanned. So no index is ever out of date, and it is only
written again when the uncovered files have become worth it.
"""

import asyncio
import weakref
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import numpy as np
from cachetools import LRUCache

from codewell.model.index import File, Snapshot
from codewell.search.literals import Required
from codewell.search.trigrams import FORMAT, Bitmap, Rows, TrigramIndex, bitmap_of, room_for
from codewell.snapshots.contents import Contents
from codewell.sources.caches import read_cache, write_cache

MIN_INDEXED_BYTES = 256 * 1024  # less is scanned as quickly as it is looked up
_UNCOVERED_SHARE = 0.01
_MAX_INLINE_FILES = 1000
_EMPTY = TrigramIndex.of({})


def trigram_folder(home: Path, repo_id: str) -> Path:
    return home / "cache" / repo_id / "trigrams"


class Searchable:
    """The files of a snapshot that have text, in path order."""

    def __init__(self, snapshot: Snapshot, files: list[File]) -> None:
        self.snapshot, self.files = snapshot, files
        self.size = sum(file.size for file in files)
        self.covering = asyncio.Lock()
        self._rows: tuple[weakref.ref[TrigramIndex], Rows] | None = None

    def rows_in(self, index: TrigramIndex) -> Rows:
        """Each file's, or -1."""
        known = self._rows
        if known is None or known[0]() is not index:
            row_of = {key: row for row, key in enumerate(index.keys)}
            rows = np.array([row_of.get(file.key, -1) for file in self.files], np.intp)
            known = self._rows = weakref.ref(index), rows
        return known[1]

    def uncovered_by(self, index: TrigramIndex) -> list[File]:
        return [self.files[number] for number in np.flatnonzero(self.rows_in(index) < 0).tolist()]

    def passing(self, index: TrigramIndex, required: Required) -> list[File]:
        passes = np.append(index.may_hold(required), True)  # the last is row -1
        return [self.files[number] for number in np.flatnonzero(passes[self.rows_in(index)]).tolist()]


class TrigramCache:
    """Use it only from the event loop."""

    def __init__(self, contents: Contents, home: Path, budget: int) -> None:
        self._contents, self._home, self._budget = contents, home, budget
        self._indexes = LRUCache[Path, TrigramIndex](budget, getsizeof=lambda index: index.size)

    async def candidates(
        self, searchable: Searchable, required: Required, test: Callable[[File], bool] | None
    ) -> list[File]:
        """The files that pass the test, without some that cannot match."""
        files = searchable.files
        if required.choices and searchable.size >= MIN_INDEXED_BYTES:
            async with searchable.covering:
                index = await self._covering(searchable, test)
            if len(files) > _MAX_INLINE_FILES:
                files = await asyncio.to_thread(searchable.passing, index, required)
            else:
                files = searchable.passing(index, required)
        return list(filter(test, files))

    async def _covering(self, searchable: Searchable, test: Callable[[File], bool] | None) -> TrigramIndex:
        snapshot = searchable.snapshot
        # Under other ignore rules it starts anew, so that nothing of a withdrawn file is written again.
        path = trigram_folder(self._home, snapshot.repo_id) / f"{FORMAT}-{snapshot.rules}"
        index = self._indexes.get(path) or await asyncio.to_thread(_read, path)
        if missing := self._worth_adding(searchable, index, test):
            added: dict[str, Bitmap] = {}
            for batch in self._contents.batches(missing):
                added |= await asyncio.to_thread(_bitmaps, batch, await self._contents.texts(batch))
            index = await asyncio.to_thread(self._extended, index, added, searchable)
            await asyncio.to_thread(_write, path, index)
        if index.size <= self._budget:
            self._indexes[path] = index
        return index

    def _worth_adding(
        self, searchable: Searchable, index: TrigramIndex, test: Callable[[File], bool] | None
    ) -> list[File]:
        """As many as the budget has room for."""
        least = max(MIN_INDEXED_BYTES, _UNCOVERED_SHARE * searchable.size)
        uncovered = searchable.uncovered_by(index)
        missing = list(filter(test, uncovered))
        if sum(file.size for file in missing) < least:
            return []
        room = self._budget - _room_for(searchable.files) + _room_for(uncovered)
        taken = accumulate(room_for(file.size) for file in missing)
        fitting = [file for file, needed in zip(missing, taken, strict=True) if needed <= room]
        return fitting if sum(file.size for file in fitting) >= least else []

    def _extended(
        self, index: TrigramIndex, added: dict[str, Bitmap], searchable: Searchable
    ) -> TrigramIndex:
        """The rows of other branches and of old contents stay, until they outnumber this snapshot's."""
        bitmaps = dict(index.bitmaps()) | added
        if len(bitmaps) <= 2 * len(searchable.files):
            whole = TrigramIndex.of(bitmaps)
            if whole.size <= self._budget:
                return whole
        return TrigramIndex.of({one.key: bitmaps[one.key] for one in searchable.files if one.key in bitmaps})


def _room_for(files: list[File]) -> int:
    return sum(room_for(file.size) for file in files)


def _bitmaps(files: list[File], texts: list[bytes]) -> dict[str, Bitmap]:
    return {file.key: bitmap_of(text, file.size) for file, text in zip(files, texts, strict=True)}


def _read(path: Path) -> TrigramIndex:
    data = read_cache(path)
    return TrigramIndex.unpack(data) if data else _EMPTY


def _write(path: Path, index: TrigramIndex) -> None:
    with suppress(OSError):  # a full disk only costs the next process some time
        write_cache(path, index.pack())
