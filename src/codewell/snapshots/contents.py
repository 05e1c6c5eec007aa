"""Reads blobs' text and structure from the database, and remembers the latest."""

import asyncio
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
from cachetools import Cache, FIFOCache, LRUCache

from codewell.errors import Gone
from codewell.model.code import Layout
from codewell.model.index import File
from codewell.store import blobs
from codewell.store.database import Database

_LAYOUTS_KEPT = 4000
_BATCH_FILES, _BATCH_BYTES = 2000, 32 * 2**20
_INLINE_BYTES = 300_000  # unpacked in a millisecond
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

    async def packed(self, files: Sequence[File], part: blobs.Part) -> list[bytes]:
        """As stored, and not remembered. `facts` are empty for a file that was not parsed."""
        found = await self._stored({file.key for file in files}, part)
        return [found[file.key][0] for file in files]

    async def _stored(
        self, keys: set[str], *parts: blobs.Part, is_little: bool = False
    ) -> dict[str, Sequence[bytes]]:
        found = await (self._database.glance if is_little else self._database.read)(blobs.parts, keys, *parts)
        if len(found) < len(keys):
            raise Gone("that snapshot has been collected; search again for the current one")
        return found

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
        is_little = sum(missing.values()) <= _INLINE_BYTES
        stored = await self._stored(set(missing), *parts, is_little=is_little)
        for place, (part, cache, column) in enumerate(zip(parts, caches, columns, strict=True)):
            packed = {key: row[place] for key, row in stored.items()}
            fresh = _unpacked(part, packed) if is_little else await asyncio.to_thread(_unpacked, part, packed)
            column[:] = [fresh.get(file.key, value) for file, value in zip(files, column, strict=True)]
            cache.update((key, one) for key, one in fresh.items() if cache.getsizeof(one) <= cache.maxsize)
        return columns


def _unpacked(part: blobs.Part, packed: dict[str, bytes]) -> dict[str, Any]:
    unpack = zlib.decompress if part == "text" else _decode_layout
    return {key: unpack(one) for key, one in packed.items()}
