"""From the evidence to the best functions: shortlist the files, score them, then score their chunks."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from codewell.search import ranker
from codewell.search.arrays import positions
from codewell.search.corpus import Numbers, Scores
from codewell.search.evidence import Evidence
from codewell.search.file_signals import file_meaning_signals, file_signals
from codewell.search.leads import Leads, best_files
from codewell.search.postings import Field
from codewell.search.shortlist import Shortlist
from codewell.search.signals import Signal, chunk_signals, function_meaning_signals, function_signals
from codewell.search.trees import Table, Trees

FILES_OPENED = 10  # the files whose chunks are scored, unless more results are asked for
CHUNKS_SCORED = 60  # of each
MAX_OTHER_SPANS = 3
CLOSE = 1.0  # how far behind a file's best span another may be, to be named under it
ASKED_FOR = 6.0  # for a test or a document, when the query plainly asks for one
_FIRST = 100.0


@dataclass(frozen=True)
class Hit:
    file: int
    chunks: list[int]  # the one to show, then others of its file that match nearly as well
    score: float
    signals: dict[str, tuple[float, float]] = field(default_factory=dict)  # value and weight, by name
    reason: str | None = None  # why it stands above the scored results
    frame_lines: list[int] = field(default_factory=list)  # of a pasted stack trace, innermost first


def rank(e: Evidence, leads: Leads, limit: int, *, by_file: bool = False, explain: bool = False) -> list[Hit]:
    shortlist = Shortlist(e, leads, limit)
    if not len(shortlist.files):
        return []
    ranking = _Ranking(shortlist, max(limit, FILES_OPENED))
    order = ranking.order().tolist()
    of_file: dict[int, list[int]] = {}
    for row in order:
        of_file.setdefault(ranking.file_of[row], []).append(row)
    shown = ([rows[0] for rows in of_file.values()] if by_file else order)[:limit]
    hits = []
    for row in shown:
        first, *others = of_file[ranking.file_of[row]]
        unshown = [other for other in others if other not in shown] if row == first else None
        hits.append(ranking.hit(row, unshown, explain=explain))
    return hits


class _Ranking:
    """The scores of a shortlist's files, and of the rows: the chunks worth scoring in the best of them."""

    def __init__(self, s: Shortlist, files_opened: int) -> None:
        self._shortlist, e, model = s, s.evidence, ranker.load(ranker.SHIPPED, s.query.intent)
        of_chunks = chunk_signals(s)
        self._files = _Scored(model.files, file_signals(s, of_chunks))
        if e.similarities:
            self._files.add(file_meaning_signals(s, self._files.scores), model.file_meaning)
        if e.query.insists_on:
            is_wanted = e.corpus.having(e.query.insists_on)[s.files]
            self._files.add([Signal("priors", "asked_for", is_wanted * 1.0)], [ASKED_FOR])
        defines = positions(s.leads.definers, s.files) < len(s.leads.definers)

        self._rows = worth_scoring(s, _descending(self._files.scores + _FIRST * defines)[:files_opened])
        file_of = s.file_of[self._rows]
        self.file_of: list[int] = file_of.tolist()
        self._functions = _Scored(model.functions, function_signals(s, of_chunks, self._rows))
        if e.similarities:
            self._functions.add(
                function_meaning_signals(s, self._functions.scores, self._rows), model.function_meaning
            )
        self._within = learned = self._functions.scores
        self._is_definition = defines[file_of]
        if len(s.leads.definers):
            self._is_definition &= s.definitions_of_identifier[self._rows]
            above_all = ranker.best_in_file(learned, file_of) + CLOSE + learned / 100
            self._within = np.where(self._is_definition, above_all, learned)
        self._is_best = self._within == ranker.best_in_file(self._within, file_of)
        self._scores = ranker.combined(self._files.scores, self._within, file_of, e.query.intent)

    def order(self) -> Numbers:
        """A file's second hit needs a reason of its own to be there."""
        s, rows = self._shortlist, self._rows
        matches = (s.coverage(Field.WORD)[rows] > 0) | (s.evidence.chunk_meaning[s.chunks[rows]] > 0.5)
        order = _descending(self._scores + _FIRST * (self._is_definition & self._is_best))
        return order.compress((self._is_best | matches)[order])

    def hit(self, row: int, unshown: list[int] | None, *, explain: bool) -> Hit:
        """A file's first hit is given its rows that are not shown, and names those that come close."""
        s, place = self._shortlist, self.file_of[row]
        least = self._within[row] - CLOSE
        close = [other for other in (unshown or [])[:MAX_OTHER_SPANS] if self._within[other] >= least]
        file, chunks = int(s.files[place]), [int(s.chunks[self._rows[one]]) for one in (row, *close)]
        first, last = s.corpus.lines[chunks[0]].tolist()
        return Hit(
            file,
            chunks,
            round(0.5 + 0.5 * math.tanh(self._scores[row] / 10), 4),
            self._files.explained(place, "") | self._functions.explained(row, "function.") if explain else {},
            f"defines {s.query.identifier}" if self._is_definition[row] and unshown is not None else None,
            [line for at, line in s.evidence.frames if at == file and first <= line <= last],
        )


