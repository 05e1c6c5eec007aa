"""Reads blobs' text and structure from the database, and remembers the latest."""

import asyncio
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import msgspec
from cachetools import Cache, FIFOCache, LRUCache

from codewell.errors import Gone
from codewell.model.code import Layout
from codewell.model.index import File
from codewell.store import blobs
from codewell.store.database import Database

T = TypeVar("T")

_LAYOUTS_KEPT = 4000
_BATCH_FILES, _BATCH_BYTES = 2000, 32 * 2**20
_decode_layout = msgspec.msgpack.Decoder(Layout).decode


class Contents:
    """Each method answers in the order of `files`. Use it only from the event loop."""

    def __init__(self, database: Database, text_budget: int) -> None:
        self._database = database
        self._texts: Cache[str, bytes] = FIFOCache(text_budget, getsizeof=len)
        self._batch_bytes = min(text_budget // 2, _BATCH_BYTES)
        self._layouts: Cache[str, Layout] = LRUCache(_LAYOUTS_KEPT)

    async def texts(self, files: Sequence[File]) -> list[bytes]:
        """UTF-8 with LF line ends."""
        return await self._cached(files, "text", zlib.decompress, self._texts)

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
        return await self._cached(files, "layout", _decode_layout, self._layouts)

    async def packed(self, files: Sequence[File], part: blobs.Part) -> list[bytes]:
        """As stored, and not remembered. `facts` are empty for a file that was not parsed."""
        found = await self._database.read(blobs.parts, {file.key for file in files}, part)
        if any(file.key not in found for file in files):
            raise Gone("that snapshot has been collected; search again for the current one")
        return [found[file.key][0] for file in files]

    async def _cached(
        self, files: Sequence[File], part: blobs.Part, unpack: Callable[[bytes], T], cache: Cache[str, T]
    ) -> list[T]:
        found = {file.key: cache[file.key] for file in files if file.key in cache}
        if missing := [file for file in files if file.key not in found]:
            packed = await self.packed(missing, part)
            unpacked = await asyncio.to_thread(lambda: [unpack(one) for one in packed])
            for file, value in zip(missing, unpacked, strict=True):
                found[file.key] = value
                if cache.getsizeof(value) <= cache.maxsize:
                    cache[file.key] = value
        return [found[file.key] for file in files]
