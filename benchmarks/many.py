"""Many small repositories searched together, beside one repository of the same files.

    python -m benchmarks.many WORK FOLDER... [--repos 1000] [--files 10000] [--embeddings none]

The files are a sample of the source files in the folders. Each side has its own server and PostgreSQL
database, and they take turns to answer one client. WORK keeps the large repository and its index;
empty it to index again.
"""

import argparse
import asyncio
import itertools
import statistics
import time
from collections import defaultdict
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path

from msgspec.structs import replace

from benchmarks import stock
from benchmarks.clients import connected, megabytes, processor_seconds, spread
from codewell.model.index import Commit, Manifest
from codewell.service.repos.registration import reindex
from codewell.store import repos, snapshots, syncs
from tests.support import postgres
from tests.support.cluster import Cluster
from tests.support.running import local_session

PUSHES = 5
READERS = {"MOST": "small*[1-9]", "TENTH": "small*7"}  # users who may read only some


def split_up(connection, options):
    """Replaces `whole` by snapshots of its parts, stored as a worker would, which takes git minutes."""
    [whole] = repos.list_all(connection)
    [(ref, snapshot)] = snapshots.refs_of(connection, [whole.id])
    files = snapshots.unpack_manifest(snapshots.manifest(connection, snapshot.id)).files
    repos.remove(connection, whole.id)
    for number in range(options.repos):
        own = files[number * len(files) // options.repos : (number + 1) * len(files) // options.repos]
        name, chunks = f"small{number}", sum(file.chunks for file in own)
        repo = replace(whole, id=f"{number:016x}", name=name, source=(options.work / f"{name}.git").as_uri())
        part = replace(snapshot, id=f"snap-{number:024x}", repo_id=repo.id, files=len(own), chunks=chunks)
        history = [Commit(part.commit_id, 0, "Add", [file.path for file in own])]
        repos.add(connection, repo)
        syncs.change(connection, repo.id, synced_at=time.time())
        snapshots.publish(
            connection,
            replace(part, embedded=part.units if snapshot.embedded else 0),
            snapshots.pack(Manifest(own, [])),
            snapshots.pack(history),
            ref=replace(ref, repo_id=repo.id, snapshot_id=part.id),
            replacing=None,
            blob_keys=[],
        )


async def timed(searching):
    started = time.perf_counter()
    answer = await searching
    assert answer.get("results"), answer
    return time.perf_counter() - started


async def compare(title, askers, pids, rounds):
    """Each asker is a side's way to search."""
    waits, used = defaultdict(list), {side: -processor_seconds(pid) for side, pid in pids.items()}
    for query in itertools.islice(itertools.cycle(stock.QUERIES), rounds):
        for side, ask in askers.items():
            waits[side].append(await timed(ask(query)))
    print(f"{title}: {statistics.median(waits['many']) / statistics.median(waits['one']):.2f} x")
    for side, pid in pids.items():
        each = (used[side] + processor_seconds(pid)) / rounds
        print(f"  {side}: {spread(waits[side])}; {each * 1000:.1f} ms of the server's processor each")


async def after_pushes(work, variables, client, pushed):
    """The wait for the first answer from each new snapshot."""
    waits = []
    async with local_session(variables) as session:
        for repo in pushed:
            name = f"pushed_at_{time.time_ns()}"
            url = stock.commit(work / repo, {"pushed.py": f"def {name}(): ...\n".encode()})
            await reindex(session, url, None, None, full=False)
            started = time.perf_counter()
            answer = await client.search(name)
            waits.append(time.perf_counter() - started)
            assert answer["results"][0]["symbol"] == name, answer
    return statistics.median(waits)


async def measure(options, urls, pids, variables):
    async with AsyncExitStack() as stack:
        clients = {side: await stack.enter_async_context(connected(url)) for side, url in urls.items()}
        for side, client in clients.items():
            used = processor_seconds(pids[side])
            first = await timed(client.search(stock.QUERIES[0]))
            used = processor_seconds(pids[side]) - used
            print(f"first search, {side}: {first:.1f} s; {used:.1f} s of the server's processor")
        for client in clients.values():
            await timed(client.search_code(stock.QUERIES[1]))
        for title, way in (("HTTP", "search"), ("MCP", "search_code")):
            askers = {side: getattr(client, way) for side, client in clients.items()}
            await compare(title, askers, pids, options.rounds)
        for user, pattern in READERS.items():
            reader = await stack.enter_async_context(connected(urls["many"], f"token-of-{user}"))
            first = await timed(reader.search(stock.QUERIES[0]))
            askers = {"one": clients["one"].search, "many": reader.search}
            await compare(f"Granted {pattern}, first in {first * 1000:.0f} ms", askers, pids, options.rounds)
        pushed = {"one": ["whole.git"] * PUSHES, "many": [f"small{n}.git" for n in range(PUSHES)]}
        for side, client in clients.items():
            wait = await after_pushes(options.work, variables[side], client, pushed[side])
            print(f"{side}: {wait * 1000:.0f} ms for the search after a push; {megabytes(pids[side])} MB")


def main(options):
    options.work = work = options.work.resolve()
    settings = {"CODEWELL_EMBEDDINGS": options.embeddings}
    for user, pattern in READERS.items():
        settings |= {f"USER_TOKEN_{user}": f"token-of-{user}", f"USER_REPOS_{user}": pattern}

    async def fill(variables):
        async with local_session(variables) as session:
            await session.core.database.write(split_up, options)

    with ExitStack() as stack:
        server = stack.enter_context(postgres.Postgres(postgres.find_postgres()))
        one = stack.enter_context(stock.one_large(server, options, "one", **settings))
        many = stack.enter_context(postgres.new_database(server.url, copy_of=one))
        variables = {"one": stock.environment(work, one, "one", **settings)}
        variables["many"] = stock.environment(work, many, "many", **settings)
        asyncio.run(fill(variables["many"]))
        postgres.execute(many, "ANALYZE")
        urls, pids = {}, {}
        for side, its in variables.items():
            cluster = stack.enter_context(Cluster(work, its))
            urls[side] = cluster.serve(f"server-{side}", "--no-jobs")
            cluster.wait_for(urls[side])
            pids[side] = cluster.processes[f"server-{side}"].pid
        asyncio.run(measure(options, urls, pids, variables))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("folders", type=Path, nargs="*", help="needed only while WORK is empty")
    parser.add_argument("--repos", type=int, default=1000)
    parser.add_argument("--files", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=100, help="searches for each figure")
    parser.add_argument("--embeddings", default="none", help="as CODEWELL_EMBEDDINGS")
    main(parser.parse_args())
