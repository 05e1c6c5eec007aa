"""What the ranker knows of a file. A signal is added as in `signals.py`."""

from collections.abc import Iterator

import numpy as np

from codewell.search.corpus import Scores
from codewell.search.evidence import scaled, total
from codewell.search.parts import Part
from codewell.search.postings import Field
from codewell.search.shortlist import ASIDE, Shortlist
from codewell.search.signals import EITHER, LOWERS, Signal, about_the_query, and_if_vague, in_part
from codewell.search.terms import opening_term, words
from codewell.search.traits import Trait

_BM25 = ("word", "comments", "calls_named")  # how the names of the chunks' signals begin that have no unit


def file_signals(s: Shortlist, of_chunks: dict[str, Signal]) -> list[Signal]:
    own = [signal for group in (_words, _names, _path, _graph, _history, _priors) for signal in group(s)]
    return [*_of_its_chunks(s, of_chunks), *own, *about_the_query(s, len(s.files))]


def _of_its_chunks(s: Shortlist, of_chunks: dict[str, Signal]) -> Iterator[Signal]:
    for name, signal in of_chunks.items():
        best = s.best(signal.values)
        yield signal._replace(
            name=f"best_{name}", values=s.among_code(best) if name.startswith(_BM25) else best
        )
    for name in ("words", "rare_words", "named"):
        cubes = np.add.reduceat(of_chunks[name].values ** 3, s.starts)
        yield Signal(of_chunks[name].group, f"sum_of_{name}", s.among_code(np.cbrt(cubes)))
    look = s.first_look[s.files].round(5)
    yield Signal("first look", "first_look", look - look.max())
    yield Signal("first look", "first_look_rank", np.log1p((look[:, None] < look).sum(axis=1)), LOWERS)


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
    yield Signal("names", "definition", s.file_definitions[s.files])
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
        "path", "file_name_covered", covered / np.maximum(s.corpus.file_lengths[Field.FILE_NAME, files], 1)
    )

    found, first_compound = e.in_files(Field.FILE_TITLE), len(s.query.words)
    position = np.where(found.terms < first_compound, found.terms, found.terms - first_compound)
    yield Signal("path", "whole_name", total(found, weights[found.terms], count)[files])
    yield Signal("path", "whole_name_early", total(found, np.exp(position / -2), count)[files])

    found = e.scope.by_file(e.scope.in_chunks(Field.FILE_TITLE, list(map(opening_term, s.query.words))))
    yield Signal("path", "name_openings", total(found, e.shares()[found.terms], count)[files])

    dotted = s.query.text.replace("\\", ".").replace("/", ".")  # as a path or as a module
    written = [len(stem) > 1 and ".".join(stem[-2:]) in dotted for stem in _stems(s)]
    yield Signal("path", "path_written", np.array(written) * 1.0)


def _graph(s: Shortlist) -> Iterator[Signal]:
    yield Signal("graph", "file_called_by_named", s.calls_of_named.files[s.files])
    yield Signal("graph", "file_called_by_matches", s.calls_of_matches.files[s.files])
    names = [set(words(stem[-1])) for stem in _stems(s)]
    tested = np.zeros(len(names))
    for chunk, weight in s.matching_tests:
        test = set(words(s.corpus.files[s.corpus.file_of[chunk]].path.rpartition("/")[2]))
        tested += [weight * len(name) / len(test) if name < test else 0 for name in names]
    yield Signal("graph", "its_tests_match", tested)


def _history(s: Shortlist) -> Iterator[Signal]:
    yield Signal("history", "commit_subjects", s.commit_subjects[s.files])
    yield Signal("history", "churn", s.among_code(s.corpus.history.churn[s.files] * 1.0))
    yield Signal("history", "recency", s.among_code(s.corpus.history.recency[s.files] * 1.0))


def _priors(s: Shortlist) -> Iterator[Signal]:
    corpus, files = s.corpus, s.files
    for name, field in (
        ("size", Field.WORD),
        ("definitions", Field.DEFINES),
        ("depth", Field.FOLDER),
        ("calls", Field.CALLS),
    ):
        lengths = corpus.log_lengths[field, files]
        yield Signal("priors", name, lengths - np.median(lengths), EITHER)
    comments, every = corpus.file_lengths[[Field.COMMENT, Field.WORD]][:, files]
    yield Signal("priors", "comment_share", comments / np.maximum(every, 1), EITHER)
    for name, traits in (
        ("aside", ASIDE),
        ("test", Trait.TEST),
        ("example", Trait.EXAMPLE),
        ("docs", Trait.DOCS),
    ):
        yield Signal("priors", f"is_{name}", corpus.having(traits & ~s.query.asks_for)[files] * 1.0, LOWERS)


def _stems(s: Shortlist) -> list[list[str]]:
    """The parts of each file's path, without its extension."""
    return [s.corpus.files[file].path.rpartition(".")[0].split("/") for file in s.files.tolist()]


def file_meaning_signals(s: Shortlist, by_words: Scores) -> Iterator[Signal]:
    """`by_words` are the files' scores so far."""
    e, files = s.evidence, s.files
    mean = np.add.reduceat(e.chunk_meaning[s.chunks], s.starts) / (s.corpus.chunk_counts[files] + 3)
    yield from and_if_vague(s, "summary_meaning", e.summary_meaning[files])
    yield from and_if_vague(s, "chunk_meaning", e.best_meaning[files])
    yield from and_if_vague(s, "file_meaning", scaled(mean))
    yield from and_if_vague(s, "doubt_of_words", -by_words)
    yield from and_if_vague(s, "meaning_of_aside", s.corpus.having(ASIDE & ~s.query.asks_for)[files] * -1.0)
