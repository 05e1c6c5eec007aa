"""What the webhook has received, and how to set it up."""

import logging
import time
from dataclasses import dataclass
from fnmatch import fnmatchcase

from sqlalchemy import Connection

from codewell.errors import Conflict
from codewell.model.answers import timestamp
from codewell.model.index import WORKING_TREE, Repo
from codewell.model.server import MISSIGNED, REJECTIONS, UNSIGNED, Delivery, Sync
from codewell.model.status import DeliveryInfo, DeliveryState, WebhookSetup, WebhookState
from codewell.service.core import Core, Session
from codewell.service.repos import catalogue
from codewell.service.sync import freshness
from codewell.service.sync.job import note_moved
from codewell.settings import comma_list
from codewell.sources.github import github_name, github_site
from codewell.sources.repository import short_ref
from codewell.store import deliveries, repos, snapshots, syncs

WEBHOOK_PATH = "/api/code/webhook"
LISTED = 50
WARN_FOR_SECONDS = 24 * 3600


async def webhook_setup(session: Session, base_url: str) -> WebhookSetup:
    """`base_url` is where the caller reached us, which CODEWELL_PUBLIC_URL overrides."""
    session.caller.require_owner("see the webhook's settings")
    core, settings = session.core, session.core.server_settings
    return WebhookSetup(
        payload_url=(settings.public_url or base_url).rstrip("/") + WEBHOOK_PATH,
        content_type="application/json",
        events=["push"],
        auto_register=comma_list(settings.auto_register),
        state=await webhook_state(core),
        deliveries=[delivery_info(one) for one in await core.database.read(deliveries.recent, LISTED)],
    )


async def webhook_state(core: Core) -> WebhookState:
    def tallies(connection: Connection) -> tuple[int, float | None, float | None]:
        return *deliveries.tally(connection, "rejected"), deliveries.tally(connection, "accepted")[1]

    rejected, rejected_at, accepted_at = await core.database.read(tallies)
    warning = None
    if rejected_at and rejected_at > max(accepted_at or 0, time.time() - WARN_FOR_SECONDS):
        warning = (
            f"the latest delivery was rejected, at {timestamp(rejected_at)}; "
            "check that GITHUB_WEBHOOK_SECRET is the secret in GitHub's webhook form"
        )
    return WebhookState(
        configured=core.server_settings.webhook_secret is not None,
        rejected=rejected,
        last_rejected_at=timestamp(rejected_at) if rejected_at else None,
        last_accepted_at=timestamp(accepted_at) if accepted_at else None,
        warning=warning,
    )


def delivery_info(received: deliveries.Received) -> DeliveryInfo:
    delivery = received.delivery
    return DeliveryInfo(
        id=delivery.guid,
        event=delivery.event,
        repo=delivery.github_name,
        ref=delivery.ref,
        commit=delivery.commit_id,
        skipped=delivery.skipped,
        received_at=timestamp(delivery.received_at),
        state=_state(delivery, received.sync),
    )


def _state(delivery: Delivery, sync: Sync | None) -> DeliveryState:
    """A run serves every request that came before it began, so those from `waiting_since` on are left."""
    if delivery.skipped:
        return "rejected" if delivery.skipped in REJECTIONS else "skipped"
    if sync and sync.requested > sync.done and delivery.received_at >= (sync.waiting_since or 0):
        return "failing" if sync.error else "queued"
    return "done"


log = logging.getLogger("codewell")


@dataclass(frozen=True)
class Push:
    github_id: int | None
    github_name: str
    default_ref: str | None
    ref: str
    commit: str
    withdraws: bool = False  # it was forced, or deleted its ref


@dataclass(frozen=True)
class Receipt:
    commit: str | None = None
    skipped: str | None = None  # why nothing was queued


async def note_rejection(core: Core, guid: str, event: str, claimed: str | None, *, is_signed: bool) -> None:
    """The sender is unknown, so the name that it claims is kept only if it is a registered repository's."""

    def record(connection: Connection) -> None:
        registered = (repo for repo in repos.list_all(connection) if repo.registered)
        repo = next((repo for repo in registered if claimed and _is_called(core, repo, claimed)), None)
        repo_id, name = (repo.id, claimed) if repo else (None, None)
        why = MISSIGNED if is_signed else UNSIGNED
        delivery = Delivery(guid, event, repo_id, name, None, None, why, time.time())
        deliveries.add_rejected(connection, delivery)

    await core.database.write(record)


