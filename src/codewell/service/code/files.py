"""Reading indexed text."""

from collections import defaultdict
from dataclasses import dataclass, field

from codewell.errors import InvalidInput
from codewell.model.answers import FileAnswer, FileRequest, SnapshotInfo
from codewell.model.code import Definition, split_lines
from codewell.model.index import File
from codewell.model.paths import normal_path
from codewell.service.code.places import find_file, find_symbol, find_target, split_target
from codewell.service.core import Session
from codewell.service.repos.snapshots import open_snapshots
from codewell.snapshots.cache import View


async def read(session: Session, request: FileRequest) -> FileAnswer:
    """`path` may carry lines, as in `app.py:10-20`; if no file has that name, it is tried as a symbol."""
    if not request.path and not request.symbol:
        raise InvalidInput("give a path or a symbol to read")
    opening = await open_snapshots(session, request.repo, request.ref)
    first = last = None
    if request.symbol:
        symbol = f"{request.path}:{request.symbol}" if request.path else request.symbol
        place = await find_symbol(opening.opened, symbol)
    else:
        path, first, last = split_target(request.path or "")
        place = await find_target(opening.opened, path, plain=True)
    if place.definition:
        first, last = place.definition.doc_line, place.definition.end_line
    [text] = await session.core.cache.contents.texts([place.file])
    lines = split_lines(text.decode())
    first = next(line for line in (request.start_line, first, 1) if line is not None)
    last = next(line for line in (request.end_line, last, len(lines)) if line is not None)
    if not 1 <= first <= min(last, len(lines)):
        raise InvalidInput(
            f"lines {first} to {last} are not in {place.file.path}, which has 1 to {len(lines)}"
        )
    return FileAnswer(
        repo=place.opened.repo.name,
        file_path=place.file.path,
        language=place.file.language,
        symbol=place.definition.qualified if place.definition else None,
        start_line=first,
        end_line=min(last, len(lines)),
        total_lines=len(lines),
        content="\n".join(lines[first - 1 : last]),
        snapshots=[place.opened.info],
        warnings=opening.warnings,
    )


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
            counts[folder] += 0 if leaf.left_out else 1
    tree: Tree = {"": []}
    folders = [Entry(folder, files=count) for folder, count in counts.items()]
    for entry in sorted([*folders, *leaves], key=lambda entry: (entry.files is None, entry.path.lower())):
        tree.setdefault(entry.path.rpartition("/")[0], []).append(entry)
    return tree
