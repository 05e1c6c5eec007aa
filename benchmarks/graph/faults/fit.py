"""Fits the weights that rank tests, and measures the ranking and `--tests` on the faults of `collect.py`.

    python benchmarks/graph/faults/fit.py CHECKOUTS FAULTS [--write] [--only NAME ...]

CHECKOUTS holds each repository by its name, and FAULTS its `NAME.json`. The weights come from those in FITTED
alone; `--write` puts them in the source. Each fault is given as a change of its lines.

Beside the ranking stand two baselines, each with a file's tests in a seeded random order: the test files
named after the changed file, and those that import it at any distance, the nearest first.
"""

import argparse
import asyncio
import json
import random
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from codewell.app import open_core
from codewell.graph import ranking
from codewell.graph.changes import Change
from codewell.graph.files import Symbol
from codewell.service.callers import LOCAL_USER
from codewell.service.core import Session
from codewell.service.graph.comparison import Comparison
from codewell.service.graph.tests import select, terms_of
from codewell.service.repos.snapshots import open_snapshots
from codewell.settings import load_settings

FITTED = ("flask", "jinja", "marshmallow", "tinydb", "click", "chi", "pflag", "go-cmp")
HELD_OUT = ("sqlparse", "tomlkit", "h11", "mux", "jwt", "goldmark")
SHRINKAGE = 0.003


class Case(NamedTuple):
    fault: dict
    tests: list  # all of the suite's: the file that runs it, the file that defines it, its name, its cases
    evidence: list
    selected: set
    baselines: dict  # the files that each gives, the best first

    def fails(self, symbol):
        failing = (self.tests[number] for number in self.fault["failing"])
        return any((symbol.file.path, symbol.definition.qualified) == (one[1], one[2]) for one in failing)


def importers(graph, path):
    """With the files that stand for its folders, and in Go the rest of its package, as loading it needs."""
    found = [path]
    for one in found:
        file = graph.files[one]
        near = [edge.file.path for edge in graph.hop(Symbol(file, -1), "in").edges if edge.kind == "imports"]
        if one.endswith(".go") and not one.endswith("_test.go"):
            near += [other for other in graph.files.folders[file.folder] if other.endswith(".go")]
        elif one.endswith(("conftest.py", "__init__.py")):
            near += [p for p in graph.files.languages if p.startswith(file.folder) and p.endswith(".py")]
        found += [other for other in dict.fromkeys(near) if other not in found]
    return found


def cases_of(graph, commits, recorded):
    tests = recorded["tests"]
    runner = "go" if tests[0][0].endswith(".go") else "pytest"
    comparison = Comparison([], None, graph, graph, list)
    for fault in recorded["faults"]:
        path = fault["path"]
        lines = [line for side in ("old", "new") for line in fault[side].split("\n") if line.strip()]
        changes = [Change(graph.files[path].symbol_at(fault["line"]), "changed", lines)]
        stem = Path(path).stem.strip("_")
        baselines = {
            "Same name": [one[0] for one in tests if Path(one[0]).stem in (f"test_{stem}", f"{stem}_test")],
            "Import graph": importers(graph, path),
        }
        evidence = ranking.Evidence(graph, graph, changes, commits, terms_of).tests()
        yield Case(fault, tests, evidence, set(select(comparison, changes, runner).files), baselines)


async def gather(options, home):
    cases = {}
    async with open_core(load_settings({"CODEWELL_HOME": home, "CODEWELL_EMBEDDINGS": "none"})) as core:
        for name in options.only or (*FITTED, *HELD_OUT):
            recorded = json.loads((options.faults / f"{name}.json").read_text())
            root = str((options.checkouts / name).resolve())
            [opened] = (await open_snapshots(Session(core, LOCAL_USER), root, None)).opened
            assert opened.info.commit == recorded["commit"], f"{name} is not at {recorded['commit']}"
            graph, commits = await core.graphs().of(opened.view, name), await opened.view.commits()
            cases[name] = await asyncio.to_thread(list, cases_of(graph, commits, recorded))
    return cases


def fit(cases):
    """Makes it likeliest that a test drawn by the softmax of the scores is one that fails."""
    names = sorted(next(case for case in cases if case.evidence).evidence[0].signals)
    groups = []
    for case in cases:
        failing = np.array([case.fails(test.symbol) for test in case.evidence])
        if failing.any() and not failing.all():
            groups.append(
                (np.array([[test.signals[name] for name in names] for test in case.evidence]), failing)
            )
    weights, speed = np.zeros(len(names)), np.zeros(len(names))
    for _ in range(150):
        slope = -2 * SHRINKAGE * weights
        for signals, failing in groups:
            odds = np.exp(signals @ weights)
            wanted = np.average(signals[failing], axis=0, weights=odds[failing])
            slope += (wanted - np.average(signals, axis=0, weights=odds)) / len(groups)
        speed = np.where(weights > 0, 0.9 * speed, 0) + slope
        weights = np.maximum(weights + speed, 0)  # evidence never counts against a test
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def verdicts(case, weights):
    """By method: is a failing test in the first 5, the first 20, the files? And the share skipped."""
    failing, total = set(case.fault["failing"]), sum(test[3] for test in case.tests)

    def row(order, files):
        is_caught = any(case.tests[number][0] in files for number in failing)
        skipped = sum(test[3] for test in case.tests if test[0] not in files) / total
        return any(order[:5]), any(order[:20]), is_caught, skipped

    ours = [case.fails(test.symbol) for test in ranking.ranked(case.evidence, weights)[:20]]
    yield "Codewell", row(ours, case.selected)
    for method, files in case.baselines.items():
        place = {path: number for number, path in reversed(list(enumerate(files)))}
        numbers = [number for number, test in enumerate(case.tests) if test[0] in place]
        random.Random(case.fault["line"]).shuffle(numbers)
        numbers.sort(key=lambda number: place[case.tests[number][0]])
        yield method, row([number in failing for number in numbers[:20]], place)


def report(title, cases, weights, methods=("Codewell",)):
    rows = defaultdict(list)
    for case in cases:
        for method, row in verdicts(case, weights):
            rows[method].append(row)
    for method in methods if cases else ():
        shares = " | ".join(f"{share:.1%}" for share in np.mean(rows[method], axis=0))
        print(f"| {title} | {method} | {len(cases)} | {shares} |")


def main(options, home):
    cases = asyncio.run(gather(options, home))
    training = [case for name in FITTED for case in cases.get(name, ())]
    weights = fit(training) if training else ranking.fitted_weights()
    print(weights)
    if options.write:
        ranking.WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n")
    print("| Faults | Method | Count | First 5 | First 20 | In the files | Skipped |")
    print("|---|---|" + "--:|" * 5)
    for name, own in cases.items():
        report(name, own, weights)
    report("Fitted", training, weights)
    for language, ending in (("Python", ".py"), ("Go", ".go")):
        held = [
            case for name in HELD_OUT for case in cases.get(name, ()) if case.fault["path"].endswith(ending)
        ]
        report(f"{language}, held out", held, weights, ("Codewell", "Same name", "Import graph"))
    return cases, weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("faults", type=Path)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), scratch)
