"""Turns a delivery into work. It is only a hint: the work asks the host or the remote what is true."""

import logging
import time
from dataclasses import dataclass
from fnmatch import fnmatchcase

from sqlalchemy import Connection

from codewell.errors import Conflict
from codewell.model.hosts import Hint, ListingChange, PullRequestChange, Push
from codewell.model.index import WORKING_TREE, Repo
from codewell.model.server import MISSIGNED, UNSIGNED, Delivery, Sync
from codewell.service.core import Core
from codewell.service.repos import catalogue
from codewell.service.sync import freshness
from codewell.service.sync.job import note_moved
from codewell.settings import comma_list
from codewell.sources.hosts.base import Host
from codewell.sources.repository import short_ref
from codewell.store import deliveries, orgs, repos, reviews, snapshots, syncs

log = logging.getLogger("codewell")

Outcomes = dict[str | None, str | None]  # by repository id, why it was skipped


@dataclass(frozen=True)
class Receipt:
    commit: str | None = None
    skipped: str | None = None  # why nothing was queued


async def note_rejection(
    core: Core, host: Host, guid: str, event: str, claimed: str | None, *, is_signed: bool
) -> None:
    """The sender is unknown, so the name that it claims is kept only if it is a registered repository's."""

    def record(connection: Connection) -> None:
        registered = (repo for repo in repos.list_all(connection) if repo.registered)
        repo = next((repo for repo in registered if claimed and _is_called(host, repo, claimed)), None)
        repo_id, name = (repo.id, claimed) if repo else (None, None)
        why = MISSIGNED if is_signed else UNSIGNED
        delivery = Delivery(guid, event, repo_id, name, None, None, why, time.time())
        deliveries.add_rejected(connection, delivery)

    await core.database.write(record)


async def note_delivery(core: Core, host: Host, guid: str, event: str, hint: Hint | None) -> Receipt:
    """The work is in the database when this returns."""
    skipped = await core.database.write(_record, core, host, guid, event, hint)
    core.wake_jobs()
    if not isinstance(hint, Push):
        return Receipt(skipped=skipped)
    log.info("push", extra={"repo": hint.repo_name, "ref": hint.ref, "delivery": guid, "skipped": skipped})
    return Receipt(hint.commit, skipped)


def _record(
    connection: Connection, core: Core, host: Host, guid: str, event: str, hint: Hint | None
) -> str | None:
    repos.lock(connection)  # so that twin deliveries, registrations and renames take turns
    deliveries.count(connection, "accepted")
    outcomes: Outcomes
    if hint is None:
        outcomes = {None: "ping" if event == "ping" else f"not a push event ({event or 'it has no name'})"}
    elif guid and deliveries.was_queued(connection, guid):
        outcomes = {None: "repeated delivery"}
    else:
        try:
            outcomes = _act_on(connection, core, host, hint)
        except Conflict as error:
            outcomes = {None: str(error)}
    name = hint.repo_name if hint else None
    ref, commit = (hint.ref, hint.commit) if isinstance(hint, Push) else (None, None)
    if isinstance(hint, PullRequestChange):
        ref = f"#{hint.number}"
    for repo_id, skipped in outcomes.items():
        deliveries.add(connection, Delivery(guid, event, repo_id, name, ref, commit, skipped, time.time()))
    return None if None in outcomes.values() else next(iter(outcomes.values()))


def _act_on(connection: Connection, core: Core, host: Host, hint: Hint) -> Outcomes:
    if isinstance(hint, ListingChange):
        return _listing_change(connection, host, hint)
    if isinstance(hint, PullRequestChange):
        found = _repos_of(connection, host, hint)
        outcomes: Outcomes = {repo.id: _pull_request(connection, core, host, repo, hint) for repo, _ in found}
    else:
        is_listed_again = _list_again_if_new(connection, host, hint)
        found = _repos_of(connection, host, hint, may_be_new=is_listed_again)
        if not found and is_listed_again:
            return {None: None}
        found = found or _register_if_allowed(connection, core, host, hint)
        outcomes = {repo.id: _push(connection, core, host, repo, sync, hint) for repo, sync in found}
    return outcomes or {None: f"{hint.repo_name} is not registered"}


def _repos_of(
    connection: Connection, host: Host, hint: Push | PullRequestChange, *, may_be_new: bool = False
) -> list[tuple[Repo, Sync]]:
    """By the host's id, which a rename keeps; by name until a listing or a delivery has told us the id."""
    found, namesake = [], None
    for repo, sync in syncs.registered(connection):
        if repo.host not in (None, host.key):
            continue
        known_id = repo.host_id if repo.host else sync.host_id if sync.host == host.key else None
        has_name = _is_called(host, repo, hint.repo_name)
        knows_ids = known_id is not None and hint.repo_id is not None
        if known_id == hint.repo_id if knows_ids else has_name:
            found.append((repo, sync))
        elif has_name:
            namesake = repo
    if namesake and not found and not may_be_new:
        raise Conflict(
            f"{namesake.name} is registered under another {host.title} id; "
            "if it was made anew, register it again"
        )
    return found


