"""The call graph, the impact of a change, and history."""

from typing import Annotated

from fastapi import APIRouter, Depends

from codewell.api.sessions import Authenticated
from codewell.model.graph import (
    DefinitionAnswer,
    DefinitionRequest,
    GraphAnswer,
    GraphRequest,
    HistoryAnswer,
    HistoryRequest,
)
from codewell.model.impact import ImpactAnswer, ImpactRequest
from codewell.model.routes import RoutesAnswer, RoutesRequest
from codewell.service.code.history import history
from codewell.service.graph.edges import definition, traverse
from codewell.service.graph.impact import impact
from codewell.service.graph.routes import routes

router = APIRouter(prefix="/api/code", tags=["graph"])


@router.get("/graph")
async def traverse_graph(session: Authenticated, request: Annotated[GraphRequest, Depends()]) -> GraphAnswer:
    """What uses a symbol, and what it uses."""
    return await traverse(session, request)


@router.get("/definition")
async def find_definition(
    session: Authenticated, request: Annotated[DefinitionRequest, Depends()]
) -> DefinitionAnswer:
    """Where the name written at a line is defined."""
    return await definition(session, request)


@router.get("/impact")
async def change_impact(session: Authenticated, request: Annotated[ImpactRequest, Depends()]) -> ImpactAnswer:
    """The symbols that a change touches, their users, and the tests to run."""
    return await impact(session, request)


@router.post("/impact")
async def change_impact_by_body(session: Authenticated, request: ImpactRequest) -> ImpactAnswer:
    """The same analysis, for a long diff."""
    return await impact(session, request)


@router.get("/routes")
async def http_routes(session: Authenticated, request: Annotated[RoutesRequest, Depends()]) -> RoutesAnswer:
    """The HTTP routes that the code declares, with their full paths and handlers."""
    return await routes(session, request)


@router.get("/history")
async def code_history(
    session: Authenticated, request: Annotated[HistoryRequest, Depends()]
) -> HistoryAnswer:
    """The commits that shaped a file, a symbol or some lines."""
    return await history(session, request)
