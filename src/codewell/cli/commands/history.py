from typing import Annotated

import typer

from codewell.cli import terminal
from codewell.cli.arguments import JsonOption, RefOption, RepoOption
from codewell.cli.use_cases import ask_about_code
from codewell.model.graph import HistoryRequest
from codewell.service.code.history import history
from codewell.tools.graph_text import history_text

app = typer.Typer()


@app.command("history")
def command(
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
