"""Reads blobs' text and structure from the database, and remembers the latest."""

import asyncio
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import msgspec
from cachetools import Cache, FIFOCache, LRUCache
from sqlalchemy import Connection

from codewell.errors import Gone
from codewell.model.code import Layout
from codewell.model.index import File
from codewell.store import blobs
from codewell.store.database import Database
from codewell.store.sql import slices

T = TypeVar("T")

COLLECTED = "that snapshot has been collected; search again for the current one"

_LAYOUTS_KEPT = 4000
_BATCH_FILES, _BATCH_BYTES = 2000, 32 * 2**20
_STREAMED_FILES = 100
_INLINE_BYTES, _INLINE_FILES = 300_000, 30  # read and unpacked in a millisecond or two
_decode_layout = msgspec.msgpack.Decoder(Layout).decode


class Contents:
    """Each method answers in the order of `files`. Use it only from the event loop."""

    def __init__(self, database: Database, text_budget: int) -> None:
        self._database = database
        self._caches: dict[blobs.Part, Cache[str, Any]] = {
            "text": FIFOCache(text_budget, getsizeof=len),
            "layout": LRUCache(_LAYOUTS_KEPT),
        }
        self._batch_bytes = min(text_budget // 2, _BATCH_BYTES)

    async def texts(self, files: Sequence[File]) -> list[bytes]:
        """UTF-8 with LF line ends."""
        return (await self._cached(files, "text"))[0]

    def batches(self, files: Iterable[File]) -> Iterator[list[File]]:
        """Groups whose texts can be held at once, beside those that are remembered."""
        batch: list[File] = []
        size = 0
        for file in files:
            batch.append(file)
            size += file.size
            if size >= self._batch_bytes or len(batch) == _BATCH_FILES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    async def layouts(self, files: Sequence[File]) -> list[Layout]:
        return (await self._cached(files, "layout"))[0]

    async def texts_and_layouts(self, files: Sequence[File]) -> tuple[list[bytes], list[Layout]]:
        """With one trip to the database at most."""
        texts, layouts = await self._cached(files, "text", "layout")
        return texts, layouts

    async def derived(
        self, files: Sequence[File], part: blobs.Part, work: Callable[[Iterator[bytes]], T]
    ) -> T:
        """What `work` makes, in a thread, of the parts as they are stored. They are read as it goes."""

        def each(connection: Connection) -> Iterator[bytes]:
            for some in slices(files, _STREAMED_FILES):
                found = stored_parts(connection, {file.key for file in some}, part)
                yield from (found[file.key][0] for file in some)

        return await self._database.read(lambda connection: work(each(connection)))

    async def _cached(self, files: Sequence[File], *parts: blobs.Part) -> list[list[Any]]:
        """A list for each part."""
        caches = [self._caches[part] for part in parts]
        columns = [[cache.get(file.key) for file in files] for cache in caches]
        missing = {
            file.key: file.size
            for column in columns
            for file, value in zip(files, column, strict=True)
            if value is None
        }
        if not missing:
            return columns
        is_little = len(missing) <= _INLINE_FILES and sum(missing.values()) <= _INLINE_BYTES
        read = self._database.glance if is_little else self._database.read
        stored = await read(stored_parts, set(missing), *parts)
        for place, (part, cache, column) in enumerate(zip(parts, caches, columns, strict=True)):
            packed = {key: row[place] for key, row in stored.items()}
            fresh = _unpacked(part, packed) if is_little else await asyncio.to_thread(_unpacked, part, packed)
            column[:] = [fresh.get(file.key, value) for file, value in zip(files, column, strict=True)]
            cache.update((key, one) for key, one in fresh.items() if cache.getsizeof(one) <= cache.maxsize)
        return columns


def stored_parts(connection: Connection, keys: set[str], *parts: blobs.Part) -> dict[str, Sequence[bytes]]:
    found = blobs.parts(connection, keys, *parts)
    if len(found) < len(keys):
        raise Gone(COLLECTED)
    return found


def _unpacked(part: blobs.Part, packed: dict[str, bytes]) -> dict[str, Any]:
    unpack = zlib.decompress if part == "text" else _decode_layout
    return {key: unpack(one) for key, one in packed.items()}
