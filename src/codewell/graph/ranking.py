"""Which tests to run for a change, the likeliest to notice it first.

Each test gets a few signals, and their weights are fitted on real faults by `benchmarks/graph/faults/fit.py`.
"""

import json
import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from codewell.graph.changes import Change
from codewell.graph.files import File, Symbol, nearest
from codewell.graph.graph import Graph
from codewell.graph.reach import Reach, Reached, reach
from codewell.graph.suite import Terms, Wording, is_test_code, tests_in, wordings
from codewell.model.index import Commit
from codewell.model.wording import counted

WEIGHTS = Path(__file__).with_name("ranking_weights.json")
MAX_REACHED_FILES = 200
MAX_RELATED_FILES = 40  # test files that are read though no path leads to them

_EDITED = 100.0  # a test that is itself changed comes before all others
_ENOUGH_WORDS, _ENOUGH_HISTORY = 0.3, 0.25  # to list a test that has no path


class RankedTest(NamedTuple):
    symbol: Symbol
    reach: Reach | None
    signals: dict[str, float]
    reasons: list[str]
    score: float = 0


@cache
def fitted_weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_text(encoding="utf-8")))


def ranked(tests: Sequence[RankedTest], weights: Mapping[str, float]) -> list[RankedTest]:
    def scored(test: RankedTest) -> RankedTest:
        return test._replace(
            score=test.score + sum(weights[name] * one for name, one in test.signals.items())
        )

    return sorted(map(scored, tests), key=lambda test: (-test.score, test.symbol.order))


class Evidence:
    """Hundreds of tests may pass through a function while four are about the lines that changed."""

    def __init__(
        self, old: Graph, new: Graph, changes: Sequence[Change], commits: Sequence[Commit], terms: Terms
    ) -> None:
        self._files, self._commits, self._terms = new.files, commits, terms
        outside_tests = [change for change in changes if not is_test_code(new.files, change.symbol)]
        self._changes = outside_tests or list(changes)
        self._edited: dict[File, list[Symbol]] = {}
        for change in (one for one in changes if one.status != "deleted"):
            self._edited.setdefault(change.symbol.file, []).append(change.symbol)
        self._changed_paths = {change.symbol.file.path for change in self._changes}
        anywhere = {"", "lib", "main", *map(_subject, new.files.table.conventions.folder_stems)}
        self._subjects = set(map(_subject, self._changed_paths)) - anywhere
        self._reached = reach(new, [one for one in changes if one.status != "deleted"])
        self._add_former(reach(old, [one for one in changes if one.status == "deleted"]))
        self.notes = ["tests were looked for only along the strongest paths"] if self._reached.is_cut else []

    def _add_former(self, former: Reached) -> None:
        """The users of what was deleted stand for their namesakes in the new version."""
        best = self._reached.best
        for symbol, found in former.best.items():
            if symbol.file.path in self._files:
                file = self._files[symbol.file.path]
                for one in file.qualified.get(symbol.definition.qualified, ()) if symbol.number >= 0 else ():
                    best[one] = max(found, best.get(one, found), key=lambda step: step.strength)
        self._reached.is_cut |= former.is_cut

    def tests(self) -> list[RankedTest]:
        """Those that there is any reason to run."""
        said = wordings(self._files, tests_in(self._files, self._test_files()), self._terms)
        shared, paths = self._shared_words(said), {test: self._path_to(test) for test in said}
        strongest = max((path.strength for path in paths.values() if path and path.distance), default=1)
        found = []
        for test in said:
            words = {name: values[test] for name, values in shared.items()}
            signals = words | _path_signals(paths[test], strongest) | self._file_signals(test.file)
            is_edited = any(test.holds(one) for one in self._edited.get(test.file, ()))
            if reasons := _reasons(paths[test], max(words.values()), signals, is_edited):
                found.append(RankedTest(test, paths[test], signals, reasons, _EDITED if is_edited else 0))
        return found

    def _test_files(self) -> list[str]:
        files = self._files
        reached = dict.fromkeys(one.file.path for one in self._reached.best if is_test_code(files, one))
        if len(reached) > MAX_REACHED_FILES:
            self.notes.append(f"only the tests of the {MAX_REACHED_FILES} closest files were ranked")
        others = {
            p for p in filter(files.table.is_test_path, files.languages) if files.language_of(p).grammar
        }
        others -= reached.keys()
        names = {change.symbol.definition.name for change in self._changes[:20] if change.symbol.number >= 0}
        naming = {path for name in names for path in files.reader.files_mentioning(name)}

        def interest(path: str) -> tuple[bool, bool, float]:
            return _subject(path) in self._subjects, path in naming, self._companions.get(path, 0)

        near = nearest(others, min(self._changed_paths, default=""), len(others))
        return [
            *list(reached)[:MAX_REACHED_FILES],
            *sorted(near, key=interest, reverse=True)[:MAX_RELATED_FILES],
        ]

    @cached_property
    def _companions(self) -> dict[str, float]:
        """For each test file, the share of the changed files' commits that changed it too."""
        counts: dict[str, float] = {}
        for commit in (one for one in self._commits if not self._changed_paths.isdisjoint(one.paths)):
            tests = [
                path for path in commit.paths if path in self._files and self._files.table.is_test_path(path)
            ]
            for path in tests:
                counts[path] = counts.get(path, 0) + 1 / math.sqrt(len(tests))
        most = max(counts.values(), default=0) + 1
        return {path: weight / most for path, weight in counts.items()}

    def _shared_words(self, said: dict[Symbol, Wording]) -> dict[str, dict[Symbol, float]]:
        """For each signal of this kind, each test's value, from 0 to 1."""
        symbols = [change.symbol for change in self._changes if change.symbol.number >= 0]
        names = self._terms(" ".join(symbol.definition.qualified for symbol in symbols))
        lines = self._terms("\n".join(line for change in self._changes for line in change.lines))
        titles = {test: wording.title for test, wording in said.items()}
        bodies = {test: wording.body for test, wording in said.items()}
        return {
            "name_in_title": _overlap(names, titles),
            "name_in_body": _overlap(names, bodies),
            "lines_in_title": _overlap(lines, titles),
            "lines_in_body": _overlap(lines, bodies),
            "function_in_body": _overlap(self._terms(self._source_of(symbols[:50])), bodies),
        }

    def _source_of(self, symbols: Sequence[Symbol]) -> str:
        current = [one for one in symbols if one.file in self._edited]
        texts = self._files.reader.texts({one.file.path for one in current}) if current else {}
        lines = {path: text.split("\n") for path, text in texts.items()}
        spans = ((one.file.path, one.definition) for one in current)
        return "\n".join(
            line for path, it in spans for line in lines[path][it.start_line - 1 : it.end_line][:200]
        )

    def _file_signals(self, file: File) -> dict[str, float]:
        return {
            "history": self._companions.get(file.path, 0),
            "namesake": float(_subject(file.path) in self._subjects),
        }

    def _path_to(self, test: Symbol) -> Reach | None:
        """Set-up in the group, class or file around it counts half."""
        best, around = self._reached.best, test
        while around not in best and around.number >= 0:
            around = around.parent
        if (found := best.get(around)) is None or around == test:
            return found
        return found._replace(strength=found.strength / 2) if found.distance else None