def _is_called(host: Host, repo: Repo, name: str) -> bool:
    return name.lower() in (repo.name.lower(), (host.name_of(repo.source) or "").lower())


def _listing_change(connection: Connection, host: Host, change: ListingChange) -> Outcomes:
    repo = repos.at_host(connection, host.key, change.repo_id)
    if repo and change.is_private and repo.visibility == "public":  # closing need not wait for the listing
        repos.change(connection, repo.id, visibility="private")
    concerned = [
        org
        for org in orgs.list_all(connection)
        if org.host == host.key
        and (not change.repo_name or org.holds(change.repo_name) or (repo and repo.org_id == org.id))
    ]
    for org in concerned:
        orgs.request_listing(connection, org.id)
    return {repo.id if repo else None: None if concerned else "its organisation is not followed"}


def _list_again_if_new(connection: Connection, host: Host, push: Push) -> bool:
    """A push may be the first news of a repository, or of its new name."""
    repo = repos.at_host(connection, host.key, push.repo_id)
    if repo and host.name_of(repo.source) == push.repo_name:
        return False
    concerned = [
        org
        for org in orgs.list_all(connection)
        if org.host == host.key and (org.wants_name(push.repo_name) or (repo and repo.org_id == org.id))
    ]
    for org in concerned:
        orgs.request_listing(connection, org.id)
    return bool(concerned)


def _register_if_allowed(
    connection: Connection, core: Core, host: Host, push: Push
) -> list[tuple[Repo, Sync]]:
    settings, name = core.server_settings, push.repo_name
    is_allowed = any(fnmatchcase(name.lower(), one.lower()) for one in comma_list(settings.auto_register))
    if not is_allowed or host is not core.hosts.default:  # a namesake on another host may be anyone's
        return []
    template = settings.auto_register_url
    source = template.replace("{repo}", name) if template else host.clone_url(name)
    repo = catalogue.with_source((repo for repo in repos.list_all(connection) if repo.registered), source)
    if repo is None:
        repo = catalogue.add(connection, core, catalogue.draft(core, source), name, None, registered=True)
    return [syncs.for_change(connection, repo.id)]


def _pull_request(
    connection: Connection, core: Core, host: Host, repo: Repo, change: PullRequestChange
) -> str | None:
    if not host.name_of(repo.source):
        return f"{repo.name} is not cloned from {host.title}"
    if not core.server_settings.reviews(repo.name):
        return f"CODEWELL_REVIEW does not name {repo.name}"
    reviews.request(connection, repo.id, change.number)
    return None


def _push(connection: Connection, core: Core, host: Host, repo: Repo, sync: Sync, push: Push) -> str | None:
    _note_identity(connection, core, host, repo, sync, push)
    held = {ref.name: ref for ref, _ in snapshots.refs_of(connection, [repo.id])}
    if repo.default_ref == WORKING_TREE:
        checked_out = held[WORKING_TREE].label if WORKING_TREE in held else None
        concerns_default = push.ref == push.default_ref or short_ref(push.ref) == checked_out
    else:
        has_new_default = not repo.pinned and push.default_ref not in (None, repo.default_ref)
        concerns_default = repo.default_ref not in held or has_new_default
    if concerns_default or freshness.is_tracked(core, repo, sync, push.ref):
        syncs.request(connection, repo.id)
        return None
    if push.ref in held:
        note_moved(connection, core, held[push.ref])
    if push.withdraws or push.ref in held:  # a run withdraws the commits that no ref reaches any more
        syncs.request(connection, repo.id)
    return f"{push.ref} is not tracked"


def _note_identity(
    connection: Connection, core: Core, host: Host, repo: Repo, sync: Sync, push: Push
) -> None:
    """For one that no listing has vouched for. A namesake's push, from another host, says nothing of it."""
    located = core.hosts.locate(repo.source)
    its_host = located[0].key if located else sync.host or host.key
    is_news = (sync.host_id, sync.host_name) != (push.repo_id, push.repo_name)
    if repo.host or its_host != host.key or push.repo_id is None or not is_news:
        return
    syncs.change(connection, repo.id, host=host.key, host_id=push.repo_id, host_name=push.repo_name)
    if (sync.host_name or "").lower() == repo.name.lower():  # a name that an owner chose stays
        repos.rename_if_free(connection, repo.id, push.repo_name)
