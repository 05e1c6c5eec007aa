"""`read`, `related` and `history`: questions about one place in the code."""

from typing import Annotated

import typer

from codewell.cli import terminal
from codewell.cli.arguments import JsonOption, RefOption, RepoOption
from codewell.cli.results import print_results
from codewell.cli.use_cases import ask_about_code
from codewell.model.answers import FileRequest, RelatedRequest
from codewell.model.graph import HistoryRequest
from codewell.service.code.files import read
from codewell.service.code.history import history
from codewell.service.search.related import related
from codewell.tools.graph_text import history_text
from codewell.tools.text import cut_line

app = typer.Typer()


@app.command("read")
def read_command(
    target: Annotated[str, typer.Argument(help="A path, path:10-40, or a symbol such as Cart.total.")],
    repo: RepoOption = None,
    ref: RefOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a file, some of its lines, or one symbol."""
    answer = ask_about_code(read, FileRequest(target, repo=repo, ref=ref), "GET /api/code/file")
    if as_json:
        terminal.print_json(answer)
        return
    if terminal.is_terminal():
        terminal.console().print(
            terminal.location(answer.snapshots, answer.repo, answer.file_path, answer.start_line)
        )
        shown = "\n".join(map(cut_line, answer.content.split("\n")))
        terminal.print_code(shown, answer.file_path, answer.start_line)
    else:
        terminal.say(answer.content)  # whole, since it may be saved or parsed
    terminal.print_notes(answer.snapshots, answer.warnings)


@app.command("related")
def related_command(
    target: Annotated[str, typer.Argument(help="path:line, or a symbol.")],
    repo: RepoOption = None,
    ref: RefOption = None,
    limit: Annotated[int, typer.Option(help="At most 100.")] = 5,
    as_json: JsonOption = False,
) -> None:
    """Find code that resembles the code at a line."""
    request = RelatedRequest(target, None, repo, ref, limit)
    print_results(ask_about_code(related, request, "GET /api/code/related"), as_json=as_json)


@app.command("history")
def history_command(
    target: Annotated[str, typer.Argument(help="A path, path:10-40, or a symbol such as Cart.total.")],
    repo: RepoOption = None,
    ref: RefOption = None,
    limit: Annotated[int, typer.Option(help="How many commits, at most 100.")] = 10,
    as_json: JsonOption = False,
) -> None:
    """List the commits that shaped a file, some of its lines, or one symbol."""
    answer = ask_about_code(
        history, HistoryRequest(target, repo=repo, ref=ref, limit=limit), "GET /api/code/history"
    )
    if as_json:
        terminal.print_json(answer)
        return
    terminal.say(history_text(answer))
    terminal.print_notes(answer.snapshots, answer.warnings)
