"""The files that are worth a close look, and what their chunks hold of the query."""

from functools import cached_property

import numpy as np

from codewell.search.arrays import greatest, groups, scaled, total
from codewell.search.bm25 import rarity, saturation
from codewell.search.corpus import Mask, Matches, Numbers, Scores
from codewell.search.evidence import Evidence, InFields
from codewell.search.leads import Leads, best_files, places_of
from codewell.search.parts import Part
from codewell.search.postings import Field

FILES, FILES_BY_MEANING = 40, 20


class Shortlist:
    """Arrays here are over `files`, or over `chunks`, which are all of theirs."""

    def __init__(self, e: Evidence, leads: Leads, count: int = FILES) -> None:
        self.evidence, self.leads, self.corpus, self.query = e, leads, e.corpus, e.query
        self._scores: dict[tuple[str, Field, bytes], Scores] = {}  # by the weights, which parts often share
        self.files = self._choose(max(count, FILES))
        self.chunk_counts = counts = self.corpus.chunk_counts[self.files]
        self.starts = counts.cumsum() - counts
        self.file_of = np.arange(len(self.files)).repeat(counts)
        offsets = self.corpus.first_chunks[self.files] - self.starts
        self.chunks = np.arange(len(self.file_of)) + offsets.repeat(counts)
        self.symbols = self.corpus.symbols.take(self.chunks)
        self.names, self.owners = (self.symbols[key].astype(np.int64) for key in ("name", "owner"))
        self._places = np.full(len(self.corpus.file_of), -1, np.int32)
        self._places[self.chunks] = np.arange(len(self.chunks))
        self._found, self._fullness = self._matches()
        self._is_code = leads.is_code[self.files]

    def _choose(self, count: int) -> Numbers:
        e, leads = self.evidence, self.leads
        matching = np.zeros(len(e.corpus.files), bool)
        for field in (Field.WORD, Field.FILE_NAME, Field.FOLDER):
            matching[e.in_files(field).places] = True
        allowed = e.scope.files & (e.corpus.file_lengths[Field.WORD] > 0)
        chosen = best_files(e, leads.first_look, (matching & allowed).nonzero()[0], count)
        chosen += [file for file, _ in e.frames] + best_files(e, leads.first_look, leads.definers, count)
        if e.similarities:
            meaning = e.summary_meaning + e.best_meaning
            preferred = meaning - 0.5 * leads.is_unasked_aside
            chosen += best_files(e, preferred, (allowed & (meaning > 0)).nonzero()[0], FILES_BY_MEANING)
        files = np.fromiter(set(chosen), np.int64)
        return files[sorted(range(len(files)), key=places_of(e, files).__getitem__)]

    def _matches(self) -> tuple[InFields, Scores]:
        e, everywhere = self.evidence, self.evidence.chunk_matches.whole
        places = self._places[everywhere.places]
        (kept,) = (places >= 0).nonzero()
        found = Matches(everywhere.terms[kept], places[kept].astype(np.int64), everywhere.counts[kept])
        fields = e.columns.fields[found.terms]
        lengths = self.corpus.chunk_lengths[fields, everywhere.places[kept]]
        usual = np.maximum(e.usual_lengths(e.scope.chunk_count), 1)
        return InFields(e.columns, found), saturation(found.counts, lengths, usual[fields])

    @cached_property
    def definitions_of_identifier(self) -> Mask:
        """In each file, the chunks that define it most prominently: as a type rather than as a field."""
        found = self.found(Field.DEFINES_EXACTLY)
        longest = found.terms == found.terms.min(initial=len(self.query.names.values))
        prominence = np.zeros(len(self.chunks))
        prominence[found.places[longest]] = found.counts[longest]
        return np.asarray(prominence == np.maximum(self.best(prominence), 1)[self.file_of])

    @cached_property
    def functions(self) -> Numbers:
        """A number for each chunk, which the chunks of one name in one file share."""
        return groups(self.file_of << 32 | self.names)

    def found(self, field: Field) -> Matches:
        """The matches in these chunks."""
        return self._found.of(field)

    def bm25(self, field: Field, part: Part | None = None) -> Scores:
        """The best is 1."""
        weights = self.evidence.terms(field).weights(part)
        if (key := ("bm25", field, weights.tobytes())) not in self._scores:
            self._scores[key] = scaled(self._weighed(field, self.evidence.rarity(field) * weights))
        return self._scores[key]

    def coverage(self, field: Field, part: Part | None = None) -> Scores:
        """How much of the query, or of a part of it, each chunk holds in a field."""
        shares = self.evidence.shares(part)
        if (key := ("coverage", field, shares.tobytes())) not in self._scores:
            found = self.found(field)
            self._scores[key] = total(found, shares[found.terms], len(self.chunks))
        return self._scores[key]

    def telling(self, field: Field, part: Part | None = None) -> Scores:
        """BM25 by the terms that tell a file's chunks apart. The best of each file is 1."""
        weights, found = self.evidence.terms(field).weights(part), self.found(field)
        if not len(found.places) or not np.count_nonzero(weights):
            return np.zeros(len(self.chunks))
        if (key := ("telling", field, weights.tobytes())) not in self._scores:
            files = self.file_of[found.places]
            keys = found.terms * len(self.files) + files
            within = rarity(np.bincount(keys)[keys], self.chunk_counts[files])
            worth = (np.sqrt(self.evidence.rarity(field)) * weights)[found.terms] * within
            fullness = self._fullness[self._found.spans[field]]
            self._scores[key] = self.within_file(total(found, worth * fullness, len(self.chunks)))
        return self._scores[key]

    def _weighed(self, field: Field, weights: Scores) -> Scores:
        found, fullness = self.found(field), self._fullness[self._found.spans[field]]
        return total(found, weights[found.terms] * fullness, len(self.chunks))

    def place(self, file: int, line: int) -> int:
        return int(self._places[self.corpus.chunk_at(file, line)])

    def best(self, of_chunks: Scores) -> Scores:
        return np.asarray(np.maximum.reduceat(of_chunks, self.starts))

    def within_file(self, of_chunks: Scores) -> Scores:
        """The best of each file becomes 1."""
        return np.asarray(of_chunks / np.maximum(self.best(of_chunks), 1e-9)[self.file_of])

    def among_code(self, of_files: Scores) -> Scores:
        """The best file that is not set aside becomes 1, however well its tests match."""
        if not (best := greatest(of_files)):
            return of_files
        return np.asarray(np.minimum(of_files / (greatest(of_files * self._is_code) or best), 3))
