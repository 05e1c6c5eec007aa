"""Offers a team server's tools on stdio, and answers here about a checkout that the server lacks."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from typing import Any

import httpx2
from mcp import MCPError, types

from codewell.app import offered_tools
from codewell.cli.stdio import LocalTools, local_tools
from codewell.cli.team_server import Checkouts, Destination, address_of
from codewell.errors import CodewellError, Unavailable
from codewell.model.mcp import REPLY_HEADER, TEXT_ONLY
from codewell.settings import Settings
from codewell.tools.server import Call, failure

CALL_SECONDS = 300
PROTOCOL = "2025-06-18"  # a version in which a stateless server takes each call by itself


class Relay:
    def __init__(self, settings: Settings, http: httpx2.AsyncClient, stack: AsyncExitStack) -> None:
        self._settings, self._http, self._stack = settings, http, stack
        self._checkouts, self._code = Checkouts(settings), offered_tools("code")
        self._local: LocalTools | None = None
        self._opening = asyncio.Lock()

    async def listed(self) -> types.ListToolsResult:
        try:
            return types.ListToolsResult.model_validate(await self._forward("tools/list", {}))
        except CodewellError as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from error

    async def call(self, call: Call) -> types.CallToolResult:
        try:
            if call.tool in self._code.tools:
                destination = await asyncio.to_thread(self._destination, call)
                call = replace(call, arguments={**call.arguments, "repo": destination.repo})
                if destination.is_here:
                    return await (await self._local_tools()).call(call)
            params = {"name": call.tool, "arguments": call.arguments}
            result = await self._forward("tools/call", params, with_data=call.with_data)
        except (CodewellError, OSError) as error:
            return await failure(call, error)
        if not call.with_data:
            result.pop("structuredContent", None)  # a server may be older than the header
        return types.CallToolResult.model_validate(result)

    def _destination(self, call: Call) -> Destination:
        tool = self._code.tools[call.tool]
        known = call.arguments.keys() & tool.arguments.model_fields.keys()  # a newer server may take more
        given = tool.checked({name: call.arguments[name] for name in known})
        if call.tool == "read_github_file":  # GitHub answers, whatever the checkout holds
            return Destination(False, self._checkouts.name_on_server(given["repo"], call.folders))
        if call.tool == "get_index_status" and not given["repo"]:
            return Destination(False, None)
        return self._checkouts.destination(given, call.folders)

    async def _local_tools(self) -> LocalTools:
        """Opened on first use, so that a machine with no checkout needs no index."""
        async with self._opening:
            if self._local is None:
                self._local = await self._stack.enter_async_context(local_tools(self._settings, "code"))
        return self._local

    async def _forward(self, method: str, params: dict[str, Any], *, with_data: bool = True) -> Any:
        url, headers = address_of(self._settings)
        headers |= {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": PROTOCOL}
        if not with_data:
            headers[REPLY_HEADER] = TEXT_ONLY
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        try:
            body = (await self._http.post(f"{url}/mcp", json=message, headers=headers)).json()
        except (httpx2.HTTPError, ValueError) as error:
            reason = f"{url} did not answer as Codewell does ({type(error).__name__}); check CODEWELL_URL"
            raise Unavailable(reason) from error
        if "result" not in body:
            raise Unavailable(f"{url} refused: {body.get('error')}")
        return body["result"]


@asynccontextmanager
async def relayed_tools(settings: Settings) -> AsyncIterator[Relay]:
    address_of(settings)  # a wrong setting stops us at the start
    async with httpx2.AsyncClient(timeout=CALL_SECONDS) as http, AsyncExitStack() as stack:
        yield Relay(settings, http, stack)
