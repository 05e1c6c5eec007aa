from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse

from codewell import webhook
from codewell.service.repos.deliveries import WEBHOOK_PATH
from codewell.web.visits import core_of

router = APIRouter(tags=["repositories"])


@router.post(WEBHOOK_PATH, status_code=202, max_body_size=webhook.MAX_BODY_BYTES)
async def receive_delivery(request: Request) -> JSONResponse:
    """GitHub's push events. It takes their signature in place of a token."""
    receipt = await webhook.receive(core_of(request), request.headers, request.stream())
    if receipt.skipped or not receipt.commit:
        return JSONResponse({"ok": True, "skipped": receipt.skipped})
    return JSONResponse({"ok": True, "commit": receipt.commit[:7], "indexing": "queued"}, 202)
