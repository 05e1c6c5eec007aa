"""A snapshot as a tree of folders and files."""

from collections import defaultdict
from dataclasses import dataclass, field

from codewell.indexer.hot import View
from codewell.model.answers import SnapshotInfo
from codewell.model.code import Definition
from codewell.model.index import File
from codewell.model.paths import normal_path
from codewell.service.core import Session
from codewell.service.opening import open_snapshots
from codewell.service.places import find_file

MAX_FOUND = 50


@dataclass(frozen=True)
class Entry:
    path: str
    files: int | None = None  # how many are indexed below it, if it is a folder
    language: str | None = None
    left_out: str | None = None  # why

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


Tree = dict[str, list[Entry]]  # by folder; the root is ''


@dataclass(frozen=True)
class Browsed:
    """A folder, or a file with its text."""

    snapshot: SnapshotInfo
    path: str
    tree: Tree
    warnings: list[str]
    file: File | None = None
    text: str = ""
    definitions: list[Definition] = field(default_factory=list)


async def browse(session: Session, repo: str | None, ref: str | None, path: str) -> Browsed:
    opening = await open_snapshots(session, repo, ref)
    folder = normal_path(path.lstrip("/"))
    for one in opening.opened:
        if folder in (tree := _tree_of(one.view)):
            return Browsed(one.info, folder, tree, opening.warnings)
    place = find_file(opening.opened, path.lstrip("/"), plain=True)
    file, view = place.file, place.opened.view
    [text], [layout] = await view.contents.texts([file]), await view.contents.layouts([file])
    warnings = opening.warnings + ([f"{file.path}: {file.note}"] if file.note else [])
    return Browsed(
        place.opened.info, file.path, _tree_of(view), warnings, file, text.decode(), layout.definitions
    )


async def files_named(session: Session, repo: str, ref: str | None, typed: str) -> list[str]:
    """Paths that hold every word typed; first those whose own name holds the last."""
    view = (await open_snapshots(session, repo, ref)).opened[0].view
    words = typed.lower().split()[:10] or [""]
    found = [path for path in view.files if all(word in path.lower() for word in words)]

    def remoteness(path: str) -> tuple[bool, bool, int]:
        name = path.rpartition("/")[2].lower()
        return not name.startswith(words[-1]), words[-1] not in name, len(path)

    return sorted(found, key=remoteness)[:MAX_FOUND]


def _tree_of(view: View) -> Tree:
    if "tree" not in view.memo:
        view.memo["tree"] = _grow(view)
    tree: Tree = view.memo["tree"]
    return tree


def _grow(view: View) -> Tree:
    leaves = [Entry(path, language=file.language) for path, file in (view.files | view.plain).items()]
    leaves += [
        Entry(note.path.rstrip("/"), left_out=note.reason)
        for note in view.left_out
        if note.path not in view.plain
    ]
    counts: dict[str, int] = defaultdict(int)
    for leaf in leaves:
        folder = leaf.path
        while folder := folder.rpartition("/")[0]:
            counts[folder] += not leaf.left_out
    tree: Tree = {"": []}
    folders = [Entry(folder, files=count) for folder, count in counts.items()]
    for entry in sorted([*folders, *leaves], key=lambda entry: (entry.files is None, entry.path.lower())):
        tree.setdefault(entry.path.rpartition("/")[0], []).append(entry)
    return tree
