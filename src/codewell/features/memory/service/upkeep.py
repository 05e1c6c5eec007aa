"""Memory's background work: vectors, anchors, and clearing away what has expired."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from codewell.features.memory.model.records import browsable_kinds
from codewell.features.memory.service import anchors, images, transcripts
from codewell.features.memory.service.failures import recording_failure
from codewell.features.memory.service.state import state_of
from codewell.service.core import Core
from codewell.service.sync.chores import job_boundary

LOOK_EVERY_SECONDS = 3
TIDY_EVERY_SECONDS = 3600
MAX_BACK_OFF_SECONDS = 300


async def look_after(core: Core) -> None:
    await asyncio.gather(
        _repeat(core, "embedding memory", embed_all, LOOK_EVERY_SECONDS, state_of(core).written),
        _repeat(core, "following anchors", anchors.follow_pushes, LOOK_EVERY_SECONDS),
        _repeat(core, "expiring transcripts", transcripts.expire, TIDY_EVERY_SECONDS),
        _repeat(core, "clearing away images", images.sweep, TIDY_EVERY_SECONDS),
    )


async def embed_all(core: Core) -> None:
    """It also loads the search index, so that the first search need not."""
    library, kinds = state_of(core).library, [kind for kind in browsable_kinds().values() if kind.embedded]
    shelves = await library.shelves(kinds)
    if core.embedder and any(shelf.lacking(library.dimensions, 1) for shelf in shelves):
        async with core.database.try_lock("memory vectors") as alone:
            while alone and await library.embed_some(core.embedder, kinds):
                pass


async def _repeat(
    core: Core,
    job: str,
    work: Callable[[Core], Awaitable[None]],
    seconds: float,
    wake: asyncio.Event | None = None,
) -> None:
    wake, failures = wake or asyncio.Event(), 0
    while True:
        wake.clear()
        failures += 1
        with job_boundary(job):
            async with recording_failure(core, job):
                await work(core)
            failures = 0
        await asyncio.sleep(min(2**failures, MAX_BACK_OFF_SECONDS) if failures else 0.2)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await wake.wait()
