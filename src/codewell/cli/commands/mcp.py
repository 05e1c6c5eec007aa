import asyncio
import os
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from codewell.settings import Settings, load_settings
from codewell.sources.git import end_running

if TYPE_CHECKING:
    from codewell.cli.stdio import Tools

app = typer.Typer()


@app.command("mcp")
def command(
    directory: Annotated[
        Path | None,
        typer.Option(help="Work in this folder. Default: the client's roots, else the current folder."),
    ] = None,
    text_only: Annotated[
        bool, typer.Option("--text-only", help="Send no structured content, so that a model reads the text.")
    ] = False,
) -> None:
    """Speak MCP on stdin and stdout, for a coding agent on this machine.

    With CODEWELL_URL and CODEWELL_TOKEN set, it offers that team server's tools, and answers here about a
    checkout that differs from the server's.
    """
    from mcp.server.stdio import stdio_server

    from codewell.cli.stdio import agent_server

    if directory:
        os.chdir(directory.expanduser())

    async def serve() -> None:
        async with _tools(load_settings()) as tools, stdio_server() as (reading, writing):
            server = agent_server(tools, Path.cwd() if directory else None, text_only=text_only)
            await server.run(reading, writing, server.create_initialization_options())
        end_running()
        os._exit(0)  # the client has gone; do not wait for a thread that is cloning or embedding

    asyncio.run(serve())


def _tools(settings: Settings) -> AbstractAsyncContextManager["Tools"]:
    if settings.url:
        from codewell.cli.relay import relayed_tools

        return relayed_tools(settings)
    from codewell.cli.stdio import local_tools

    return local_tools(settings, settings.toolsets)
