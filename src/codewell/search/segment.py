"""An immutable inverted index over some files, which successive snapshots share.

As a cache file: eight bytes giving the length of a MessagePack header, the header, the first
posting of each block, the other arrays, and the postings.
"""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from codewell.errors import DAMAGED_CACHE, StoreError
from codewell.model.index import File
from codewell.model.language import Languages
from codewell.search import postings as packed
from codewell.search.postings import BlobTerms, Field, Postings, PostingsBuilder
from codewell.search.terms import name_term, opening_term, words
from codewell.search.traits import traits_of

FORMAT = 7  # of the cache file and of all that `build_segment` derives
_POSTINGS_AT_ONCE = 500_000  # so that what is worked out from them takes little memory
_BLOCK = 256  # postings
MIN_FILED_CHUNKS = 50_000

_Header = tuple[str, list[File], list[tuple[str, list[int]]], int]

ReadInto = Callable[[memoryview, int], None]  # fills the room, from that offset of a file


@dataclass(frozen=True)
class FiledPostings:
    """Those of a large segment. They are most of it, and a search wants few, so they stay in its file."""

    firsts: Postings  # of each block
    count: int
    read_into: ReadInto
    offset: int

    @property
    def nbytes(self) -> int:
        return self.firsts.nbytes

    def around(self, lowest: Postings, beyond: Postings) -> Postings:
        """In order, the blocks that those ranges touch."""
        starts = np.maximum(self.firsts.searchsorted(np.sort(lowest)) - 1, 0) * _BLOCK
        ends = np.minimum(self.firsts.searchsorted(np.sort(beyond)) * _BLOCK, self.count)
        starts[1:] = np.maximum(starts[1:], ends[:-1])
        is_read = starts < ends
        starts, sizes = starts[is_read], (ends - starts)[is_read]
        found = np.empty(sizes.sum(), np.uint64)
        room = found.data
        for start, size in zip(starts.tolist(), sizes.tolist(), strict=True):
            self.read_into(room[:size], self.offset + start * found.itemsize)
            room = room[size:]
        firsts = found[::_BLOCK]
        if (self.firsts.take(self.firsts.searchsorted(firsts), mode="clip") != firsts).any():
            raise StoreError(DAMAGED_CACHE)
        return found


@dataclass(frozen=True, eq=False)
class Segment:
    id: str
    files: list[File]
    postings: Postings | FiledPostings
    first_chunks: NDArray[np.int64]  # of each file, then the number of chunks
    lines: NDArray[np.uint32]  # chunks by (first, last)
    lengths: NDArray[np.float32]  # fields by chunks
    symbols: NDArray[np.uint8]  # the bytes of a `SYMBOL` for each chunk
    calls: NDArray[np.int64]  # sorted: a chunk in the high 32 bits, and a name that it calls in the low
    traits: NDArray[np.uint8]
    vector_keys: NDArray[np.int64]  # each file's summary, then each chunk
    names: NDArray[np.uint8]  # UTF-8: defined names by line, files apart by NUL

    def postings_around(self, lowest: Postings, beyond: Postings) -> Postings:
        """In order: all that lie in those ranges, and perhaps others."""
        own = self.postings
        return own.around(lowest, beyond) if isinstance(own, FiledPostings) else own

    @cached_property
    def size(self) -> int:
        return sum(array.nbytes for array in self._arrays()) + 300 * len(self.files)

    def to_parts(self) -> list[bytes | memoryview]:
        postings, *others = self._arrays()
        arrays = [postings[::_BLOCK].copy(), *others]
        shapes = [(array.dtype.str, array.shape) for array in arrays]
        header = msgspec.msgpack.encode((self.id, self.files, shapes, len(postings)))
        return [len(header).to_bytes(8, "little"), header, *(one.ravel().data for one in (*arrays, postings))]

    def _arrays(self) -> list[NDArray[Any]]:
        return [getattr(self, field.name) for field in fields(self)[2:]]


def read_segment(read_into: ReadInto) -> Segment:
    offset = 0

    def next_array(dtype: str, shape: list[int]) -> NDArray[Any]:
        nonlocal offset
        array = np.empty(shape, dtype)
        read_into(array.ravel().data, offset)
        offset += array.nbytes
        return array

    header = next_array("u1", next_array("<u8", [1]).tolist())
    segment_id, files, shapes, count = msgspec.msgpack.decode(header.data, type=_Header)
    firsts, first_chunks, *arrays = (next_array(*shape) for shape in shapes)
    is_large = first_chunks[-1] >= MIN_FILED_CHUNKS
    postings = FiledPostings(firsts, count, read_into, offset) if is_large else next_array("<u8", [count])
    return Segment(segment_id, files, postings, first_chunks, *arrays)


