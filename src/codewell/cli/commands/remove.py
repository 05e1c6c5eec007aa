from typing import Annotated

import typer

from codewell.cli import terminal
from codewell.cli.use_cases import ask
from codewell.model.status import RemoveRepoRequest
from codewell.service.repos.registration import remove_repo

app = typer.Typer()


@app.command("remove")
def command(name: Annotated[str, typer.Argument(help="As `codewell status` lists it.")]) -> None:
    """Forget a repository and its index. Its source is not touched."""
    terminal.say(f"Removed {ask(remove_repo, RemoveRepoRequest(name), 'DELETE /api/code/repos').removed}")
