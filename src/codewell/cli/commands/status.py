from typing import Annotated

import typer

from codewell.cli import terminal
from codewell.cli.arguments import JsonOption
from codewell.cli.use_cases import ask, ask_about_code
from codewell.model.status import StatusRequest
from codewell.service.repos.status import status
from codewell.tools.text import status_text

app = typer.Typer()


@app.command("status")
def command(
    repo: Annotated[str | None, typer.Option(help="Only this one, with every file left out.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Show what is indexed, how current it is, and what was left out."""
    answer = (ask_about_code if repo else ask)(status, StatusRequest(repo), "GET /api/code/status")
    if as_json:
        terminal.print_json(answer)
    else:
        terminal.say(status_text(answer, list_files=repo is not None))
