"""Work that a long-running process does in the background. `codewell.app` says which does what."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import Any

from codewell.errors import CodewellError
from codewell.indexer.collector import collect
from codewell.model.index import Repo
from codewell.service.core import Core
from codewell.service.sync import updates
from codewell.sources.caches import cached_repo_ids
from codewell.sources.repository import cloned_repo_ids, discard_caches
from codewell.store import repos, snapshots

LOOK_EVERY_SECONDS = 3
RETRY_DOWNLOAD_SECONDS = 60
MAX_BACK_OFF_SECONDS = 300
LEAST_REST_SECONDS = 0.2  # however often a chore is woken
REPOS_AT_ONCE = 3  # so that one large repository does not hold up a push to another

log = logging.getLogger("codewell")

Chore = Coroutine[Any, Any, None]


@asynccontextmanager
async def doing(chores: Iterable[Chore]) -> AsyncIterator[None]:
    tasks = [asyncio.create_task(chore) for chore in chores]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


@contextmanager
def job_boundary(job: str) -> Iterator[None]:
    """Logs a failure and lets the chore go on to its next round."""
    try:
        yield
    except (CodewellError, OSError) as error:
        log.warning("%s failed: %s", job, error)
    except Exception:
        log.exception("%s failed", job)


async def every(
    seconds: float, job: str, work: Callable[[], Awaitable[object]], wake: asyncio.Event | None = None
) -> None:
    """Repeats the work, sooner if it is woken, and ever later while it fails."""
    wake, failures = wake or asyncio.Event(), 0
    while True:
        wake.clear()
        failures += 1
        with job_boundary(job):
            await work()
            failures = 0
        await asyncio.sleep(min(2**failures, MAX_BACK_OFF_SECONDS) if failures else LEAST_REST_SECONDS)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await wake.wait()


async def fill_vectors(core: Core, is_ours: Callable[[Repo], bool]) -> None:
    """Behind the words, for the repositories that this process looks after."""
    turns = asyncio.Semaphore(REPOS_AT_ONCE)
    failures: dict[str, tuple[int, float]] = {}  # how many in a row, and when to try again

    async def fill(repo: Repo) -> None:
        failed = failures.get(repo.id, (0, 0.0))[0] + 1
        with job_boundary(f"embedding {repo.name}"):
            async with turns:
                await fill_unless_taken(core, repo)
            failed = 0
        failures[repo.id] = failed, time.monotonic() + min(2**failed - 1, MAX_BACK_OFF_SECONDS)

    async def look() -> None:
        for repo in await lacking_vectors(core):
            if is_ours(repo) and time.monotonic() >= failures.get(repo.id, (0, 0.0))[1]:
                core.tasks.once(("vectors", repo.id), partial(fill, repo))

    if core.embedder:
        await every(LOOK_EVERY_SECONDS, "looking for missing vectors", look, core.backlog.vectors_wanted)


async def lacking_vectors(core: Core) -> list[Repo]:
    known = await core.database.read(repos.list_all)
    held = await core.database.read(snapshots.refs_of, [repo.id for repo in known])
    lacking = {snapshot.repo_id for _, snapshot in held if updates.lacks_vectors(core, snapshot)}
    return [repo for repo in known if repo.id in lacking]


async def fill_unless_taken(core: Core, repo: Repo) -> None:
    async with core.database.try_lock(updates.vectors_lock(repo.id)) as held:
        if held:
            await updates.embed_refs(core, repo, sparing=core.jobs is None)  # a server has its machine


async def download_model(core: Core) -> None:
    """Where there are vectors but nothing left to embed, as on a new replica."""
    while core.embedder and core.embedder.problem():
        rest = RETRY_DOWNLOAD_SECONDS
        with job_boundary("downloading the model"):
            await download_if_needed(core)
            rest = LOOK_EVERY_SECONDS
        await asyncio.sleep(rest)


async def download_if_needed(core: Core) -> None:
    embedder = core.embedder
    if embedder and embedder.problem() and await core.cache.vectors.exist(embedder.identity):
        await asyncio.to_thread(embedder.embed, ["probe"])


async def collect_garbage(core: Core, thorough_every: float = math.inf) -> None:
    """A thorough round also finds what a failed run left, which no snapshot held."""
    keep_seconds = core.settings.keep_seconds
    thorough_at = time.monotonic() + (keep_seconds if math.isfinite(thorough_every) else thorough_every)
    while True:
        await asyncio.sleep(max(keep_seconds / 2, 1))
        with job_boundary("collecting"):
            is_thorough = time.monotonic() >= thorough_at
            await collect(core.database, keep_seconds, always=is_thorough)
            if is_thorough:
                thorough_at += thorough_every


async def discard_orphaned_clones(core: Core) -> None:
    """Of repositories that were removed through another replica."""
    while True:
        await asyncio.sleep(max(core.settings.keep_seconds / 2, 1))
        with job_boundary("discarding clones"):
            # Listed first, so that one added meanwhile is not among them.
            cloned = cloned_repo_ids(core.settings) | cached_repo_ids(core.settings.home)
            for repo_id in cloned - {repo.id for repo in await core.database.read(repos.list_all)}:
                await asyncio.to_thread(discard_caches, core.settings, repo_id)