def _path_signals(path: Reach | None, strongest: float) -> dict[str, float]:
    strength = path.strength if path else 0
    return {
        "sure": float(path is not None and path.is_sure),
        "strength": math.sqrt(strength),
        "closeness": math.sqrt(min(strength / strongest, 1)),
    }


def _reasons(path: Reach | None, words: float, signals: dict[str, float], is_edited: bool) -> list[str]:
    reasons = ["is itself changed"] if is_edited else []
    if path and path.distance:
        through = f", through {path.request}" if path.request else ""
        reasons.append(f"reaches the change in {counted(path.distance, 'step')}{through}")
    if reasons:
        return reasons
    hints = {
        "shares words with the changed code": words > _ENOUGH_WORDS,
        "its file has changed with these before": signals["history"] > _ENOUGH_HISTORY,
        "its file is named after a changed one": signals["namesake"] > 0,
    }
    return [hint for hint, holds in hints.items() if holds]


def _overlap(wanted: Collection[int], texts: Mapping[Symbol, set[int]]) -> dict[Symbol, float]:
    """Rare terms count more. The best text gets nearly 1, unless it too shares only common ones."""
    shared = {test: terms.intersection(wanted) for test, terms in texts.items()}
    times = Counter(term for terms in shared.values() for term in terms)
    rarity = {term: math.log((1 + len(texts)) / count) for term, count in times.items()}
    sums = {test: math.fsum(rarity[term] for term in terms) for test, terms in shared.items()}
    most = max(sums.values(), default=0) + 1
    return {test: total / most for test, total in sums.items()}


def _subject(path: str) -> str:
    """`cart` for `shop/cart.py`, `tests/test_cart.py` and `CartTest.java`."""
    stem = path.rpartition("/")[2].partition(".")[0].lower()
    return re.sub(r"^test|(?:tests?|spec)$", "", stem).strip("_-")