async def note_other_event(core: Core, guid: str, event: str) -> Receipt:
    skipped = "ping" if event == "ping" else f"not a push event ({event or 'no X-GitHub-Event'})"

    def record(connection: Connection) -> None:
        deliveries.add(connection, Delivery(guid, event, None, None, None, None, skipped, time.time()))
        deliveries.count(connection, "accepted")

    await core.database.write(record)
    return Receipt(skipped=skipped)


async def note_push(core: Core, guid: str, push: Push) -> Receipt:
    """The work is in the database when this returns."""
    skipped = await core.database.write(_record, core, guid, push)
    core.wake_jobs()
    log.info("push", extra={"repo": push.github_name, "ref": push.ref, "delivery": guid, "skipped": skipped})
    return Receipt(push.commit, skipped)


def _record(connection: Connection, core: Core, guid: str, push: Push) -> str | None:
    repos.lock(connection)  # so that twin deliveries, registrations and renames take turns
    deliveries.count(connection, "accepted")
    outcomes: dict[str | None, str | None]  # why each repository was skipped
    if guid and deliveries.was_queued(connection, guid):
        outcomes = {None: "repeated delivery"}
    else:
        try:
            found = _repos_of(connection, core, push)
            outcomes = {repo.id: _apply(connection, core, repo, sync, push) for repo, sync in found}
        except Conflict as error:
            outcomes = {None: str(error)}
    outcomes = outcomes or {None: f"{push.github_name} is not registered"}
    for repo_id, skipped in outcomes.items():
        facts = push.github_name, push.ref, push.commit
        deliveries.add(connection, Delivery(guid, "push", repo_id, *facts, skipped, time.time()))
    return None if None in outcomes.values() else next(iter(outcomes.values()))


def _repos_of(connection: Connection, core: Core, push: Push) -> list[tuple[Repo, Sync]]:
    """By GitHub's id, which a rename keeps; by name until a first delivery has told us the id."""
    found, namesake = [], None
    for repo, sync in syncs.registered(connection):
        has_name = _is_called(core, repo, push.github_name)
        knows_ids = sync.github_id is not None and push.github_id is not None
        if sync.github_id == push.github_id if knows_ids else has_name:
            found.append((repo, sync))
        elif has_name:
            namesake = repo
    if namesake and not found:
        raise Conflict(
            f"{namesake.name} is registered under another GitHub id; if it was made anew, register it again"
        )
    return found or _register_if_allowed(connection, core, push)


def _is_called(core: Core, repo: Repo, name: str) -> bool:
    names = repo.name, github_name(repo.source, core.settings.github_api_url) or ""
    return name.lower() in map(str.lower, names)


def _register_if_allowed(connection: Connection, core: Core, push: Push) -> list[tuple[Repo, Sync]]:
    settings = core.server_settings
    if not any(fnmatchcase(push.github_name.lower(), p.lower()) for p in comma_list(settings.auto_register)):
        return []
    template = settings.auto_register_url or f"{github_site(core.settings.github_api_url)}/{{repo}}.git"
    source = template.replace("{repo}", push.github_name)
    repo = catalogue.with_source((repo for repo in repos.list_all(connection) if repo.registered), source)
    if repo is None:
        draft = catalogue.draft(core, source)
        repo = catalogue.add(connection, core, draft, push.github_name, None, registered=True)
    return [syncs.for_change(connection, repo.id)]


def _apply(connection: Connection, core: Core, repo: Repo, sync: Sync, push: Push) -> str | None:
    if push.github_id is not None and (sync.github_id, sync.github_name) != (
        push.github_id,
        push.github_name,
    ):
        syncs.change(connection, repo.id, github_id=push.github_id, github_name=push.github_name)
        if (sync.github_name or "").lower() == repo.name.lower():  # a name that an owner chose stays
            repos.rename_if_free(connection, repo.id, push.github_name)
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
