"""Finds the `.codewellignore` files that bear on a source."""

import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from codewell.errors import SourceError
from codewell.model.index import WORKING_TREE, Repo
from codewell.sources.git import complaint
from codewell.sources.locations import repository_around
from codewell.sources.repository import Source

IGNORE_FILE = ".codewellignore"


class IgnoreFile(NamedTuple):
    prefix: str  # from the file's folder down to the source's root, as `services/api/`
    data: bytes


def todays_ignore_files(source: Source, repo: Repo) -> set[IgnoreFile]:
    """Those on the disk, on the default branch and on the registered ref. They hold for every ref."""
    refs = [repo.default_ref] if repo.default_ref and repo.default_ref != WORKING_TREE else []
    if source.has_working_tree:
        return _on_disk(source) | ignore_files_at(source, refs)
    return ignore_files_at(source, ["HEAD", *refs], must_be_readable=True)


def ignore_files_at(
    source: Source, refs: Sequence[str], *, must_be_readable: bool = False
) -> set[IgnoreFile]:
    if not refs:
        return set()
    levels = _levels(source, repository_around(source.path) if source.has_working_tree else source.path)
    wanted = [(f"{ref}:{above}{IGNORE_FILE}", prefix) for ref in refs for above, prefix in levels]
    names = b"".join(os.fsencode(name) + b"\n" for name, _ in wanted)
    result = source.git.attempt("cat-file", "--batch", "--follow-symlinks", stdin=names)
    if result.returncode and must_be_readable:
        raise SourceError(f"{IGNORE_FILE} cannot be read: {complaint(result.stderr)}")
    found, output = set(), io.BytesIO(result.stdout)
    for _, prefix in wanted:
        header = output.readline().split()
        if not header or not header[-1].isdigit():  # there is no such file
            continue
        data = output.read(int(header[-1]) + 1)[:-1]
        if header[-2] == b"blob":
            found.add(IgnoreFile(prefix, data))
        elif must_be_readable:
            raise SourceError(f"{IGNORE_FILE} does not lead to a file in the repository; make it one")
    return found


def _on_disk(source: Source) -> set[IgnoreFile]:
    """Whether or not git ignores them, and through links."""
    root, found = repository_around(source.path), set()
    for above, prefix in _levels(source, root):
        if not os.path.lexists(name := f"{root}/{above}{IGNORE_FILE}"):
            continue
        path = Path(name)
        if not path.is_file():
            raise SourceError(f"{above}{IGNORE_FILE} does not lead to a file; mend it or remove it")
        found.add(IgnoreFile(prefix, path.read_bytes()))
    return found


def _levels(source: Source, root: Path) -> list[tuple[str, str]]:
    """For the source's root and each folder above it in its repository: the way there, and the way on."""
    steps = [f"{part}/" for part in source.path.parts[len(root.parts) :]]
    return [("".join(steps[:depth]), "".join(steps[depth:])) for depth in range(len(steps) + 1)]
