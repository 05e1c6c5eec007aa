"""The MCP server of a coding agent on this machine. Its tools answer from here, or from a team server."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

import httpx2
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from codewell.app import beside_an_agent, offered_tools, open_core
from codewell.cli.team_server import Beside, Checkouts, Destination, address_of
from codewell.errors import CodewellError, Unavailable
from codewell.model.mcp import REPLY_HEADER, TEXT_ONLY
from codewell.service.callers import LOCAL_USER
from codewell.service.core import Session
from codewell.settings import Settings
from codewell.sources.git import end_running
from codewell.tools.clients import Context, roots_of, wants_data
from codewell.tools.registry import Registry
from codewell.tools.server import STDIO_INSTRUCTIONS, Call, answer, failure, make_server, tool_list

CALL_SECONDS = 300
PROTOCOL = "2025-06-18"  # a version in which a stateless server takes each call by itself


class Tools(Protocol):
    async def listed(self) -> types.ListToolsResult: ...

    async def call(self, call: Call) -> types.CallToolResult: ...


@dataclass(frozen=True)
class LocalTools:
    registry: Registry
    session: Session

    async def listed(self) -> types.ListToolsResult:
        return tool_list(self.registry, self.session)

    async def call(self, call: Call) -> types.CallToolResult:
        return (await answer(self.registry, replace(self.session, folders=call.folders), call))[0]


@asynccontextmanager
async def local_tools(settings: Settings, toolsets: str) -> AsyncIterator[LocalTools]:
    registry = offered_tools(toolsets)
    async with open_core(settings) as base, beside_an_agent(base) as core:
        yield LocalTools(registry, Session(core, LOCAL_USER))


class Relay:
    """Offers a team server's tools, and answers here about a checkout that the server lacks."""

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
                call = replace(call, arguments={**call.arguments, **destination.fields})
                if destination.is_here:
                    tools = await self._local_tools()
                    team = Beside(self._settings, self._checkouts, destination.rest)
                    return await replace(tools, session=replace(tools.session, team=team)).call(call)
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


def agent_server(tools: Tools, directory: Path | None = None, *, text_only: bool = False) -> Server[Any]:
    """It works in `directory`, else in the client's roots, else in the folder where it was started."""

    async def call_tool(
        context: Context, asked: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        folders = (directory,) if directory else await roots_of(context, asked)
        if isinstance(folders, types.InputRequiredResult):
            return folders
        arguments = dict(asked.arguments or {})
        if folders and "repo" in arguments:
            arguments["repo"] = _from_folder(folders[0], arguments["repo"])
        return await tools.call(Call(asked.name, arguments, not text_only and wants_data(context), folders))

    return make_server(STDIO_INSTRUCTIONS, lambda _context: tools.listed(), call_tool)


def _from_folder(folder: Path, repo: object) -> object:
    """`.` is the agent's folder, wherever its client started us."""
    if isinstance(repo, list):
        return [_from_folder(folder, one) for one in repo]
    is_relative = isinstance(repo, str) and repo.partition("/")[0] in (".", "..")
    return str(folder / str(repo)) if is_relative else repo


async def serve_agent(settings: Settings, directory: Path | None, *, text_only: bool) -> None:
    """Until the client goes, and then ends the process."""
    offered = relayed_tools(settings) if settings.url else local_tools(settings, settings.toolsets)
    async with offered as tools, stdio_server() as (reading, writing):
        server = agent_server(tools, directory, text_only=text_only)
        await server.run(reading, writing, server.create_initialization_options())
    end_running()
    os._exit(0)  # do not wait for a thread that is cloning or embedding
