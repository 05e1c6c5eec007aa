"""What the graph costs: a warm hop beside a warm search, and its share of a cold index.

    python benchmarks/graph/speed.py REPOSITORY ...

Vectors are off unless CODEWELL_EMBEDDINGS says otherwise, which is the harder case for both ratios.
Times in ms are the 95th percentile. The share is of processor time: that of extracting facts,
over that of the rest of a cold `reindex`.
"""

import asyncio
import gc
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from codewell.app import open_core
from codewell.languages.facts import extract_facts
from codewell.languages.parse import parse
from codewell.model.answers import SearchRequest
from codewell.model.graph import GraphRequest
from codewell.search.terms import words
from codewell.service.callers import LOCAL_USER
from codewell.service.core import Session
from codewell.service.graph.edges import traverse
from codewell.service.repos.snapshots import open_snapshots
from codewell.service.search.search import search
from codewell.settings import load_settings

SYMBOLS = 100


def cold_index_seconds(root, variables):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        [sys.executable, "-m", "codewell", "reindex", root], env=variables, check=True, capture_output=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def extraction_seconds(files, texts):
    """Returns the functions and methods too, as (place, name)."""
    seconds, symbols = 0.0, []
    for file, text in zip(files, texts, strict=True):
        if parsed := parse(text, file.language):
            started = time.process_time()
            extract_facts(parsed, text, file.language)
            seconds += time.process_time() - started
            callables = [found for found in parsed.definitions if found.kind in ("function", "method")]
            symbols += [(f"{file.path}:{found.start_line}", found.qualified) for found in callables]
    return seconds, symbols


async def milliseconds(question):
    started = time.perf_counter()
    await question
    return 1000 * (time.perf_counter() - started)


async def row(root, home):
    variables = {"CODEWELL_EMBEDDINGS": "none", **os.environ, "CODEWELL_HOME": home}
    whole = cold_index_seconds(root, variables)
    async with open_core(load_settings(variables)) as core:
        session = Session(core, LOCAL_USER)
        [opened] = (await open_snapshots(session, root, None)).opened
        files = list(opened.view.files.values())
        facts, symbols = extraction_seconds(files, await opened.view.contents.texts(files))
        sample, ref = random.Random(0).sample(symbols, min(SYMBOLS, len(symbols))), opened.snapshot.id
        rounds = []
        for _ in range(2):  # the first round warms both
            hops, searches = [], []
            for place, name in sample:
                hops.append(await milliseconds(traverse(session, GraphRequest(place, root, ref))))
                query = "where is " + " ".join(words(name))
                searches.append(await milliseconds(search(session, SearchRequest(query, root, ref))))
            rounds.append([statistics.quantiles(times, n=20)[-1] for times in (hops, searches)])
    (first, _), (hop, found) = rounds
    share = facts / (whole - facts)
    return f"| {Path(root).name} | {hop:.1f} | {found:.1f} | {first:.0f} | {whole:.1f} | {share:.0%} |"


if __name__ == "__main__":
    gc.set_threshold(100_000)  # as the command and its workers do
    print("| Repository | Hop, ms | Search, ms | First hop, ms | Cold index, CPU s | Graph adds |")
    print("|---|--:|--:|--:|--:|--:|")
    for repository in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            print(asyncio.run(row(str(Path(repository).resolve()), scratch)), flush=True)
