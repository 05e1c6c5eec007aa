"""The files that are worth a close look, and what their chunks hold of the query."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from codewell.search.bm25 import rarity, saturation
from codewell.search.corpus import Mask, Matches, Numbers, Scores
from codewell.search.evidence import Evidence, scaled, total
from codewell.search.parts import Part
from codewell.search.postings import Field
from codewell.search.traits import Trait

FILES, FILES_BY_MEANING = 40, 20
SEEDS = 6  # chunks whose calls are followed, of each kind
MAX_NAMESAKES = 12  # a name with more definitions than this leads nowhere

ASIDE = Trait.TEST | Trait.EXAMPLE | Trait.DOCS | Trait.GENERATED | Trait.DATA | Trait.DECLARATIONS


class Calls:
    """Where some chunks lead in one step, by the names that they call."""

    def __init__(self, e: Evidence, seeds: Iterable[tuple[int, float]]) -> None:
        corpus = e.corpus
        steps = [(corpus.called_by(chunk), int(corpus.file_of[chunk]), weight) for chunk, weight in seeds]
        sizes = [len(names) for names, _, _ in steps]
        called = np.concatenate([np.empty(0, np.int64), *(names for names, _, _ in steps)])
        weights = np.repeat([weight for _, _, weight in steps], sizes)
        files = np.repeat([file for _, file, _ in steps], sizes).astype(np.int64)
        self._names, self._by_name = _summed(called, weights)
        self._files_and_names, self._by_file_and_name = _summed(files << 32 | called, weights)
        defined = e.scope.in_chunks(Field.DEFINES, self._names.tolist())
        self._namesakes = np.maximum(np.bincount(defined.terms, minlength=len(self._names)), 1)
        worth = np.where(self._namesakes <= MAX_NAMESAKES, self._by_name / self._namesakes, 0)
        in_files = Matches(defined.terms, corpus.file_of[defined.places], defined.counts)
        self.files = total(in_files, worth[defined.terms], len(corpus.files))

    def to(self, names: Numbers) -> Scores:
        """Shared among namesakes."""
        return _looked_up(self._names, self._by_name / np.sqrt(self._namesakes), names)

    def within(self, files: Numbers, names: Numbers) -> Scores:
        """From the chunks of the same file alone."""
        return _looked_up(self._files_and_names, self._by_file_and_name, files << 32 | names)


class Shortlist:
    """Arrays here are over `files`, or over `chunks`, which are all of theirs."""

    def __init__(self, e: Evidence, count: int = FILES) -> None:
        self.evidence, self.corpus, self.query = e, e.corpus, e.query
        self._found: dict[Field, tuple[Matches, Scores]] = {}
        self._scores: dict[tuple[str, Field, Part | None], Scores] = {}
        self.files = self._choose(max(count, FILES))
        counts = self.corpus.chunk_counts[self.files]
        self.starts = np.cumsum(counts) - counts
        self.file_of = np.arange(len(self.files)).repeat(counts)
        self.chunks = np.arange(counts.sum()) + (self.corpus.first_chunks[self.files] - self.starts).repeat(
            counts
        )
        self.symbols = self.corpus.symbols[self.chunks]
        self.names, self.owners = (self.symbols[key].astype(np.int64) for key in ("name", "owner"))
        self._places = np.full(len(self.corpus.file_of), -1, np.int32)
        self._places[self.chunks] = np.arange(len(self.chunks))

    @cached_property
    def first_look(self) -> Scores:
        """Of every file. It need only keep the right one among the first few dozen."""
        e = self.evidence
        aside = e.corpus.having(ASIDE & ~e.query.asks_for)
        return np.asarray(
            e.best_words
            + scaled(e.file_bm25(Field.WORD))
            + 0.5 * scaled(e.file_bm25(Field.WORD, Part.TITLE))
            + 0.5 * self.file_definitions
            + 0.5 * scaled(e.file_bm25(Field.FILE_TITLE))
            + 0.5 * e.file_coverage(Field.FILE_NAME, Part.TITLE)
            + 0.3 * scaled(e.file_bm25(Field.FOLDER))
            + 0.4 * self.commit_subjects
            + 0.4 * scaled(self.calls_of_named.files)
            - 1.2 * aside
        )

    def _choose(self, count: int) -> Numbers:
        e = self.evidence
        matching = np.zeros(len(e.corpus.files), bool)
        for field in (Field.WORD, Field.FILE_NAME, Field.FOLDER):
            matching[e.in_files(field).places] = True
        allowed = e.scope.files & (e.corpus.file_lengths[Field.WORD] > 0)
        chosen = best_files(e, self.first_look, np.flatnonzero(matching & allowed), count)
        chosen += [file for file, _ in e.frames] + best_files(e, self.first_look, self.definers, count)
        if e.similarities:
            meaning = e.summary_meaning + e.best_meaning
            preferred = meaning - 0.5 * e.corpus.having(ASIDE & ~e.query.asks_for)
            chosen += best_files(e, preferred, np.flatnonzero(allowed & (meaning > 0)), FILES_BY_MEANING)
        return np.array(sorted(set(chosen), key=lambda n: place_of(e, n)), np.int64)

    @cached_property
    def definers(self) -> Numbers:
        """The files that define the query's one identifier, by the longest spelling that any does."""
        e, name = self.evidence, self.query.identifier
        found = e.in_files(Field.DEFINES_EXACTLY)
        spellings = min((name or "").count(".") + 1, 3)  # the next term is its owner's
        if not name or not len(found.places) or found.terms.min() >= spellings:
            return np.empty(0, np.int64)
        files: Numbers = found.places[found.terms == found.terms.min()]
        if name.isalpha() and name.islower():  # it may be just a word
            return files[~e.corpus.having(Trait.TEST | Trait.EXAMPLE | Trait.GENERATED)[files]]
        return files

    @cached_property
    def definitions_of_identifier(self) -> Mask:
        """In each file, the chunks that define it most prominently: as a type rather than as a field."""
        found, _ = self.found(Field.DEFINES_EXACTLY)
        longest = found.terms == found.terms.min(initial=len(self.query.names.values))
        prominence = np.zeros(len(self.chunks))
        prominence[found.places[longest]] = found.counts[longest]
        return np.asarray(prominence == np.maximum(self.best(prominence), 1)[self.file_of])

    @cached_property
    def file_definitions(self) -> Scores:
        """Of every file: it defines a name in the query. More for a type than a field, less if many do."""
        found = self.evidence.in_files(Field.DEFINES_EXACTLY)
        rivals = np.bincount(found.terms)[found.terms]
        worth = self.query.names.weights()[found.terms] * np.minimum(found.counts, 8) / np.sqrt(rivals)
        return scaled(total(found, worth, len(self.corpus.files)))

    @cached_property
    def commit_subjects(self) -> Scores:
        terms = self.query.terms
        return scaled(
            self.corpus.history.relevance(terms.values, terms.weights()) * self.evidence.scope.files
        )

    @cached_property
    def calls_of_named(self) -> Calls:
        """Of the definitions that the query names, and of its frames."""
        e = self.evidence
        found = e.in_chunks(Field.DEFINES_EXACTLY)
        worth = self.query.names.weights()[found.terms] / np.bincount(found.terms)[found.terms]
        scores = total(found, worth * (0.2 + e.chunk_words[found.places]), len(e.corpus.file_of))
        for depth, (file, line) in enumerate(e.frames[:SEEDS]):
            scores[e.corpus.chunk_at(file, line)] += 1 / (depth + 1)
        return Calls(e, _best_chunks(e, scores, ~e.corpus.having(ASIDE)))

    @cached_property
    def calls_of_matches(self) -> Calls:
        e = self.evidence
        return Calls(e, _best_chunks(e, e.chunk_words, ~e.corpus.having(ASIDE)))

    @cached_property
    def matching_tests(self) -> list[tuple[int, float]]:
        return _best_chunks(self.evidence, self.evidence.chunk_words, self.corpus.having(Trait.TEST))

    @cached_property
    def calls_of_tests(self) -> Calls:
        return Calls(self.evidence, self.matching_tests)

    def found(self, field: Field) -> tuple[Matches, Scores]:
        """The matches in these chunks, and how full each is, as BM25 counts."""
        if field not in self._found:
            e, everywhere = self.evidence, self.evidence.in_chunks(field)
            places = self._places[everywhere.places]
            kept = np.flatnonzero(places >= 0)
            found = Matches(everywhere.terms[kept], places[kept].astype(np.int64), everywhere.counts[kept])
            lengths = self.corpus.chunk_lengths[field][everywhere.places[kept]]
            usual = max(e.usual_length(field, e.scope.chunk_count), 1)
            self._found[field] = found, saturation(found.counts, lengths, usual)
        return self._found[field]

    def bm25(self, field: Field, part: Part | None = None) -> Scores:
        """The best is 1."""
        if ("bm25", field, part) not in self._scores:
            found, fullness = self.found(field)
            weights = self.evidence.rarity(field) * self.evidence.terms(field).weights(part)
            self._scores["bm25", field, part] = scaled(
                total(found, weights[found.terms] * fullness, len(self.chunks))
            )
        return self._scores["bm25", field, part]

    def coverage(self, field: Field, part: Part | None = None) -> Scores:
        """How much of the query, or of a part of it, each chunk holds in a field."""
        if ("coverage", field, part) not in self._scores:
            found, _ = self.found(field)
            self._scores["coverage", field, part] = total(
                found, self.evidence.shares(part)[found.terms], len(self.chunks)
            )
        return self._scores["coverage", field, part]

    def telling(self, field: Field, part: Part | None = None) -> Scores:
        """BM25 by the terms that tell a file's chunks apart. The best of each file is 1."""
        found, fullness = self.found(field)
        files = self.file_of[found.places]
        keys = found.terms * len(self.files) + files
        within = rarity(np.bincount(keys)[keys], self.corpus.chunk_counts[self.files][files])
        weights = np.sqrt(self.evidence.rarity(field)) * self.evidence.terms(field).weights(part)
        return self.within_file(total(found, weights[found.terms] * within * fullness, len(self.chunks)))

    def mentioned(self, names: Numbers, weights: Scores) -> Scores:
        """The weight in the query of each of these terms."""
        values = np.array(self.query.terms.values, np.int64)
        order = values.argsort(kind="stable")
        return _looked_up(values[order], weights[order], names)

    def place(self, file: int, line: int) -> int:
        return int(self._places[self.corpus.chunk_at(file, line)])

    def best(self, of_chunks: Scores) -> Scores:
        return np.asarray(np.maximum.reduceat(of_chunks, self.starts))

    def within_file(self, of_chunks: Scores) -> Scores:
        """The best of each file becomes 1."""
        return np.asarray(of_chunks / np.maximum(self.best(of_chunks), 1e-9)[self.file_of])

    def among_code(self, of_files: Scores) -> Scores:
        """The best file that is not set aside becomes 1, however well its tests match."""
        best = of_files[self._is_code].max(initial=0) or of_files.max()
        return np.minimum(of_files / best, 3) if best > 0 else of_files

    @cached_property
    def _is_code(self) -> Mask:
        return ~self.corpus.having(ASIDE)[self.files]


