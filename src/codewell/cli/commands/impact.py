"""`impact`: what a change breaks and touches, and the tests to run."""

import sys
from typing import Annotated, Literal

import typer

from codewell.cli import terminal
from codewell.cli.arguments import JsonOption, RepoOption, ScopeOption
from codewell.cli.trees import print_tree
from codewell.cli.use_cases import ask_about_code
from codewell.errors import InvalidInput
from codewell.model.graph import MAX_LIMIT
from codewell.model.impact import ImpactAnswer, ImpactRequest, Runner
from codewell.service.graph.impact import impact
from codewell.service.graph.markdown import impact_markdown
from codewell.service.graph.sarif import impact_sarif
from codewell.settings import comma_list, load_settings
from codewell.sources.decoding import decode
from codewell.tools.impact_text import finding_rows, impact_rows, impact_text

app = typer.Typer()

Shape = Literal["text", "markdown", "sarif"]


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
    limit: Annotated[
        int | None,
        typer.Option(
            help="How many findings, changes, users and tests to list. Default: 50; 1,000 in SARIF."
        ),
    ] = None,
    scope: ScopeOption = "all",
    shape: Annotated[
        Shape, typer.Option("--format", help="markdown for a comment, sarif for code scanning.")
    ] = "text",
    fail_on: Annotated[
        Literal["error", "warning"] | None,
        typer.Option(help="Exit with 1 if there is a finding of this level or worse."),
    ] = None,
    tests: Annotated[
        Runner | None, typer.Option(help="Print only this runner's arguments for the tests to run.")
    ] = None,
    notes: Annotated[bool, typer.Option(help="Include the team's notes on the changed code.")] = True,
    as_json: JsonOption = False,
) -> None:
    """Show what a change breaks, the symbols that it touches, their users, and the tests to run."""
    if shape != "text" and (as_json or tests):
        raise InvalidInput(f"--format {shape} cannot be combined with {'--json' if as_json else '--tests'}")
    patch = decode(diff.read(), comma_list(load_settings().encodings))[0] if diff else None
    if diff and patch is None:
        raise InvalidInput("the diff is not text; give the output of git diff")
    if limit is None:
        limit = MAX_LIMIT if shape == "sarif" else ImpactRequest.limit
    request = ImpactRequest(refs, None, patch, symbol, repo, depth, limit, scope, tests, notes)
    answer = ask_about_code(impact, request, "POST /api/code/impact")
    if as_json:
        terminal.print_json(answer)
    else:
        _print(answer, shape, limit)
        terminal.print_notes(answer.snapshots + answer.other_snapshots, _warnings(answer))
    if fail_on and answer.has_finding(fail_on):
        raise typer.Exit(1)


def _warnings(answer: ImpactAnswer) -> list[str]:
    """A selection is never cut, so it comes without those about the lists and their ranking."""
    about_lists = (" are listed", " were ranked", " the strongest paths") if answer.selection else ()
    return [warning for warning in answer.warnings if not warning.endswith(about_lists)]


def _print(answer: ImpactAnswer, shape: Shape, limit: int) -> None:
    if answer.selection:
        print(terminal.inert(answer.selection.reason), file=sys.stderr)
        if answer.selection.arguments:
            terminal.say("\n".join(answer.selection.arguments))
    elif shape == "sarif":
        terminal.print_json(impact_sarif(answer))
    elif shape == "markdown":
        terminal.say(impact_markdown(answer))
    elif terminal.is_terminal() and answer.changes:
        title = f"{answer.snapshots[-1].repo}  {answer.verdict}"
        print_tree(title, finding_rows(answer, limit) | impact_rows(answer))
    else:
        terminal.say(impact_text(answer, limit))
