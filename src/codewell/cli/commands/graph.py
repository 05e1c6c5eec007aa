"""`graph`, `impact` and `outline`: questions that the call graph answers."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

import typer

from codewell.cli import terminal
from codewell.cli.arguments import JsonOption, RefOption, RepoOption
from codewell.cli.use_cases import ask_about_code
from codewell.errors import InvalidInput
from codewell.model.graph import Direction, EdgeKind, GraphRequest, ImpactRequest, OutlineRequest
from codewell.model.wording import counted
from codewell.service.code.outline import outline
from codewell.service.graph.edges import traverse
from codewell.service.graph.impact import impact
from codewell.settings import comma_list, load_settings
from codewell.sources.decoding import decode
from codewell.tools.graph_text import (
    Row,
    edge_rows,
    graph_mermaid,
    graph_text,
    impact_rows,
    impact_text,
    title,
)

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
        terminal.say(graph_mermaid(answer))
    elif terminal.is_terminal() and answer.edges:
        _print_tree(title(answer.symbol), edge_rows(answer))
    else:
        terminal.say(graph_text(answer))
    terminal.print_notes(answer.snapshots, answer.warnings)


@app.command("impact")
def impact_command(
    refs: Annotated[
        str | None,
        typer.Argument(metavar="[BASE[..HEAD]]", help="What to compare. Default: the uncommitted changes."),
    ] = None,
    symbol: Annotated[
        str | None, typer.Option(help="A name or path:10-20 that you are about to change.")
    ] = None,
    diff: Annotated[
        typer.FileBinaryRead | None,
        typer.Option(metavar="FILE", help="A file with a unified diff, or - for stdin."),
    ] = None,
    repo: RepoOption = None,
    depth: Annotated[int, typer.Option(help="How many steps of users to list, 1 to 5.")] = 2,
    limit: Annotated[int, typer.Option(help="How many changes, users and tests to list.")] = 50,
    as_json: JsonOption = False,
) -> None:
    """Show the symbols that a change touches, their users, and the tests to run."""
    patch = decode(diff.read(), comma_list(load_settings().encodings))[0] if diff else None
    if diff and patch is None:
        raise InvalidInput("the diff is not text; give the output of git diff")
    request = ImpactRequest(refs, None, patch, symbol, repo, depth, limit)
    answer = ask_about_code(impact, request, "POST /api/code/impact")
    if as_json:
        terminal.print_json(answer)
        return
    if terminal.is_terminal() and answer.changes:
        _print_tree(answer.snapshots[-1].repo, impact_rows(answer))
    else:
        terminal.say(impact_text(answer))
    terminal.print_notes(answer.snapshots, answer.warnings)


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


def _print_tree(root: str, branches: Mapping[str, Sequence[Row]]) -> None:
    from rich.text import Text
    from rich.tree import Tree

    tree = Tree(Text(terminal.inert(root), style="bold"), guide_style="dim")
    for heading, leaves in branches.items():
        branch = tree.add(
            Text(terminal.inert(heading), style="yellow" if heading.startswith("possibly") else "green")
        )
        for path, line, name, remark, snapshot in leaves:
            snapshots, repo = ([snapshot], snapshot.repo) if snapshot else ([], "")
            place = terminal.location(snapshots, repo, path, line)
            label = terminal.inert(f" {name}") if name else ""
            branch.add(Text.assemble(place, label, "  ", (terminal.inert(remark), "dim")))
    terminal.console().print(tree)
