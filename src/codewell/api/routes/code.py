"""Searching and reading code."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query

from codewell.api.sessions import Authenticated, Searching
from codewell.model.answers import (
    Detail,
    FileAnswer,
    FileRequest,
    Group,
    Mode,
    RelatedRequest,
    SearchAnswer,
    SearchRequest,
)
from codewell.model.graph import OutlineAnswer, OutlineRequest
from codewell.model.status import StatusAnswer, StatusRequest
from codewell.service.code.files import read
from codewell.service.code.outline import outline
from codewell.service.repos.status import status
from codewell.service.search.related import related
from codewell.service.search.search import search

router = APIRouter(prefix="/api/code", tags=["code"])


@router.get("/search")
async def search_code(
    session: Searching,
    q: str = "",
    repo: Annotated[list[str] | None, Query()] = None,
    ref: str | None = None,
    path: str | None = None,
    lang: str | None = None,
    mode: Mode = "auto",
    limit: int = 5,
    cursor: str | None = None,
    explain: bool = False,
    group: Group = "function",
    detail: Detail = "full",
) -> SearchAnswer:
    """Search by words and meaning, or list the lines that match a literal or a regex."""
    request = SearchRequest(q, repo, ref, path, lang, mode, limit, cursor, explain, group, detail)
    return await search(session, request)


@router.post("/search")
async def search_code_by_body(session: Searching, request: SearchRequest) -> SearchAnswer:
    """The same search, for long queries."""
    return await search(session, request)


@router.get("/related")
async def find_related(session: Authenticated, request: Annotated[RelatedRequest, Depends()]) -> SearchAnswer:
    """Code that resembles the code at a line."""
    return await related(session, request)


@router.get("/file")
async def read_file(session: Authenticated, request: Annotated[FileRequest, Depends()]) -> FileAnswer:
    """A file, some of its lines, or one symbol."""
    return await read(session, request)


@router.get("/outline")
async def outline_path(
    session: Authenticated, request: Annotated[OutlineRequest, Depends()]
) -> OutlineAnswer:
    """A file's symbols, or a folder's main ones."""
    return await outline(session, request)


@router.get("/status")
async def index_status(session: Authenticated, request: Annotated[StatusRequest, Depends()]) -> StatusAnswer:
    """Repositories, their commits and runs, and the files left out."""
    return await status(session, request)
