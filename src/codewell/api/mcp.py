"""MCP over Streamable HTTP, without sessions, so that any replica can answer any call."""

from fastapi import Request
from mcp import types
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from codewell.api.errors import error_response
from codewell.api.oauth import challenge
from codewell.api.sessions import session_of
from codewell.errors import Unauthenticated
from codewell.service.auth.connections import mcp_address
from codewell.service.core import Session
from codewell.tools.clients import Context, wants_data
from codewell.tools.registry import Registry
from codewell.tools.server import HTTP_INSTRUCTIONS, Call, answer, make_server, tool_list
from codewell.web.visits import core_of


class McpEndpoint:
    """Added as a route, since a mount would redirect `/mcp` to `/mcp/`."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        server = make_server(HTTP_INSTRUCTIONS, self._list_tools, self._call_tool)
        self.manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        resource = mcp_address(core_of(request))
        try:
            await session_of(request, resource)
        except Unauthenticated as refusal:
            response = error_response(refusal)
            if resource:  # it tells a client where to have its user sign in
                response.headers["WWW-Authenticate"] = challenge(resource)
            await response(scope, receive, send)
        else:
            await self.manager.handle_request(scope, receive, send)

    async def _list_tools(self, context: Context) -> types.ListToolsResult:
        assert context.request is not None
        return tool_list(self._registry, context.request.state.session)

    async def _call_tool(self, context: Context, asked: types.CallToolRequestParams) -> types.CallToolResult:
        assert context.request is not None
        session: Session = context.request.state.session
        call = Call(asked.name, asked.arguments or {}, wants_data(context))
        result, outcome = await answer(self._registry, session, call)
        tool = context.request.state.tool = call.tool if call.tool in self._registry.tools else "unknown"
        context.request.app.state.metrics.tool_calls.labels(tool, outcome).inc()
        return result
