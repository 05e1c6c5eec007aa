"""The OpenAPI document, and a page made from it. FastAPI's own page loads its scripts from a CDN."""

from typing import Any, NamedTuple

from fastapi import Request
from fastapi.responses import HTMLResponse, JSONResponse

from codewell.web.router import page_router
from codewell.web.visits import SignedIn

router = page_router()

_METHODS = ("get", "head", "post", "put", "patch", "delete", "options", "trace")


class Route(NamedTuple):
    method: str
    path: str
    operation: dict[str, Any]


@router.get("/openapi.json")
async def openapi_document(_visit: SignedIn, request: Request) -> JSONResponse:
    return JSONResponse(request.app.openapi())


@router.get("/docs")
async def api_reference(visit: SignedIn, request: Request) -> HTMLResponse:
    document: dict[str, Any] = request.app.openapi()
    return visit.render("api.html", groups=_grouped(document), types=document["components"]["schemas"])


def _grouped(document: dict[str, Any]) -> dict[str, list[Route]]:
    """By tag, and then by path and method."""
    groups: dict[str, list[Route]] = {}
    for path, operations in sorted(document["paths"].items()):
        for method in sorted(operations, key=_METHODS.index):
            tag = operations[method].get("tags", ["other"])[0]
            groups.setdefault(tag, []).append(Route(method.upper(), path, operations[method]))
    return dict(sorted(groups.items()))
