"""Whether the server can answer, and is keeping up. Anyone may ask, so it names no repository."""

import asyncio
import logging
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from codewell.errors import CodewellError, StoreError, explain
from codewell.model.answers import timestamp
from codewell.model.server import Alert
from codewell.service.core import Core, Session
from codewell.service.ops.checks import Check, Finding, checks_of
from codewell.service.repos import catalogue
from codewell.service.sync import freshness, updates
from codewell.store import alerts, snapshots, syncs

DATABASE_SECONDS = 5


@dataclass(frozen=True)
class DatabaseHealth:
    ok: bool
    kind: str


@dataclass(frozen=True)
class PartHealth:
    ok: bool


@dataclass(frozen=True)
class Health:
    status: Literal["ok", "degraded"]
    db: DatabaseHealth
    index: PartHealth | None = None  # these two are unknown without the database
    embedder: PartHealth | None = None
    letta: PartHealth | None = None  # None unless an agent lives there


async def health(core: Core) -> Health:
    try:
        async with asyncio.timeout(DATABASE_SECONDS):
            states = await core.database.read(syncs.registered)
            held = await core.database.read(snapshots.refs_of, [repo.id for repo, _ in states])
    except (StoreError, TimeoutError):
        return Health("degraded", DatabaseHealth(False, core.database.kind))
    keeps_up = not any(freshness.is_in_trouble(core, freshness.sync_info(core, *state)) for state in states)
    embeds = not any(one.embed_error and updates.lacks_vectors(core, one) for _, one in held)
    outside = core.watched
    return Health(
        "ok" if keeps_up and embeds and not any(outside.values()) else "degraded",
        DatabaseHealth(True, core.database.kind),
        PartHealth(keeps_up),
        PartHealth(embeds),
        PartHealth(not outside["letta"]) if "letta" in outside else None,
    )


CHECK_SECONDS = 5

log = logging.getLogger("codewell")


@dataclass(frozen=True)
class ServiceHealth:
    healthy: bool
    detail: str
    ms: int


@dataclass(frozen=True)
class AlertInfo:
    service: str
    message: str
    opened_at: str
    resolved_at: str | None


@dataclass(frozen=True)
class SystemHealth:
    all_healthy: bool
    services: dict[str, ServiceHealth]
    tools_attached: int
    recommendations: list[str]
    alerts: list[AlertInfo]  # those that are open, and those that this check resolved
    timestamp: str


async def system_health(session: Session) -> SystemHealth:
    checks = checks_of(session.core)
    results = await asyncio.gather(*(_attempt(session.core, *named) for named in checks.items()))
    found = {name: (one, ms) for name, (one, ms) in zip(checks, results, strict=True) if one}
    problems = {(name, key): text for name, (one, _) in found.items() for key, text in one.problems.items()}
    visible: set[str | None] = {None}
    stored: list[Alert] = []
    with suppress(StoreError, TimeoutError):  # the database's own check reports that
        async with asyncio.timeout(CHECK_SECONDS):
            visible |= {repo.id for repo in await catalogue.readable(session)}
            stored = await session.core.database.write(alerts.reconcile, problems)
    services, recommendations = {}, []
    for name, (finding, ms) in found.items():
        shown = [text for repo_id, text in finding.problems.items() if repo_id in visible]
        services[name] = ServiceHealth(not shown, shown[0] if shown else finding.detail, ms)
        recommendations += shown + finding.advice
    return SystemHealth(
        all_healthy=all(service.healthy for service in services.values()),
        services=services,
        tools_attached=session.core.count_tools(session.caller),
        recommendations=list(dict.fromkeys(recommendations)),
        alerts=[_alert_info(alert) for alert in stored if alert.repo_id in visible],
        timestamp=timestamp(time.time()),
    )


async def _attempt(core: Core, name: str, check: Check) -> tuple[Finding | None, int]:
    started = time.monotonic()
    try:
        async with asyncio.timeout(CHECK_SECONDS):
            finding: Finding | None = await check(core)
    except TimeoutError:
        finding = Finding("", {None: f"{name} did not answer in {CHECK_SECONDS} s"})
    except Exception as error:
        if not isinstance(error, CodewellError):
            log.exception("the %s check failed", name)
        finding = Finding("", {None: str(explain(error))})
    return finding, round((time.monotonic() - started) * 1000)


def _alert_info(alert: Alert) -> AlertInfo:
    resolved_at = timestamp(alert.resolved_at) if alert.resolved_at else None
    return AlertInfo(alert.service, alert.message, timestamp(alert.opened_at), resolved_at)
