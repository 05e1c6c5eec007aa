"""`codewell memory`: searches, backs up and moves the team's memory."""

import os
import sys
import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from codewell.cli import terminal
from codewell.cli.arguments import JsonOption, print_answer, text_of
from codewell.cli.use_cases import ask, run_locally
from codewell.errors import InvalidInput
from codewell.features.memory.model.text import anchor_text
from codewell.features.memory.service import transfer
from codewell.features.memory.service.search import MemorySearch, search_notes
from codewell.model.wording import counted
from codewell.service.core import Session
from codewell.settings import load_settings

T = TypeVar("T")

memory = typer.Typer(no_args_is_help=True, help="Search, back up and move the team's memory.")
app = typer.Typer()
app.add_typer(memory, name="memory")


@memory.command("search")
def search(
    query: Annotated[str, typer.Argument(help="Words, or a description.")],
    kind: Annotated[str | None, typer.Option(help="Only this kind, such as lesson or doc.")] = None,
    project: Annotated[str | None, typer.Option(help="Leave out the other projects.")] = None,
    limit: Annotated[int, typer.Option(help="How many results, 1 to 50.")] = 10,
    as_json: JsonOption = False,
) -> None:
    """Search every kind of record by words and meaning."""

    answer = ask(search_notes, MemorySearch(query, kind, project, limit), "GET /api/memory/search")
    blocks = ("\n  ".join([note.caption, *map(anchor_text, note.anchors)]) for note in answer.notes)
    print_answer(answer, "\n".join(blocks) or "No results.", answer.warnings, as_json=as_json)


@memory.command("export")
def export(
    file: Annotated[Path | None, typer.Argument(help="Where to write. Default: stdout.")] = None,
) -> None:
    """Write all of memory as JSON Lines, with full history and images, private records included."""

    target = None if str(file) == "-" else file
    if target and (target.is_dir() or not target.parent.is_dir()):
        raise InvalidInput(f"{target} cannot be written; name a file in a folder that exists")
    # Into a draft first: a failure keeps the last export, and writers never wait for a slow pipe.
    with tempfile.TemporaryDirectory(dir=target.parent if target else None) as folder:
        draft = Path(folder, "export")
        draft.touch(0o600)
        with draft.open("r+b") as output:
            count, warnings = _here(lambda session: transfer.export(session, output.write))
            output.seek(0)
            if target:
                os.fsync(output.fileno())
                draft.replace(target)
            else:
                sys.stdout.buffer.writelines(output)
    print(f"Exported {counted(count, 'record')}.", file=sys.stderr)
    terminal.print_notes([], warnings)


@memory.command("import")
def import_(
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="An export, or - for stdin.")],
    as_json: JsonOption = False,
) -> None:
    """Add an export's records with their history, all or nothing. Running it again changes nothing."""

    lines = text_of(file.read(), file.name).split("\n")
    done = _here(lambda session: transfer.import_(session, lines))
    counts = f"Records: {done.added:,} added, {done.updated:,} updated, {done.unchanged:,} here already."
    print_answer(done, counts, as_json=as_json)


@memory.command("reattach")
def reattach(
    old: Annotated[str, typer.Argument(help="The name that the repository had.")],
    new: Annotated[str, typer.Argument(help="The indexed repository that has its code now.")],
) -> None:
    """Point anchors at a repository whose source has changed, as from a folder to its git URL."""

    _here(lambda session: transfer.reattach(session, old, new))
    terminal.say(f"The anchors of {old} now follow {new}.")


def _here(work: Callable[[Session], Awaitable[T]]) -> T:
    if load_settings().url:
        raise InvalidInput("this works on the database itself; run it on the server, without CODEWELL_URL")
    return run_locally(work)
