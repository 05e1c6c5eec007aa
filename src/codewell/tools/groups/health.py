"""Checking that the server and what it depends on are working."""

from codewell.service.core import Session
from codewell.service.ops.health import system_health
from codewell.tools.declaration import Reply, tool


@tool(read_only=False, open_world=True)
async def check_system_health(session: Session) -> Reply:
    """Try the database, the embedder, GitHub, the job queue and the index's lag, and say how to mend what
    fails. It opens an alert for each new problem, and resolves those that have gone."""
    health = await system_health(session)
    state = "all healthy" if health.all_healthy else "degraded"
    lines = [
        f"{state} at {health.timestamp}; {health.tools_attached} tools",
        *(f"{name}: {'ok' if s.healthy else 'FAILING'}, {s.detail}" for name, s in health.services.items()),
        *(f"to do: {recommendation}" for recommendation in health.recommendations),
        *(f"resolved: {alert.message}" for alert in health.alerts if alert.resolved_at),
    ]
    return Reply("\n".join(lines), health)
