"""Memory's background work (vectors, anchors, clearing away what has expired), and what of it has failed."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

from codewell.errors import StoreError, explain
from codewell.features.memory.model import labels
from codewell.features.memory.model.kinds import BROWSABLE_KINDS
from codewell.features.memory.model.kinds.bookkeeping import Failure
from codewell.features.memory.model.kinds.sessions import TranscriptLine
from codewell.features.memory.model.records import Selection
from codewell.features.memory.service import anchors, images, transcripts
from codewell.features.memory.service.ledger import Ledger, reads
from codewell.features.memory.service.rows import keep
from codewell.features.memory.service.state import state_of
from codewell.features.memory.store import records
from codewell.model.answers import timestamp
from codewell.service.core import Core
from codewell.service.repos.catalogue import may_read
from codewell.service.sync.chores import Chore, every
from codewell.store import repos, runs

LOOK_EVERY_SECONDS = 3
TIDY_EVERY_SECONDS = 3600

Work = Callable[[Core], Awaitable[None]]


def chores(core: Core) -> list[Chore]:
    def repeated(seconds: float, job: str, work: Work, wake: asyncio.Event | None = None) -> Chore:
        async def once() -> None:
            async with recording_failure(core, job):
                await work(core)

        return every(seconds, job, once, wake)

    return [
        repeated(LOOK_EVERY_SECONDS, "embedding memory", embed_all, state_of(core).written),
        repeated(LOOK_EVERY_SECONDS, "following anchors", anchors.follow_pushes),
        repeated(TIDY_EVERY_SECONDS, "expiring transcripts", transcripts.expire),
        repeated(TIDY_EVERY_SECONDS, "clearing away images", images.sweep),
        repeated(TIDY_EVERY_SECONDS, "clearing away old vectors", drop_old_vectors),
    ]


async def embed_all(core: Core) -> None:
    """It also loads the search index, so that the first search need not."""
    search_index, kinds = (
        state_of(core).search_index,
        [kind for kind in BROWSABLE_KINDS.values() if kind.embedded],
    )
    indexes = await search_index.of_kinds(kinds)
    if core.embedder and any(index.lacking(search_index.dimensions, 1) for index in indexes):
        async with core.database.try_lock("memory vectors") as alone:
            while alone and await search_index.embed_some(core.embedder, kinds):
                pass


async def drop_old_vectors(core: Core) -> None:
    if core.embedder:
        await core.database.write(records.drop_superseded_vectors, core.embedder.identity)


@asynccontextmanager
async def recording_failure(core: Core, job: str) -> AsyncIterator[None]:
    """The failure still rises. The team can read the job's name, and owners the error too."""
    try:
        yield
    except Exception as error:
        if not isinstance(error, StoreError):
            key = f"{job} {int(time.time() // 3600)}"  # one an hour, however often it is tried
            await core.database.write(keep, Failure(job, str(explain(error))), key)
        raise


@reads
def health(ledger: Ledger) -> dict[str, Any]:
    since, sees_errors = time.time() - 86400, ledger.clearance.admits(labels.OWNERS)
    failed = [
        (one.row.written_at, one.body.job, one.body.error)
        for one in ledger.select(Failure, Selection(since=since))
    ]
    for repo in repos.list_all(ledger.connection):
        if may_read(ledger.session, repo) and ledger.clearance.admits(labels.repo(repo.id)):
            recent = (run for run in runs.recent(ledger.connection, repo.id) if run.started_at >= since)
            if errors := [
                (run.started_at, f"indexing {repo.name}", run.error) for run in recent if run.error
            ]:
                ledger.clearance.note_read([labels.repo(repo.id)])
                failed += errors
    last = ledger.select(TranscriptLine, limit=1)
    return {
        "healthy": not failed,
        "failed_in_24_hours": len(failed),
        "failures": [
            {"job": job, "at": timestamp(at), "error": error if sees_errors else None}
            for at, job, error in sorted(failed, reverse=True)[:20]
        ],
        "last_transcript_at": timestamp(last[0].row.created_at) if last else None,
    }
