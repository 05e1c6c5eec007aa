"""Rules out files that cannot hold a literal, without reading them.

Each content has a bitmap, in which each of its trigrams sets one bit. A clear bit proves that a trigram is
absent; a set bit proves nothing, so the files that pass are still scanned.
"""

from collections.abc import Iterator, Mapping

import msgspec
import numpy as np
from numpy.typing import NDArray

from codewell.search.literals import Required

FORMAT = 1

Rows = NDArray[np.intp]
Bitmap = NDArray[np.uint8]

_SPREAD = np.uint32(0x9E3779 << 8)  # as a factor, it also pushes the fourth byte out of a word
_BYTES_PER_ROW = 100  # beside its bitmap
# Looking at less only lets more files through.
_MAX_CHOICES, _MAX_ALTERNATIVES, _MAX_TRIGRAMS = 8, 64, 32
_TRIGRAMS_AT_ONCE = 4


def bitmap_of(text: bytes, file_bytes: int) -> Bitmap:
    """Its size goes by the file's, which is known before the text is read."""
    width = _width(file_bytes)
    bits = np.zeros(1 << width, bool)
    bits[(_hashes(text) >> (32 - width)).astype(np.intp)] = True
    return np.packbits(bits, bitorder="little")


def room_for(file_bytes: int) -> int:
    """The memory that a file takes in an index."""
    return (1 << _width(file_bytes)) // 8 + _BYTES_PER_ROW


class TrigramIndex:
    """A row for each of `keys`. It never changes."""

    def __init__(self, keys: list[str], widths: NDArray[np.uint8], bitmaps: Bitmap) -> None:
        self.keys, self._widths, self._bitmaps = keys, widths, bitmaps
        self._starts = np.concatenate([[0], np.cumsum((1 << widths.astype(np.intp)) // 8)])
        self.size = len(bitmaps) + _BYTES_PER_ROW * len(keys)

    @classmethod
    def of(cls, bitmaps: Mapping[str, Bitmap]) -> "TrigramIndex":
        widths = np.array([len(bitmap).bit_length() + 2 for bitmap in bitmaps.values()], np.uint8)
        return cls(list(bitmaps), widths, np.concatenate([np.empty(0, np.uint8), *bitmaps.values()]))

    @classmethod
    def unpack(cls, data: bytes) -> "TrigramIndex":
        keys, widths, bitmaps = msgspec.msgpack.decode(data, type=tuple[list[str], bytes, memoryview])
        return cls(keys, np.frombuffer(widths, np.uint8), np.frombuffer(bitmaps, np.uint8))

    def pack(self) -> bytes:
        return msgspec.msgpack.encode((self.keys, self._widths.data, self._bitmaps.data))

    def bitmaps(self) -> Iterator[tuple[str, Bitmap]]:
        starts = self._starts.tolist()
        for row, key in enumerate(self.keys):
            yield key, self._bitmaps[starts[row] : starts[row + 1]]

    def may_hold(self, required: Required) -> NDArray[np.bool_]:
        """For each row."""
        passes = np.ones(len(self.keys), bool)
        for choice in required.choices[:_MAX_CHOICES]:
            if len(choice) <= _MAX_ALTERNATIVES:
                rows, passes = np.flatnonzero(passes), np.zeros_like(passes)
                for literal in choice:
                    passes[self._with_all(_hashes(literal.encode()), rows)] = True
        return passes

    def _with_all(self, hashes: NDArray[np.uint32], rows: Rows) -> Rows:
        hashes = np.unique(hashes)[:_MAX_TRIGRAMS].astype(np.intp)
        for first in range(0, len(hashes), _TRIGRAMS_AT_ONCE):
            bits = hashes[first : first + _TRIGRAMS_AT_ONCE, None] >> (32 - self._widths[rows])
            are_set = self._bitmaps[self._starts[rows] + (bits >> 3)] >> (bits & 7) & 1
            rows = rows[are_set.all(axis=0)]
        return rows


def _width(file_bytes: int) -> int:
    """A bitmap has 2**width bits. Longer texts repeat more, so this leaves about a quarter of them set."""
    return max(file_bytes.bit_length() * 2 // 3 + 4, 8)


def _hashes(text: bytes) -> NDArray[np.uint32]:
    """Of each trigram, in lower case."""
    if not text.isascii():  # the only other letters that a regex takes for ASCII's, when it ignores case
        text = text.replace("\N{KELVIN SIGN}".encode(), b"k")
        text = text.replace("\N{LATIN SMALL LETTER LONG S}".encode(), b"s")
    words = np.ndarray(max(len(text) - 2, 0), "<u4", text.lower() + b"\0", strides=(1,))
    hashes: NDArray[np.uint32] = words * _SPREAD
    return hashes
