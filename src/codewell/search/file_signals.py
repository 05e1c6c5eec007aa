"""What the ranker knows of a file. A signal is added as in `signals.py`."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from codewell.search.arrays import greatest, median, scaled, total
from codewell.search.corpus import Scores
from codewell.search.parts import Part
from codewell.search.postings import Field
from codewell.search.shortlist import Shortlist
from codewell.search.signals import EITHER, LOWERS, Signal, about_the_query, and_if_vague, in_part
from codewell.search.terms import opening_term, words
from codewell.search.traits import Trait

_BM25 = ("word", "comments", "calls_named")  # how the names of the chunks' signals begin that have no unit


def file_signals(s: Shortlist, of_chunks: dict[str, Signal]) -> list[Signal]:
    own = [signal for group in (_words, _names, _path, _graph, _history, _priors) for signal in group(s)]
    return [*_of_its_chunks(s, of_chunks), *own, *about_the_query(s, len(s.files))]


def _of_its_chunks(s: Shortlist, of_chunks: dict[str, Signal]) -> Iterator[Signal]:
    for group, name, values, direction in of_chunks.values():
        best = s.best(values)
        yield Signal(group, f"best_{name}", s.among_code(best) if name.startswith(_BM25) else best, direction)
    for name in ("words", "rare_words", "named"):
        values = of_chunks[name].values
        cubes = np.add.reduceat(values * values * values, s.starts)
        yield Signal(of_chunks[name].group, f"sum_of_{name}", s.among_code(np.cbrt(cubes)))
    look = s.leads.first_look[s.files].round(5)
    ahead = len(look) - np.sort(look).searchsorted(look, "right")
    yield Signal("first look", "first_look", look - greatest(look))
    yield Signal("first look", "first_look_rank", np.log1p(ahead), LOWERS)


def _words(s: Shortlist) -> Iterator[Signal]:
    e = s.evidence
    for name, field in (
        ("words", Field.WORD),
        ("pairs", Field.PAIR),
        ("comments", Field.COMMENT),
        ("strings", Field.STRING),
    ):
        yield Signal("words", f"file_{name}", s.among_code(e.file_bm25(field)[s.files]))
    yield Signal("words", "file_share", e.file_coverage(Field.WORD)[s.files])
    for part in (Part.PROSE, Part.NAMED, Part.CODE, Part.OUTPUT):
        yield Signal(
            "parts", in_part("file_words", part), s.among_code(e.file_bm25(Field.WORD, part)[s.files])
        )


def _names(s: Shortlist) -> Iterator[Signal]:
    yield Signal("names", "definition", s.leads.file_definitions[s.files])
    for part in (None, Part.TITLE):
        yield Signal(
            "names", in_part("defined_words", part), s.evidence.file_coverage(Field.NAME, part)[s.files]
        )


def _path(s: Shortlist) -> Iterator[Signal]:
    e, files, count, weights = s.evidence, s.files, len(s.corpus.files), s.query.terms.weights()
    for part in (None, Part.TITLE):
        yield Signal("path", in_part("file_name", part), e.file_coverage(Field.FILE_NAME, part)[files])
        yield Signal("path", in_part("folder", part), e.file_coverage(Field.FOLDER, part)[files])
    yield Signal("path", "folder_words", scaled(e.file_bm25(Field.FOLDER))[files])

    found = e.in_files(Field.FILE_NAME)
    covered = total(found, np.minimum(weights, 1)[found.terms], count)[files]
    yield Signal(
        "path", "file_name_covered", covered / np.maximum(s.corpus.file_lengths[Field.FILE_NAME][files], 1)
    )

    found, first_compound = e.in_files(Field.FILE_TITLE), len(s.query.words)
    position = np.where(found.terms < first_compound, found.terms, found.terms - first_compound)
    yield Signal("path", "whole_name", total(found, weights[found.terms], count)[files])
    yield Signal("path", "whole_name_early", total(found, np.exp(position / -2), count)[files])

    found = e.scope.by_file(e.scope.in_chunks(Field.FILE_TITLE, list(map(opening_term, s.query.words))))
    yield Signal("path", "name_openings", total(found, e.shares()[found.terms], count)[files])

    dotted = s.query.text.replace("\\", ".").replace("/", ".")  # as a path or as a module
    written = [len(stem) > 1 and ".".join(stem[-2:]) in dotted for stem in _stems(s)] if "." in dotted else 0
    yield Signal("path", "path_written", np.zeros(len(files)) + written)


def _graph(s: Shortlist) -> Iterator[Signal]:
    yield Signal("graph", "file_called_by_named", scaled(s.leads.calls_of_named.files)[s.files])
    yield Signal("graph", "file_called_by_matches", s.leads.calls_of_matches.files[s.files])
    names = [_words_in(stem[-1]) for stem in _stems(s)] if s.leads.matching_tests else []
    tested = np.zeros(len(s.files))
    for chunk, weight in s.leads.matching_tests:
        test = _words_in(s.corpus.files[s.corpus.file_of[chunk]].path.rpartition("/")[2])
        tested += [weight * len(name) / len(test) if name < test else 0 for name in names]
    yield Signal("graph", "its_tests_match", tested)


@lru_cache(maxsize=20_000)
def _words_in(file_name: str) -> frozenset[str]:
    return frozenset(words(file_name))


def _history(s: Shortlist) -> Iterator[Signal]:
    yield Signal("history", "commit_subjects", s.leads.commit_subjects[s.files])
    yield Signal("history", "churn", s.among_code(s.corpus.history.churn[s.files] * 1.0))
    yield Signal("history", "recency", s.among_code(s.corpus.history.recency[s.files] * 1.0))


def _priors(s: Shortlist) -> Iterator[Signal]:
    corpus, files = s.corpus, s.files
    sizes = {"size": Field.WORD, "definitions": Field.DEFINES, "depth": Field.FOLDER, "calls": Field.CALLS}
    lengths = corpus.log_lengths.take(files, axis=1).take(list(sizes.values()), axis=0)
    for name, values in zip(sizes, lengths - median(lengths)[:, None], strict=True):
        yield Signal("priors", name, values, EITHER)
    comments, every = (corpus.file_lengths[field][files] for field in (Field.COMMENT, Field.WORD))
    yield Signal("priors", "comment_share", comments / np.maximum(every, 1), EITHER)
    yield Signal("priors", "is_aside", s.leads.is_unasked_aside[files].astype(np.float64), LOWERS)
    traits = corpus.traits[files]
    for name, trait in (("test", Trait.TEST), ("example", Trait.EXAMPLE), ("docs", Trait.DOCS)):
        unasked = int(trait) & ~int(s.query.asks_for)
        yield Signal("priors", f"is_{name}", np.sign(traits & unasked, dtype=np.float64), LOWERS)


def _stems(s: Shortlist) -> list[list[str]]:
    """The parts of each file's path, without its extension."""
    return [s.corpus.files[file].path.rpartition(".")[0].split("/") for file in s.files.tolist()]


def file_meaning_signals(s: Shortlist, by_words: Scores) -> Iterator[Signal]:
    """`by_words` are the files' scores so far."""
    e, files = s.evidence, s.files
    mean = np.add.reduceat(e.chunk_meaning[s.chunks], s.starts) / (s.chunk_counts + 3)
    yield from and_if_vague(s, "summary_meaning", e.summary_meaning[files])
    yield from and_if_vague(s, "chunk_meaning", e.best_meaning[files])
    yield from and_if_vague(s, "file_meaning", scaled(mean))
    yield from and_if_vague(s, "doubt_of_words", -by_words)
    yield from and_if_vague(s, "meaning_of_aside", s.leads.is_unasked_aside[files] * -1.0)
