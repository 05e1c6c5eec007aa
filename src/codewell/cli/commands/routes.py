"""`routes`: the ways in over HTTP."""

from typing import Annotated

import typer

from codewell.cli import terminal
from codewell.cli.arguments import JsonOption, RefOption, RepoOption
from codewell.cli.use_cases import ask_about_code
from codewell.model.routes import RoutesAnswer, RoutesRequest
from codewell.service.graph.routes import routes
from codewell.tools.routes_text import handler_of, routes_text

app = typer.Typer()

_MAX_COLUMN = 60


@app.command("routes")
def routes_command(
    match: Annotated[
        str,
        typer.Argument(help="A request such as 'GET /orders/7', or part of a path, handler or file name."),
    ] = "",
    repo: RepoOption = None,
    ref: RefOption = None,
    tests: Annotated[bool, typer.Option("--tests", help="Also those that test files declare.")] = False,
    limit: Annotated[int, typer.Option(help="How many routes, at most 1,000.")] = 1000,
    offset: Annotated[int, typer.Option(help="Routes to skip, for the next page.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """List HTTP routes, with their full paths and handlers."""
    answer = ask_about_code(
        routes, RoutesRequest(match, repo, ref, tests, limit, offset), "GET /api/code/routes"
    )
    if as_json:
        terminal.print_json(answer)
        return
    if terminal.is_terminal() and answer.routes:
        _print_columns(answer)
    else:
        terminal.say(routes_text(answer))
    terminal.print_notes(answer.snapshots, answer.warnings)


def _print_columns(answer: RoutesAnswer) -> None:
    from rich.text import Text

    console, width = terminal.console(), min(max(len(route.path) for route in answer.routes), _MAX_COLUMN)
    for route in answer.routes:
        name, path, line = handler_of(route)
        row = Text.assemble(
            (f"{route.method:<8}", "green"),
            terminal.inert(f"{route.path:<{width}}  "),
            terminal.location(answer.snapshots, route.repo, path, line),
            terminal.inert(f" {name}"),
            (terminal.inert(f"  {route.note}") if route.note else "", "yellow"),
        )
        console.print(row, soft_wrap=True)