def _summed(keys: Numbers, weights: Scores) -> tuple[Numbers, Scores]:
    distinct, which = np.unique(keys, return_inverse=True)
    return distinct, np.asarray(np.bincount(which, weights, len(distinct)), np.float64)


def _looked_up(keys: Numbers, values: Scores, wanted: Numbers) -> Scores:
    """`keys` are sorted. What is not among them has 0."""
    if not len(keys):
        return np.zeros(len(wanted))
    at = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return np.where(keys[at] == wanted, values[at], 0.0)


def place_of(e: Evidence, file: int) -> tuple[str, int]:
    """Ties go by this, so that no order depends on how the files were numbered."""
    return e.corpus.files[file].path, int(e.corpus.shelf_of[file])


def best_files(e: Evidence, scores: Scores, candidates: Numbers, limit: int) -> list[int]:
    rounded = scores[candidates].round(5)
    if len(candidates) > limit:
        kept = rounded >= np.partition(rounded, -limit)[-limit]
        candidates, rounded = candidates[kept], rounded[kept]
    pairs = zip(rounded.tolist(), candidates.tolist(), strict=True)
    return [file for _, file in sorted(pairs, key=lambda pair: (-pair[0], place_of(e, pair[1])))[:limit]]


def _best_chunks(e: Evidence, scores: Scores, of_files: Mask) -> list[tuple[int, float]]:
    chunks = np.flatnonzero(scores > scores.max() / 20)
    chunks = chunks[of_files[e.corpus.file_of[chunks]]]
    rounded = scores[chunks].round(5)
    if len(chunks) > SEEDS:
        kept = rounded >= np.partition(rounded, -SEEDS)[-SEEDS]
        chunks, rounded = chunks[kept], rounded[kept]
    pairs = zip(chunks.tolist(), rounded.tolist(), strict=True)
    return sorted(pairs, key=lambda pair: (-pair[1], place_of(e, e.corpus.file_of[pair[0]]), pair[0]))[:SEEDS]
