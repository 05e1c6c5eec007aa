"""The files of one or more snapshots, numbered as one body of text.

A segment may hold files that a snapshot no longer has, and a bundle those of other repositories. They
keep their numbers but are never `live`, and every statistic is taken over a `Scope` at query time, so
how the files came to be divided into segments cannot change an answer.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from codewell.model.index import Commit, File
from codewell.search import postings as packed
from codewell.search.bundle import Bundle
from codewell.search.history import Changes, History
from codewell.search.postings import Field
from codewell.search.segment import Segment
from codewell.search.terms import name_term
from codewell.search.traits import Trait

Mask = NDArray[np.bool_]
Numbers = NDArray[np.int64]
Scores = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Shelf:
    """One snapshot: its segments, each with the files of it that count, and its history."""

    segments: list[tuple[Segment, Mask]]
    read_commits: Callable[[], list[Commit]]

    @cached_property
    def changes(self) -> Changes:
        """Its files are numbered through its own segments."""
        files = (
            pair for segment, live in self.segments for pair in zip(segment.files, live.tolist(), strict=True)
        )
        numbers = {file.path: number for number, (file, is_live) in enumerate(files) if is_live}
        return Changes(self.read_commits(), numbers)


@dataclass(frozen=True)
class Matches:
    """Parallel arrays: the query's term number `terms[i]` occurs `counts[i]` times in `places[i]`."""

    terms: Numbers
    places: Numbers  # chunks or files
    counts: Numbers


class Corpus:
    def __init__(self, shelves: Sequence[Shelf], bundles: Sequence[Bundle] = ()) -> None:
        self.shelves = shelves
        self.segments, self._shelved = _placed(shelves, bundles)
        self.files: list[File] = [file for segment in self.segments for file in segment.files]
        numbers = np.concatenate(self._shelved)
        self.shelf_of: Numbers = np.full(len(self.files), -1)  # that for a file of no shelf
        self.shelf_of[numbers] = np.arange(len(shelves)).repeat([len(own) for own in self._shelved])
        self.live: Mask = np.zeros(len(self.files), bool)
        self.live[numbers] = np.concatenate([live for shelf in shelves for _, live in shelf.segments])
        self.traits = np.concatenate([segment.traits for segment in self.segments])
        self.symbols = np.concatenate([segment.symbols for segment in self.segments]).view(packed.SYMBOL)
        self.lines = np.concatenate([segment.lines for segment in self.segments])
        self.chunk_lengths = np.concatenate([segment.lengths for segment in self.segments], axis=1)
        self.chunk_counts: Numbers = np.concatenate([np.diff(s.first_chunks) for s in self.segments])
        self.first_chunks: Numbers = np.cumsum(self.chunk_counts) - self.chunk_counts
        self.file_of: Numbers = np.repeat(np.arange(len(self.files)), self.chunk_counts)
        self.file_lengths = np.add.reduceat(self.chunk_lengths, self.first_chunks, axis=1, dtype=np.float64)
        self.log_lengths: Scores = np.log1p(self.file_lengths)
        self._chunk_offsets = np.cumsum([0, *(len(segment.lines) for segment in self.segments)]).tolist()
        self._scopes: dict[object, Scope] = {}

    @cached_property
    def numbers(self) -> list[dict[str, int]]:
        """For each shelf, its files' numbers by path."""
        numbers: list[dict[str, int]] = [{} for _ in self.shelves]
        shelf_of = self.shelf_of.tolist()
        for number in np.flatnonzero(self.live).tolist():
            numbers[shelf_of[number]][self.files[number].path] = number
        return numbers

    @cached_property
    def shelves_in(self) -> list[list[int]]:
        """For each segment, the shelves that have files in it."""
        ends = np.cumsum([len(segment.files) for segment in self.segments])
        return [np.unique(own[own >= 0]).tolist() for own in np.split(self.shelf_of, ends[:-1])]

    @cached_property
    def files_named(self) -> dict[str, list[int]]:
        """By the last part of their path."""
        named: dict[str, list[int]] = {}
        for number, file in enumerate(self.files):
            named.setdefault(file.path.rpartition("/")[2], []).append(number)
        return named

    @cached_property
    def history(self) -> History:
        return History([shelf.changes for shelf in self.shelves], self._shelved, len(self.files))

    @cached_property
    def defined_names(self) -> list[str]:
        by_file = (
            names for segment in self.segments for names in segment.names.tobytes().decode().split("\0")
        )
        live = "\n".join(names for names, live in zip(by_file, self.live.tolist(), strict=True) if live)
        return sorted(set(live.split("\n")) - {""})

    def scope(self, key: object, keep: Callable[[File], bool] | None, *, html: bool) -> "Scope":
        """The files that a filter keeps. `key` identifies the filter, for reuse."""
        if (scope := self._scopes.get((key, html))) is None:
            files = self.live if html else self.live & ~self.having(Trait.HTML)
            if keep:
                files = files & np.fromiter(map(keep, self.files), bool, len(self.files))
            scope = Scope(self, files)
            self._scopes = {**dict(list(self._scopes.items())[-7:]), (key, html): scope}
        return scope

    @property
    def everything(self) -> "Scope":
        return self.scope(None, None, html=True)

    def having(self, trait: Trait) -> Mask:
        return np.asarray(self.traits & trait.value, dtype=bool)

    def chunks_of(self, file: int) -> slice:
        first = int(self.first_chunks[file])
        return slice(first, first + int(self.chunk_counts[file]))

    def chunk_at(self, file: int, line: int) -> int:
        """The chunk that holds a line, or the last one before it."""
        chunks = self.chunks_of(file)
        return int(chunks.start + max(self.lines[chunks, 0].searchsorted(line, "right") - 1, 0))

    def called_by(self, chunk: int) -> Numbers:
        """The terms of the names that it calls."""
        number = bisect_right(self._chunk_offsets, chunk) - 1
        calls, own = self.segments[number].calls, chunk - self._chunk_offsets[number]
        start, end = calls.searchsorted(own << 32), calls.searchsorted((own + 1) << 32)
        return np.asarray(calls[start:end] & 0xFFFFFFFF)

    def files_defining(self, name: str) -> list[File]:
        """A superset, since case style is ignored. `name` is not qualified."""
        return self._files_with(Field.DEFINES, name_term(name))

    def files_mentioning(self, name: str) -> list[File]:
        """A superset of the files with that identifier anywhere in their text."""
        longest = max("".join(c if c.isalnum() or c == "_" else " " for c in name).split() or [""], key=len)
        if not longest.isascii() or not longest.strip("_"):  # such names have no term of their own
            return sorted((self.files[n] for n in np.flatnonzero(self.live)), key=lambda file: file.path)
        return self._files_with(Field.WORD, name_term(longest))

    def _files_with(self, field: Field, term: int) -> list[File]:
        numbers = np.unique(self.file_of[self.everything.in_chunks(field, [term]).places])
        return sorted((self.files[number] for number in numbers.tolist()), key=lambda file: file.path)

    def postings(self, keys: Sequence[int]) -> Matches:
        """In the order of the keys, each of which is `field << 32 | term`."""
        lowest = np.array(keys, np.uint64) << np.uint64(packed.TERM_SHIFT)
        beyond = lowest + np.uint64(1 << packed.TERM_SHIFT)
        runs = []
        for segment, offset in zip(self.segments, self._chunk_offsets, strict=False):
            own = segment.postings_around(lowest, beyond)
            ranges = zip(own.searchsorted(lowest).tolist(), own.searchsorted(beyond).tolist(), strict=True)
            runs += [(n, offset, own[start:end]) for n, (start, end) in enumerate(ranges) if end > start]
        if not runs:
            return Matches(*np.empty((3, 0), np.int64))
        numbers, offsets, found = zip(*sorted(runs, key=itemgetter(0)), strict=True)
        sizes = np.fromiter(map(len, found), np.int64)
        postings = np.concatenate(found).view(np.int64)
        chunks = (postings >> packed.CHUNK_SHIFT) & packed.CHUNK_MASK
        if any(offsets):
            chunks += np.array(offsets).repeat(sizes)
        return Matches(np.array(numbers).repeat(sizes), chunks, postings & packed.COUNT_MASK)


