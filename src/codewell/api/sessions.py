"""The session that a route is given. It takes a bearer token, and never the page's cookie."""

from typing import Annotated

from fastapi import Depends, Request

from codewell.service.auth.access import authenticate
from codewell.service.core import Session
from codewell.web.visits import address_of, bearer, core_of, token_of


async def session_of(request: Request) -> Session:
    core = core_of(request)
    session = Session(core, await authenticate(core, await token_of(request)))
    request.state.session = session  # for the log, and for MCP's handlers
    return session


async def _documented(request: Request, _scheme: Annotated[object, Depends(bearer)]) -> Session:
    return await session_of(request)


Authenticated = Annotated[Session, Depends(_documented)]


async def _searching(request: Request, session: Authenticated) -> Session:
    return await session.counted_as_search(address_of(request))


Searching = Annotated[Session, Depends(_searching)]
