"""The registry as an MCP server, for stdio and for HTTP.

It is the SDK's low-level server, because the registry must also serve callers that do not speak MCP,
hide tools by role, and refuse unknown arguments.
"""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from mcp import types
from mcp.server.lowlevel import Server

from codewell import __version__
from codewell.errors import CodewellError, explain
from codewell.service.core import Session
from codewell.tools.budget import fitted
from codewell.tools.clients import Context
from codewell.tools.declaration import Reply
from codewell.tools.registry import Registry

_USES = """\
- To find where something is done, or what raised an error, use search_code before grep: describe it, \
name it, or paste the message or stack trace. For every occurrence of a string, use mode exact or regex.
- To learn who calls a function, or what it calls, use traverse_code_graph: grep matches names, not symbols.
- Before you call a change done, analyze_change_impact says what it breaks and which tests to run.
- Use outline_code to see a file or folder's shape, and read_code to read one symbol instead of a whole file.
Each answer names its commit. Heed its warnings: they say when it is stale, partial or a weak match."""
STDIO_INSTRUCTIONS = f"""\
Codewell answers from an index of the code that follows every saved edit and push. \
Leave out repo to ask about the working tree that you are in.
{_USES}"""
HTTP_INSTRUCTIONS = f"""\
Codewell answers from a server's index of the code, which follows every push. It cannot see your working \
tree: read the files that you have changed yourself, and give analyze_change_impact the output of git diff \
as diff.
{_USES}"""

log = logging.getLogger("codewell")


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict[str, Any] = field(default_factory=dict)
    with_data: bool = False  # the reply has structured content beside its text
    folders: tuple[Path, ...] = ()  # where a client on this machine works


def make_server(
    instructions: str,
    list_tools: Callable[[Context], Awaitable[types.ListToolsResult]],
    call_tool: Callable[
        [Context, types.CallToolRequestParams], Awaitable[types.CallToolResult | types.InputRequiredResult]
    ],
) -> Server[Any]:
    return Server(
        "codewell",
        version=__version__,
        instructions=instructions,
        # No tool takes an argument as a header. Unless told so, the SDK lists all tools before each call.
        get_tool_input_schema=lambda _name: None,
        on_list_tools=lambda context, _page: list_tools(context),
        on_call_tool=call_tool,
    )


def tool_list(registry: Registry, session: Session) -> types.ListToolsResult:
    return types.ListToolsResult(
        tools=[
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=tool.schema,
                annotations=types.ToolAnnotations(
                    read_only_hint=tool.read_only,
                    destructive_hint=tool.destructive,
                    open_world_hint=tool.open_world,
                ),
            )
            for tool in registry.visible_to(session.caller)
        ]
    )


async def answer(registry: Registry, session: Session, call: Call) -> tuple[types.CallToolResult, str]:
    """The result, and `ok` or its error's code."""
    try:
        reply = await registry.call(session, call.tool, call.arguments, with_data=call.with_data)
    except Exception as error:
        if not isinstance(error, CodewellError):
            log.exception("the tool %s failed", call.tool)
        return await failure(call, error), explain(error).code
    return _result(call, reply, failed=False), "ok"


async def failure(call: Call, error: Exception) -> types.CallToolResult:
    """As a result, so that the model reads it."""
    known = explain(error)
    reply = Reply(str(known), {"error": str(known), "code": known.code, **known.details})
    return _result(call, await fitted(reply, with_data=call.with_data), failed=True)


def _result(call: Call, reply: Reply, *, failed: bool) -> types.CallToolResult:
    result = types.CallToolResult(content=[types.TextContent(type="text", text=reply.text)], is_error=failed)
    if call.with_data:
        result.structured_content = msgspec.json.decode(msgspec.json.encode(reply.data))
    return result
