"""Pushes to two servers and two workers while things break, and checks every answer.

    python -m benchmarks.faults [--pushes 200] [--seed 1]

Workers are killed with SIGKILL, PostgreSQL is stopped without warning, the embedder fails and
deliveries are dropped. It needs PostgreSQL with pgvector on the PATH. The tests run a short form.
"""

import argparse
import asyncio
import itertools
import random
import tempfile
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from codewell.service.repos.snapshots import open_snapshots
from tests.support import postgres
from tests.support.cluster import Cluster, team_environment
from tests.support.github import Remote, deliver, settled, until
from tests.support.openai_server import OpenAIServer
from tests.support.running import http_client, local_session
from tests.support.searching import ask, index

WORDS = ["cart", "tax", "invoice", "refund", "ledger", "coupon", "parcel", "stock", "wallet", "receipt"]
STAMPED = [f"stamped/{name}.py" for name in "abc"]  # every push rewrites them all
WORKERS = ("worker-a", "worker-b")
PUSHES_BETWEEN_FAULTS = 4
SECONDS_BETWEEN_PUSHES = 0.35


class FaultRun:
    def __init__(self, folder, programs, seed):
        self.folder, self.programs, self.random = folder, programs, random.Random(seed)
        self.counts = Counter()
        self.files = {f"shop/m{n}.py": self._module() for n in range(30)}
        self.remote = Remote(folder, files=self.files)
        self.commits = {}  # each one's number and files
        self.seen = set()  # the numbers of the pushes that have answered a search
        self.acknowledged = 0  # the number of the latest push that a server has accepted

    async def run(self, pushes):
        with postgres.Postgres(self.programs) as self.database, OpenAIServer() as self.embedder:
            self.embedder.dimensions = 64
            environment = team_environment(
                self.folder,
                **self.embedder.environment,
                CODEWELL_DATABASE_URL=self.database.url,
                CODEWELL_POLL_SECONDS="3",
                CODEWELL_KEEP_SECONDS="10",  # so that the collector runs beside it all
            )
            with Cluster(self.folder, environment) as self.cluster:
                await self._run_cluster(pushes, environment)
                statuses = self.cluster.stop()  # a worker may still be starting
                assert statuses["server-a"] == statuses["server-b"] == 0
        return self.counts

    async def _run_cluster(self, pushes, environment):
        urls = [self.cluster.serve(name, "--no-jobs") for name in ("server-a", "server-b")]
        for name in WORKERS:
            self.cluster.start(name, "worker")
        for url in urls:
            self.cluster.wait_for(url)
        async with http_client(urls[0]) as first, http_client(urls[1]) as second:
            await deliver(first, self._push(0))
            await settled(first)
            async with asyncio.TaskGroup() as group:
                searchers = [group.create_task(self._keep_searching(http)) for http in (first, second)]
                await self._push_and_break(pushes, [first, second])
                await self._caught_up_to(pushes)
                await until(lambda: self._is_complete(first), 180)
                for searcher in searchers:
                    searcher.cancel()
            await self._compare_with_fresh(environment, [first, second])

    async def _push_and_break(self, pushes, servers):
        faults = itertools.cycle([self._fail_embedder, self._kill_worker, self._restart_database])
        fault = None
        for number in range(1, pushes + 1):
            event = await asyncio.to_thread(self._push, number)
            self.counts["pushes"] += 1
            if self.random.random() < 0.1:
                self.counts["deliveries dropped"] += 1
            else:
                answer = await deliver(self.random.choice(servers), event)
                assert answer.status_code in (202, 503), answer.text
                self.acknowledged = number if answer.is_success else self.acknowledged
                self.counts["deliveries refused in an outage"] += not answer.is_success
            if number % PUSHES_BETWEEN_FAULTS == 2:
                if fault:
                    await fault
                    await self._caught_up_to(number - PUSHES_BETWEEN_FAULTS)
                fault = asyncio.create_task(next(faults)(self.random.random() * 0.3))
            await asyncio.sleep(SECONDS_BETWEEN_PUSHES)
        await fault

    async def _caught_up_to(self, number):
        """On a busy machine the faults would otherwise leave no worker time to do anything."""

        async def has_caught_up():
            for name in WORKERS:  # one that started during an outage gives up; a supervisor restarts it
                if self.cluster.processes[name].poll() == 1:
                    self.cluster.start(name, "worker")
            return max(self.seen, default=0) >= number

        await until(has_caught_up, 180)

    async def _kill_worker(self, delay):
        await asyncio.sleep(delay)
        name = WORKERS[self.counts["workers killed"] % 2]
        self.cluster.kill(name)
        self.cluster.start(name, "worker")
        self.counts["workers killed"] += 1

    async def _restart_database(self, delay):
        await asyncio.sleep(delay)
        await asyncio.to_thread(self.database.stop)
        await asyncio.to_thread(self.database.start)
        self.counts["database restarts"] += 1

    async def _fail_embedder(self, delay):
        self.embedder.fail = lambda number: (429, 500)[number % 2]
        await asyncio.sleep(1 + delay)
        self.embedder.fail = lambda _number: None
        self.counts["embedder outages"] += 1

    def _module(self):
        names = ("_".join(self.random.sample(WORDS, 2)) for _ in range(4))
        return "".join(f"def {name}():\n    return {self.random.randrange(10**6)}\n\n\n" for name in names)

    def _push(self, number):
        changes = dict.fromkeys(STAMPED, f"def cart_stamp():\n    return 'push {number}'\n")
        edited, moved = self.random.sample(sorted(set(self.files) - set(STAMPED)), 2)
        changes |= {edited: self._module(), moved: None, f"shop/n{number}.py": self.files[moved]}
        self.files = {path: text for path, text in (self.files | changes).items() if text is not None}
        if number and self.random.random() < 0.1:
            self.remote.work.git("reset", "--soft", "HEAD~1")
            self.counts["force-pushes"] += 1
        commit = self.remote.work.commit(changes)
        self.commits[commit] = number, self.files
        self.remote.work.git("push", "--quiet", "--force", "origin", "main")
        return self.remote.event("refs/heads/main", commit)

    async def _keep_searching(self, http):
        queries = [{"q": "return 'push", "mode": "exact"}, {"q": "cart_stamp", "limit": 10}]
        for query in itertools.cycle(queries):
            acknowledged = self.acknowledged
            response = await http.get("/api/code/search", params=query)
            answer = response.json()
            if response.is_success:
                self._check(answer, acknowledged)
            else:
                assert answer["code"] == "database_failed", answer
                self.counts["searches refused in an outage"] += 1
            await asyncio.sleep(0.05)

    def _check(self, answer, acknowledged):
        [snapshot] = answer["snapshots"]
        number, files = self.commits[snapshot["commit"]]
        assert snapshot["stale"] or number >= acknowledged, f"push {number} passed for {acknowledged}"
        assert {result["file_path"] for result in answer["results"]} >= set(STAMPED), answer
        for result in answer["results"]:
            lines = files[result["file_path"]].split("\n")[result["start_line"] - 1 : result["end_line"]]
            assert result["content"] == "\n".join(lines), f"not of push {number}: {result}"
        self.seen.add(number)
        self.counts["commits that answered"] = len(self.seen)
        self.counts["answers checked"] += 1
        self.counts["answers marked stale"] += snapshot["stale"]

    async def _is_complete(self, http):
        await asyncio.sleep(0.2)
        [repo] = (await http.get("/api/code/status")).json()["repos"]
        snapshot = repo["snapshots"][0]
        return (
            self.commits[snapshot["commit"]][1] is self.files
            and snapshot["embedded"] == 1
            and not snapshot["stale"]
        )

    async def _compare_with_fresh(self, environment, servers):
        home = str(self.folder / "fresh")
        with postgres.new_database(self.database.url) as url:
            async with (
                local_session(environment, CODEWELL_HOME=home, CODEWELL_DATABASE_URL=url) as fresh,
                local_session(environment, CODEWELL_HOME=f"{home}-reader") as battered,
            ):
                await index(fresh, self.remote.url, self.remote.name)
                assert await self._contents(battered) == await self._contents(fresh)
                for query, http in itertools.product(WORDS, servers):
                    expected = [asdict(one) for one in (await ask(fresh, self.remote.name, query)).results]
                    answer = (await http.get("/api/code/search", params={"q": query})).json()
                    assert answer["results"] == expected and answer["snapshots"][0]["embedded"] == 1

    async def _contents(self, session):
        [opened] = (await open_snapshots(session, self.remote.name, None)).opened
        view = opened.view
        files = list(view.files.values())
        return (
            files,
            await view.contents.texts(files),
            await view.contents.layouts(files),
            await view.commits(),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pushes", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    scratch = Path(tempfile.mkdtemp(prefix="codewell-faults-"))
    print(f"The logs are in {scratch}")
    run = FaultRun(scratch, postgres.find_postgres(), options.seed)
    for name, count in sorted(asyncio.run(run.run(options.pushes)).items()):
        print(f"{count:6,}  {name}")
    print("No answer mixed two commits or hid a lag, and the index equals a fresh one.")
