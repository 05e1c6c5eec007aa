"""What the whole index holds about one query, computed on demand."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from codewell.search.bm25 import rarity, saturation
from codewell.search.corpus import Matches, Scope, Scores
from codewell.search.parts import Part
from codewell.search.postings import Field
from codewell.search.query import Query, Terms


@dataclass(frozen=True)
class Similarities:
    """The cosine of the query with each file's summary and each chunk; NaN where there is no vector."""

    files: NDArray[np.float32]
    chunks: NDArray[np.float32]


class Evidence:
    def __init__(
        self,
        scope: Scope,
        query: Query,
        similarities: Similarities | None = None,
        frames: Sequence[tuple[int, int]] = (),
    ) -> None:
        """`frames` are the files and lines that the query points at, the innermost of a trace first."""
        self.frames = frames
        self.scope, self.corpus, self.query, self.similarities = scope, scope.corpus, query, similarities
        self._found: dict[tuple[Field, bool], Matches] = {}
        self._rarities: dict[Field, Scores] = {}
        self._file_terms: dict[Field, Scores] = {}  # what each match of `in_files` adds to BM25

    def with_meaning(self, similarities: Similarities | None) -> "Evidence":
        """It keeps what has been worked out from the words."""
        whole = copy(self)
        whole.similarities = similarities
        return whole

    def in_chunks(self, field: Field) -> Matches:
        if (field, False) not in self._found:
            self._found[field, False] = self.scope.in_chunks(field, self.terms(field).values)
        return self._found[field, False]

    def in_files(self, field: Field) -> Matches:
        if (field, True) not in self._found:
            combine = np.maximum if field in (Field.DEFINES, Field.DEFINES_EXACTLY) else np.add
            self._found[field, True] = self.scope.by_file(self.in_chunks(field), combine)
        return self._found[field, True]

    def terms(self, field: Field) -> Terms:
        if field is Field.PAIR:
            return self.query.pairs
        return self.query.names if field is Field.DEFINES_EXACTLY else self.query.terms

    def rarity(self, field: Field) -> Scores:
        """Of each term, among chunks."""
        if field not in self._rarities:
            holders = np.bincount(self.in_chunks(field).terms, minlength=len(self.terms(field).values))
            self._rarities[field] = rarity(holders, self.scope.chunk_count)
        return self._rarities[field]

    @cached_property
    def files_per_term(self) -> NDArray[np.int64]:
        return np.bincount(self.in_files(Field.WORD).terms, minlength=len(self.query.terms.values))

    def shares(self, part: Part | None = None) -> Scores:
        """Each word's share of what the query or a part of it says. A compound adds to that total of 1."""
        weights, words = self.rarity(Field.WORD) * self.query.terms.weights(part), len(self.query.words)
        weights[words:] *= 0.5
        return np.asarray(weights / max(weights[:words].sum(), 1e-9))

    def chunk_bm25(self, field: Field) -> Scores:
        found, usual = self.in_chunks(field), self.usual_length(field, self.scope.chunk_count)
        fullness = saturation(found.counts, self.corpus.chunk_lengths[field][found.places], usual)
        weights = self.rarity(field) * self.terms(field).weights()
        return total(found, weights[found.terms] * fullness, len(self.corpus.file_of))

    def file_bm25(self, field: Field, part: Part | None = None) -> Scores:
        found = self.in_files(field)
        if field not in self._file_terms:
            usual = self.usual_length(field, self.scope.file_count)
            fullness = saturation(found.counts, self.corpus.file_lengths[field][found.places], usual)
            self._file_terms[field] = (
                rarity(np.bincount(found.terms), self.scope.file_count)[found.terms] * fullness
            )
        weights = self.terms(field).weights(part)[found.terms]
        return total(found, weights * self._file_terms[field], len(self.corpus.files))

    def usual_length(self, field: Field, among: int) -> float:
        return float(max(self.scope.total_lengths[field], 1) / max(among, 1))

    def file_coverage(self, field: Field, part: Part | None = None) -> Scores:
        """How much of the query each file holds in a field, from 0 to 1."""
        found = self.in_files(field)
        return np.minimum(total(found, self.shares(part)[found.terms], len(self.corpus.files)), 1)

    def chunk_coverage(self, field: Field) -> Scores:
        found = self.in_chunks(field)
        return np.minimum(total(found, self.shares()[found.terms], len(self.corpus.file_of)), 1)

    def best_of_each_file(self, per_chunk: Scores) -> Scores:
        return np.asarray(np.maximum.reduceat(per_chunk, self.corpus.first_chunks))

    @cached_property
    def chunk_words(self) -> Scores:
        return scaled(self.chunk_bm25(Field.WORD))

    @cached_property
    def vagueness(self) -> float:
        """The share of the query that even the fullest chunk lacks."""
        return 1 - float(self.chunk_share.max())

    @cached_property
    def chunk_pairs(self) -> Scores:
        return scaled(self.chunk_bm25(Field.PAIR))

    @cached_property
    def chunk_share(self) -> Scores:
        return self.chunk_coverage(Field.WORD)

    @cached_property
    def chunk_meaning(self) -> Scores:
        """Where a vector is still missing, the words stand in, so that a fresh edit is not buried."""
        if self.similarities is None:
            return np.zeros(len(self.corpus.file_of))
        return _standing(self.similarities.chunks, self.scope.chunks, self.chunk_words)

    @cached_property
    def best_meaning(self) -> Scores:
        """Of each file's chunks."""
        if self.similarities is None:
            return np.zeros(len(self.corpus.files))
        return self.best_of_each_file(self.chunk_meaning)

    @cached_property
    def best_words(self) -> Scores:
        return self.best_of_each_file(self.chunk_words)

    @cached_property
    def summary_meaning(self) -> Scores:
        if self.similarities is None:
            return np.zeros(len(self.corpus.files))
        return _standing(self.similarities.files, self.scope.files, self.best_words)


def total(found: Matches, weights: Scores, places: int) -> Scores:
    return np.asarray(np.bincount(found.places, weights, places), np.float64)


def scaled(scores: Scores) -> Scores:
    """The best becomes 1, so that a weight means the same in any repository. It works in place."""
    if (best := scores.max()) > 0:
        scores /= best
    return scores


def _standing(cosines: NDArray[np.float32], wanted: NDArray[np.bool_], stand_in: Scores) -> Scores:
    """From 0 for an average cosine to 1 for the best, which makes any embedder fit the same weights."""
    known = wanted & ~np.isnan(cosines)
    if 2 * known.sum() < wanted.sum():  # the best of a few is probably no match at all
        return stand_in
    values = cosines[known]
    average, best = float(values.mean(dtype=np.float64)), float(values.max())
    standing = (
        np.maximum((cosines - average) / (best - average), 0) if best > average else np.ones(len(known))
    )
    return np.where(known, standing, stand_in)
