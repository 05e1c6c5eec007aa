"""Following organisations: adding, listing, syncing and removing them, and the chore that polls them."""

import asyncio
import re
import secrets
import time
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from typing import Literal

from sqlalchemy import Connection

from codewell.errors import InvalidInput, NotFound
from codewell.model.answers import timestamp
from codewell.model.hosts import Owner
from codewell.model.index import Repo
from codewell.model.orgs import (
    AddOrgRequest,
    Org,
    OrgInfo,
    OrgList,
    RemovedOrg,
    RemoveOrgRequest,
    SyncOrgsRequest,
)
from codewell.model.people import Event
from codewell.model.server import Sync
from codewell.service.auth.stored_apps import load_stored_apps
from codewell.service.core import Core, Session
from codewell.service.hosts.listing import list_orgs as list_at_host
from codewell.service.hosts.reconciling import reconcile
from codewell.service.repos.catalogue import about
from codewell.service.sync.chores import every, job_boundary
from codewell.service.sync.updates import Forgotten
from codewell.settings import comma_list
from codewell.sources.hosts.base import Host
from codewell.store import audit, orgs, repos, syncs

LOOK_EVERY_SECONDS = 1
MAX_PATTERNS = 1000

_PATTERN = re.compile(r"[\w./*?\[\]!-]{1,300}", re.ASCII)


async def add_org(session: Session, request: AddOrgRequest) -> OrgInfo:
    """Follows it, or replaces its filters. Returns when its repositories are registered."""
    session.caller.require_owner("follow an organisation")
    core = session.core
    filters = {
        "include": _checked_patterns("include", request.include),
        "exclude": _checked_patterns("exclude", request.exclude),
        "forks": request.forks,
        "archived": request.archived,
    }
    await load_stored_apps(core)
    with about("org"):
        host, name = _read_name(core, request.org)
        owner = await asyncio.to_thread(host.api().owner, name)
    org = await core.database.write_durably(_store, session, host, owner, filters)
    await _list_now(core, [org], prune=False)
    if not (described := await _describe(core, [org.id])):
        raise NotFound(f"{org.label} has been removed")
    return described[0]


async def list_orgs(session: Session, _request: None = None) -> OrgList:
    session.caller.require_owner("see the organisations")
    return OrgList(await _describe(session.core))


async def sync_orgs(session: Session, request: SyncOrgsRequest) -> OrgList:
    """Lists them now, and returns when their repositories are registered."""
    session.caller.require_owner("sync an organisation")
    core = session.core
    chosen = [await _followed(core, request.org)] if request.org else await core.database.read(orgs.list_all)
    await _list_now(core, chosen, prune=request.prune)
    return OrgList(await _describe(core, [org.id for org in chosen]))


async def remove_org(session: Session, request: RemoveOrgRequest) -> RemovedOrg:
    """Its repositories go too, but for those that were added by hand or that another followed group holds."""
    session.caller.require_owner("stop following an organisation")
    core, org = session.core, await _followed(session.core, request.org)

    def remove(connection: Connection) -> Forgotten:
        forgotten, known = Forgotten(), repos.list_for_change(connection)
        orgs.remove(connection, org.id)
        others = [other for other in orgs.list_all(connection) if other.host == org.host]
        for repo in (repo for repo in known if repo.org_id == org.id):
            name = core.hosts[org.host].name_of(repo.source) or ""
            if heir := next((other for other in others if other.wants_name(name)), None):
                repos.change(connection, repo.id, org_id=heir.id)
                orgs.request_listing(connection, heir.id)  # its other filters may not want it
            elif not request.keep and not repo.kept:
                forgotten.withdraw(connection, repo)
        audit.add(connection, Event(session.caller.id, "org removed", org.label))
        return forgotten

    forgotten = await core.database.write_durably(remove)
    await forgotten.erase(core)
    return RemovedOrg(org.label, [repo.name for repo in forgotten.repos])


async def follow_orgs(core: Core) -> None:
    """Lists each after a delivery about it, after a failure's back-off, and at each poll."""

    async def list_due(host: Host) -> None:
        with job_boundary("listing organisations"):
            async with core.database.try_lock(_lock(host)) as held:
                if held and (due := await _due(core, host)):  # another process may have been first
                    await _sync(core, host, due, prune=False)

    async def look() -> None:
        await load_stored_apps(core)
        for key in {org.host for org in await core.database.read(orgs.list_all) if _is_due(core, org)}:
            core.tasks.once(("orgs", key), partial(list_due, core.hosts[key]))

    await every(LOOK_EVERY_SECONDS, "looking at organisations", look)


async def _due(core: Core, host: Host) -> list[str]:
    followed = await core.database.read(orgs.list_all)
    return [org.id for org in followed if org.host == host.key and _is_due(core, org)]


def _is_due(core: Core, org: Org) -> bool:
    now = time.time()
    is_old = org.listed_at is None or now >= org.listed_at + core.settings.poll_seconds
    return now >= org.retry_at and (org.requested > org.done or org.failures > 0 or is_old)


