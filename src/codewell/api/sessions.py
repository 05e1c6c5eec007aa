"""Who a request is from."""

from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPBearer

from codewell.service.auth.access import authenticate
from codewell.service.core import Core, Session

_bearer = HTTPBearer(auto_error=False)


async def core_of(request: Request) -> Core:
    core: Core = request.app.state.core
    return core


async def session_of(request: Request) -> Session:
    credentials = await _bearer(request)
    core = await core_of(request)
    session = Session(core, await authenticate(core, credentials.credentials if credentials else None))
    request.state.session = session  # for the log, and for MCP's handlers
    return session


async def _documented(request: Request, _scheme: Annotated[object, Depends(_bearer)]) -> Session:
    return await session_of(request)


Authenticated = Annotated[Session, Depends(_documented)]


async def _searching(request: Request, session: Authenticated) -> Session:
    return await session.counted_as_search(request.client.host if request.client else None)


Searching = Annotated[Session, Depends(_searching)]
