"""Checks the ref that an owner chooses as a repository's default, before anything is changed."""

import re

from codewell.errors import InvalidInput, NotFound
from codewell.model.index import Repo
from codewell.sources.git import checked_ref
from codewell.sources.repository import Source, short_ref

FOLLOW = ""  # in place of a ref: a folder's working tree, or whichever branch the source's HEAD names
LISTED_BRANCHES = 10

_MAY_BE_COMMIT = re.compile(r"[0-9a-fA-F]{4,64}|.*[~^].*")


def is_default(repo: Repo, ref: str) -> bool:
    if ref == FOLLOW:
        return not repo.pinned
    return repo.default_ref is not None and ref in (repo.default_ref, short_ref(repo.default_ref))


def resolve(source: Source, ref: str, *, is_local: bool) -> str:
    """The ref's full name or commit id, or FOLLOW. From the network, a folder offers only named commits."""
    is_guarded = not is_local and not source.is_remote
    if ref == FOLLOW:
        if is_guarded and source.has_working_tree:
            raise InvalidInput(
                "give a branch; to serve a folder's uncommitted edits, "
                "run `codewell reindex FOLDER --default-ref ''` on the server"
            )
        return FOLLOW
    try:
        name = (
            _on_remote(source, checked_ref(ref)) if source.is_remote else source.target(checked_ref(ref)).ref
        )
    except NotFound as error:
        raise InvalidInput(str(error), error.details) from None
    if is_guarded and not name.startswith(("refs/heads/", "refs/tags/", "refs/remotes/")):
        raise InvalidInput("give a branch or a tag; any other ref of a folder is chosen on the server itself")
    return name


def _on_remote(source: Source, ref: str) -> str:
    heads = source.heads()
    names = (
        [heads.default] if ref == "HEAD" else [ref, f"refs/{ref}", f"refs/tags/{ref}", f"refs/heads/{ref}"]
    )
    if name := next((name for name in names if name in heads.commits), None):
        return name
    if _MAY_BE_COMMIT.fullmatch(ref):  # only a clone can tell
        source.fetch(heads)
        return source.target(ref).ref
    branches = [name for name in heads.commits if name.startswith("refs/heads/")]
    branches.sort(key=lambda name: name != heads.default)
    listed = ", ".join(map(short_ref, branches[:LISTED_BRANCHES])) or "no branches"
    more = ", …" if len(branches) > LISTED_BRANCHES else ""
    raise NotFound(f"unknown ref {ref}; the remote has {listed}{more}")
