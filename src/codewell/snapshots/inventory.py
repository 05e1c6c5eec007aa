"""Every repository with its sync and its refs, in memory. Each look asks the database what has changed."""

import asyncio
import time
from collections import defaultdict
from dataclasses import dataclass, field

from sqlalchemy import Connection

from codewell.model.answers import SnapshotInfo
from codewell.model.index import Ref, Repo, Snapshot
from codewell.model.server import Sync
from codewell.store import changes, repos, snapshots, syncs
from codewell.store.database import Database

READ_ALL_SECONDS = 60  # for what no write of ours has noted: an edit by hand, or commits lost in a failover

Held = tuple[Ref, Snapshot]


@dataclass(slots=True)
class Entry:
    """One repository at one moment."""

    repo: Repo
    sync: Sync
    held: list[Held]
    default: Held | None
    shown: SnapshotInfo | None = field(default=None, compare=False)  # the default, as last described


Entries = dict[str, Entry]  # by the repository's id, in order of name


class Inventory:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.entries: Entries = {}  # as of the last look; replaced, never changed
        self._seen, self._read_all_at = 0, 0.0
        self._turn = asyncio.Lock()
        self._next_look: asyncio.Task[None] | None = None

    async def current(self) -> Entries:
        """With every change that was committed before this call. Those who wait together share one look."""
        if self._next_look is None:
            self._next_look = asyncio.create_task(self._look())
        await asyncio.shield(self._next_look)
        return self.entries

    async def repos(self) -> list[Repo]:
        return [entry.repo for entry in (await self.current()).values()]

    async def _look(self) -> None:
        async with self._turn:
            self._next_look = None  # from here on, a caller may have seen a commit that this look misses
            now = time.monotonic()
            reads_all = now >= self._read_all_at
            if not reads_all and await self._database.glance(changes.latest) == self._seen:
                return
            self._seen, self.entries = await self._database.read(
                _updated, self.entries, None if reads_all else self._seen
            )
            if reads_all:
                self._read_all_at = now + READ_ALL_SECONDS


def _updated(connection: Connection, entries: Entries, seen: int | None) -> tuple[int, Entries]:
    latest = changes.latest(connection)
    if seen is None or latest < seen:
        others, changed = [], repos.list_all(connection)
    else:
        ids = set(changes.since(connection, seen))
        others = [entry for repo_id, entry in entries.items() if repo_id not in ids]
        changed = repos.with_ids(connection, ids)
    ordered = sorted([*others, *_entries_of(connection, changed)], key=lambda entry: entry.repo.name)
    return latest, {entry.repo.id: entry for entry in ordered}


def _entries_of(connection: Connection, chosen: list[Repo]) -> list[Entry]:
    states = syncs.of(connection, chosen)
    held: dict[str, dict[str | None, Held]] = defaultdict(dict)
    for ref, snapshot in snapshots.refs_of(connection, states):
        held[ref.repo_id][ref.name] = ref, snapshot
    return [
        Entry(repo, states[repo.id], list(held[repo.id].values()), held[repo.id].get(repo.default_ref))
        for repo in chosen
    ]
