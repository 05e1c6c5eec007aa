"""Splits text into terms, the same way for code and for queries.

`parseHTTPHeaders` gives the stems of `parse`, `http` and `headers`, and of the whole name. A term
is the CRC-32 of a stem. `scripts.py` has what text beyond ASCII needs.
"""

import re
import threading
import unicodedata
from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import TypeVar
from zlib import crc32

import numpy as np
import Stemmer
from numpy.typing import NDArray

from codewell.search.scripts import run_pattern, stem, syllable_pairs

T = TypeVar("T")
Terms = NDArray[np.uint32]

_ASCII_RUN = re.compile(r"\w+")
_ASCII_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_ASCII_WORD_BYTES = re.compile(_ASCII_WORD.pattern.encode())
_BLANK_PUNCTUATION = bytes(b if b > 127 or chr(b).isalnum() or b == ord("_") else 32 for b in range(256))
_MAX_NAME_CHARS = 120  # longer runs are data, not names
_MAX_REMEMBERED = 100_000  # more would mostly be names that only one file has


def words(text: str) -> list[str]:
    """Lower case, in order, with names split."""
    return [word for run in _runs(text) for word in _split(run)]


def term(word: str) -> int:
    return crc32(stem(word).encode())


def name_term(name: str) -> int:
    """One term for a whole name, whatever its case style: `max_age` and `MaxAge` agree."""
    if name.isascii() and name.isidentifier():
        return int.from_bytes(_WHOLE(_of_token[name.encode()]), "little")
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
    tokens = list(map(_of_token.__getitem__, text.translate(_BLANK_PUNCTUATION).split()))
    return b"".join(map(_WORDS, tokens)), b"".join(map(_NAMES, tokens))


def packed_names(names: Iterable[bytes]) -> bytes:
    """The `name_term` of each, as uint32 bytes."""
    return b"".join(map(_WHOLE, map(_of_token.__getitem__, names)))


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


class _Memo(dict[bytes, T]):
    """Most tokens have been seen before, and a dictionary look-up runs at the speed of C."""

    def __init__(self, work_out: Callable[[bytes], T]) -> None:
        self._work_out = work_out

    def __missing__(self, token: bytes) -> T:
        if len(self) > _MAX_REMEMBERED:
            self.clear()
        known = self[token] = self._work_out(token)
        return known


def _token_terms(token: bytes) -> tuple[bytes, bytes, bytes]:
    """Packed: its words, its names of several words, and the whole as one name."""
    if not token.isascii() or len(token) > _MAX_NAME_CHARS:
        runs = [_split(run) for run in _runs(token.decode(errors="ignore"))]
        all_words = [word for run in runs for word in run]
        names = ["".join(run) for run in runs if len(run) > 1]
        return _pack(all_words), _pack(names), _pack(["".join(all_words)])
    packed = b"".join(map(_of_piece.__getitem__, token.split(b"_")))
    if len(packed) == 4:  # one word
        return packed, b"", packed
    whole = _word_term(token.replace(b"_", b""))
    return packed, whole if packed else b"", whole


def _piece_terms(piece: bytes) -> bytes:
    """Of what stands between two underscores, which recurs far more than whole names do."""
    return b"".join(map(_of_word.__getitem__, _ASCII_WORD_BYTES.findall(piece)))


def _pack(spelt: list[str]) -> bytes:
    return b"".join(term(word).to_bytes(4, "little") for word in spelt)


def _word_term(word: bytes) -> bytes:
    """The `term` of an ASCII word, packed."""
    with _stemming:
        return crc32(_english.stemWord(word.lower())).to_bytes(4, "little")


_english, _stemming = Stemmer.Stemmer("english", 0), threading.Lock()
_of_word = _Memo(_word_term)
_of_piece = _Memo(_piece_terms)
_of_token = _Memo(_token_terms)
_WORDS, _NAMES, _WHOLE = map(itemgetter, range(3))
