"""What a review costs on a warm index, beside a warm search.

    python benchmarks/graph/review_speed.py REPOSITORY [--files 20] [--changes 5] [--home FOLDER]

Each change is a run of the main line's latest commits that together touch about so many files of code. Both
its ends are indexed before it is timed. It is asked about twice: first with nothing of the graph remembered,
as for a new pull request, and then again. Searches are the subjects of those commits.
Times are medians in ms, on the clock and of the processor; the workers' parsing is only in the former.
Vectors are off unless CODEWELL_EMBEDDINGS says otherwise, which is the harder case.
"""

import argparse
import asyncio
import gc
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from codewell.app import open_core
from codewell.languages.table import has_grammar, language_of_path
from codewell.model.answers import SearchRequest
from codewell.model.impact import ImpactRequest
from codewell.service.callers import LOCAL_USER
from codewell.service.core import Session
from codewell.service.graph.impact import impact
from codewell.service.repos.snapshots import open_snapshots
from codewell.service.search.search import search
from codewell.settings import load_settings


def changes(root, files):
    """Each a base, a head and the subjects of its commits."""
    options = "--first-parent", "--diff-merges=first-parent", "--name-only", "--format=%x00%H %P%n%s"
    log = subprocess.check_output(["git", "-C", root, "log", "-n", "500", *options], text=True)
    head, touched, subjects = None, set(), []
    for entry in log.split("\0")[1:]:
        commits, subject, *paths = entry.split("\n")
        commit, parent, *_ = commits.split()
        head, subjects = head or commit, [*subjects, subject]
        touched.update(path for path in paths if has_grammar(language_of_path(path) or "text"))
        if files <= len(touched) <= 1.25 * files:
            yield parent, head, subjects
        if files <= len(touched):
            head, touched, subjects = None, set(), []


async def timed(question):
    clock, processor = time.perf_counter(), time.process_time()
    await question
    return 1000 * (time.perf_counter() - clock), 1000 * (time.process_time() - processor)


async def main(options, home):
    root = str(options.repository.resolve())
    variables = {"CODEWELL_EMBEDDINGS": "none", **os.environ, "CODEWELL_HOME": home}
    times = {"search": [], "first review": [], "the same again": []}
    async with open_core(load_settings(variables)) as core:
        session = Session(core, LOCAL_USER)
        for _, (base, head, subjects) in zip(
            range(options.changes), changes(root, options.files), strict=False
        ):
            for ref in (base, head):
                [opened] = (await open_snapshots(session, root, ref)).opened
                await search(session, SearchRequest(subjects[0], root, ref))
            for subject in subjects:
                await search(session, SearchRequest(subject, root, head))
                times["search"].append(await timed(search(session, SearchRequest(subject, root, head))))
            core.graphs.cache_clear()
            for row in ("first review", "the same again"):
                times[row].append(await timed(impact(session, ImpactRequest(base, head, repo=root))))
    print(f"{len(opened.view.files):,} files\n| | Clock | In searches | Processor | In searches |")
    print("|---|--:|--:|--:|--:|")
    medians = {row: [statistics.median(one) for one in zip(*own, strict=True)] for row, own in times.items()}
    for row, own in medians.items():
        cells = (f"{ms:.0f} | {ms / unit:.1f}" for ms, unit in zip(own, medians["search"], strict=True))
        print(f"| {row} | {' | '.join(cells)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--files", type=int, default=20)
    parser.add_argument("--changes", type=int, default=5)
    parser.add_argument("--home", help="keeps the index for another run")
    gc.set_threshold(100_000)  # as the command and its workers do
    with tempfile.TemporaryDirectory() as scratch:
        given = parser.parse_args()
        asyncio.run(main(given, given.home or scratch))
