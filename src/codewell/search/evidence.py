"""What the whole index holds about one query, computed on demand."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from codewell.search.arrays import greatest, scaled, total
from codewell.search.bm25 import rarity, saturation
from codewell.search.corpus import Matches, Numbers, Scope, Scores
from codewell.search.parts import Part
from codewell.search.postings import Field
from codewell.search.query import Query, Terms


@dataclass(frozen=True)
class Similarities:
    """The cosine of the query with each file's summary and each chunk; NaN where there is no vector."""

    files: NDArray[np.float32]
    chunks: NDArray[np.float32]


class Columns:
    """The query's terms for every field, numbered through, so that one pass serves all the fields."""

    def __init__(self, query: Query) -> None:
        self.terms = [query.terms] * len(Field)
        self.terms[Field.PAIR], self.terms[Field.DEFINES_EXACTLY] = query.pairs, query.names
        sizes = [len(own.values) for own in self.terms]
        self.keys = [field << 32 | term for field, own in enumerate(self.terms) for term in own.values]
        self.firsts = list(accumulate(sizes, initial=0))  # of each field, then their count
        self.fields: Numbers = np.arange(len(sizes)).repeat(sizes)
        self.within_field: Numbers = np.array([n for size in sizes for n in range(size)], np.int64)


class InFields:
    """Matches of all the columns, in their order."""

    def __init__(self, columns: Columns, whole: Matches) -> None:
        self.whole = whole
        self.spans = [slice(*ends) for ends in pairwise(whole.terms.searchsorted(columns.firsts).tolist())]
        terms = columns.within_field[whole.terms]
        self._of_fields = [
            Matches(terms[span], whole.places[span], whole.counts[span]) for span in self.spans
        ]

    def of(self, field: Field) -> Matches:
        return self._of_fields[field]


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
        self.columns = Columns(query)
        self.chunk_matches = InFields(self.columns, scope.matching(self.columns.keys))
        holders = np.bincount(self.chunk_matches.whole.terms, minlength=len(self.columns.keys))
        rarities = rarity(holders, scope.chunk_count)
        self._rarities = [rarities[start:end] for start, end in pairwise(self.columns.firsts)]
        # By the weights that they were worked out for, which the parts of a query often share.
        self._shares: dict[bytes, Scores] = {}
        self._file_scores: dict[tuple[str, Field, bytes], Scores] = {}

    def with_meaning(self, similarities: Similarities | None) -> "Evidence":
        """It keeps what has been worked out from the words."""
        whole = copy(self)
        whole.similarities = similarities
        return whole

    def in_chunks(self, field: Field) -> Matches:
        return self.chunk_matches.of(field)

    def in_files(self, field: Field) -> Matches:
        """With the sum of the chunks' counts, but the greatest prominence of a definition."""
        return self._definitions if field is Field.DEFINES_EXACTLY else self._file_matches.of(field)

    @cached_property
    def _file_matches(self) -> InFields:
        return InFields(self.columns, self.scope.by_file(self.chunk_matches.whole))

    @cached_property
    def _definitions(self) -> Matches:
        return self.scope.by_file(self.in_chunks(Field.DEFINES_EXACTLY), np.maximum)

    @cached_property
    def _file_terms(self) -> Scores:
        """What each match in a file adds to BM25."""
        found, count = self._file_matches.whole, self.scope.file_count
        fields = self.columns.fields[found.terms]
        lengths = self.corpus.file_lengths[fields, found.places]
        fullness = saturation(found.counts, lengths, self.usual_lengths(count)[fields])
        return np.asarray(rarity(np.bincount(found.terms), count)[found.terms] * fullness)

    def terms(self, field: Field) -> Terms:
        return self.columns.terms[field]

    def rarity(self, field: Field) -> Scores:
        """Of each term, among chunks."""
        return self._rarities[field]

    @cached_property
    def files_per_term(self) -> NDArray[np.int64]:
        return np.bincount(self.in_files(Field.WORD).terms, minlength=len(self.query.terms.values))

    def shares(self, part: Part | None = None) -> Scores:
        """Each word's share of what the query or a part of it says. A compound adds to that total of 1."""
        in_query, words = self.query.terms.weights(part), len(self.query.words)
        if (key := in_query.tobytes()) not in self._shares:
            weights = self.rarity(Field.WORD) * in_query
            weights[words:] *= 0.5
            self._shares[key] = weights / max(weights[:words].sum(), 1e-9)
        return self._shares[key]

    def chunk_bm25(self, field: Field) -> Scores:
        found, usual = self.in_chunks(field), float(self.usual_lengths(self.scope.chunk_count)[field])
        fullness = saturation(found.counts, self.corpus.chunk_lengths[field][found.places], usual)
        weights = self.rarity(field) * self.terms(field).weights()
        return total(found, weights[found.terms] * fullness, len(self.corpus.file_of))

    def file_bm25(self, field: Field, part: Part | None = None) -> Scores:
        weights = self.terms(field).weights(part)
        if (key := ("bm25", field, weights.tobytes())) not in self._file_scores:
            found, added = self._file_matches.of(field), self._file_terms[self._file_matches.spans[field]]
            self._file_scores[key] = total(found, weights[found.terms] * added, len(self.corpus.files))
        return self._file_scores[key]

    def usual_lengths(self, among: int) -> Scores:
        """Of each field."""
        return np.asarray(np.maximum(self.scope.total_lengths, 1) / max(among, 1))

    def file_coverage(self, field: Field, part: Part | None = None) -> Scores:
        """How much of the query each file holds in a field, from 0 to 1."""
        found, shares = self.in_files(field), self.shares(part)
        if (key := ("coverage", field, shares.tobytes())) not in self._file_scores:
            self._file_scores[key] = np.minimum(total(found, shares[found.terms], len(self.corpus.files)), 1)
        return self._file_scores[key]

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
        return 1 - greatest(self.chunk_share)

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


def _standing(cosines: NDArray[np.float32], wanted: NDArray[np.bool_], stand_in: Scores) -> Scores:
    """From 0 for an average cosine to 1 for the best, which makes any embedder fit the same weights."""
    known = wanted & ~np.isnan(cosines)
    values = cosines[known]
    if 2 * len(values) < np.count_nonzero(wanted):  # the best of a few is probably no match at all
        return stand_in
    average, best = float(values.sum(dtype=np.float64)) / len(values), greatest(values)
    standing = (
        np.maximum((cosines - average) / (best - average), 0) if best > average else np.ones(len(known))
    )
    return standing.astype(np.float64) if len(values) == len(known) else np.where(known, standing, stand_in)
