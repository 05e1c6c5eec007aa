"""Bringing a ref, and then its vectors, up to date."""

import asyncio
import time
from dataclasses import dataclass, field
from functools import partial

from sqlalchemy import Connection

from codewell.indexer.build import TreeChanged, index_lock
from codewell.indexer.collector import collect, erase
from codewell.indexer.embedding import fill_vectors
from codewell.model.index import Ref, Repo, Snapshot
from codewell.service.core import Core
from codewell.store import repos, runs, snapshots

TRIES = 3  # for a tree that changes while it is read; the last takes each file as it finds it


@dataclass(frozen=True)
class Indexed:
    repo: Repo
    ref: Ref
    snapshot: Snapshot
    analysed: int  # files whose content was new


async def update(
    core: Core, repo: Repo, ref: str | None, *, full: bool = False, fetch: bool = False
) -> tuple[Ref, Snapshot]:
    """Indexes what a ref is now; of a remote, what has been fetched. None is the repository's default."""
    # Fetched and resolved under the lock, so that whoever publishes last has seen the source last.
    async with core.database.lock(index_lock(repo.id)):
        if fetch and core.source(repo).is_remote:
            await asyncio.to_thread(core.source(repo).fetch)
        return await update_locked(core, repo, ref, full=full)


async def update_locked(core: Core, repo: Repo, ref: str | None, *, full: bool) -> tuple[Ref, Snapshot]:
    """The caller holds `index_lock`."""
    progress = partial(core.on_progress, f"Reading {repo.name}")
    for tries_left in reversed(range(TRIES)):
        plan = await core.indexer.plan(repo, core.source(repo), ref or followed_ref(repo))
        try:
            held, snapshot = await core.indexer.index(plan, progress, full=full, is_last_try=not tries_left)
            break
        except (TreeChanged, snapshots.Swept):
            if not tries_left:
                raise
    if ref is None and repo.default_ref != held.name:
        await core.database.write(repos.replace_default_ref, repo, held.name)
    note_vectors(core, snapshot)
    core.backlog.has_garbage = await core.database.read(
        snapshots.has_released, time.time() - core.settings.keep_seconds
    )
    return held, snapshot


def followed_ref(repo: Repo) -> str | None:
    """None lets the source say: its working tree, or whichever branch its HEAD names now."""
    return repo.default_ref if repo.pinned else None


def lacks_vectors(core: Core, snapshot: Snapshot) -> bool:
    return core.embedder is not None and snapshot.embedded_share(core.embedder.identity) < 1


def note_vectors(core: Core, snapshot: Snapshot) -> None:
    if lacks_vectors(core, snapshot) and not snapshot.embed_error:
        core.backlog.vectors_wanted.set()
    if lacks_vectors(core, snapshot):
        core.backlog.unembedded.add(snapshot.repo_id)


def vectors_lock(repo_id: str) -> str:
    return f"vectors:{repo_id}"


async def embed_refs(core: Core, repo: Repo, *, sparing: bool = False) -> None:
    """Fills in the vectors of every ref, as they move. The caller holds `vectors_lock`."""
    progress = partial(core.on_progress, f"Embedding {repo.name}")
    while core.embedder:
        held = await core.database.read(snapshots.refs_of, [repo.id])
        waiting = [snapshot for _, snapshot in held if lacks_vectors(core, snapshot)]
        if not waiting:
            core.backlog.unembedded.discard(repo.id)
            return
        latest = max(waiting, key=lambda snapshot: snapshot.indexed_at)
        await fill_vectors(core.cache, core.embedder, latest, progress, sparing=sparing)


async def finish_vectors(core: Core, indexed: Indexed) -> None:
    """Waits for the vectors, whoever is filling them in, and clears away what is no longer needed."""
    snapshot: Snapshot | None = indexed.snapshot
    if core.embedder and not lacks_vectors(core, indexed.snapshot):
        # The server behind a name may have begun to give vectors of another size.
        probe = await asyncio.to_thread(core.embedder.embed, ["probe"])
        if indexed.snapshot.units and probe.shape[1] != indexed.snapshot.dimensions:
            await core.database.write(snapshots.change, indexed.snapshot.id, embedded=0)
        elif indexed.snapshot.units:  # the memory for vectors may have been lowered since they were made
            table = core.database.vector_table(core.embedder.identity, probe.shape[1])
            await core.cache.vectors.index_if_needed(table, indexed.snapshot)
    while snapshot:
        async with core.database.try_lock(vectors_lock(indexed.repo.id)) as held:
            if held:
                await embed_refs(core, indexed.repo)
                break
        core.on_progress(f"Embedding {indexed.repo.name}", snapshot.embedded, snapshot.units)
        await asyncio.sleep(0.3)
        snapshot = await core.database.read(snapshots.get, snapshot.id)
    await collect(core.database, core.settings.keep_seconds)
    core.backlog.has_garbage = False


async def forget_if_never_read(core: Core, repo: Repo) -> None:
    """A mistyped source or ref leaves nothing behind."""
    if not await core.database.read(runs.recent, repo.id):
        await core.database.write(repos.remove, repo.id)
        await asyncio.to_thread(core.source(repo).discard_caches)


async def forget(core: Core, repo: Repo) -> None:
    """Checks no permission, and does not wait for a run under way, which stops at its next write."""
    forgotten = Forgotten()
    await core.database.write(forgotten.withdraw, repo)
    await forgotten.erase(core)


@dataclass
class Forgotten:
    """Repositories that a write has removed, and whose content is to be erased after it."""

    repos: list[Repo] = field(default_factory=list)
    manifests: list[bytes] = field(default_factory=list)

    def withdraw(self, connection: Connection, repo: Repo) -> None:
        stored = snapshots.list_of(connection, repo.id)
        self.manifests += snapshots.withdraw(connection, [one.id for one in stored])
        repos.remove(connection, repo.id)
        self.repos.append(repo)

    async def erase(self, core: Core) -> None:
        for repo in self.repos:
            await asyncio.to_thread(core.source(repo).discard_caches)
        if self.repos:
            await erase(core.database, self.manifests)
