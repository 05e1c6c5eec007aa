"""How right a review is on a repository's own history.

    python benchmarks/graph/review.py REPOSITORY .py|.ts|.go|.java [--replay 100] [--breaks 50] [--start REF]

It replays the latest commits of the main line that changed such files, and prints every error: in a merged
commit one is presumed false. Then it goes back through history for commits that changed a name or a
signature, takes one caller's update back (see breaks.py), and prints those that got no error at that line.
It adds objects to the repository, so give it a clone of its own.
"""

import argparse
import asyncio
import gc
import os
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path

from breaks import GRAMMARS, Repository

from codewell.app import open_core
from codewell.graph.review.review import breaks
from codewell.model.impact import ImpactRequest
from codewell.service.callers import LOCAL_USER
from codewell.service.core import Session
from codewell.service.graph.comparison import compare
from codewell.service.graph.findings import sides_of, syntax_reader
from codewell.settings import load_settings


async def findings(session, repository, **change):
    """Only those about uses; looking for tests would take most of the time."""
    comparison = await compare(session, ImpactRequest(repo=repository.root, **change))
    read_syntax = syntax_reader(session.core.indexer.pool)
    return await session.core.graphs().run(
        comparison.opened[-1].view, lambda: breaks(sides_of(comparison, comparison.changes(), read_syntax))
    )


async def replay(session, repository, commits):
    counts = Counter()
    for commit, _ in reversed(commits):
        parent = repository.git("rev-parse", f"{commit}^").decode().strip()
        found = await findings(session, repository, base=f"{parent}..{commit}")
        counts.update({f"{one.level} {one.kind}" for one in found})
        counts["any error"] += any(one.level == "error" for one in found)
        for one in found:
            for use in one.uses[: 3 if one.level == "error" else 1]:
                place = f"{use.file.path}:{use.line}"
                print(f"{one.level} in {commit[:10]}: {one.message}: {place} [{use.reason}]")
    print(f"Commits, of {len(commits)}, with: {dict(sorted(counts.items()))}")


def diff_with(repository, commit, broken, scratch):
    """From the commit's parent to the commit with one file replaced."""
    variables = {**os.environ, "GIT_INDEX_FILE": f"{scratch}/index"}
    blob = repository.git("hash-object", "-w", "--stdin", input=broken.text).decode().strip()
    repository.git("read-tree", commit, env=variables)
    repository.git("update-index", "--cacheinfo", f"100644,{blob},{broken.path}", env=variables)
    return repository.git("diff", "--cached", f"{commit}^", env=variables).decode(errors="replace")


async def take_back(session, repository, commits, wanted, scratch):
    counts, cases = Counter(), 0
    for commit, paths in commits:
        for broken in repository.breaks(commit, paths):
            parent = repository.git("rev-parse", f"{commit}^").decode().strip()
            diff = diff_with(repository, commit, broken, scratch)
            there = [
                (one.level if one.kind != "removed_but_used" or not use.reason else "warning", use.reason)
                for one in await findings(session, repository, diff=diff, head=parent)
                for use in one.uses
                if (use.file.path, use.line) == (broken.path, broken.line)
            ]
            level, reason = min(there, key=lambda pair: pair[0], default=("missed", ""))
            counts[f"{broken.kind}: {level}"] += 1
            cases += broken.kind != "types"
            if level != "error":
                line = broken.text.decode(errors="replace").split("\n")[broken.line - 1].strip()
                place = f"{broken.path}:{broken.line}"
                print(f"{level} in {commit[:10]}: {broken.kind} of {broken.name}: {place} {line} [{reason}]")
        if cases >= wanted:
            break
    print(f"Breaks: {dict(sorted(counts.items()))}")


async def main(options, scratch):
    repository = Repository(str(options.repository.resolve()), options.extension)
    commits = list(repository.commits(options.start))
    variables = {**os.environ, "CODEWELL_EMBEDDINGS": "none", "CODEWELL_HOME": f"{scratch}/home"}
    print(f"From {commits[0][0][:10]}")
    async with open_core(load_settings(variables)) as core:
        session = Session(core, LOCAL_USER)
        if options.replay:
            await replay(session, repository, list(islice(commits, options.replay)))
        if options.breaks:
            await take_back(session, repository, commits, options.breaks, scratch)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("extension", choices=GRAMMARS)
    parser.add_argument("--replay", type=int, default=100)
    parser.add_argument("--breaks", type=int, default=50)
    parser.add_argument("--start", default="HEAD")
    gc.set_threshold(100_000)  # as the command and its workers do
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(parser.parse_args(), folder))
