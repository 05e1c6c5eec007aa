"""Splits text into terms, the same way for code and for queries.

`parseHTTPHeaders` gives the stems of `parse`, `http` and `headers`, and of the whole name. A term
is the CRC-32 of a stem. `scripts.py` has what text beyond ASCII needs.
"""

import re
import struct
import unicodedata
from collections.abc import Callable, Iterable
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from codewell.search.scripts import run_pattern, stem, syllable_pairs

Terms = NDArray[np.uint32]

_ASCII_RUN = re.compile(r"\w+")
_ASCII_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_BLANK_PUNCTUATION = bytes(b if b > 127 or chr(b).isalnum() or b == ord("_") else 32 for b in range(256))
_MAX_NAME_CHARS = 120  # longer runs are data, not names
_MAX_REMEMBERED = 400_000


def words(text: str) -> list[str]:
    """Lower case, in order, with names split."""
    return [word for run in _runs(text) for word in _split(run)]


def term(word: str) -> int:
    return crc32(stem(word).encode())


def name_term(name: str) -> int:
    """One term for a whole name, whatever its case style: `max_age` and `MaxAge` agree."""
    return term("".join(words(name)))


def opening_term(word: str) -> int:
    """The same for `config` and `configuration`, which stem apart."""
    return exact_term(f"{word[:4]}…")


def exact_term(name: str) -> int:
    return crc32(name.encode())


def pair_terms(terms: Terms) -> Terms:
    """A term for each two neighbours, in order."""
    return terms[:-1] * np.uint32(0x9E3779B1) + terms[1:]


def packed_terms(text: bytes) -> tuple[bytes, bytes]:
    """The terms of the words in order, and those of the names of several words, as uint32 bytes."""
    tokens = text.translate(_BLANK_PUNCTUATION).split()
    return b"".join(map(_words_of.__getitem__, tokens)), b"".join(map(_names_of.__getitem__, tokens))


def packed_names(names: Iterable[bytes]) -> bytes:
    """The `name_term` of each, as uint32 bytes."""
    return b"".join(map(_whole_name_of.__getitem__, names))


def as_prose(code: str) -> str:
    """Code as a model of English reads it best: each name once, as words, without punctuation."""
    names = dict.fromkeys(_runs(code))
    spelt = (_split(name) if name.isascii() or not syllable_pairs(name) else [name] for name in names)
    return " ".join(word for own in spelt for word in own if len(word) > 1 or not word.isascii())


def _runs(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_RUN.findall(text)
    return run_pattern().findall(unicodedata.normalize("NFKC", text))


def _split(run: str) -> list[str]:
    if run.isascii():
        return [word.lower() for word in _ASCII_WORD.findall(run)] if len(run) <= _MAX_NAME_CHARS else []
    if pairs := syllable_pairs(run):
        return pairs
    if len(run) > _MAX_NAME_CHARS:
        return []
    shape = "".join(map(_ascii_stand_in, run))  # so that `résuméID2` splits where `resumeID2` does
    return [run[word.start() : word.end()].casefold() for word in _ASCII_WORD.finditer(shape)]


def _ascii_stand_in(letter: str) -> str:
    if letter.isascii():
        return letter
    return "A" if letter.isupper() else "0" if letter.isdigit() else "a"


class _Memo(dict[bytes, bytes]):
    """Most tokens have been seen before, and a dictionary look-up runs at the speed of C."""

    def __init__(self, terms_of: Callable[[str], list[int]]) -> None:
        self._terms_of = terms_of

    def __missing__(self, token: bytes) -> bytes:
        if len(self) > _MAX_REMEMBERED:
            self.clear()
        terms = self._terms_of(token.decode(errors="ignore"))
        packed = self[token] = struct.pack(f"<{len(terms)}I", *terms)
        return packed


def _name_terms(token: str) -> list[int]:
    if token.isascii() and token.isalpha() and token[1:].islower():
        return []
    return [term("".join(parts)) for run in _runs(token) if len(parts := _split(run)) > 1]


_words_of = _Memo(lambda token: [term(word) for word in words(token)])
_names_of = _Memo(_name_terms)
_whole_name_of = _Memo(lambda token: [name_term(token)])