async def _list_now(core: Core, chosen: list[Org], *, prune: bool) -> None:
    """A server answers within its patience, and the listing goes on."""

    async def work() -> None:
        for host in core.hosts:
            if ids := [org.id for org in chosen if org.host == host.key]:
                async with core.database.lock(_lock(host)):
                    await _sync(core, host, ids, prune=prune)

    for org in chosen:  # so that it shows as being listed while it waits for its turn
        await core.database.write(orgs.request_listing, org.id)
    with suppress(TimeoutError):
        async with asyncio.timeout(core.patience):
            await asyncio.shield(core.tasks.once(("listing", secrets.token_hex()), work))


async def _sync(core: Core, host: Host, org_ids: Collection[str], *, prune: bool) -> None:
    """The caller holds the host's lock, so that whoever writes last has asked the host last."""
    listings = await list_at_host(core, host, org_ids, prune=prune)
    forgotten = await core.database.write_durably(reconcile, core, host, listings)
    core.wake_jobs()
    await forgotten.erase(core)


def _lock(host: Host) -> str:
    return f"orgs:{host.key}"


def _store(
    connection: Connection, session: Session, host: Host, owner: Owner, filters: dict[str, object]
) -> Org:
    repos.lock(connection)
    same = (org for org in orgs.list_all(connection) if (org.host, org.host_id) == (host.key, owner.id))
    if (org := next(same, None)) is None:
        org = Org(secrets.token_hex(8), host.key, owner.id, owner.name, [], [], False, False, time.time())
        orgs.add(connection, org)
    orgs.change(connection, org.id, **filters)
    detail = ", ".join(f"{name}: {value}" for name, value in filters.items() if value)
    audit.add(connection, Event(session.caller.id, "org followed", org.label, detail))
    return org


def _read_name(core: Core, given: str) -> tuple[Host, str]:
    """`github:acme`, or the address of its page."""
    given = given.strip()
    for host in core.hosts:
        for prefix in (f"{host.key}:", f"{host.site}/orgs/", f"{host.site}/groups/", f"{host.site}/"):
            name = given[len(prefix) :].strip("/")
            if given.lower().startswith(prefix.lower()) and host.owner_name.fullmatch(name):
                return host, name
    forms = " or ".join(f"{host.key}:NAME" for host in core.hosts)
    raise InvalidInput(f"{given[:80]!r} names no organisation; give {forms}")


async def _followed(core: Core, given: str) -> Org:
    host, name = _read_name(core, given)
    followed = await core.database.read(orgs.list_all)
    if org := next((one for one in followed if one.label.lower() == f"{host.key}:{name}".lower()), None):
        return org
    raise NotFound(f"{host.key}:{name} is not followed; `codewell org list` shows those that are")


def _checked_patterns(field: str, given: list[str]) -> list[str]:
    patterns = list(dict.fromkeys(pattern for one in given for pattern in comma_list(one)))
    if len(patterns) > MAX_PATTERNS:
        raise InvalidInput(f"give at most {MAX_PATTERNS:,} patterns", {"field": field})
    for pattern in patterns:
        if not _PATTERN.fullmatch(pattern):
            raise InvalidInput(
                f"{pattern[:80]!r} is not a pattern of names, such as `shop` or `web-*`", {"field": field}
            )
    return patterns


async def _describe(core: Core, chosen: Collection[str] | None = None) -> list[OrgInfo]:
    def read(connection: Connection) -> list[OrgInfo]:
        registered = syncs.registered(connection)
        return [
            _info(core, org, [pair for pair in registered if pair[0].org_id == org.id])
            for org in orgs.list_all(connection)
            if chosen is None or org.id in chosen
        ]

    return await core.database.read(read)


def _info(core: Core, org: Org, registered: list[tuple[Repo, Sync]]) -> OrgInfo:
    host = core.hosts[org.host]
    state: Literal["listing", "importing", "current", "failing"] = "current"
    if org.requested > org.done and not (org.failures and org.retry_at > time.time()):
        state = "listing"
    elif org.error:
        state = "failing"
    elif any(sync.synced_at is None and not sync.error for _, sync in registered):
        state = "importing"
    advice = []
    if not host.credentials:
        advice.append(f"only public repositories can be seen; for the others, set {host.token_variable}")
    if org.listed and not registered and state == "current":
        advice.append("following it adds no repository; check its filters")
    return OrgInfo(
        org=org.label,
        url=f"{host.site}/{org.name}",
        include=org.include,
        exclude=org.exclude,
        forks=org.forks,
        archived=org.archived,
        state=state,
        listed=org.listed,
        repos=len(registered),
        indexed=sum(sync.synced_at is not None for _, sync in registered),
        failing=sum(sync.error is not None for _, sync in registered),
        listed_at=timestamp(org.listed_at) if org.listed_at else None,
        error=org.error,
        warnings=[*org.warnings, *advice],
    )
