"""Finds the snapshot that a request should be answered from: a current one, or one marked stale."""

import asyncio
import re
import time
from collections.abc import Callable, Coroutine, Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from codewell.errors import CodewellError, Gone, NotFound, SourceError, StillIndexing, StoreError, explain
from codewell.model.answers import SnapshotInfo, timestamp
from codewell.model.index import SNAPSHOT_PREFIX, WORKING_TREE, Ref, Repo, Snapshot
from codewell.model.server import Sync
from codewell.model.wording import first_few, listed
from codewell.service.core import Core, Session
from codewell.service.repos.catalogue import Named, choose
from codewell.service.repos.reach import may_reach, may_see
from codewell.service.sync import freshness, updates
from codewell.snapshots.cache import View
from codewell.snapshots.inventory import Entry, Held
from codewell.sources.git import checked_ref
from codewell.store import repos, runs, snapshots, syncs

T = TypeVar("T")

_SNAPSHOT_ID = re.compile(rf"{SNAPSHOT_PREFIX}[0-9a-f]{{24}}")


class Opened(Struct, frozen=True):
    repo: Repo
    label: str
    snapshot: Snapshot
    view: View
    info: SnapshotInfo
    core: Core  # for a name that only the graph can place
    is_working_tree: bool = False


@dataclass(frozen=True)
class Opening:
    opened: list[Opened]
    notes: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # these two are warnings, by repository
    stale: dict[str, str] = field(default_factory=dict)

    @property
    def infos(self) -> list[SnapshotInfo]:
        return [one.info for one in self.opened]

    @property
    def warnings(self) -> list[str]:
        return [*first_few(self.left_out), *first_few(self.stale), *self.notes]

    def with_files(self) -> "Opening":
        """Without the repositories that have nothing to rank."""
        empty = {
            one.repo.name: f"{one.repo.name} is empty: it has no files to index"
            + (f" ({len(one.view.left_out)} were left out; see its status)" if one.view.left_out else "")
            for one in self.opened
            if not one.view.files
        }
        if not empty:
            return self
        if len(empty) == len(self.opened):
            raise NotFound(next(iter(empty.values())))
        with_files = [one for one in self.opened if one.view.files]
        return replace(self, opened=with_files, notes=self.notes + first_few(empty))


async def open_snapshots(
    session: Session, repo: Named, ref: str | None, *, as_served: bool = False
) -> Opening:
    """At least one. Among several repositories, one that cannot answer becomes a warning.

    With no ref, a folder's own user gets its working tree, unless they want it `as_served` to others.
    """
    if ref:
        checked_ref(ref)
    return await open_chosen(session, await choose(session, repo), ref, as_served=as_served)


async def open_chosen(
    session: Session, chosen: list[Repo], ref: str | None, *, as_served: bool = False
) -> Opening:
    """`chosen` comes from `choose`, and `ref` has been checked."""
    core, inventory = session.core, session.core.cache.inventory
    if ref and _SNAPSHOT_ID.fullmatch(ref):
        return Opening([await _by_id(session, chosen, ref)])
    known = inventory.entries  # `choose` has just looked
    if any(repo.id not in known for repo in chosen):  # and then added one
        known = await inventory.current()
    entries = [known.get(repo.id) or Entry(repo, Sync(repo.id, repo.created_at), [], None) for repo in chosen]
    deadline = None if core.patience is None else time.monotonic() + core.patience
    opening, failures = Opening([]), []
    is_left_to_jobs = not ref and core.jobs is not None
    if is_left_to_jobs:
        entries = _without_imports(entries, opening.notes)
        # One that has been described is most likely in memory.
        if len(new := [one.default[1] for one in entries if one.default and not one.shown]) > 1:
            await core.cache.prepare_views(new)
    for entry in entries:
        name = entry.repo.name
        try:
            opened = _kept_by_jobs(session, entry) if is_left_to_jobs else None
            if opened is None:
                wanted = ref or (None if as_served else await _own_working_tree(session, entry.repo))
                opened = await _Refresh(session, entry, wanted, deadline).open(is_alone=len(entries) == 1)
        except StoreError:
            raise
        except (CodewellError, OSError, ExceptionGroup) as error:
            failures.append(error)
            opening.left_out[name] = f"{name} was left out: {explain(error)}"
            continue
        updates.note_vectors(core, opened.snapshot)
        opening.opened.append(opened)
        if opened.info.stale:
            opening.stale[name] = f"{name} may be out of date: {opened.info.stale_reason}"
    if not opening.opened:
        raise failures[0]
    return opening


