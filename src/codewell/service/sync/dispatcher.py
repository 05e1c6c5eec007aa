"""Starts the runs that are due: after a push, after a failure's back-off, and at each poll."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING

from codewell.errors import StoreError
from codewell.model.index import WORKING_TREE, Repo
from codewell.model.server import Sync
from codewell.service.core import Core, JobQueue
from codewell.service.sync.chores import job_boundary
from codewell.service.sync.freshness import is_due
from codewell.service.sync.job import sync
from codewell.store import syncs

if TYPE_CHECKING:
    from codewell.store.postgres.queue import Queue

LOOK_EVERY_SECONDS = 1
RUNS_AT_ONCE = 4
MAX_QUEUED = 16  # of imports, and of polls, so that a push does not wait behind hundreds
GRACE_SECONDS = 8  # for runs under way at shutdown; the rest are left to the next process
FORGET_EVERY_SECONDS = 3600


class Dispatcher:
    def __init__(self, core: Core, jobs: JobQueue, *, takes_jobs: bool = True) -> None:
        self._core, self._jobs, self._takes_jobs = core, jobs, takes_jobs
        self._turns = asyncio.Semaphore(RUNS_AT_ONCE)
        self._running: set[asyncio.Task[None]] = set()
        self._has_caught_up = self._is_ending = False

    async def run_alone(self) -> None:
        async def start_all(due: dict[str, str]) -> None:
            for repo_id in due.values():
                self._start(repo_id)

        async def rounds() -> None:
            while True:
                await self._round(start_all)

        await self._keep(rounds)

    async def run_among_workers(self, connect: Callable[[], AbstractAsyncContextManager["Queue"]]) -> None:
        async def while_connected() -> None:
            async with connect() as queue, AsyncExitStack() as stack:
                taking = None
                if self._takes_jobs:
                    taking = await stack.enter_async_context(queue.working(self._start, RUNS_AT_ONCE))
                forget_at = 0.0
                while not (taking and taking.done()):
                    await self._round(queue.send)
                    if time.monotonic() > forget_at:
                        await queue.forget_finished()
                        forget_at = time.monotonic() + FORGET_EVERY_SECONDS
                await taking
                raise StoreError("the job queue stopped")

        await self._keep(while_connected)

    async def _keep(self, work: Callable[[], Awaitable[None]]) -> None:
        try:
            while True:
                with job_boundary("starting jobs"):
                    await work()
                await asyncio.sleep(LOOK_EVERY_SECONDS)
        finally:
            self._is_ending = True
            if self._running:
                await asyncio.wait(self._running, timeout=GRACE_SECONDS)

    async def _round(self, send: Callable[[dict[str, str]], Awaitable[None]]) -> None:
        core = self._core
        if not self._has_caught_up:  # deliveries may have failed while no server was up
            await core.database.write(syncs.poll_all_now)
            self._has_caught_up = True
        self._jobs.wanted.clear()
        due, entries = {}, await core.cache.inventory.current()
        registered = ((entry.repo, entry.sync) for entry in entries.values() if entry.repo.registered)
        for repo, state in _in_turn([pair for pair in registered if self._may_start(*pair)]):
            if state.is_waiting and state.waiting_since is None:  # an import is late only from its turn on
                await core.database.write(syncs.note_turn, repo.id)
            if core.source(repo).is_remote:
                # The key changes when a run ends, so a push that came during it gets a job of its own.
                due[f"{repo.id}:{state.synced_at}:{state.failures}"] = repo.id
            else:
                self._start(repo.id)
        if due:
            await send(due)
        with suppress(TimeoutError):
            async with asyncio.timeout(LOOK_EVERY_SECONDS):
                await self._jobs.wanted.wait()

    def _may_start(self, repo: Repo, state: Sync) -> bool:
        """Not every worker can read a folder."""
        core = self._core
        return is_due(core, repo, state) and (core.source(repo).is_remote or self._can_read(repo))

    def _can_read(self, folder: Repo) -> bool:
        core = self._core
        is_shared = folder.default_ref != WORKING_TREE and core.source(folder).is_reachable()
        return folder.machine == core.machine or (is_shared and self._takes_jobs)

    def _start(self, repo_id: str) -> "asyncio.Task[None]":
        task = self._core.tasks.once(("sync", repo_id), partial(self._sync, repo_id))
        if task not in self._running:
            self._running.add(task)
            task.add_done_callback(self._running.discard)
        return task

    async def _sync(self, repo_id: str) -> None:
        async with self._turns:
            with job_boundary("updating a repository"):
                if not self._is_ending:
                    await sync(self._core, repo_id)


def _in_turn(due: list[tuple[Repo, Sync]]) -> list[tuple[Repo, Sync]]:
    """Changes, then the imports that were pushed to most recently, then polls."""
    changes, imports, polls = [], [], []
    for repo, state in due:
        if repo.followed and state.synced_at is None:
            imports.append((repo, state))
        elif state.is_waiting:
            changes.append((repo, state))
        else:
            polls.append((repo, state))
    imports.sort(key=lambda pair: -(pair[0].pushed_at or 0))
    polls.sort(key=lambda pair: max(pair[1].polled_at, pair[1].retry_at))
    return [*changes, *imports[:MAX_QUEUED], *polls[:MAX_QUEUED]]
