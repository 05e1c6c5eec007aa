"""Which tests to run for a change, the likeliest to notice it first.

Each test gets a few signals, and their weights are fitted on real faults by `benchmarks/graph/faults/fit.py`.
"""

import heapq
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
_REPEATED = 0.5  # what a test loses for each that is ahead of it in its own file
_NEAR_NAMES = 12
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
    """Tests of one file tend to fail or pass together, so the first few come from several."""
    by_file: dict[File, list[RankedTest]] = {}
    for test in tests:
        score = test.score + sum(weights[name] * value for name, value in test.signals.items())
        by_file.setdefault(test.symbol.file, []).append(test._replace(score=score))

    def order(test: RankedTest) -> tuple[object, ...]:
        return -test.score, test.symbol.order

    spread = [
        [
            one._replace(score=one.score - _REPEATED * math.log1p(n))
            for n, one in enumerate(sorted(own, key=order))
        ]
        for own in by_file.values()
    ]
    return list(heapq.merge(*spread, key=order))


class Evidence:
    """Hundreds of tests may pass through a function while four are about the lines that changed."""

    def __init__(
        self, old: Graph, new: Graph, changes: Sequence[Change], commits: Sequence[Commit], terms: Terms
    ) -> None:
        self._files, self._commits, self._terms = new.files, commits, terms
        outside_tests = [change for change in changes if not is_test_code(new.files, change.symbol)]
        self._changes = outside_tests or list(changes)
        self._edited = {change.symbol for change in changes if change.status != "deleted"}
        self._changed_paths = {change.symbol.file.path for change in self._changes}
        anywhere = {"", "lib", "main", *map(_subject, new.files.table.conventions.folder_stems)}
        self._subjects = set(map(_subject, self._changed_paths)) - anywhere
        self._reached = reach(new, [one for one in changes if one.status != "deleted"])
        self._add_former(reach(old, [one for one in changes if one.status == "deleted"]))
        self.notes = ["tests were looked for only along the strongest paths"] if self._reached.is_cut else []

    def _add_former(self, former: Reached) -> None:
        """The users of what was deleted stand for their namesakes in the new version."""
        best, total = self._reached.best, self._reached.total
        for symbol, found in former.best.items():
            if symbol.file.path in self._files:
                file = self._files[symbol.file.path]
                for one in file.qualified.get(symbol.definition.qualified, ()) if symbol.number >= 0 else ():
                    best[one] = max(found, best.get(one, found), key=lambda step: step.strength)
                    total[one] = total.get(one, 0) + former.total[symbol]
        self._reached.is_cut |= former.is_cut

    def tests(self) -> list[RankedTest]:
        """Those that there is any reason to run."""
        said = wordings(self._files, tests_in(self._files, self._test_files()), self._terms)
        shared = self._shared_words(said)
        found = [
            self._weighed(test, wording, {n: by[test] for n, by in shared.items()})
            for test, wording in said.items()
        ]
        return [test for test in found if test.reasons]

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
        users = [one for one, found in self._reached.best.items() if found.distance and one not in said]
        names = self._terms(" ".join(symbol.definition.qualified for symbol in symbols))
        near = self._terms(
            " ".join(one.definition.qualified for one in users[:_NEAR_NAMES] if one.number >= 0)
        )
        lines = self._terms("\n".join(line for change in self._changes for line in change.lines))
        titles = {test: wording.title for test, wording in said.items()}
        bodies = {test: wording.body for test, wording in said.items()}
        return {
            "name_in_title": _overlap(names, titles),
            "name_in_body": _overlap(names, bodies),
            "lines_in_title": _overlap(lines, titles),
            "lines_in_body": _overlap(lines, bodies),
            "function_in_body": _overlap(self._terms(self._source_of(symbols[:50])), bodies),
            "users_in_title": _overlap(near - names, titles),
        }

    def _source_of(self, symbols: Sequence[Symbol]) -> str:
        current = [one for one in symbols if one in self._edited]
        texts = self._files.reader.texts({one.file.path for one in current}) if current else {}
        lines = {path: text.split("\n") for path, text in texts.items()}
        spans = ((one.file.path, one.definition) for one in current)
        return "\n".join(
            line for path, it in spans for line in lines[path][it.start_line - 1 : it.end_line][:200]
        )

    def _weighed(self, test: Symbol, wording: Wording, words: dict[str, float]) -> RankedTest:
        path, (found, total) = test.file.path, self._path_to(test)
        signals = words | {
            "reached": float(found is not None),
            "strength": math.sqrt(found.strength) if found else 0,
            "sure": float(bool(found and found.is_sure)),
            "paths": math.log(total / found.strength) if found else 0,
            "history": self._companions.get(path, 0),
            "namesake": float(_subject(path) in self._subjects),
            "same_folder": float(
                any(one.rpartition("/")[0] == test.file.folder for one in self._changed_paths)
            ),
            "size": math.log(1 + wording.size / 200),
            "cases": float(wording.has_cases),
        }
        is_edited = any(test.holds(one) for one in self._edited if one.file is test.file)
        reasons = ["is itself changed"] if is_edited else []
        if found and found.distance:
            through = f", through {found.request}" if found.request else ""
            reasons.append(f"reaches the change in {counted(found.distance, 'step')}{through}")
        elif not is_edited and max(words.values()) > _ENOUGH_WORDS:
            reasons.append("shares words with the changed code")
        if signals["history"] > _ENOUGH_HISTORY and not found:
            reasons.append("its file has changed with these before")
        if signals["namesake"] and not found:
            reasons.append("its file is named after a changed one")
        return RankedTest(test, found, signals, reasons, _EDITED if is_edited else 0)

    def _path_to(self, test: Symbol) -> tuple[Reach | None, float]:
        """The strongest, and the strength of all. Set-up in a group, class or file counts half."""
        best, around, share = self._reached.best, test, 1.0
        while around not in best and around.number >= 0:
            around, share = around.parent, 0.5
        if (found := best.get(around)) is None or (around != test and not found.distance):
            return None, 0
        strength = found.strength * share
        return found._replace(strength=strength), max(self._reached.total[around] * share, strength)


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