def build_segment(languages: Languages, files: list[File], packed_terms: Iterable[bytes]) -> Segment:
    """It holds on to none of `packed_terms`, which together are as large as the result."""
    blobs, gathered, first_chunks = [], bytearray(), [0]
    for packed_blob in packed_terms:
        blob = msgspec.msgpack.decode(packed_blob, type=BlobTerms)
        gathered += (np.frombuffer(blob.postings, "<u8") + (first_chunks[-1] << packed.CHUNK_SHIFT)).data
        blobs.append(replace(blob, postings=memoryview(b"")))
        first_chunks.append(first_chunks[-1] + len(blob.vector_keys) // 8)
    gathered += _of_paths(languages, files, first_chunks).data
    postings, chunk_count = np.frombuffer(gathered, "<u8"), first_chunks[-1]
    postings.sort()

    lengths = np.zeros((len(Field), chunk_count), np.float32)
    bounds = postings.searchsorted(
        np.arange(len(Field) + 1, dtype=np.uint64) << np.uint64(packed.FIELD_SHIFT)
    )
    for field in Field:
        for start in range(bounds[field], bounds[field + 1], _POSTINGS_AT_ONCE):
            part = postings[start : min(start + _POSTINGS_AT_ONCE, bounds[field + 1])].view(np.int64)
            chunks = (part >> packed.CHUNK_SHIFT) & packed.CHUNK_MASK
            lengths[field] += np.bincount(chunks, part & packed.COUNT_MASK, chunk_count)

    calls = postings[bounds[Field.CALLS] : bounds[Field.CALLS + 1]].view(np.int64)
    by_chunk = ((calls >> packed.CHUNK_SHIFT) & packed.CHUNK_MASK) << 32

    pairs = list(zip(files, blobs, strict=True))
    summary_keys = [packed.vector_key(packed.summary_text(file.path, blob.summary)) for file, blob in pairs]
    chunk_keys = np.frombuffer(b"".join(blob.vector_keys for blob in blobs), "<i8")
    traits = [traits_of(languages, f.path, f.language) | blob.traits for f, blob in pairs]
    return Segment(
        id=hashlib.sha256(msgspec.msgpack.encode(files)).hexdigest()[:24],
        files=files,
        postings=postings,
        first_chunks=np.array(first_chunks, np.int64),
        lines=np.frombuffer(b"".join(blob.lines for blob in blobs), "<u4").reshape(-1, 2),
        lengths=lengths,
        calls=np.sort(by_chunk | (calls >> packed.TERM_SHIFT) & 0xFFFFFFFF),
        symbols=np.frombuffer(b"".join(map(_symbols_of, blobs)), np.uint8),
        traits=np.array(traits, np.uint8),
        vector_keys=np.concatenate([np.array(summary_keys, np.int64), chunk_keys]),
        names=np.frombuffer("\0".join(blob.names for blob in blobs).encode(), np.uint8),
    )


def _of_paths(languages: Languages, files: list[File], first_chunks: list[int]) -> Postings:
    postings = PostingsBuilder()
    for file, first in zip(files, first_chunks, strict=False):
        folder, _, name = file.path.rpartition("/")
        postings.add_text(Field.FOLDER, first, folder.encode())
        title = _title(folder, name, languages.conventions.folder_stems)
        postings.add_words(Field.FILE_NAME, first, title.encode())
        for title_term in (name_term(title), *map(opening_term, words(title))):
            postings.add_term(Field.FILE_TITLE, first, title_term)
    return postings.build()


def _symbols_of(blob: BlobTerms) -> bytes:
    return blob.symbols or bytes(len(blob.vector_keys) // 8 * packed.SYMBOL.itemsize)


def _title(folder: str, name: str, folder_stems: Sequence[str]) -> str:
    """What a file is called by: its stem, or its folder's name if it is the folder's entry point."""
    stem = name.rpartition(".")[0] or name
    return folder.rpartition("/")[2] if folder and stem in folder_stems else stem
