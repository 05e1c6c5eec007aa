"""The HTTP application with its middleware, and running it on a socket."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AbstractContextManager, asynccontextmanager, nullcontext

import uvicorn
from fastapi import FastAPI
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.cors import CORSMiddleware
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from codewell import __version__
from codewell.api.errors import answer_errors
from codewell.api.mcp import McpEndpoint
from codewell.api.metrics import Metrics
from codewell.api.middleware import ExplainedBodyLimit, KnownHosts, Observed
from codewell.api.oauth import oauth_routes
from codewell.service.core import Core
from codewell.settings import comma_list
from codewell.tools.registry import Registry
from codewell.web.html import use_folder
from codewell.web.site import Site

MAX_BODY_BYTES = 4 * 2**20  # a route that needs more says so with `max_body_size`
DRAIN_SECONDS = 15  # for requests under way at shutdown
KEEP_ALIVE_SECONDS = 75  # longer than a load balancer's, or it would reuse a connection as we close it


def make_app(
    core: Core, site: Site, tools: Registry, background: AbstractAsyncContextManager[None]
) -> FastAPI:
    """`background` lasts as long as the app runs."""
    mcp = McpEndpoint(tools)

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        async with mcp.manager.run(), background:
            yield

    app = FastAPI(title="Codewell", version=__version__, lifespan=lifespan, openapi_url=None)
    app.state.core, app.state.site, app.state.metrics = core, site, Metrics()
    answer_errors(app)
    for folder in site.folders:
        use_folder(folder)
    # First, since routes are tried in turn.
    app.router.add_route("/mcp", mcp, methods=["POST"], include_in_schema=False)  # type: ignore[arg-type]
    for router in site.routers:
        app.include_router(router)
    app.router.routes.extend(oauth_routes(core))
    _add_middleware(app, core)
    return app


def _add_middleware(app: FastAPI, core: Core) -> None:
    """From the innermost out."""
    settings = core.server_settings
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES)
    app.add_middleware(ExplainedBodyLimit)
    if origins := comma_list(settings.cors_origins):
        app.add_middleware(
            CORSMiddleware,
            allow_origins=[origin.rstrip("/") for origin in origins],
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["Retry-After"],
        )
    if settings.allowed_hosts != "*":
        app.add_middleware(KnownHosts, patterns=comma_list(settings.allowed_hosts.lower()))
    app.add_middleware(Observed, metrics=app.state.metrics)
    if proxies := comma_list(settings.trusted_proxies):
        app.add_middleware(ProxyHeadersMiddleware, trusted_hosts=proxies)


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """Uvicorn would raise the signal again afterwards, before the database is closed."""
        return nullcontext()


async def serve(
    app: FastAPI, listener: socket.socket, stopping: asyncio.Event, greet: Callable[[], Awaitable[None]]
) -> None:
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        proxy_headers=False,  # the app reads them, from trusted proxies alone
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    server = _Server(config)
    await greet()
    stop = asyncio.create_task(stopping.wait())
    stop.add_done_callback(lambda _: setattr(server, "should_exit", True))
    await server.serve([listener])
