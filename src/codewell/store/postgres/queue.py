"""Hands jobs to whichever worker is free, through PgQueuer.

A job is only a wake-up that names a repository: what is pending is in `syncs`. So one that is lost,
repeated or given up does no harm, and is sent again.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import timedelta

from pgqueuer import Job, PsycopgDriver, Queries, QueueManager
from pgqueuer.adapters.persistence import qb
from pgqueuer.domain.settings import DBSettings
from psycopg import AsyncConnection

from codewell.store.postgres import Postgres
from codewell.store.postgres.connections import outages

ENTRYPOINT = "sync"
HEARTBEAT_TIMEOUT = timedelta(seconds=6)  # then the job of a worker that was killed goes to another

# Names of our own, and none from the environment: the database may hold another program's queue.
_NAMES = DBSettings.model_construct(prefix="codewell_")


class _Driver(PsycopgDriver):
    """Listens on one connection and asks on another: psycopg holds a query back while it listens."""

    def __init__(self, listening: AsyncConnection, asking: AsyncConnection) -> None:
        super().__init__(listening)
        self._asking = PsycopgDriver(asking)

    async def fetch(self, query: str, *args: object) -> list[dict[str, object]]:
        return await self._asking.fetch(query, *args)

    async def execute(self, query: str, *args: object) -> str:
        return await self._asking.execute(query, *args)

    async def __aexit__(self, *failure: object) -> None:
        for listener in self.tm.tasks:  # it would look up only once a second
            listener.cancel()
        await super().__aexit__(*failure)


class Queue:
    """One use of the queue. It fails with `StoreError` when its connection is lost."""

    def __init__(self, driver: PsycopgDriver) -> None:
        builders = qb.QueryBuilderEnvironment, qb.QueryQueueBuilder, qb.QuerySchedulerBuilder
        self.queries = Queries(driver, *(make(settings=_NAMES) for make in builders))  # type: ignore[arg-type]

    async def send(self, repo_ids: Mapping[str, str]) -> None:
        """By key. One whose key is queued or running already is left out."""
        count = len(repo_ids)
        await self.queries.enqueue(
            [ENTRYPOINT] * count,
            [repo_id.encode() for repo_id in repo_ids.values()],
            [0] * count,
            dedupe_key=list(repo_ids),
            on_conflict="skip",
        )

    async def forget_finished(self) -> None:
        """PgQueuer logs every job for ever; `runs` is our record."""
        await self.queries.clear_queue_log(ENTRYPOINT)

    @asynccontextmanager
    async def working(
        self, start: Callable[[str], "asyncio.Task[None]"], at_once: int
    ) -> AsyncIterator["asyncio.Task[None]"]:
        """Takes jobs until the block ends; those under way then go on. Yields the task that takes them."""
        manager = QueueManager(self.queries, channel=_NAMES.channel)
        ending = asyncio.ensure_future(manager.shutdown.wait())

        @manager.entrypoint(ENTRYPOINT)
        async def handle(job: Job) -> None:
            started = start((job.payload or b"").decode())
            await asyncio.wait([started, ending], return_when=asyncio.FIRST_COMPLETED)

        taking = asyncio.create_task(
            manager.run(
                dequeue_timeout=HEARTBEAT_TIMEOUT / 3,
                batch_size=1,
                max_concurrent_tasks=at_once,
                shutdown_on_listener_failure=True,
                heartbeat_timeout=HEARTBEAT_TIMEOUT,
                log_aggregation_interval=timedelta(0),
            )
        )
        try:
            yield taking
        finally:
            manager.shutdown.set()
            await asyncio.wait([taking], timeout=2)
            taking.cancel()
            await asyncio.gather(taking, ending, return_exceptions=True)


@asynccontextmanager
async def open_queue(database: Postgres) -> AsyncIterator[Queue]:
    async with AsyncExitStack() as stack:
        connections = []
        for _ in range(2):
            connections.append(await database.address.connect_async())
            stack.push_async_callback(connections[-1].close)
        with outages():
            queue = Queue(_Driver(*connections))
            async with database.lock("migrate"):
                if await queue.queries.schema_is_installed():
                    await queue.queries.upgrade()
                else:
                    await queue.queries.install()
            yield queue
