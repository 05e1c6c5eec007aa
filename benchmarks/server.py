"""A team server under load, as real processes.

    python -m benchmarks.server FOLDER... [--files 10000] [--load-seconds 60] [--sqlite] [--embeddings none]

It makes one repository from the source files in the folders. It then times the webhook during the
first index, five-file pushes until a search shows them, and 32 clients that search without pause.
By default there is one server and one worker, on a PostgreSQL with pgvector from the PATH.
"""

import argparse
import asyncio
import random
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.clients import CLIENTS, load, spread
from benchmarks.stock import QUERIES, sample_files
from tests.support import postgres
from tests.support.cluster import Cluster, team_environment
from tests.support.github import Remote, deliver, settled
from tests.support.running import http_client

PUSHES = 5


async def until_found(http, query, commit):
    """An ordinary ranked search, so that the server has loaded the new snapshot too."""
    while True:
        answer = (await http.get("/api/code/search", params={"q": query})).json()
        if answer.get("results") and answer["snapshots"][0]["commit"] == commit:
            return answer
        await asyncio.sleep(0.02)


async def first_index(http, remote):
    event = remote.event("refs/heads/main", remote.work.head)
    started, waits = time.perf_counter(), []
    await deliver(http, event)
    searchable = asyncio.create_task(until_found(http, QUERIES[0], event["after"]))
    while not searchable.done():
        sent = time.perf_counter()
        assert (await deliver(http, event)).status_code == 202
        waits.append(time.perf_counter() - sent)
        await asyncio.wait([searchable], timeout=0.1)
    await searchable
    seconds = time.perf_counter() - started
    print(f"first index, searchable by words: {seconds:.1f} s\nwebhook meanwhile: {spread(waits)}")
    return seconds


async def pushes(http, remote, files, full_seconds):
    python_files, times = sorted(path for path in files if path.endswith(".py")), []
    for number in range(PUSHES):
        await settled(http)
        name = f"benchmark_marker_{'abcdefghij'[number] * 5}"
        edited = random.Random(number).sample(python_files, 5)
        event = remote.push({path: files[path] + f"\n\ndef {name}(): ...\n".encode() for path in edited})
        started = time.perf_counter()
        await deliver(http, event)
        answer = await until_found(http, name, event["after"])
        times.append(time.perf_counter() - started)
        assert answer["results"][0]["file_path"] in edited
    median = statistics.median(times)
    print(
        f"five-file push, searchable: median {median:.2f} s ({median / full_seconds:.1%} of the first), "
        f"slowest {max(times):.2f} s ({max(times) / full_seconds:.1%})"
    )


async def main(options):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="codewell-server-")))
        files = sample_files(options.folders, options.files)
        print(f"{len(files):,} files, {sum(map(len, files.values())) / 1e6:.0f} MB")
        remote = Remote(folder, files=files)
        environment = team_environment(folder, CODEWELL_EMBEDDINGS=options.embeddings)
        if not options.sqlite:
            database = stack.enter_context(postgres.Postgres(postgres.find_postgres()))
            environment["CODEWELL_DATABASE_URL"] = database.url
        cluster = stack.enter_context(Cluster(folder, environment))
        url = cluster.serve("server", *([] if options.sqlite else ["--no-jobs"]))
        if not options.sqlite:
            cluster.start("worker", "worker")
        cluster.wait_for(url)
        async with http_client(url) as http:
            await pushes(http, remote, files, await first_index(http, remote))
        if options.load_seconds:
            started = time.perf_counter()
            waits, errors = await load(url, options.load_seconds)
            rate = len(waits) / (time.perf_counter() - started)
            print(f"{CLIENTS} clients, HTTP and MCP: {errors} errors, {rate:.0f} a second, {spread(waits)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--files", type=int, default=10_000)
    parser.add_argument("--load-seconds", type=float, default=60)
    parser.add_argument(
        "--sqlite", action="store_true", help="one process, in place of PostgreSQL and a worker"
    )
    parser.add_argument("--embeddings", default="none", help="as CODEWELL_EMBEDDINGS")
    asyncio.run(main(parser.parse_args()))