class _Scored:
    """Candidates, with what their scores are made of."""

    def __init__(self, trees: Trees, signals: Iterable[Signal]) -> None:
        """A signal that the ranker was not trained on counts for nothing."""
        by_name = {signal.name: signal for signal in signals}
        self._trees, self._table = trees, table(by_name[name] for name in trees.signals)
        self._added: list[tuple[Signal, float]] = []
        self.scores = trees.scores(self._table)

    def add(self, signals: Iterable[Signal], weights: Iterable[float]) -> None:
        added = list(zip(signals, weights, strict=True))
        self._added += added
        self.scores = self.scores + sum(signal.values * weight for signal, weight in added)

    def explained(self, row: int, prefix: str) -> dict[str, tuple[float, float]]:
        """A value times its weight is what the signal added here. `lacking` is what those at 0 took away."""
        values, added = self._table[row], self._trees.contributions(self._table[[row]])[0]
        learned = zip(self._trees.signals, values, added, strict=True)
        parts = [(name, value, part / value) for name, value, part in learned if value]
        parts += [(signal.name, signal.values[row], weight) for signal, weight in self._added]
        parts.append(("lacking", 1, added[values == 0].sum()))
        return {prefix + name: (float(v), round(float(w), 4)) for name, v, w in parts if abs(v * w) >= 0.005}


def table(signals: Iterable[Signal]) -> Table:
    return np.array([signal.values for signal in signals], np.float32).T


def _descending(scores: Scores) -> Numbers:
    return (-scores.round(4)).argsort(kind="stable")


def worth_scoring(s: Shortlist, files: Numbers) -> Numbers:
    """Places in `s.chunks`: of each of these files, the chunks that match best at a glance."""
    is_opened = np.zeros(len(s.files), bool)
    is_opened[files] = True
    rows: Numbers = (is_opened[s.file_of] & s.evidence.scope.chunks[s.chunks]).nonzero()[0]
    if s.chunk_counts[files].max(initial=0) <= CHUNKS_SCORED:
        return rows
    glance = (s.bm25(Field.WORD) + s.coverage(Field.OWN_NAME) + s.evidence.chunk_meaning[s.chunks]).round(5)
    glance[s.found(Field.DEFINES_EXACTLY).places] += 1
    glance[[s.place(file, line) for file, line in s.evidence.frames]] += 1
    file_of = s.file_of[rows]
    by_glance = rows[np.lexsort((-glance[rows], file_of))]
    return np.sort(by_glance[np.arange(len(rows)) - file_of.searchsorted(file_of) < CHUNKS_SCORED])


def after_pasted(pasted: list[Hit], ranked: list[Hit]) -> list[Hit]:
    """A file that holds the pasted text is shown for that alone."""
    first: dict[int, Hit] = {}
    for hit in pasted:
        first.setdefault(hit.file, hit)
    return [*first.values(), *(hit for hit in ranked if hit.file not in first)]


def rank_similar(evidence: Evidence, own_chunk: int, limit: int) -> list[Hit]:
    """`evidence` is for the chunk's own text as the query. A file appears once, by its closest chunk."""
    parts = [evidence.chunk_words, evidence.chunk_pairs]
    if evidence.similarities:
        parts.append(evidence.chunk_meaning)
    scores = np.round(np.mean(parts, axis=0) * evidence.scope.chunks, 4)
    scores[own_chunk] = 0
    per_file = evidence.best_of_each_file(scores)
    hits = []
    for file in best_files(evidence, per_file, np.flatnonzero(per_file > 0), limit):
        chunks = evidence.corpus.chunks_of(file)
        hits.append(Hit(file, [chunks.start + int(scores[chunks].argmax())], float(per_file[file])))
    return hits
