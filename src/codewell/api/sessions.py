"""The session that a route is given. It takes a bearer token, and never the page's cookie."""

from typing import Annotated

from fastapi import Depends, Request

from codewell.errors import Unauthenticated
from codewell.service.auth.access import authenticate
from codewell.service.core import Session
from codewell.web.visits import address_of, bearer, core_of, token_of


async def session_of(request: Request, audience: str | None = None) -> Session:
    core = core_of(request)
    session = Session(core, await authenticate(core, await token_of(request), audience))
    request.state.session = session  # for the log, and for MCP's handlers
    return session


async def _documented(request: Request, _scheme: Annotated[object, Depends(bearer)]) -> Session:
    return await session_of(request)


Authenticated = Annotated[Session, Depends(_documented)]


async def _searching(request: Request, _scheme: Annotated[object, Depends(bearer)]) -> Session:
    try:
        session = await session_of(request)
    except Unauthenticated:
        await core_of(request).limiter().count_strangers_search(address_of(request))
        raise
    return await session.counted_as_search()


Searching = Annotated[Session, Depends(_searching)]
