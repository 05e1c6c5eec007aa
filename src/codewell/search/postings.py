"""The packed form of a blob's terms.

A posting is one little-endian uint64, so that sorting the numbers builds an inverted index:

    bits 63-60  field      bits 27-8  chunk, within the blob or the segment
    bits 59-28  term       bits  7-0  how often, at most 255

A field that belongs to a whole file is posted at its first chunk.
"""

import hashlib
from enum import IntEnum

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from codewell.search.terms import Terms, packed_terms, pair_terms

Postings = NDArray[np.uint64]

FIELD_SHIFT, TERM_SHIFT, CHUNK_SHIFT = 60, 28, 8
CHUNK_MASK, COUNT_MASK = (1 << 20) - 1, 255


class Field(IntEnum):
    WORD = 0  # the text
    PAIR = 1  # neighbouring words of the text
    COMMENT = 2
    NAME = 3  # the words of defined names
    DEFINES = 4  # whole defined names in any case style; the count is the definition's prominence
    DEFINES_EXACTLY = 5  # the same, as spelt, plain and qualified
    FOLDER = 6
    FILE_NAME = 7
    FILE_TITLE = 8  # the whole name as one term, and the first letters of its words
    OWN_NAME = 9  # the words of the name of the definition that the chunk is, or is a piece of
    CALLS = 10  # whole names that are followed by a bracket
    STRING = 11  # the words between quotes


class Role(IntEnum):
    """What a chunk is, or is a piece of."""

    LOOSE = 0  # code between definitions, or text
    FUNCTION = 1
    CONSTRUCTOR = 2
    TYPE = 3  # a class's own lines: its head, its comment and its fields
    VALUE = 4
    PRIVATE_FUNCTION = 5


# For each chunk: its whole name and its owner's as terms, its role, and which piece of how many it is.
SYMBOL = np.dtype([("name", "<u4"), ("owner", "<u4"), ("role", "u1"), ("piece", "u1"), ("pieces", "u1")])


class BlobTerms(Struct, frozen=True, array_like=True):
    postings: memoryview  # so that decoding does not copy them
    lines: bytes  # uint32: the first and last line of each chunk
    vector_keys: bytes  # int64, one for each chunk
    summary: str
    names: str  # those it defines, a line each
    traits: int  # what the content says of its role; see `codewell.search.traits`
    symbols: bytes = b""  # `SYMBOL`s; a snapshot of an older analyser has none


class PostingsBuilder:
    def __init__(self) -> None:
        self._terms, self._paired = _Runs(), _Runs()

    def add_text(self, field: Field, chunk: int, text: bytes) -> None:
        words, names = packed_terms(text)
        self._terms.add(field, chunk, words + names)
        if field is Field.WORD:
            self._paired.add(Field.PAIR, chunk, words)

    def add_words(self, field: Field, chunk: int, text: bytes) -> None:
        """Without the whole names, so that the field's length is its number of words."""
        self._terms.add(field, chunk, packed_terms(text)[0])

    def add_terms(self, field: Field, chunk: int, packed: bytes) -> None:
        self._terms.add(field, chunk, packed)

    def add_term(self, field: Field, chunk: int, term: int, count: int = 1) -> None:
        self._terms.add(field, chunk, term.to_bytes(4, "little") * count)

    def build(self) -> Postings:
        (terms, labels), (words, places) = self._terms.arrays(), self._paired.arrays()
        in_one_chunk = places[:-1] == places[1:]
        terms = np.concatenate([terms, pair_terms(words)[in_one_chunk]])
        labels = np.concatenate([labels, places[1:][in_one_chunk]])
        keys, counts = np.unique(
            terms.astype(np.uint64) << np.uint64(TERM_SHIFT) | labels, return_counts=True
        )
        return np.asarray(keys | np.minimum(counts, COUNT_MASK).astype(np.uint64), "<u8")


class _Runs:
    """Runs of packed terms, each of one field and chunk."""

    def __init__(self) -> None:
        self._packed: list[bytes] = []
        self._labels: list[int] = []

    def add(self, field: Field, chunk: int, packed: bytes) -> None:
        self._packed.append(packed)
        self._labels.append(field << FIELD_SHIFT | chunk << CHUNK_SHIFT)

    def arrays(self) -> tuple[Terms, Postings]:
        """Every term, and its field and chunk."""
        lengths = np.fromiter(map(len, self._packed), np.int64, len(self._packed)) >> 2
        return np.frombuffer(b"".join(self._packed), "<u4"), np.array(self._labels, np.uint64).repeat(lengths)


def vector_key(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def summary_text(path: str, summary: str) -> str:
    return f"{path.rpartition('.')[0] or path}\n{summary}"


def chunk_text(symbol: str | None, content: str) -> str:
    return f"{symbol}\n{content}" if symbol else content
