"""What an operator's probes and dashboards read."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from codewell.api.sessions import Authenticated
from codewell.service.ops.health import Health, health
from codewell.service.ops.metrics import measure
from codewell.web.visits import core_of

router = APIRouter(tags=["operations"])


@router.get("/health")
async def check_health(request: Request, response: Response) -> Health:
    """Needs no token, and names no repository. 503 without the database."""
    found = await health(core_of(request))
    response.status_code = 200 if found.db.ok else 503
    return found


@router.get("/metrics", response_class=PlainTextResponse)
async def read_metrics(session: Authenticated, request: Request) -> Response:
    """For Prometheus. It covers the repositories that the token may read."""
    exposition = request.app.state.metrics.exposition(await measure(session))
    return Response(exposition, media_type=CONTENT_TYPE_PLAIN_0_0_4)
