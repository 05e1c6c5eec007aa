"""Which refs a server keeps current, and whether it is keeping up."""

import time
from fnmatch import fnmatchcase
from typing import Literal

from codewell.model.answers import timestamp
from codewell.model.index import WORKING_TREE, Ref, Repo, Snapshot
from codewell.model.server import Sync
from codewell.model.status import SyncInfo
from codewell.service.core import Core
from codewell.settings import comma_list
from codewell.sources.locations import is_url
from codewell.sources.repository import short_ref

OTHER_ANALYSER = "it was analysed by another version of Codewell, or with other encodings"


def patterns(core: Core, sync: Sync) -> list[str]:
    return list(dict.fromkeys([*comma_list(core.server_settings.track), *sync.track]))


def matches_pattern(core: Core, sync: Sync, ref: str) -> bool:
    """A pattern is for branches and tags alike, unless it starts with `refs/`."""
    return ref.startswith(("refs/heads/", "refs/tags/")) and any(
        fnmatchcase(ref if pattern.startswith("refs/") else short_ref(ref), pattern)
        for pattern in patterns(core, sync)
    )


def is_tracked(core: Core, repo: Repo, sync: Sync, ref: str) -> bool:
    return ref == repo.default_ref or matches_pattern(core, sync, ref)


def is_due(core: Core, repo: Repo, sync: Sync) -> bool:
    now = time.time()
    if sync.is_waiting or sync.failures:
        return now >= sync.retry_at
    is_polled = repo.default_ref != WORKING_TREE or bool(patterns(core, sync))
    return is_polled and now >= sync.polled_at + core.settings.poll_seconds


def why_behind(core: Core, sync: Sync, ref: Ref, snapshot: Snapshot, *, is_polled: bool) -> str | None:
    """About a tracked ref, from the database alone."""
    if sync.error and ref.checked_at < sync.tried_at:
        return _failure(sync)
    if sync.wanted.get(ref.name, snapshot.commit_id) != snapshot.commit_id and ref.checked_at < sync.tried_at:
        return f"commit {sync.wanted[ref.name][:10]} is being indexed"
    if sync.requested > sync.fetched:
        return _waiting(core, sync)
    if snapshot.analyser != core.indexer.analyser:
        return OTHER_ANALYSER
    return _overdue(core, ref.checked_at) if is_polled else None


def sync_info(core: Core, repo: Repo, sync: Sync) -> SyncInfo:
    state: Literal["current", "waiting", "failing", "overdue"] = "current"
    reason = None
    if sync.error:
        state, reason = "failing", _failure(sync)
    elif sync.is_waiting:
        state, reason = "waiting", _waiting(core, sync)
    elif core.jobs is not None and is_url(repo.source):
        reason = _overdue(core, sync.synced_at or repo.created_at)
        state = "overdue" if reason else state
    return SyncInfo(
        state=state,
        reason=reason,
        lag_seconds=round(max(time.time() - sync.waiting_since, 0), 3) if sync.waiting_since else 0,
        synced_at=timestamp(sync.synced_at) if sync.synced_at else None,
        failures=sync.failures,
        retry_at=timestamp(sync.retry_at) if sync.retry_at else None,
        track=patterns(core, sync),
    )


def is_in_trouble(core: Core, info: SyncInfo) -> bool:
    """A short wait is how things should be."""
    is_late = info.state == "waiting" and info.lag_seconds >= core.server_settings.max_lag_seconds
    return is_late or info.state in ("failing", "overdue")


def _failure(sync: Sync) -> str:
    times = f" {sync.failures} times" if sync.failures > 1 else ""
    return f"updating has failed{times} and will be tried again: {sync.error}"


def _waiting(core: Core, sync: Sync) -> str:
    since = sync.waiting_since or time.time()
    if sync.tried_at < since < time.time() - core.server_settings.max_lag_seconds:
        return f"a change has waited since {timestamp(since)}; check that a worker is running"
    return f"a change from {timestamp(since)} is being indexed"


def _overdue(core: Core, checked_at: float) -> str | None:
    allowed = 2 * core.settings.poll_seconds + core.server_settings.max_lag_seconds
    if time.time() - checked_at <= allowed:
        return None
    return f"the remote has not been checked since {timestamp(checked_at)}; check that a worker is running"
