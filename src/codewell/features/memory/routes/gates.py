from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from codewell.features.memory.routes import TokenOrCookie
from codewell.features.memory.service import builds

router = APIRouter(prefix="/api/gates", tags=["memory"])

# A model wrote the page. The sandbox gives it an origin of its own, without our cookies or the network.
_HEADERS = {
    "Content-Security-Policy": "sandbox allow-scripts; default-src 'none'; style-src 'unsafe-inline'; "
    "script-src 'unsafe-inline'; img-src data:; font-src data:; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "private, no-cache",
}


@router.get("/{project}/{slice_id}/artifact", response_class=HTMLResponse)
async def read_gate_artifact(session: TokenOrCookie, project: str, slice_id: str) -> HTMLResponse:
    """The page that shows what an approved slice delivered."""
    return HTMLResponse(await builds.artifact(session, project, slice_id), headers=_HEADERS)
