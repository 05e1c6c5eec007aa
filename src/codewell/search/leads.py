"""Which files the query's words point to. It needs no vector, so it is worked out while that is made."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from codewell.search.arrays import at, greatest, positions, scaled, total
from codewell.search.corpus import Mask, Numbers, Scope, Scores
from codewell.search.evidence import Evidence
from codewell.search.parts import Part
from codewell.search.postings import Field
from codewell.search.traits import Trait

SEEDS = 6  # chunks whose calls are followed, of each kind
MAX_NAMESAKES = 12  # a name with more definitions than this leads nowhere

ASIDE = Trait.TEST | Trait.EXAMPLE | Trait.DOCS | Trait.GENERATED | Trait.DATA | Trait.DECLARATIONS


class Calls:
    """Where some chunks lead in one step, by the names that they call."""

    def __init__(self, scope: Scope, seeds: Iterable[tuple[int, float]]) -> None:
        self._scope = scope
        self._by_name: dict[int, float] = defaultdict(float)
        self._by_file_and_name: dict[int, float] = defaultdict(float)
        for chunk, weight in seeds:
            file = int(scope.corpus.file_of[chunk])
            for name in scope.corpus.called_by(chunk).tolist():
                self._by_name[name] += weight
                self._by_file_and_name[file << 32 | name] += weight

    @cached_property
    def _defined(self) -> tuple[Numbers, Numbers, Numbers]:
        """Each definition's name and chunk, and how many definitions each name has."""
        found = self._scope.in_chunks(Field.DEFINES, list(self._by_name))
        return found.terms, found.places, np.maximum(np.bincount(found.terms, None, len(self._by_name)), 1)

    @cached_property
    def files(self) -> Scores:
        corpus = self._scope.corpus
        if not self._by_name:
            return np.zeros(len(corpus.files))
        names, chunks, namesakes = self._defined
        worth = _values(self._by_name) / namesakes * (namesakes <= MAX_NAMESAKES)
        return np.asarray(np.bincount(corpus.file_of[chunks], worth[names], len(corpus.files)), np.float64)

    def to(self, names: Numbers) -> Scores:
        """Shared among namesakes."""
        if not self._by_name:
            return np.zeros(len(names))
        *_, namesakes = self._defined
        return at(_values(self._by_name) / np.sqrt(namesakes), positions(_keys(self._by_name), names))

    def within(self, files: Numbers, names: Numbers) -> Scores:
        """From the chunks of the same file alone."""
        weights = self._by_file_and_name
        if not weights:
            return np.zeros(len(names))
        return at(_values(weights), positions(_keys(weights), files << 32 | names))


def _keys(weights: dict[int, float]) -> Numbers:
    return np.fromiter(weights, np.int64)


def _values(weights: dict[int, float]) -> Scores:
    return np.fromiter(weights.values(), np.float64)


class Leads:
    """Arrays here are over all files."""

    def __init__(self, e: Evidence) -> None:
        corpus, terms = e.corpus, e.query.terms
        self.is_code = ~corpus.having(ASIDE)
        self.is_unasked_aside = corpus.having(ASIDE & ~e.query.asks_for)
        self.definers = _definers(e)
        self.file_definitions = _file_definitions(e)
        self.commit_subjects = scaled(corpus.history.relevance(terms.values, terms.weights()) * e.scope.files)
        self.matching_tests = _best_chunks(e, e.chunk_words, corpus.having(Trait.TEST))
        self.calls_of_tests = Calls(e.scope, self.matching_tests)
        self.calls_of_matches = Calls(e.scope, _best_chunks(e, e.chunk_words, self.is_code))
        self.calls_of_named = Calls(e.scope, _named_chunks(e, self.is_code))
        # It need only keep the right file among the first few dozen.
        self.first_look: Scores = (
            e.best_words
            + scaled(e.file_bm25(Field.WORD))
            + 0.5 * scaled(e.file_bm25(Field.WORD, Part.TITLE))
            + 0.5 * self.file_definitions
            + 0.5 * scaled(e.file_bm25(Field.FILE_TITLE))
            + 0.5 * e.file_coverage(Field.FILE_NAME, Part.TITLE)
            + 0.3 * scaled(e.file_bm25(Field.FOLDER))
            + 0.4 * self.commit_subjects
            + 0.4 * scaled(self.calls_of_named.files)
            - 1.2 * self.is_unasked_aside
        )


