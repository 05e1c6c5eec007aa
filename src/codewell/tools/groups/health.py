from codewell.bridge.registry import Registry
from codewell.bridge.tools import Reply, tool
from codewell.service.core import Session
from codewell.service.system_health import system_health


@tool(read_only=False, open_world=True)
async def check_system_health(session: Session) -> Reply:
    """Try the database, the embedder, GitHub, the job queue and the index's lag, and say how to mend what
    fails. It opens an alert for each new problem, and resolves those that have gone."""
    attached = Registry(session.core.settings.toolsets).visible_to(session.caller)
    health = await system_health(session, len(attached))
    lines = [
        f"{'all healthy' if health.all_healthy else 'degraded'} at {health.timestamp}; {len(attached)} tools",
        *(f"{name}: {'ok' if s.healthy else 'FAILING'}, {s.detail}" for name, s in health.services.items()),
        *(f"to do: {recommendation}" for recommendation in health.recommendations),
        *(f"resolved: {alert.message}" for alert in health.alerts if alert.resolved_at),
    ]
    return Reply("\n".join(lines), health)
