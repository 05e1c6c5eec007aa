"""Each registered repository's pending work. This table is the truth; the job queue only wakes workers."""

import time
from collections.abc import Collection, Sequence

from msgspec.structs import asdict, replace
from sqlalchemy import Connection, select, update

from codewell.errors import NotFound
from codewell.model.index import Repo
from codewell.model.server import Sync
from codewell.store import changes, repos
from codewell.store.sql import hold, slices, upsert
from codewell.store.tables import syncs

MAX_BACK_OFF_SECONDS = 300

_ALL = select(*syncs.c[Sync.__struct_fields__])


def of(connection: Connection, chosen: Sequence[Repo]) -> dict[str, Sync]:
    """By repository id. One that has never been synced has no row yet."""
    found = {repo.id: Sync(repo.id, polled_at=repo.created_at) for repo in chosen}
    return found | by_id(connection, found)


def by_id(connection: Connection, repo_ids: Collection[str]) -> dict[str, Sync]:
    queries = (_ALL.where(syncs.c.repo_id.in_(ids)) for ids in slices(repo_ids))
    return {row[0]: Sync(*row) for query in queries for row in connection.execute(query)}


def registered(connection: Connection) -> list[tuple[Repo, Sync]]:
    chosen = [repo for repo in repos.list_all(connection) if repo.registered]
    return list(zip(chosen, of(connection, chosen).values(), strict=True))


def for_change(connection: Connection, repo_id: str) -> tuple[Repo, Sync]:
    """Keeps other writers off the row until this write ends."""
    hold(connection, f"sync:{repo_id}")
    if (repo := repos.get(connection, repo_id)) is None:
        raise NotFound("the repository has been removed")
    return repo, of(connection, [repo])[repo_id]


def change(connection: Connection, repo_id: str, /, **values: object) -> Sync:
    return _save(connection, replace(for_change(connection, repo_id)[1], **values))


def request(connection: Connection, repo_id: str, /, **values: object) -> Sync:
    """A new request also ends a back-off, since it may come with the cure."""
    _, sync = for_change(connection, repo_id)
    since = sync.waiting_since or time.time()
    return _save(
        connection, replace(sync, requested=sync.requested + 1, waiting_since=since, retry_at=0, **values)
    )


def note_turn(connection: Connection, repo_id: str) -> None:
    """Starts the clock of a request that was made without one."""
    waits = syncs.c.repo_id == repo_id, syncs.c.waiting_since.is_(None), syncs.c.requested > syncs.c.done
    hold(connection, f"sync:{repo_id}")
    connection.execute(update(syncs).where(*waits).values(waiting_since=time.time()))
    changes.note(connection, repo_id)


def poll_all_now(connection: Connection) -> None:
    for repo, sync in sorted(registered(connection), key=lambda pair: pair[0].id):
        if sync.polled_at:
            change(connection, repo.id, polled_at=0)


def begin(connection: Connection, repo_id: str) -> Sync:
    _, sync = for_change(connection, repo_id)
    return _save(connection, replace(sync, attempts=sync.attempts + 1, tried_at=time.time()))


def note_heads(connection: Connection, begun: Sync, wanted: dict[str, str]) -> None:
    _, sync = for_change(connection, begun.repo_id)
    if sync.attempts == begun.attempts:
        since = sync.waiting_since or (time.time() if wanted else None)
        _save(connection, replace(sync, fetched=begun.requested, wanted=wanted, waiting_since=since))


def finish(connection: Connection, begun: Sync, error: str | None) -> Sync:
    _, sync = for_change(connection, begun.repo_id)
    now, has_more = time.time(), sync.requested > begun.requested
    if sync.attempts != begun.attempts:
        # Our lock was lost in an outage and another run began, so we may have put back an older commit.
        return request(connection, sync.repo_id)
    if error:
        retry_at = 0 if has_more else now + min(2 ** min(sync.failures, 20), MAX_BACK_OFF_SECONDS)
        return _save(connection, replace(sync, failures=sync.failures + 1, retry_at=retry_at, error=error))
    cleared = replace(sync, wanted={}, failures=0, retry_at=0, error=None, polled_at=now, synced_at=now)
    return _save(
        connection,
        replace(
            cleared,
            done=begun.requested,
            rebuild=sync.rebuild and not begun.rebuild,
            waiting_since=begun.tried_at if has_more else None,
        ),
    )


def _save(connection: Connection, sync: Sync) -> Sync:
    row = asdict(sync)
    if not connection.execute(update(syncs).where(syncs.c.repo_id == sync.repo_id).values(row)).rowcount:
        upsert(connection, syncs, [row])
    changes.note(connection, sync.repo_id)
    return sync