def _kept_by_jobs(session: Session, entry: Entry) -> Opened | None:
    """The default ref of a registered remote, if it is in memory. A server has this path for thousands."""
    core, repo = session.core, entry.repo
    if not (entry.default and repo.registered and core.source(repo).is_remote):
        return None
    ref, snapshot = entry.default
    if (view := core.cache.view_at_hand(snapshot)) is None:
        return None
    behind = freshness.why_behind(core, entry.sync, ref, snapshot, is_polled=True)
    if entry.shown is None or entry.shown.stale_reason != behind:
        entry.shown = describe(session, repo, ref.label, snapshot, behind)
    return Opened(repo, ref.label, snapshot, view, entry.shown, core)


def _without_imports(entries: list[Entry], notes: list[str]) -> list[Entry]:
    """An organisation may bring hundreds that are not read yet. They get one warning, if others answer."""
    unread = {
        one.repo.id: one for one in entries if not one.held and one.repo.followed and not one.sync.error
    }
    if not unread or not any(one.held for one in entries):
        return entries
    if waiting := [one.repo.name for one in unread.values() if one.sync.is_waiting]:  # the rest are empty
        notes.append(f"left out, since they are still being imported: {listed(waiting)}")
    return [one for one in entries if one.repo.id not in unread]


async def _own_working_tree(session: Session, repo: Repo) -> str | None:
    """Needed only for a folder that is registered with a ref; any other has it as its default."""
    source = session.core.source(repo)
    if not repo.pinned or not session.is_at_home(repo) or repo.machine != session.core.machine:
        return None
    is_checkout = await asyncio.to_thread(lambda: source.is_reachable() and source.has_working_tree)
    return WORKING_TREE if is_checkout else None


def describe(
    session: Session, repo: Repo, label: str, snapshot: Snapshot, behind: str | None
) -> SnapshotInfo:
    core = session.core
    browse_url = None
    if session.caller.is_local and not core.source(repo).is_remote:
        browse_url = f"{Path(repo.source).as_uri()}/"
    elif snapshot.commit_id:
        browse_url = core.hosts.browse_url(repo.source, snapshot.commit_id)
    return SnapshotInfo(
        repo=repo.name,
        snapshot_id=snapshot.id,
        ref=label,
        commit=snapshot.commit_id,
        dirty=snapshot.dirty,
        indexed_at=timestamp(snapshot.indexed_at),
        stale=behind is not None,
        embedded=shown_share(snapshot.embedded_share(core.embedder.identity)) if core.embedder else 0.0,
        stale_reason=behind,
        browse_url=browse_url,
    )


def shown_share(share: float) -> float:
    """Rounded down, so that 1 means all."""
    return int(share * 1000) / 1000


async def _by_id(session: Session, chosen: list[Repo], snapshot_id: str) -> Opened:
    database = session.core.database
    snapshot = await database.read(snapshots.get, snapshot_id)
    repo = next((repo for repo in chosen if snapshot and repo.id == snapshot.repo_id), None)
    if snapshot is None or repo is None or not await _still_stands(session, repo, snapshot):
        raise Gone(f"{snapshot_id} has been collected, or is not of this repository; search again")
    labels = [
        ref.label
        for ref, _ in await database.read(snapshots.refs_of, [repo.id])
        if ref.snapshot_id == snapshot_id
    ]
    label = labels[0] if labels else snapshot_id
    info = describe(session, repo, label, snapshot, None if labels else "a newer snapshot has replaced it")
    return Opened(repo, label, snapshot, await session.core.cache.view(snapshot), info, session.core)


