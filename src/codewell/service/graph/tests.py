"""The tests of a change: ranked for a reader, or selected for a runner."""

import re
from collections.abc import Sequence

import numpy as np

from codewell.graph.changes import Change
from codewell.graph.files import Files
from codewell.graph.ranking import Evidence, RankedTest, fitted_weights, ranked
from codewell.graph.selection import NotFollowedError, Selection
from codewell.graph.suite import is_test_code
from codewell.languages.runners import RUNNERS, RUNNERS_OWN, SET_UP, Runner, starting_programs
from codewell.model.impact import SelectedTests
from codewell.model.index import Commit
from codewell.model.wording import counted
from codewell.search.terms import packed_terms
from codewell.service.graph.comparison import Comparison

_PROSE = re.compile(
    r"(?i)\.(?:md|markdown|rst|adoc)$|(?:^|/)(?:licen[cs]e|copying|notice|authors|changelog|readme|codeowners)"
    r"(?:\.txt)?$|^docs?/.*\.(?:png|jpe?g|gif|svg|webp)$"
)


def rank(
    comparison: Comparison, changes: Sequence[Change], commits: Sequence[Commit]
) -> tuple[list[RankedTest], list[str]]:
    """With the limits that were met."""
    evidence = Evidence(comparison.old, comparison.new, changes, commits, terms_of)
    return ranked(evidence.tests(), fitted_weights()), evidence.notes


def terms_of(text: str) -> set[int]:
    return set(np.frombuffer(b"".join(packed_terms(text.encode())), "<u4").tolist())


def select(comparison: Comparison, changes: Sequence[Change], name: str) -> SelectedTests:
    runner, files = RUNNERS[name], comparison.new.files
    suite = runner.files(files)
    try:
        chosen = _affected(comparison, changes, runner, suite)
    except NotFollowedError as error:
        arguments = list(runner.everything) if runner.languages else suite
        return SelectedTests(name, arguments, suite, len(suite), True, f"the whole suite, because {error}")
    if not chosen:
        return SelectedTests(
            name, list(runner.nothing), [], len(suite), False, "no test can run what has changed"
        )
    is_whole = len(chosen) == len(suite)
    arguments = list(runner.everything) if is_whole and runner.languages else runner.some(files, chosen)
    reason = f"{len(chosen):,} of {counted(len(suite), 'test file')} can run the changed code"
    return SelectedTests(name, arguments, chosen, len(suite), is_whole, reason)


def _affected(
    comparison: Comparison, changes: Sequence[Change], runner: Runner, suite: list[str]
) -> list[str]:
    files = comparison.new.files
    if comparison.gaps:
        raise NotFollowedError(comparison.gaps[0])
    code = [change for change in changes if not _is_unread_prose(files, change.symbol.file.path)]
    for path in (path for path in comparison.other_files if not _is_unread_prose(files, path)):
        raise NotFollowedError(f"{path} has changed, and it is not code")
    for change in code:
        _check_followed(change, runner)
    paths: set[str] = set()
    for graph, is_deleted in ((comparison.new, False), (comparison.old, True)):
        selection = Selection(graph, set(suite) - paths, runner.languages)
        selection.add([change for change in code if (change.status == "deleted") == is_deleted])
        paths |= selection.paths
        for path in filter(RUNNERS_OWN.search, selection.loaded):
            raise NotFollowedError(f"the change affects {path}, which sets up the tests")
    if any(not is_test_code(files, change.symbol) for change in code):
        if paths.isdisjoint(suite):
            raise NotFollowedError("no test is seen to reach the change, though one may in another way")
        paths |= starting_programs(files, suite)
    return [path for path in suite if path in paths]


def _check_followed(change: Change, runner: Runner) -> None:
    file = change.symbol.file
    if SET_UP.search(file.path):
        raise NotFollowedError(f"{file.path} has changed, and it sets up the tests or the build")
    if not file.language.grammar:
        raise NotFollowedError(f"{file.path} has changed, and it is not code that the graph reads")
    if runner.languages and file.language.name not in runner.languages:
        raise NotFollowedError(f"{file.path} has changed, and uses are not followed between languages")
    if not file.facts.is_complete or not file.facts.line_lengths:
        raise NotFollowedError(f"{file.path} has changed, and it could not be read to its end")


def _is_unread_prose(files: Files, path: str) -> bool:
    """A document is input like any other if it lies among tests or code, or a test names it."""
    folder, _, name = path.rpartition("/")
    if not _PROSE.search(path) or files.table.is_test_path(path):
        return False
    is_usual = (
        not folder
        or re.match(r"(?i)docs?/|documentation/|\.github/", path)
        or name.upper().startswith("README")
    )
    tests = [one for one in files.reader.files_mentioning(name) if files.table.is_test_path(one)]
    return bool(is_usual) and not any(name in text for text in files.reader.texts(tests).values())
