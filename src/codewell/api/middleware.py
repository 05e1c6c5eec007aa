"""What happens around every request."""

import logging
import re
import time
from fnmatch import fnmatchcase
from http import HTTPMethod, HTTPStatus

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from codewell.api.errors import body_too_large, error_response
from codewell.api.metrics import Metrics
from codewell.errors import InvalidInput

CLIENT_GONE = 499  # as nginx logs it
_PROBES = ("/health", "/metrics")

log = logging.getLogger("codewell")


class Observed:
    """Logs and counts a request by its route, never by its URL: a query holds code, and a link a secret."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.monotonic(), int(HTTPStatus.INTERNAL_SERVER_ERROR)

        async def note_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, note_status)
        except ClientDisconnect:
            status = CLIENT_GONE
        finally:
            self._record(scope, status, time.monotonic() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        # FastAPI notes only the routes that are its own.
        route = "/mcp" if scope["path"] == "/mcp" else getattr(scope.get("route"), "path", "unknown")
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        self._metrics.requests.labels(method, route, status).inc()
        self._metrics.request_seconds.labels(route).observe(seconds)
        state = scope.get("state", {})
        session = state.get("session")
        facts = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}
        who = {"user": session and session.caller.id, "address": (scope.get("client") or [None])[0]}
        level = logging.DEBUG if route in _PROBES and status == HTTPStatus.OK else logging.INFO
        log.log(level, "request", extra=facts | who | {"tool": state.get("tool")})


class KnownHosts:
    """`/health` is exempt, since a probe comes by address."""

    def __init__(self, app: ASGIApp, patterns: list[str]) -> None:
        self._app, self._patterns = app, patterns

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if scope["type"] == "http" and scope["path"] != "/health":
            host = re.sub(r":\d+$", "", Headers(scope=scope).get("host", "")).strip("[]").lower()
            if not any(fnmatchcase(host, pattern) for pattern in self._patterns):
                answer = error_response(InvalidInput("this host name is not in CODEWELL_ALLOWED_HOSTS"))
        await answer(scope, receive, send)


class ExplainedBodyLimit:
    """Starlette refuses a large body in plain text, and without saying what the limit is."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_replaced = False

        async def explain(message: Message) -> None:
            nonlocal is_replaced
            is_refusal = message.get("status") == HTTPStatus.REQUEST_ENTITY_TOO_LARGE
            if is_refusal and Headers(raw=message["headers"]).get("content-type", "").startswith(
                "text/plain"
            ):
                is_replaced = True
                await error_response(body_too_large(scope))(scope, receive, send)
            elif not is_replaced:
                await send(message)

        await self._app(scope, receive, explain)
