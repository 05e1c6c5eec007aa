"""What commands are given: the options that several share, and files to read."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from codewell.cli import terminal
from codewell.errors import InvalidInput
from codewell.model.answers import Scope
from codewell.settings import comma_list, load_settings
from codewell.sources.decoding import decode

RepoOption = Annotated[
    str | None,
    typer.Option("--repo", help="A name, a folder or a git URL. Default: the repository you are in."),
]
RefOption = Annotated[
    str | None, typer.Option("--ref", help="A branch, tag, commit or snapshot id. Default: the working tree.")
]
ScopeOption = Annotated[
    Scope,
    typer.Option(help="Look for users in all repositories, or only in this one."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the HTTP API's answer.")]


def print_answer(answer: object, text: str, warnings: Sequence[str] = (), *, as_json: bool) -> None:
    """What `JsonOption` chooses between: the answer itself, or its text with the warnings on stderr."""
    if as_json:
        terminal.print_json(answer)
    else:
        terminal.say(text)
        terminal.print_notes([], warnings)


def text_of(data: bytes, name: object) -> str:
    """With LF line ends, whichever way it was saved."""
    text, _ = decode(data, comma_list(load_settings().encodings))
    if text is None:
        raise InvalidInput(f"{name} is not text")
    return text


def files_in(paths: list[Path], is_wanted: Callable[[str], bool]) -> list[Path]:
    """The files named, and those in the folders named whose lower-case names are wanted."""
    found = []
    for path in (path.expanduser() for path in paths):
        if not path.exists():
            raise InvalidInput(f"there is no file or folder {path}")
        # A linked folder is entered only at the top, where people link in skills.
        tops = [path, *(child for child in path.iterdir() if child.is_symlink())] if path.is_dir() else []
        within = (file for top in tops if top.is_dir() for file in top.rglob("*"))
        found += (
            sorted(file for file in within if is_wanted(file.name.lower()) and file.is_file())
            if tops
            else [path]
        )
    return list(dict.fromkeys(found))
