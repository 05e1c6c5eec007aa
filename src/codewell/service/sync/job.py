"""The one job: bring a repository's tracked refs up to date with its source. It is safe to repeat."""

import asyncio
import logging
import time
from functools import partial

from sqlalchemy import Connection

from codewell.errors import CodewellError, NotFound, SourceError, StoreError, TooLarge, explain
from codewell.indexer.build import index_lock
from codewell.indexer.collector import erase
from codewell.model.index import WORKING_TREE, Ref, Repo, Snapshot
from codewell.model.server import Sync
from codewell.service.core import Core
from codewell.service.sync import freshness, identity, updates
from codewell.sources.commits import BRANCHES_AND_TAGS, unreachable
from codewell.sources.repository import Heads, short_ref
from codewell.store import repos, snapshots, syncs

MAX_TRACKED, MAX_ON_DEMAND = 200, 100  # refs of one repository
MAX_ERROR_CHARS = 500

log = logging.getLogger("codewell")
Held = tuple[Ref, Snapshot]


async def sync(core: Core, repo_id: str) -> None:
    """One run, if one is due. A failure is recorded for a retry, unless the database is what failed."""
    database = core.database
    # The source is asked under the lock, so that whoever publishes last has seen it last.
    async with database.lock(index_lock(repo_id)):
        repo = await database.read(repos.get, repo_id)
        if not repo or not freshness.is_due(core, repo, (await database.read(syncs.of, [repo]))[repo_id]):
            return
        begun, failure = await database.write(syncs.begin, repo_id), None
        try:
            await _Run(core, await identity.follow_rename(core, repo, begun), begun).run()
        except StoreError:
            raise
        except Exception as error:
            failure = _recordable(error)
            is_defect = not isinstance(error, CodewellError | OSError)
            log.warning("updating failed: %s", failure, extra={"repo": repo.name}, exc_info=is_defect)
        try:
            await database.write(syncs.finish, begun, failure)
        except NotFound:  # it was removed meanwhile, and a fetch may have written since
            await asyncio.to_thread(core.source(repo).discard_caches)
    core.wake_jobs()  # a push may have come meanwhile


def _recordable(error: Exception) -> str:
    """It may quote a remote."""
    return "".join(c if c.isprintable() else " " for c in str(explain(error))[:MAX_ERROR_CHARS])


