"""`mcp`, which a coding agent starts, and `setup`, which tells it to."""

import asyncio
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from codewell.app import chosen_groups
from codewell.cli import terminal
from codewell.cli.setup.clients import CLIENTS, TOKEN_VARIABLE, ClientName
from codewell.settings import load_settings

app = typer.Typer()


@app.command("mcp")
def mcp_command(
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
    from codewell.cli.stdio import serve_agent  # the MCP SDK would slow `--help`

    if directory:
        os.chdir(directory.expanduser())
    asyncio.run(serve_agent(load_settings(), Path.cwd() if directory else None, text_only=text_only))


@app.command("setup")
def setup_command(
    client: Annotated[ClientName, typer.Argument(help="The coding agent.")],
    url: Annotated[
        str | None, typer.Option(help="A team server. Default: CODEWELL_URL, else this machine alone.")
    ] = None,
    project: Annotated[
        bool, typer.Option("--project", help="Write this repository's shared file, not your own.")
    ] = False,
    http: Annotated[
        bool | None,
        typer.Option(
            "--http/--stdio",
            help="To a team server; only stdio sees your edits. Default: stdio, or HTTP with --project.",
        ),
    ] = None,
    toolsets: Annotated[
        str | None, typer.Option(help="Tool groups, by comma, or all. Without a team server.")
    ] = None,
    brief: Annotated[
        bool, typer.Option("--brief", help="For claude: start each session with the team's memory.")
    ] = False,
    only_print: Annotated[
        bool, typer.Option("--print", help="Show what would be added, and change nothing.")
    ] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take Codewell out again.")] = False,
) -> None:
    """Connect a coding agent to Codewell. The rest of its configuration is kept."""
    from codewell.cli.setup.changes import SetupRequest, needs_token, plan  # slow to load for `--help`

    if toolsets:
        chosen_groups(toolsets)
    settings = load_settings()
    request = SetupRequest(client, url or settings.url, project, toolsets, brief, remove, http)
    for file in plan(settings, request):
        if only_print and not remove:
            print(terminal.inert(f"In {file.path}:"), file=sys.stderr, flush=True)
            terminal.say(file.additions.rstrip())
        elif not file.is_changed:
            terminal.say(f"Codewell is {'not' if remove else 'already'} in {file.path}")
        elif only_print:
            terminal.say(f"Would remove Codewell from {file.path}")
        else:
            file.save()
            terminal.say(f"{'Removed Codewell from' if remove else 'Added Codewell to'} {file.path}")
    if only_print or remove:
        return
    if needs_token(settings, request):
        terminal.say(f"Set {TOKEN_VARIABLE} to your token where {CLIENTS[client].title} starts.")
    terminal.say(CLIENTS[client].check)