async def _still_stands(session: Session, repo: Repo, snapshot: Snapshot) -> bool:
    """A folder's ignore rules and refs change without telling us."""
    core, source = session.core, session.core.source(repo)
    if not source.is_remote and repo.machine == core.machine and source.is_reachable():
        rules = await asyncio.to_thread(core.indexer.rules, repo, source)
        if rules.digest != snapshot.rules:
            return False
    held = await core.database.read(snapshots.refs_of, [repo.id])
    names = [ref.name for ref, _ in held if ref.snapshot_id == snapshot.id]
    name = repo.default_ref if repo.default_ref in names else next(iter(names), None)
    return await may_see(session, repo, name, snapshot)


class _Refresh:
    """One ref of one repository, for one request."""

    def __init__(self, session: Session, entry: Entry, ref: str | None, deadline: float | None) -> None:
        self._session, self._core = session, session.core
        self._repo, self._ref = entry.repo, ref
        self._source = session.core.source(entry.repo)
        is_followed = entry.repo.registered and self._source.is_remote
        self._followed = Followed(session.core, entry.repo, entry.sync) if is_followed else None
        self._rules: str | None = None  # today's, once the source has been looked at
        self._held = {pair[0].name: pair for pair in entry.held}
        self._deadline = deadline

    async def open(self, *, is_alone: bool) -> Opened:
        (ref, snapshot), behind = await self._run(is_alone=is_alone)
        view = await self._core.cache.view(snapshot)
        info = describe(self._session, self._repo, ref.label, snapshot, behind)
        return Opened(self._repo, ref.label, snapshot, view, info, self._core, ref.name == WORKING_TREE)

    async def _run(self, *, is_alone: bool) -> tuple[Held, str | None]:
        """What to answer from, and why it may be out of date."""
        known = self._known()
        behind = None
        if followed := self._followed:
            if self._core.jobs is not None and not known and not self._ref:
                # One new repository does not hold up a search of many.
                known = await followed.first_snapshot((self._deadline or 0) if is_alone else 0)
                if not known:
                    raise await self._still_indexing()
            if known and followed.tracks(known[0].name):
                behind = followed.why_behind(*known)
                if self._core.jobs:
                    return known, behind
        if known and not behind and not self._should_look(*known):
            return await self._if_visible(known), None
        try:
            return await self._look(), None
        except (NotFound, SourceError, StillIndexing) as error:
            is_missing = isinstance(error, NotFound) and self._ref is not None
            if known and not is_missing and self._rules in (None, known[1].rules):
                return await self._if_visible(known), str(error)
            await self._tidy(error)
            if is_missing and not self._source.is_remote and not self._session.is_at_home(self._repo):
                raise await self._unknown_ref() from None  # alike whether or not the folder has it
            raise

    async def _if_visible(self, held: Held) -> Held:
        if self._ref and not await may_see(self._session, self._repo, held[0].name, held[1]):
            raise await self._unknown_ref()
        return held

    async def _unknown_ref(self) -> NotFound:
        source, name = self._source, self._repo.name
        if not source.is_reachable() or not source.has_working_tree:
            return NotFound(f"unknown ref {self._ref}: no branch or tag of {name} leads to it")
        unknown = await asyncio.to_thread(source.unknown_ref, self._ref or "")
        if unknown.details:  # it has been pushed, under another name
            return unknown
        return NotFound(f"{unknown}; {name} serves its registered and tracked refs, and what has been pushed")

    async def _tidy(self, error: CodewellError) -> None:
        if not self._repo.registered and not isinstance(error, StillIndexing):
            await updates.forget_if_never_read(self._core, self._repo)

    def _known(self) -> Held | None:
        ref = self._ref
        names = [ref, f"refs/tags/{ref}", f"refs/heads/{ref}"] if ref else [self._repo.default_ref]
        if by_name := next((self._held[name] for name in names if name in self._held), None):
            return by_name
        for held, snapshot in self._held.values() if self._source.is_remote else ():
            if ref and ref == snapshot.commit_id:  # a link to a commit that we have needs no clone
                return Ref(held.repo_id, ref, ref, snapshot.id, held.checked_at), snapshot
        return None

    def _should_look(self, ref: Ref, snapshot: Snapshot) -> bool:
        """A folder is looked at every time. A remote is asked now and then."""
        core, source = self._core, self._source
        if not source.is_remote:
            is_here = self._repo.machine == core.machine
            return is_here or (ref.name != WORKING_TREE and source.is_reachable())
        if snapshot.analyser != core.indexer.analyser or snapshot.is_due_again:
            return True
        if ref.name == snapshot.commit_id and self._followed and core.jobs:
            return False  # a run withdraws it when the remote no longer leads to it
        if source.location.startswith("file://"):
            return True
        return time.time() - ref.checked_at > core.settings.poll_seconds

    async def _look(self) -> Held:
        core, repo, ref = self._core, self._repo, self._ref
        if self._source.is_remote:
            await self._within_patience(("fetch", repo.id), lambda: asyncio.to_thread(self._source.fetch))
        plan = await core.indexer.plan(repo, self._source, ref or updates.followed_ref(repo))
        target, self._rules = plan.target, plan.rules.digest
        if ref and not await may_reach(self._session, repo, target.ref, target.tree.commit):
            raise await self._unknown_ref()
        held = self._held.get(target.ref)
        is_current = held and plan.is_met_by(held[1]) and held[0].label == target.label
        if held and is_current and (ref or repo.default_ref == target.ref):
            if self._source.is_remote:
                await core.database.write(snapshots.note_checked, repo.id, [target.ref], time.time())
            return held
        is_only_reanalysed = (
            held and held[1].analyser != core.indexer.analyser and held[1].rules == self._rules
        )
        if is_only_reanalysed and self._deadline is not None:
            self._deadline = time.monotonic()  # every file must be read again; the old snapshot answers
        # A job may have moved a tracked ref since we fetched, and we must not move it back.
        fetch = self._followed is not None and self._followed.tracks(target.ref)
        update = partial(updates.update, core, repo, ref, fetch=fetch)
        # The key holds what we saw, so that we never join a run that began before the latest edit.
        return await self._within_patience(("index", ref, plan.snapshot_id), update)

    async def _within_patience(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        task = self._core.tasks.once(key, work)
        timeout = None if self._deadline is None else max(self._deadline - time.monotonic(), 0)
        if (await asyncio.wait([task], timeout=timeout))[0]:
            return task.result()
        raise await self._still_indexing()

    async def _still_indexing(self) -> StillIndexing:
        return StillIndexing(await progress_report(self._core, self._repo), {"retry_after": 5})


async def progress_report(core: Core, repo: Repo) -> str:
    latest = next(iter(await core.database.read(runs.recent, repo.id)), None)
    if latest and latest.finished_at is None and latest.total:
        return f"{repo.name} is being indexed ({latest.done:,} of {latest.total:,} files); ask again shortly"
    return f"{repo.name} is being fetched and listed; ask again shortly"


LOOK_EVERY_SECONDS = 0.1


@dataclass
class Followed:
    core: Core
    repo: Repo
    sync: Sync

    def tracks(self, ref: str) -> bool:
        return freshness.is_tracked(self.core, self.repo, self.sync, ref)

    def why_behind(self, ref: Ref, snapshot: Snapshot) -> str | None:
        return freshness.why_behind(self.core, self.sync, ref, snapshot, is_polled=self.core.jobs is not None)

    async def first_snapshot(self, deadline: float) -> tuple[Ref, Snapshot] | None:
        """Of the default ref. None if the job has not made it by the deadline."""
        database = self.core.database
        while True:
            self.sync = (await database.read(syncs.of, [self.repo]))[self.repo.id]
            current = await database.read(repos.get, self.repo.id)
            self.repo = current or self.repo
            for ref, snapshot in await database.read(snapshots.refs_of, [self.repo.id]):
                if ref.name == self.repo.default_ref:
                    return ref, snapshot
            if self.sync.error:
                raise SourceError(f"{self.repo.name} could not be indexed: {self.sync.error}")
            if self.sync.synced_at and not self.sync.is_waiting:
                raise NotFound(f"{self.repo.name} is empty: it has no commits")
            if time.monotonic() >= deadline:
                return None
            await asyncio.sleep(LOOK_EVERY_SECONDS)
