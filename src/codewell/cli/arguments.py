"""Options that several commands share."""

from typing import Annotated

import typer

RepoOption = Annotated[
    str | None,
    typer.Option("--repo", help="A name, a folder or a git URL. Default: the repository you are in."),
]
RefOption = Annotated[
    str | None, typer.Option("--ref", help="A branch, tag, commit or snapshot id. Default: the working tree.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the HTTP API's answer.")]
