"""Searching and reading code."""

from typing import Annotated

from pydantic import Field

RepoName = Annotated[
    str | None,
    Field(description="Repository name (locally also a folder or git URL). Usually leave it out."),
]
RefName = Annotated[
    str | None,
    Field(
        description="Branch, tag, commit or a snapshot_id from an earlier answer. Default: the current code."
    ),
]
