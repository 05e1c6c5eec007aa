"""A warm hop beside a warm search, on a server with many repositories.

    python benchmarks/graph/many.py LIBRARY USER [--repos 300] [--users 10]

LIBRARY and USER are checkouts of a Python library and of a project that requires it. The other repositories
are made here, each of one file; `--users` of them require the library too. Hops go to the callers of
100 random functions of the library, and alternate with searches for their names, by words alone.
"""

import argparse
import asyncio
import gc
import random
import statistics
import subprocess
import tempfile
import tomllib
from dataclasses import replace
from pathlib import Path

from speed import SYMBOLS, extraction_seconds, milliseconds

from codewell.app import open_core
from codewell.model.answers import SearchRequest
from codewell.model.graph import GraphRequest
from codewell.search.terms import words
from codewell.service.callers import LOCAL_USER, Caller, Role
from codewell.service.core import JobQueue, Session
from codewell.service.graph.edges import traverse
from codewell.service.repos.registration import reindex
from codewell.service.repos.snapshots import open_snapshots
from codewell.service.search.search import search
from codewell.settings import load_settings


def small_repository(folder, required):
    folder.mkdir()
    (folder / "pyproject.toml").write_text(
        f'[project]\nname = "{folder.name}"\ndependencies = ["{required}"]\n'
    )
    (folder / "main.py").write_text(
        f"import {required}\n\n\ndef {folder.name}():\n    return {required}.run()\n"
    )
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Start"]):
        subprocess.run(["git", "-C", folder, *command], check=True)
    return folder


async def main(options, scratch):
    library = options.library.resolve()
    provided = tomllib.loads((library / "pyproject.toml").read_text())["project"]["name"].lower()
    folders = [library, options.user.resolve()]
    for number in range(options.repos - len(folders)):
        folders.append(
            small_repository(scratch / f"app{number}", provided if number < options.users else "other")
        )
    variables = {"CODEWELL_HOME": str(scratch / "home"), "CODEWELL_EMBEDDINGS": "none"}
    async with open_core(load_settings(variables)) as core:
        for folder in folders:
            await reindex(Session(core, LOCAL_USER), folder.as_uri(), folder.name, None, full=False)
        session = Session(
            replace(core, jobs=JobQueue("idle")), Caller("reader", Role.COLLABORATOR), is_counted=True
        )
        [opened] = (await open_snapshots(session, library.name, None)).opened
        files = [file for file in opened.view.files.values() if file.path.startswith("src/")]
        _, symbols = extraction_seconds(files, await opened.view.contents.texts(files))
        sample = random.Random(0).sample(symbols, min(SYMBOLS, len(symbols)))
        print("| Asked of | Hop, p50 | p95 | Search, p50 | p95 | First hop, p95 |\n|---|--:|--:|--:|--:|--:|")
        for repo in (library.name, "*"):
            rounds = []
            for _ in range(2):  # the first round warms both
                hops, searches = [], []
                for place, name in sample:
                    hops.append(await milliseconds(traverse(session, GraphRequest(place, repo, None, "in"))))
                    query = "where is " + " ".join(words(name))
                    searches.append(await milliseconds(search(session, SearchRequest(query, repo))))
                rounds.append(
                    [statistics.quantiles(times, n=20)[at] for times in (hops, searches) for at in (9, 18)]
                )
            print(f"| {repo} | {' | '.join(f'{ms:.1f}' for ms in [*rounds[1], rounds[0][1]])} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("user", type=Path)
    parser.add_argument("--repos", type=int, default=300)
    parser.add_argument("--users", type=int, default=10)
    gc.set_threshold(100_000)  # as the server does
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(parser.parse_args(), Path(scratch)))
