from typing import Annotated, Literal

import typer

from codewell.cli import terminal
from codewell.cli.arguments import JsonOption, RefOption, RepoOption
from codewell.cli.trees import print_tree
from codewell.cli.use_cases import ask_about_code
from codewell.model.graph import Direction, EdgeKind, GraphRequest
from codewell.service.graph.edges import traverse
from codewell.tools import graph_text as text

app = typer.Typer()


@app.command("graph")
def command(
    symbol: Annotated[str, typer.Argument(help="A name such as Cart.total, path:line, or a file's path.")],
    repo: RepoOption = None,
    ref: RefOption = None,
    direction: Annotated[Direction, typer.Option(help="in: what uses it. out: what it uses.")] = "both",
    kind: Annotated[EdgeKind | None, typer.Option(help="Only edges of this kind.")] = None,
    limit: Annotated[int, typer.Option(help="How many edges, at most 1,000.")] = 50,
    offset: Annotated[int, typer.Option(help="Edges to skip, for the next page.")] = 0,
    shape: Annotated[Literal["tree", "mermaid"], typer.Option("--format", help="How to draw it.")] = "tree",
    as_json: JsonOption = False,
) -> None:
    """Show what calls, inherits, imports or refers to a symbol, and what it uses."""
    answer = ask_about_code(
        traverse, GraphRequest(symbol, repo, ref, direction, kind, limit, offset), "GET /api/code/graph"
    )
    if as_json:
        terminal.print_json(answer)
        return
    if shape == "mermaid":
        terminal.say(text.graph_mermaid(answer))
    elif terminal.is_terminal() and answer.edges:
        branches = {
            heading: [
                text.Row(
                    *text.edge_place(edge), text.edge_name(edge), text.edge_source(edge), answer.snapshots[-1]
                )
                for edge in edges
            ]
            for heading, edges in text.grouped(answer).items()
        }
        print_tree(text.title(answer.symbol), branches)
    else:
        terminal.say(text.graph_text(answer))
    terminal.print_notes(answer.snapshots, answer.warnings)