def _definers(e: Evidence) -> Numbers:
    """The files that define the query's one identifier, by the longest spelling that any does."""
    name, found = e.query.identifier, e.in_files(Field.DEFINES_EXACTLY)
    spellings = min((name or "").count(".") + 1, 3)  # the next term is its owner's
    if not name or not len(found.places) or found.terms.min() >= spellings:
        return np.empty(0, np.int64)
    files: Numbers = found.places[found.terms == found.terms.min()]
    if name.isalpha() and name.islower():  # it may be just a word
        return files[~e.corpus.having(Trait.TEST | Trait.EXAMPLE | Trait.GENERATED)[files]]
    return files


def _file_definitions(e: Evidence) -> Scores:
    """It defines a name in the query. More for a type than a field, less if many do."""
    found = e.in_files(Field.DEFINES_EXACTLY)
    if not len(found.places):
        return np.zeros(len(e.corpus.files))
    rivals = np.bincount(found.terms)[found.terms]
    worth = e.query.names.weights()[found.terms] * np.minimum(found.counts, 8) / np.sqrt(rivals)
    return scaled(total(found, worth, len(e.corpus.files)))


def _named_chunks(e: Evidence, of_files: Mask) -> list[tuple[int, float]]:
    """The definitions that the query names, and its frames."""
    found = e.in_chunks(Field.DEFINES_EXACTLY)
    if not len(found.places) and not e.frames:
        return []
    worth = e.query.names.weights()[found.terms] / np.bincount(found.terms)[found.terms]
    scores = total(found, worth * (0.2 + e.chunk_words[found.places]), len(e.corpus.file_of))
    for depth, (file, line) in enumerate(e.frames[:SEEDS]):
        scores[e.corpus.chunk_at(file, line)] += 1 / (depth + 1)
    return _best_chunks(e, scores, of_files)


def _best_chunks(e: Evidence, scores: Scores, of_files: Mask) -> list[tuple[int, float]]:
    (chunks,) = (scores > greatest(scores) / 20).nonzero()
    chunks = chunks[of_files[e.corpus.file_of[chunks]]]
    return best_among(e, chunks, scores[chunks], e.corpus.file_of[chunks], SEEDS)


def best_files(e: Evidence, scores: Scores, candidates: Numbers, limit: int) -> list[int]:
    if len(candidates) <= 1:
        return list(candidates.tolist())
    return [file for file, _ in best_among(e, candidates, scores[candidates], candidates, limit)]


def best_among(
    e: Evidence, among: Numbers, scores: Scores, files: Numbers, limit: int
) -> list[tuple[int, float]]:
    """The best first, each with its rounded score."""
    rounded = scores.round(5)
    if len(among) > limit:
        (kept,) = (rounded >= np.partition(rounded, -limit)[-limit]).nonzero()
        among, rounded, files = among[kept], rounded[kept], files[kept]
    ordered = sorted(zip((-rounded).tolist(), places_of(e, files), among.tolist(), strict=True))
    return [(one, -negated) for negated, _, one in ordered[:limit]]


def places_of(e: Evidence, files: Numbers) -> list[tuple[str, int]]:
    """Ties go by these, so that no order depends on how the files were numbered."""
    known, shelves = e.corpus.files, e.corpus.shelf_of[files].tolist()
    return [(known[file].path, shelf) for file, shelf in zip(files.tolist(), shelves, strict=True)]
