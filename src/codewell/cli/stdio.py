"""The MCP server of a coding agent on this machine, and the tools that it answers with from here."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from mcp import types
from mcp.server.lowlevel import Server

from codewell.app import beside_an_agent, offered_tools, open_core
from codewell.service.callers import LOCAL_USER
from codewell.service.core import Session
from codewell.settings import Settings
from codewell.tools.clients import Context, roots_of, wants_data
from codewell.tools.registry import Registry
from codewell.tools.server import STDIO_INSTRUCTIONS, Call, answer, make_server, tool_list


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
