"""It reads its own header and body, so that even a malformed attempt is logged."""

from fastapi import APIRouter, Request

from codewell.features.agents.model import FailsafeAnswer
from codewell.features.agents.service import failsafe

router = APIRouter(tags=["operations"])


@router.post("/api/admin/failsafe-message")
async def failsafe_message(request: Request) -> FailsafeAnswer:
    """Owners: `{"command"}` is PING, STATUS, DUMP_MEMORY or RELOAD_BRIEF. It needs no tool and no model."""
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    bearer = token.strip() if scheme.lower() == "bearer" else None
    address = request.client.host if request.client else None
    return await failsafe.handle(request.app.state.core, bearer, await request.body(), address)
