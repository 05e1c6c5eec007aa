from typing import Annotated

import typer

from codewell.cli import terminal
from codewell.cli.arguments import JsonOption, RefOption, RepoOption
from codewell.cli.use_cases import ask_about_code
from codewell.model.graph import OutlineRequest
from codewell.model.wording import counted
from codewell.service.code.outline import outline

app = typer.Typer()


@app.command("outline")
def command(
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
