"""An immutable inverted index over some files, which successive snapshots share.

As a cache file: eight bytes giving the length of a MessagePack header, the header, then each array
at a multiple of eight bytes, so that it is used where it lies.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from codewell.model.index import File
from codewell.model.language import Languages
from codewell.search import postings as packed
from codewell.search.postings import BlobTerms, Field, Postings, PostingsBuilder
from codewell.search.terms import name_term, opening_term, words
from codewell.search.traits import traits_of

FORMAT = 6  # of the cache file and of all that `build_segment` derives
_POSTINGS_AT_ONCE = 500_000  # so that what is worked out from them takes little memory


@dataclass(frozen=True, eq=False)
class Segment:
    id: str
    files: list[File]
    postings: Postings
    first_chunks: NDArray[np.int64]  # of each file, then the number of chunks
    lines: NDArray[np.uint32]  # chunks by (first, last)
    lengths: NDArray[np.float32]  # fields by chunks
    symbols: NDArray[np.uint8]  # the bytes of a `SYMBOL` for each chunk
    calls: NDArray[np.int64]  # sorted: a chunk in the high 32 bits, and a name that it calls in the low
    traits: NDArray[np.uint8]
    vector_keys: NDArray[np.int64]  # each file's summary, then each chunk
    names: NDArray[np.uint8]  # UTF-8: defined names by line, files apart by NUL

    def arrays(self) -> list[NDArray[Any]]:
        return [getattr(self, field.name) for field in fields(self)[2:]]

    @cached_property
    def size(self) -> int:
        return sum(array.nbytes for array in self.arrays()) + 300 * len(self.files)

    def to_parts(self) -> list[bytes | memoryview]:
        shapes = [(array.dtype.str, array.shape) for array in self.arrays()]
        header = msgspec.msgpack.encode((self.id, self.files, shapes))
        parts: list[bytes | memoryview] = [len(header).to_bytes(8, "little"), header, bytes(-len(header) % 8)]
        for array in self.arrays():
            parts += [array.reshape(-1).data, bytes(-array.nbytes % 8)]
        return parts


def unpack_segment(data: bytes | memoryview) -> Segment:
    offset = 8 + int.from_bytes(data[:8], "little")
    header_type = tuple[str, list[File], list[tuple[str, list[int]]]]
    segment_id, files, shapes = msgspec.msgpack.decode(data[8:offset], type=header_type)
    arrays = []
    for dtype, shape in shapes:
        offset += -offset % 8
        arrays.append(np.frombuffer(data, dtype, int(np.prod(shape)), offset).reshape(shape))
        offset += arrays[-1].nbytes
    return Segment(segment_id, files, *arrays)


def build_segment(languages: Languages, files: list[File], packed_terms: Sequence[bytes]) -> Segment:
    blobs = [msgspec.msgpack.decode(terms, type=BlobTerms) for terms in packed_terms]
    first_chunks = np.cumsum([0, *(len(blob.vector_keys) // 8 for blob in blobs)])
    chunk_count = int(first_chunks[-1])

    from_paths = PostingsBuilder()
    for file, first in zip(files, first_chunks.tolist(), strict=False):
        folder, _, name = file.path.rpartition("/")
        from_paths.add_text(Field.FOLDER, first, folder.encode())
        title = _title(folder, name, languages.conventions.folder_stems)
        from_paths.add_words(Field.FILE_NAME, first, title.encode())
        for title_term in (name_term(title), *map(opening_term, words(title))):
            from_paths.add_term(Field.FILE_TITLE, first, title_term)
    postings = _numbered([blob.postings for blob in blobs], first_chunks, from_paths.build())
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
        first_chunks=first_chunks,
        lines=np.frombuffer(b"".join(blob.lines for blob in blobs), "<u4").reshape(-1, 2),
        lengths=lengths,
        calls=np.sort(by_chunk | (calls >> packed.TERM_SHIFT) & 0xFFFFFFFF),
        symbols=np.frombuffer(b"".join(map(_symbols_of, blobs)), np.uint8),
        traits=np.array(traits, np.uint8),
        vector_keys=np.concatenate([np.array(summary_keys, np.int64), chunk_keys]),
        names=np.frombuffer("\0".join(blob.names for blob in blobs).encode(), np.uint8),
    )


def _numbered(of_files: list[memoryview], first_chunks: NDArray[np.int64], others: Postings) -> Postings:
    """In one array, with each file's chunks counted from the segment's first."""
    postings = np.concatenate([*(np.frombuffer(own, "<u8") for own in of_files), others])
    start = 0
    for own, first in zip(of_files, first_chunks.tolist(), strict=False):
        end = start + len(own) // postings.itemsize
        postings[start:end] += first << packed.CHUNK_SHIFT
        start = end
    return postings


def _symbols_of(blob: BlobTerms) -> bytes:
    return blob.symbols or bytes(len(blob.vector_keys) // 8 * packed.SYMBOL.itemsize)


def _title(folder: str, name: str, folder_stems: Sequence[str]) -> str:
    """What a file is called by: its stem, or its folder's name if it is the folder's entry point."""
    stem = name.rpartition(".")[0] or name
    return folder.rpartition("/")[2] if folder and stem in folder_stems else stem
