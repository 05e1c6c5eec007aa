"""`impact`: what a change breaks and touches, and the tests to run."""

from typing import Annotated

import typer

from codewell.cli import terminal
from codewell.cli.arguments import JsonOption, RepoOption
from codewell.cli.trees import print_tree
from codewell.cli.use_cases import ask_about_code
from codewell.errors import InvalidInput
from codewell.model.impact import ImpactRequest
from codewell.service.graph.impact import impact
from codewell.settings import comma_list, load_settings
from codewell.sources.decoding import decode
from codewell.tools.impact_text import impact_rows, impact_text

app = typer.Typer()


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
        print_tree(answer.snapshots[-1].repo, impact_rows(answer))
    else:
        terminal.say(impact_text(answer))
    terminal.print_notes(answer.snapshots, answer.warnings)
