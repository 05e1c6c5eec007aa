"""Tries every configured service at once, and keeps the alerts in step with what it finds."""

import asyncio
import logging
import time
from contextlib import suppress
from dataclasses import dataclass
from types import ModuleType

from codewell.errors import CodewellError, StoreError, explain
from codewell.model.answers import timestamp
from codewell.model.discovery import modules_in
from codewell.model.server import Alert
from codewell.service import checks, repos
from codewell.service.checks import Finding
from codewell.service.core import Core, Session
from codewell.store import alerts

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


async def system_health(session: Session, tools_attached: int) -> SystemHealth:
    modules = {module.__name__.rpartition(".")[2]: module for module in modules_in(checks)}
    results = await asyncio.gather(*(_attempt(session.core, *named) for named in modules.items()))
    found = {name: (one, ms) for name, (one, ms) in zip(modules, results, strict=True) if one}
    problems = {(name, key): text for name, (one, _) in found.items() for key, text in one.problems.items()}
    visible: set[str | None] = {None}
    stored: list[Alert] = []
    with suppress(StoreError, TimeoutError):  # the database's own check reports that
        async with asyncio.timeout(CHECK_SECONDS):
            visible |= {repo.id for repo in await repos.readable(session)}
            stored = await session.core.database.write(alerts.reconcile, list(modules), problems)
    services, recommendations = {}, []
    for name, (finding, ms) in found.items():
        shown = [text for repo_id, text in finding.problems.items() if repo_id in visible]
        services[name] = ServiceHealth(not shown, shown[0] if shown else finding.detail, ms)
        recommendations += shown + finding.advice
    return SystemHealth(
        all_healthy=all(service.healthy for service in services.values()),
        services=services,
        tools_attached=tools_attached,
        recommendations=list(dict.fromkeys(recommendations)),
        alerts=[_alert_info(alert) for alert in stored if alert.repo_id in visible],
        timestamp=timestamp(time.time()),
    )


async def _attempt(core: Core, name: str, module: ModuleType) -> tuple[Finding | None, int]:
    started = time.monotonic()
    try:
        async with asyncio.timeout(CHECK_SECONDS):
            finding: Finding | None = await module.check(core)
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
