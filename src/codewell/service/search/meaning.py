"""The vector half of a search. Whatever it lacks becomes a warning, never a failure."""

import asyncio
import time
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from codewell.embeddings.base import Embedder, Vectors
from codewell.errors import EmbedderError
from codewell.model.answers import SnapshotInfo
from codewell.model.wording import first_few
from codewell.search.corpus import Corpus
from codewell.search.evidence import Similarities
from codewell.service.core import Core, Session
from codewell.service.repos.snapshots import Opened, shown_share
from codewell.store import snapshots

REST_AFTER_TIMEOUT_SECONDS = 15

PendingVector = Awaitable[Vectors | None]


@dataclass(frozen=True)
class Meaning:
    similarities: Similarities | None
    infos: list[SnapshotInfo]  # with the share of vectors that this search really had
    warnings: list[str]


async def embed_query(session: Session, embedder: Embedder, text: str) -> Vectors:
    """Every embedding that a caller can trigger goes through here. Raises `EmbedderError`."""
    await session.count_use()
    started = time.monotonic()
    if started < session.core.embedder_outage[0]:
        raise EmbedderError(session.core.embedder_outage[1])
    try:
        return await asyncio.to_thread(embedder.embed_query, text)
    except EmbedderError as error:
        if time.monotonic() - started > 2:  # spare the next searches the same wait
            session.core.embedder_outage = time.monotonic() + REST_AFTER_TIMEOUT_SECONDS, str(error)
        raise


@contextmanager
def embedding(session: Session, text: str) -> Iterator[PendingVector]:
    """Embeds a query while the block opens the snapshots, which takes about as long."""
    pending = asyncio.ensure_future(_vector_if_useful(session, text))
    try:
        yield pending
    finally:
        if not pending.cancel():
            pending.exception()  # seen, though the block may have failed before it asked


async def _vector_if_useful(session: Session, text: str) -> Vectors | None:
    """With no vectors to compare it with, the model is not even loaded."""
    core, embedder = session.core, session.core.embedder
    if embedder is None:
        return None
    return (
        await embed_query(session, embedder, text)
        if await core.cache.vectors.exist(embedder.identity)
        else None
    )


async def meaning_of(core: Core, opened: list[Opened], corpus: Corpus, pending: PendingVector) -> Meaning:
    embedder = core.embedder
    infos = [one.info for one in opened]
    try:
        query = await pending
    except EmbedderError as error:
        if embedder and embedder.problem():  # so that a one-off command leaves the download to be done
            core.backlog.unembedded.update(one.repo.id for one in opened)
        return Meaning(None, infos, [f"searched by words alone: {error}"])
    if embedder is None or query is None:
        return Meaning(None, infos, _shortfalls(embedder, opened, [0] * len(opened)) if embedder else [])

    space = embedder.identity, len(query)
    for snapshot in (one.snapshot for one in opened):
        if snapshot.embedder == embedder.identity and snapshot.embedded and snapshot.dimensions != len(query):
            # Another model now answers to the same name.
            await core.database.write(snapshots.change, snapshot.id, embedded=0)
            core.backlog.unembedded.add(snapshot.repo_id)
            core.backlog.vectors_wanted.set()
    similarities, shares = None, [0.0] * len(opened)
    if await core.cache.vectors.exist(*space):
        similarities, shares = await core.cache.vectors.similarities(
            corpus, [one.snapshot for one in opened], core.database.vector_table(*space), query
        )
    return Meaning(
        similarities if any(shares) else None,
        [
            info if info.embedded == share else replace(info, embedded=shown_share(share))
            for info, share in zip(infos, shares, strict=True)
        ],
        _shortfalls(embedder, opened, shares),
    )


def _shortfalls(embedder: Embedder, opened: list[Opened], shares: list[float]) -> list[str]:
    lacking = [(one, share) for one, share in zip(opened, shares, strict=True) if share < 1]
    problem = embedder.problem() if lacking else None
    return first_few({one.repo.name: _shortfall(embedder, one, share, problem) for one, share in lacking})


def _shortfall(embedder: Embedder, opened: Opened, share: float, problem: str | None) -> str:
    snapshot = opened.snapshot
    failure = snapshot.embed_error if snapshot.embedder == embedder.identity else None
    cause = failure or problem or "the rest are being filled in"
    used = (
        f"has {int(share * 100)}% of its vectors" if share else "has no vectors yet, so words alone were used"
    )
    return f"{opened.repo.name} {used}: {cause}"