def _placed(shelves: Sequence[Shelf], bundles: Sequence[Bundle]) -> tuple[list[Segment], list[Numbers]]:
    """The segments to search, and for each shelf the numbers that its segments' files have among them."""
    segments = [bundle.segment for bundle in bundles]
    first_files: dict[Segment, int] = {}
    file_count = 0
    for bundle in bundles:
        first_files |= {member: file_count + first for member, first in bundle.members.items()}
        file_count += len(bundle.segment.files)
    shelved = []
    for shelf in shelves:
        numbers = []
        for segment, _ in shelf.segments:
            if (first := first_files.get(segment)) is None:
                segments.append(segment)
                first, file_count = file_count, file_count + len(segment.files)
            numbers.append(np.arange(first, first + len(segment.files)))
        shelved.append(np.concatenate(numbers))
    return segments, shelved


class Scope:
    """The files that one search looks at, with their statistics."""

    def __init__(self, corpus: Corpus, files: Mask) -> None:
        self.corpus, self.files = corpus, files
        self.chunks: Mask = files[corpus.file_of]
        self.file_count, self.chunk_count = int(files.sum()), int(self.chunks.sum())
        self.total_lengths: Scores = corpus.file_lengths[:, files].sum(axis=1)

    def narrowed(self, chunks: Mask) -> "Scope":
        """To those of its chunks, and the files that have one."""
        scope = copy(self)
        scope.chunks = self.chunks & chunks
        scope.files = np.logical_or.reduceat(scope.chunks, self.corpus.first_chunks)
        scope.file_count, scope.chunk_count = int(scope.files.sum()), int(scope.chunks.sum())
        scope.total_lengths = self.corpus.chunk_lengths[:, scope.chunks].sum(axis=1, dtype=np.float64)
        return scope

    def in_chunks(self, field: Field, terms: Sequence[int]) -> Matches:
        return self.matching([field << 32 | term for term in terms])

    def matching(self, keys: Sequence[int]) -> Matches:
        """For terms of several fields at once, as `Corpus.postings` takes them."""
        found = self.corpus.postings(keys)
        if self.chunk_count == len(self.chunks):
            return found
        kept = self.chunks[found.places]
        return Matches(found.terms[kept], found.places[kept], found.counts[kept])

    def by_file(self, in_chunks: Matches, combine: np.ufunc = np.add) -> Matches:
        if not len(in_chunks.places):
            return in_chunks
        files = self.corpus.file_of[in_chunks.places]
        is_first = np.ones(len(files), bool)
        is_first[1:] = (files[1:] != files[:-1]) | (in_chunks.terms[1:] != in_chunks.terms[:-1])
        (starts,) = is_first.nonzero()
        return Matches(in_chunks.terms[starts], files[starts], combine.reduceat(in_chunks.counts, starts))
