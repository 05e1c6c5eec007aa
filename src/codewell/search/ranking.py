"""From a query to its best files and spans: gather evidence, weigh the signals, choose spans."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from codewell.search.corpus import Numbers, Scores
from codewell.search.evidence import Evidence
from codewell.search.postings import Field
from codewell.search.signals import MEANING_SIGNALS, WORD_SIGNALS
from codewell.search.traits import Trait

WEIGHTS: dict[str, dict[str, float]] = json.loads(Path(__file__).with_name("weights.json").read_bytes())


@dataclass(frozen=True)
class Hit:
    file: int
    chunks: list[int]  # the best first
    score: float
    signals: dict[str, tuple[float, float]] = field(default_factory=dict)  # value and weight, by name
    reason: str | None = None  # why it stands above the weighed results
    frame_lines: list[int] = field(default_factory=list)  # of a pasted stack trace, innermost first


def word_values(evidence: Evidence) -> dict[str, Scores]:
    return {name: compute(evidence) for name, compute in WORD_SIGNALS.items()}


def rank(evidence: Evidence, by_words: dict[str, Scores], limit: int) -> list[Hit]:
    kind = "name" if evidence.query.identifier else "prose"
    fitted = WEIGHTS[f"{kind} by {'vectors' if evidence.similarities else 'words'}"]
    by_name = by_words | {name: compute(evidence) for name, compute in MEANING_SIGNALS.items()}
    names, values = list(by_name), np.stack(list(by_name.values()))
    weights = np.array([fitted[name] for name in names])
    scores = np.round(weights @ values / weights[weights > 0].sum(), 4)
    definers = _definers(evidence)
    order = scores.copy()
    order[definers] += 10
    return [
        Hit(
            file,
            best_spans(evidence, file),
            float(scores[file]),
            dict(zip(names, zip(values[:, file].tolist(), weights.tolist(), strict=True), strict=True)),
            f"defines {evidence.query.identifier}" if file in definers else None,
        )
        for file in best_files(evidence, order, _candidates(evidence), limit)
    ]


def best_files(evidence: Evidence, scores: Scores, candidates: Numbers, limit: int) -> list[int]:
    """Ties go by path, so that the order does not depend on how the files were numbered."""
    if len(candidates) > limit:
        candidates = candidates[scores[candidates] >= np.partition(scores[candidates], -limit)[-limit]]
    corpus = evidence.corpus
    ordered = sorted(
        candidates.tolist(), key=lambda n: (-scores[n], corpus.files[n].path, corpus.shelf_of[n])
    )
    return ordered[:limit]


def _candidates(e: Evidence) -> Numbers:
    matching = np.zeros(len(e.corpus.files), bool)
    for place in (Field.WORD, Field.FILE_NAME, Field.FOLDER):
        matching[e.in_files(place).places] = True
    if e.similarities:
        matching |= (e.summary_meaning > 0) | (e.best_meaning > 0)
    return np.flatnonzero(matching & e.scope.files & (e.corpus.file_lengths[Field.WORD] > 0))


def _definers(e: Evidence) -> list[int]:
    """The files that define the identifier, by the longest spelling that any does."""
    found = e.in_files(Field.DEFINES_EXACTLY)
    if not e.query.identifier or not len(found.places):
        return []
    files = found.places[found.terms == found.terms.min()]
    if e.query.identifier.isalpha() and e.query.identifier.islower():  # it may be just a word
        files = files[~e.corpus.having(Trait.TEST | Trait.EXAMPLE | Trait.GENERATED)[files]]
    return list(files.tolist())


MAX_OTHER_SPANS = 3


def best_spans(e: Evidence, file: int) -> list[int]:
    """The best chunk, then any that match nearly as well.

    The weights were tried on the benchmark questions whose lines are known.
    """
    chunks = e.corpus.chunks_of(file)
    match = (
        e.chunk_share[chunks] + e.chunk_names[chunks] + e.chunk_meaning[chunks] + 0.4 * e.chunk_pairs[chunks]
    )
    defined = e.in_chunks(Field.DEFINES_EXACTLY)
    here = (chunks.start <= defined.places) & (defined.places < chunks.stop)
    worth = 3.0 if e.query.identifier else 0.2
    np.add.at(match, defined.places[here] - chunks.start, worth * np.sqrt(defined.counts[here]))
    lines = e.corpus.lines[chunks]
    scores = match + 0.2 * np.log1p(lines[:, 1] - lines[:, 0])  # a longer chunk holds more
    if e.corpus.chunk_lengths[Field.DEFINES, chunks][1:].any():
        scores[0] -= 0.3  # a file's header and imports name everything that the code below does
    best, *others = np.argsort(-scores.round(4), kind="stable")[: MAX_OTHER_SPANS + 1].tolist()
    close = [n for n in others if match[n] >= 0.6 * match[best] and e.chunk_share[chunks.start + n] > 0]
    return [chunks.start + n for n in (best, *close)]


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
