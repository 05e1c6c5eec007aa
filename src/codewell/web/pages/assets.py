"""Styles, scripts and icons."""

from pathlib import PurePath

from fastapi import Response

from codewell.errors import NotFound
from codewell.web.html import static_files
from codewell.web.router import page_router

router = page_router()

_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@router.get("/static/{name}")
async def static_file(name: str) -> Response:
    if name not in static_files:
        raise NotFound("there is no such file")
    headers = {"Cache-Control": "public, max-age=31536000, immutable"}
    return Response(static_files[name], media_type=_TYPES[PurePath(name).suffix], headers=headers)
