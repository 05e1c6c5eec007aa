from typing import Annotated

import typer

from codewell.cli import terminal
from codewell.cli.arguments import JsonOption, RefOption, RepoOption
from codewell.cli.use_cases import ask_about_code
from codewell.model.answers import FileRequest
from codewell.service.code.files import read
from codewell.tools.clipping import cut_line

app = typer.Typer()


@app.command("read")
def command(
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
