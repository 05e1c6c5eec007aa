"""What `check_system_health` tries.

A check answers None if its service is not configured, and usually fails by raising a `CodewellError`. It sees
every repository; what it says about one is shown only to those who may read it.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial

from codewell.errors import Unavailable
from codewell.model.answers import timestamp
from codewell.service.core import Core
from codewell.service.repos.deliveries import webhook_state
from codewell.service.sync import freshness
from codewell.service.sync.updates import lacks_vectors
from codewell.store import orgs, repos, snapshots, syncs


@dataclass(frozen=True)
class Finding:
    detail: str  # names no repository
    problems: dict[str | None, str] = field(default_factory=dict)  # by repository id; each says what to do
    advice: list[str] = field(default_factory=list)  # worth a look, but no failure


async def _database(core: Core) -> Finding:
    await core.database.read(repos.list_all)
    return Finding(core.database.kind)


async def _embedder(core: Core) -> Finding | None:
    if core.embedder is None:
        return None
    vector = await asyncio.to_thread(core.embedder.embed_query, "probe")
    names = {repo.id: repo.name for repo in await core.database.read(repos.list_all)}
    return Finding(
        f"{core.embedder.identity.partition('#')[0]}, {len(vector)} dimensions",
        {
            snapshot.repo_id: f"{names[snapshot.repo_id]} lacks vectors: {snapshot.embed_error}"
            for _, snapshot in await core.database.read(snapshots.refs_of, names)
            if snapshot.embed_error and lacks_vectors(core, snapshot)
        },
    )


async def _host(key: str, core: Core) -> Finding | None:
    host = core.hosts[key]
    if not host.credentials:
        return None

    allowance = await asyncio.to_thread(host.api().allowance)
    if allowance is None:
        return Finding("reachable, and it reports no rate limit")
    detail = f"{allowance.remaining:,} of {allowance.limit:,} requests left"
    until = timestamp(allowance.reset)
    used_up = f"{host.title}'s rate limit is used up until {until}; live reads and listings must wait"
    return Finding(detail, {} if allowance.remaining else {None: used_up})


async def _organisations(core: Core) -> Finding | None:
    """It names none, since whoever asks may not be an owner."""
    if not (followed := await core.database.read(orgs.list_all)):
        return None
    failing = sum(org.error is not None for org in followed)
    trouble = f"{failing} cannot be listed; `codewell org list` says why"
    return Finding(f"{len(followed)} followed", {None: trouble} if failing else {})


async def _index(core: Core) -> Finding:
    problems: dict[str | None, str] = {}
    for repo, sync in await core.database.read(syncs.registered):
        if freshness.is_in_trouble(core, info := freshness.sync_info(core, repo, sync)):
            problems[repo.id] = f"{repo.name} is behind: {info.reason}"
    return Finding("up to date", problems)


async def _queue(core: Core) -> Finding | None:
    """Whether work is taken up. Whether it succeeds is the index's check."""
    if not core.jobs:
        return None
    late = time.time() - core.server_settings.max_lag_seconds
    return Finding(
        core.jobs.name,
        {
            repo.id: f"no worker has taken up {repo.name} since {timestamp(sync.waiting_since)}; "
            "start `codewell worker`, or one more"
            for repo, sync in await core.database.read(syncs.registered)
            if sync.waiting_since and sync.tried_at < sync.waiting_since < late
        },
    )


async def _redis(core: Core) -> Finding | None:
    redis = core.limiter().redis
    if redis is None:
        return None
    if not await asyncio.to_thread(redis.check):
        raise Unavailable("Redis does not answer, so each replica counts alone; check CODEWELL_REDIS_URL")
    return Finding("rate limits are shared")


async def _webhook(core: Core) -> Finding | None:
    """A rejection is advice and no failure, since anyone can cause one."""
    state = await webhook_state(core)
    if not state.configured:
        return None
    detail = f"last accepted: {state.last_accepted_at or 'never'}; {state.rejected:,} rejected"
    return Finding(detail, advice=[state.warning] if state.warning else [])


async def _watched(name: str, core: Core) -> Finding:
    """It reports a chore's last look, since that service may itself be the one that is asking."""
    trouble = core.watched[name]
    return Finding("reachable at the last look", {None: trouble} if trouble else {})


Check = Callable[[Core], Awaitable[Finding | None]]
CHECKS: dict[str, Check] = {
    "database": _database,
    "embedder": _embedder,
    "index": _index,
    "organisations": _organisations,
    "queue": _queue,
    "redis": _redis,
    "webhook": _webhook,
}


def checks_of(core: Core) -> dict[str, Check]:
    of_hosts = {host.key: partial(_host, host.key) for host in core.hosts}
    watched = {name: partial(_watched, name) for name in core.watched}
    return dict(sorted((CHECKS | of_hosts | watched).items()))
