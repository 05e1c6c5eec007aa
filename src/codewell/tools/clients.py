"""What an MCP client tells us: whether a model reads its replies, and which folders it works in."""

import logging
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from codewell.model.mcp import REPLY_HEADER, TEXT_ONLY

Context = ServerRequestContext[Any, Any]

ROOTS_SECONDS = 5

# As in clientInfo and User-Agent. Most of them show their model the structured content in place of the text.
_CODING_AGENTS = re.compile(
    r"(claude-code|codex-mcp-client|visual studio code|code - oss|vscodium|cursor-vscode|cursor|opencode)"
    r"($|[ /])",
    re.IGNORECASE,
)

log = logging.getLogger("codewell")


def wants_data(context: Context) -> bool:
    """True of a program. Without sessions, the older protocols name a client only in its User-Agent."""
    headers = context.request.headers if context.request else {}
    introduced = context.session.client_params
    names = (introduced.client_info.name if introduced else "", headers.get("user-agent", ""))
    return headers.get(REPLY_HEADER) != TEXT_ONLY and not any(map(_CODING_AGENTS.match, names))


async def roots_of(
    context: Context, call: types.CallToolRequestParams
) -> tuple[Path, ...] | types.InputRequiredResult:
    """The client's folders, or the result that makes it call again with them.

    They are asked for at every call, so a change is followed whether or not the client announces it.
    """
    offered = context.session.client_capabilities
    if offered is None or offered.roots is None:
        return ()
    if context.protocol_version in MODERN_PROTOCOL_VERSIONS:  # in which a server sends no requests
        if call.input_responses is None and call.request_state is None:
            return types.InputRequiredResult(
                input_requests={"roots": types.ListRootsRequest()}, request_state="asked"
            )
        return _folders((call.input_responses or {}).get("roots"))
    try:
        request = types.ListRootsRequest()
        return _folders(await context.session.send_request(request, types.ListRootsResult, ROOTS_SECONDS))
    except (MCPError, ValidationError) as error:
        log.warning("the client offers roots but gave none, so %s is used: %s", Path.cwd(), error)
        return ()


def _folders(listed: object) -> tuple[Path, ...]:
    """A root may be a file, or on another machine.

    If we were started in one, that is the project, and the others are folders that the agent may read.
    """
    roots = listed.roots if isinstance(listed, types.ListRootsResult) else []
    paths = (Path(url2pathname(urlsplit(str(root.uri)).path)) for root in roots)
    folders = dict.fromkeys(path if path.is_dir() else path.parent for path in paths if path.exists())
    return tuple([one for one in folders if Path.cwd().is_relative_to(one.resolve())] or folders)