class _Run:
    def __init__(self, core: Core, repo: Repo, begun: Sync) -> None:
        self._core, self._repo, self._begun = core, repo, begun
        self._source = core.source(repo)

    async def run(self) -> None:
        core, repo = self._core, self._repo
        heads = await asyncio.to_thread(self._heads)
        held = {pair[0].name: pair for pair in await core.database.read(snapshots.refs_of, [repo.id])}
        default = self._default(heads)
        if default is None and repo.default_ref in held:
            raise SourceError("the remote has no branches any more; if that is meant, remove the repository")
        matching = [name for name in heads.commits if freshness.matches_pattern(core, self._begun, name)]
        tracked = list(dict.fromkeys([*([default] if default else []), *matching[:MAX_TRACKED]]))
        changed = [name for name in tracked if self._begun.rebuild or not self._is_current(held, heads, name)]
        if default and default != repo.default_ref and default not in changed:
            changed.insert(0, default)
        await core.database.write(self._note, heads, held, tracked, changed)
        strays = await self._strays(heads, tracked)
        # With a chosen ref, the ignore rules can change on the default branch, which is not tracked.
        if changed or strays or repo.pinned:
            await identity.confirm(core, repo)
            await asyncio.to_thread(self._source.fetch, heads)
            rules = (await asyncio.to_thread(core.indexer.rules, repo, self._source)).digest
            changed += [name for name in tracked if name not in changed and held[name][1].rules != rules]
            try:
                await self._index(changed, default)
            finally:
                await self._withdraw_unreachable(heads, tracked)
        if len(matching) > MAX_TRACKED:
            raise TooLarge(f"{len(matching):,} refs match the tracked patterns; the limit is {MAX_TRACKED}")

    def _heads(self) -> Heads:
        return self._source.heads() if self._source.can_list_refs() else Heads(None, {})

    def _default(self, heads: Heads) -> str | None:
        """None for a repository without commits."""
        if self._repo.pinned:
            return self._repo.default_ref
        return WORKING_TREE if self._source.has_working_tree else heads.default

    def _is_current(self, held: dict[str, Held], heads: Heads, name: str) -> bool:
        """As far as can be told without a clone."""
        if name not in held:
            return False
        snapshot, commit = held[name][1], heads.commits.get(name, name)  # a pinned ref may be a commit
        wanted = self._core.indexer.snapshot_id(self._repo, commit, snapshot.rules)
        return snapshot.id == wanted and not snapshot.is_due_again

    async def _strays(self, heads: Heads, tracked: list[str]) -> list[Snapshot]:
        """A remote's snapshots that are of no branch's or tag's own commit, and that no tracked ref holds."""
        if not self._source.is_remote:
            return []
        database, tips = self._core.database, set(heads.commits.values())
        kept = {*tracked, self._repo.default_ref}
        held = await database.read(snapshots.refs_of, [self._repo.id])
        in_use = {ref.snapshot_id for ref, _ in held if ref.name in kept}
        stored = await database.read(snapshots.list_of, self._repo.id)
        return [one for one in stored if one.commit_id not in tips and one.id not in in_use]

    async def _withdraw_unreachable(self, heads: Heads, tracked: list[str]) -> None:
        """What was force-pushed away, perhaps because it should never have been pushed, must not linger."""
        if strays := await self._strays(heads, tracked):
            commits = {one.commit_id or "" for one in strays}
            lost = await asyncio.to_thread(unreachable, self._source.git, commits, BRANCHES_AND_TAGS)
            if ids := [one.id for one in strays if one.commit_id in lost]:
                manifests = await self._core.database.write(snapshots.withdraw, ids)
                # Sweeping reads every manifest, which the next push should not wait for.
                self._core.tasks.once(("erase", *ids), partial(erase, self._core.database, manifests))

    def _note(
        self,
        connection: Connection,
        heads: Heads,
        held: dict[str, Held],
        tracked: list[str],
        changed: list[str],
    ) -> None:
        """Records what the source said, so that answers can say which refs are behind."""
        wanted = {name: heads.commits[name] for name in changed if name in heads.commits}
        syncs.note_heads(connection, self._begun, wanted)
        snapshots.note_checked(connection, self._repo.id, set(tracked) - set(changed), time.time())
        idle_since = time.time() - self._core.server_settings.idle_ref_days * 86_400
        # The old default answers until the new one can, and goes at a later run.
        kept = {*tracked, self._repo.default_ref, WORKING_TREE}
        others = sorted(
            (ref for ref, _ in held.values() if ref.name not in kept), key=lambda ref: -ref.checked_at
        )
        for position, ref in enumerate(others):
            is_named = ref.name.startswith(("refs/heads/", "refs/tags/"))
            is_deleted = is_named and ref.name not in heads.commits
            if is_deleted or ref.checked_at < idle_since or position >= MAX_ON_DEMAND:
                snapshots.drop_ref(connection, ref)
            elif is_named and not self._is_current(held, heads, ref.name):
                note_moved(connection, self._core, ref)

    async def _index(self, names: list[str], default: str | None) -> None:
        """A ref that cannot be indexed does not hold up the others."""
        failures = []
        for name in names:
            started = time.monotonic()
            try:
                ref, snapshot = await updates.update_locked(
                    self._core, self._repo, None if name == default else name, full=self._begun.rebuild
                )
            except StoreError:
                raise
            except CodewellError as error:
                if name == default or not isinstance(error, NotFound):  # else it was deleted just now
                    failures.append(f"{short_ref(name)}: {error}")
                continue
            facts = {"repo": self._repo.name, "ref": ref.label, "commit": snapshot.commit_id}
            log.info("indexed", extra={**facts, "seconds": round(time.monotonic() - started, 3)})
        if failures:
            raise CodewellError("; ".join(failures))


def note_moved(connection: Connection, core: Core, ref: Ref) -> None:
    """Makes the next request for an untracked ref look at the remote."""
    long_enough_ago = time.time() - core.settings.poll_seconds - 1
    snapshots.note_checked(connection, ref.repo_id, [ref.name], min(ref.checked_at, long_enough_ago))
