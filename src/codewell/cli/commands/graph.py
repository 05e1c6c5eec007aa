"""`graph` and `outline`: questions that the call graph answers."""

from typing import Annotated, Literal

import typer

from codewell.cli import terminal
from codewell.cli.arguments import JsonOption, RefOption, RepoOption, ScopeOption
from codewell.cli.trees import print_tree
from codewell.cli.use_cases import ask_about_code
from codewell.model.graph import Direction, EdgeKind, GraphRequest, OutlineRequest
from codewell.model.wording import counted
from codewell.service.code.outline import outline
from codewell.service.graph.edges import traverse
from codewell.tools.graph_text import completeness, edge_rows, graph_mermaid, graph_text, title

app = typer.Typer()


@app.command("graph")
def graph_command(
    symbol: Annotated[str, typer.Argument(help="A name such as Cart.total, path:line, or a file's path.")],
    repo: RepoOption = None,
    ref: RefOption = None,
    direction: Annotated[Direction, typer.Option(help="in: what uses it. out: what it uses.")] = "both",
    kind: Annotated[EdgeKind | None, typer.Option(help="Only edges of this kind.")] = None,
    limit: Annotated[int, typer.Option(help="How many edges, at most 1,000.")] = 50,
    offset: Annotated[int, typer.Option(help="Edges to skip, for the next page.")] = 0,
    scope: ScopeOption = "all",
    to: Annotated[
        str | None, typer.Option(metavar="SYMBOL", help="Show the shortest chains of calls to this one.")
    ] = None,
    shape: Annotated[Literal["tree", "mermaid"], typer.Option("--format", help="How to draw it.")] = "tree",
    as_json: JsonOption = False,
) -> None:
    """Show what calls, inherits, imports or refers to a symbol, and what it uses."""
    request = GraphRequest(symbol, repo, ref, direction, kind, limit, offset, scope, to)
    answer = ask_about_code(traverse, request, "GET /api/code/graph")
    if as_json:
        terminal.print_json(answer)
        return
    if shape == "mermaid":
        terminal.say(graph_mermaid(answer))
    elif terminal.is_terminal() and (answer.edges or answer.paths):
        print_tree(title(answer.symbol), edge_rows(answer))
    else:
        terminal.say(graph_text(answer))
    terminal.print_notes(answer.snapshots, answer.warnings, completeness(answer))


@app.command("outline")
def outline_command(
    target: Annotated[str, typer.Argument(help="A file or a folder.")] = "",
    repo: RepoOption = None,
    ref: RefOption = None,
    tokens: Annotated[int, typer.Option(help="The size of a folder's map.")] = 2000,
    as_json: JsonOption = False,
) -> None:
    """List a file's symbols, or map a folder's most depended-on ones."""
    answer = ask_about_code(outline, OutlineRequest(target, repo, ref, tokens), "GET /api/code/outline")
    if as_json:
        terminal.print_json(answer)
        return
    console = terminal.console()
    for symbol in answer.symbols:
        place = terminal.location(answer.snapshots, answer.repo, symbol.file_path, symbol.start_line)
        used = f"  (used by {counted(symbol.users, 'file')})" if symbol.users else ""
        console.print(place, terminal.inert("  " * symbol.depth + symbol.signature + used), soft_wrap=True)
    terminal.print_notes(answer.snapshots, answer.warnings)
