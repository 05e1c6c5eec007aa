"""32 clients that search without pause, on this checkout's server and on a release's.

    python -m benchmarks.busy WORK FOLDER... [--release SOURCE] [--files 10000] [--seconds 30]

One repository is made from a sample of the source files in the folders. Each server has its own PostgreSQL
database, and they take turns. SOURCE is the release's PYTHONPATH. WORK keeps the repository and the indexes;
empty it to index again.
"""

import argparse
import asyncio
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks import stock
from benchmarks.clients import CLIENTS, load, megabytes, processor_seconds, spread
from tests.support import postgres
from tests.support.cluster import Cluster

TURNS = 3


async def measure(servers, seconds):
    """Returns the searches a second of each."""
    waits = {name: [] for name in servers}
    errors, elapsed, used = (dict.fromkeys(servers, 0) for _ in range(3))
    for url, _ in servers.values():
        for warming in (0.1, 5):  # the index is loaded, and then a busy server starts its searchers
            await load(url, warming)
    for _ in range(TURNS):
        for name, (url, pid) in servers.items():
            started, before = time.perf_counter(), processor_seconds(pid)
            answered, failed = await load(url, seconds / TURNS)
            elapsed[name] += time.perf_counter() - started
            used[name] += processor_seconds(pid) - before
            waits[name] += answered
            errors[name] += failed
    rates = {name: len(waits[name]) / elapsed[name] for name in servers}
    for name, (_, pid) in servers.items():
        print(
            f"{name}: {rates[name]:.0f} a second from {CLIENTS} clients, {errors[name]} errors; "
            f"{spread(waits[name])}; {used[name] / len(waits[name]) * 1000:.1f} ms of the server's "
            f"processor each, {used[name] / elapsed[name]:.2f} cores; {megabytes(pid)} MB"
        )
    return rates


def main(options):
    options.work = options.work.resolve()
    sides = {"one": {}} | ({"release": {"PYTHONPATH": options.release}} if options.release else {})
    with ExitStack() as stack:
        database_server = stack.enter_context(postgres.Postgres(postgres.find_postgres()))
        servers = {}
        for name, settings in sides.items():
            settings["CODEWELL_EMBEDDINGS"] = options.embeddings
            database = stack.enter_context(stock.one_large(database_server, options, name, **settings))
            variables = stock.environment(options.work, database, name, **settings)
            cluster = stack.enter_context(Cluster(options.work, variables))
            url = cluster.serve(f"server-{name}", "--no-jobs")
            cluster.wait_for(url)
            servers["release" if name == "release" else "checkout"] = (
                url,
                cluster.processes[f"server-{name}"].pid,
            )
        rates = asyncio.run(measure(servers, options.seconds))
    if options.release:
        print(f"{rates['checkout'] / rates['release']:.2f} x the release")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("folders", type=Path, nargs="*", help="needed only while WORK is empty")
    parser.add_argument("--release", metavar="SOURCE")
    parser.add_argument("--files", type=int, default=10_000)
    parser.add_argument("--seconds", type=float, default=30, help="for each server")
    parser.add_argument("--embeddings", default="none", help="as CODEWELL_EMBEDDINGS")
    main(parser.parse_args())
