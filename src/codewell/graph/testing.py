"""Which tests to run for a change, the likeliest to notice it first."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from codewell.graph.changes import Change
from codewell.graph.files import File, Symbol
from codewell.graph.graph import Graph
from codewell.graph.impact import Reach, has_test_name
from codewell.model.code import CALLABLE_KINDS
from codewell.model.index import Commit
from codewell.model.wording import counted

MAX_RELATED_FILES = 8  # test files taken for their name or their history alone


class RankedTest(NamedTuple):
    symbol: Symbol
    reach: Reach | None
    score: float
    reasons: list[str]


class TestRanking:
    """Hundreds of tests may pass through a function while four are about the lines that changed."""

    def __init__(
        self,
        graph: Graph,
        changes: Sequence[Change],
        commits: Sequence[Commit],
        is_test_path: Callable[[str], bool],
        terms: Callable[[str], set[int]],
    ) -> None:
        self._graph, self._is_test_path, self._terms = graph, is_test_path, terms
        self._conventions = graph.files.table.conventions
        self._test_mark = re.compile("|".join(self._conventions.test_marks))
        outside_tests = [change for change in changes if not is_test_path(change.symbol.file.path)]
        self._changes = outside_tests or list(changes)
        self._edited = {change.symbol for change in changes if change.status != "deleted"}
        self._lines: dict[File, list[str]] = {}
        self._changed_paths = {change.symbol.file.path for change in self._changes}
        anywhere = {"", "lib", "main", *map(_subject, self._conventions.folder_stems)}
        self._subjects = set(map(_subject, self._changed_paths)) - anywhere
        self._companions = self._changed_together(commits)

    def _changed_together(self, commits: Sequence[Commit]) -> dict[str, float]:
        """For each test file, the share of the changed files' commits that changed it too."""
        relevant = [commit for commit in commits if not self._changed_paths.isdisjoint(commit.paths)]
        counts: dict[str, float] = {}
        for commit in relevant:
            tests = [path for path in commit.paths if path in self._graph.files and self._is_test_path(path)]
            for path in tests:
                counts[path] = counts.get(path, 0) + 1 / math.sqrt(len(tests))
        most = max(counts.values(), default=0) + 1
        return {path: weight / most for path, weight in counts.items()}

    def rank(self, reached: dict[Symbol, Reach]) -> list[RankedTest]:
        """`reached` may hold symbols of the old version, which stand for their namesakes in this one."""
        paths = sorted(
            {symbol.file.path for symbol in reached if self._may_hold_tests(symbol)} | self._related_files()
        )
        files = self._graph.files.load(path for path in paths if path in self._graph.files)
        texts = self._graph.files.reader.texts([file.path for file in files])
        self._lines = {file: texts[file.path].split("\n") for file in files}
        tests = {test: self._body(test) for file in files for test in self._tests_in(file)}
        best = self._strongest(reached, tests)
        wanted = self._wanted_terms()
        own = {
            test: (self._terms(test.definition.name) & wanted.keys(), self._terms(body) & wanted.keys())
            for test, body in tests.items()
        }
        frequency = Counter(term for _, found in own.values() for term in found)
        rarity = {term: wanted[term] * math.log(1 + len(tests) / times) for term, times in frequency.items()}
        overlap = {
            test: sum(rarity[term] * (2 if term in title else 1) for term in sorted(found))
            / (1 + len(tests[test]) / 1500) ** 0.5
            for test, (title, found) in own.items()
        }
        most = max(overlap.values(), default=0) or 1
        ranked = [self._scored(test, best.get(test), overlap[test] / most) for test in tests]
        return sorted(
            (test for test in ranked if test.reasons), key=lambda test: (-test.score, test.symbol.order)
        )

    def _scored(self, test: Symbol, reach: Reach | None, overlap: float) -> RankedTest:
        history, is_namesake = self._companions.get(test.file.path, 0), self._is_namesake(test.file.path)
        reasons, score = [], reach.strength if reach else 0
        if test in self._edited:
            reasons.append("is itself changed")
            score += 2
        if reach and reach.distance:
            reasons.append(f"reaches the change in {counted(reach.distance, 'step')}")
        if overlap > 0.4:
            reasons.append("shares words with the changed lines")
        if reasons or test.number < 0:
            if history > 0.25:
                reasons.append("its file has changed with these before")
            if is_namesake:
                reasons.append("its file is named after a changed one")
        score = score + overlap + 0.4 * history + (0.2 if is_namesake else 0)
        return RankedTest(test, reach, score, reasons)

    def _wanted_terms(self) -> dict[int, float]:
        wanted = dict.fromkeys(
            self._terms("\n".join(line for change in self._changes for line in change.lines)), 1.0
        )
        names = " ".join(
            change.symbol.definition.qualified for change in self._changes if change.symbol.number >= 0
        )
        return wanted | {term: wanted.get(term, 0) + 1 for term in self._terms(names)}

    def _may_hold_tests(self, symbol: Symbol) -> bool:
        is_inline = symbol.file.language.has_inline_tests and (
            "test" in symbol.definition.qualified or symbol.definition.kind == "test"
        )
        return is_inline or self._is_test_path(symbol.file.path)

    def _related_files(self) -> set[str]:
        files = self._graph.files
        companions = sorted(self._companions, key=lambda path: (-self._companions[path], path))
        namesakes = sorted(filter(self._is_test_path, filter(self._is_namesake, files.languages)))
        code = [
            [path for path in paths if files.language_of(path).grammar] for paths in (companions, namesakes)
        ]
        return {path for paths in code for path in paths[:MAX_RELATED_FILES]}

    def _is_namesake(self, path: str) -> bool:
        return _subject(path) in self._subjects

    def _tests_in(self, file: File) -> list[Symbol]:
        """The innermost titled tests, and functions named or marked as tests. Failing those, the file."""
        groups = {found.parent for found in file.definitions if found.kind == "test"}
        tests = []
        for symbol in file.symbols():
            found = symbol.definition
            if found.kind == "test" and symbol.number not in groups:
                tests.append(symbol)
            elif found.kind in ("function", "method") and symbol.parent.definition.kind not in CALLABLE_KINDS:
                opening = " ".join(self._lines[file][found.doc_line - 1 : found.start_line + 2])
                head = opening.partition(found.name + "(")[0]
                is_named = has_test_name(self._graph, symbol) and "fixture" not in head
                if (is_named and self._may_hold_tests(symbol)) or self._test_mark.search(head):
                    tests.append(symbol)
        name = file.path.rpartition("/")[2].lower()
        if not tests and ("test" in name or "spec" in name) and name not in self._conventions.test_helpers:
            return [Symbol(file, -1)]
        return tests

    def _body(self, test: Symbol) -> str:
        found = test.definition
        titles = test.parent.definition.name if test.number >= 0 else ""
        return "\n".join([titles, *self._lines[test.file][found.start_line - 1 : found.end_line]])

    def _strongest(self, reached: dict[Symbol, Reach], tests: dict[Symbol, str]) -> dict[Symbol, Reach]:
        """A test is reached if it, something inside it or the group around it is."""
        by_name: dict[tuple[str, str], Reach] = {}
        for symbol, reach in reached.items():
            key = symbol.file.path, symbol.definition.qualified
            by_name[key] = max(reach, by_name.get(key, reach), key=lambda found: found.strength)
        best = {}
        for test in tests:
            found = by_name.get((test.file.path, test.definition.qualified))
            if found and found.symbol.file is test.file and test not in reached:
                found = None  # another test with the same title
            around = test.parent if test.number >= 0 else test
            if found is None and around.definition.kind == "test" and (shared := reached.get(around)):
                found = shared._replace(strength=shared.strength / 2)
            if found:
                best[test] = reached.get(test, found)
        return best


def _subject(path: str) -> str:
    """`cart` for `shop/cart.py`, `tests/test_cart.py` and `CartTest.java`."""
    stem = path.rpartition("/")[2].partition(".")[0].lower()
    return (
        stem.removeprefix("test").removesuffix("tests").removesuffix("test").removesuffix("spec").strip("_-")
    )
