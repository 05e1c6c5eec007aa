"""What the webhook has received, and how to set it up."""

import time
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from codewell.errors import Misconfigured
from codewell.model.answers import timestamp
from codewell.model.server import REJECTIONS, Delivery, Review, Sync
from codewell.model.status import DeliveryInfo, DeliveryState, WebhookSetup, WebhookState
from codewell.service.core import Core, Session
from codewell.settings import comma_list
from codewell.store import deliveries, repos

if TYPE_CHECKING:
    from codewell.sources.hosts.base import Host

WEBHOOK_PATH = "/api/code/webhook"
LISTED = 50
WARN_FOR_SECONDS = 24 * 3600


async def webhook_setup(session: Session, base_url: str) -> WebhookSetup:
    """`base_url` is where the caller reached us, which CODEWELL_PUBLIC_URL overrides."""
    session.caller.require_owner("see the webhook's settings")
    core, settings = session.core, session.core.server_settings
    events = ["push"]
    if any(repo.followed for repo in await core.database.read(repos.list_all)):
        events.append("repository")
    if settings.review:
        events.append("pull_request")
    return WebhookSetup(
        payload_url=(settings.public_url or base_url).rstrip("/") + WEBHOOK_PATH,
        content_type="application/json",
        events=events,
        auto_register=comma_list(settings.auto_register),
        state=await webhook_state(core),
        deliveries=[delivery_info(one) for one in await core.database.read(deliveries.recent, LISTED)],
    )


async def webhook_state(core: Core) -> WebhookState:
    def tallies(connection: Connection) -> tuple[int, float | None, float | None]:
        return *deliveries.tally(connection, "rejected"), deliveries.tally(connection, "accepted")[1]

    rejected, rejected_at, accepted_at = await core.database.read(tallies)
    configured = [host for host in core.hosts if _has_secret(host)]
    warning = None
    if rejected_at and rejected_at > max(accepted_at or 0, time.time() - WARN_FOR_SECONDS):
        checks = (
            f"that {host.secret_variable} is the secret in {host.title}'s webhook form"
            for host in configured or [core.hosts.default]
        )
        warning = (
            f"the latest delivery was rejected, at {timestamp(rejected_at)}; check {', and '.join(checks)}"
        )
    return WebhookState(
        configured=bool(configured),
        rejected=rejected,
        last_rejected_at=timestamp(rejected_at) if rejected_at else None,
        last_accepted_at=timestamp(accepted_at) if accepted_at else None,
        warning=warning,
    )


def _has_secret(host: "Host") -> bool:
    try:
        return bool(host.webhook_secrets)
    except Misconfigured:  # a stored App that cannot be opened; the host's health check says so
        return False


def delivery_info(received: deliveries.Received) -> DeliveryInfo:
    delivery = received.delivery
    return DeliveryInfo(
        id=delivery.guid,
        event=delivery.event,
        repo=delivery.host_name,
        ref=delivery.ref,
        commit=delivery.commit_id,
        skipped=delivery.skipped,
        received_at=timestamp(delivery.received_at),
        state=_state(*received),
        error=received.review.error if received.review else None,
    )


def _state(delivery: Delivery, sync: Sync | None, review: Review | None) -> DeliveryState:
    """A run serves every request that came before it began, so those from `waiting_since` on are left."""
    if delivery.skipped:
        return "rejected" if delivery.skipped in REJECTIONS else "skipped"
    if review:
        return "failing" if review.error else "queued"
    if (
        delivery.commit_id
        and sync
        and sync.requested > sync.done
        and delivery.received_at >= (sync.waiting_since or 0)
    ):
        return "failing" if sync.error else "queued"
    return "done"
