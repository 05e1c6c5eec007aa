"""Breaks functions of a real repository, one at a time, and records which of its tests then fail.

    python benchmarks/graph/faults/collect.py CHECKOUT OUTPUT.json [--python PROGRAM] [--tests ARGUMENTS]

A fault negates a condition, drops a statement, or returns nothing in place of a value. All are written into
one copy of the checkout, each behind a switch. A first run notes the tests that come to each switch, and only
those are run again. A fault that no test notices is not kept. Go needs `go`; Python needs a PROGRAM that has
pytest and the repository's dependencies.
"""

import argparse
import json
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import go_suite
import python_suite

from codewell.languages.table import LANGUAGES
from codewell.search.traits import traits_of


def plant(root, suite):
    """Rewrites the sources in place. Returns what each switch does."""
    faults = []
    for path in sorted(root.rglob(suite.SOURCES)):
        name, source = path.relative_to(root).as_posix(), path.read_bytes()
        if traits_of(LANGUAGES, name) or not suite.is_source(path):
            continue
        insertions = []
        for function, start, end, kind in suite.places(source):
            before, after, broken = suite.switch(kind, len(faults), source[start:end].decode())
            insertions += [(start, 1, before), (end, 0, after)]
            first, last = source.rfind(b"\n", 0, start) + 1, (source + b"\n").find(b"\n", end)
            faults.append(
                {
                    "path": name,
                    "function": function,
                    "line": source.count(b"\n", 0, start) + 1,
                    "old": source[first:last].decode(),
                    "new": source[first:start].decode() + broken + source[end:last].decode(),
                }
            )
        for offset, _, text in sorted(insertions, reverse=True):
            source = source[:offset] + text.encode() + source[offset:]
        if insertions:
            suite.write(root, path, source)
    return faults


def sample(faults, reached):
    """One switch of each function that a test comes to, in a seeded order."""
    by_function, chance = defaultdict(list), random.Random(0)
    for number in sorted(reached):
        by_function[faults[number]["path"], faults[number]["function"]].append(number)
    chosen = [chance.choice(numbers) for numbers in by_function.values()]
    chance.shuffle(chosen)
    return chosen


def main(options, root):
    shutil.copytree(options.checkout, root, ignore=shutil.ignore_patterns(".git"), symlinks=True)
    suite = go_suite if (root / "go.mod").exists() else python_suite
    faults, noticed = plant(root, suite), []
    with suite.Runner(root, options) as runner:
        for tried, number in enumerate(sample(faults, runner.reached), 1):
            if failing := runner.failing(number):
                noticed.append(faults[number] | {"failing": sorted(failing)})
            print(f"\r{len(noticed)} of {tried} noticed", end="", file=sys.stderr)
            if len(noticed) == options.faults:
                break
    commit = subprocess.check_output(["git", "-C", options.checkout, "rev-parse", "HEAD"], text=True).strip()
    options.output.write_text(json.dumps({"commit": commit, "tests": runner.tests, "faults": noticed}))
    print(f" in {options.checkout.name}, which has {len(runner.tests)} tests", file=sys.stderr)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--faults", type=int, default=70)
    parser.add_argument("--tests", type=shlex.split, default=[], help="pytest's arguments")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch) / "copy")
