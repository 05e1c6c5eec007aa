"""The two versions of the code that an impact request means, and what differs between them."""

import asyncio
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import msgspec

from codewell.errors import InvalidInput, NotFound, SourceError
from codewell.graph import patches
from codewell.graph.changes import Change, Status, Version, changes_at, changes_between
from codewell.graph.files import File
from codewell.graph.graph import Graph
from codewell.graph.overlay import Overlay, Replacement
from codewell.indexer.eligibility import Rules
from codewell.indexer.jobs import Job
from codewell.languages.table import language_of_path
from codewell.model.code import Layout
from codewell.model.impact import ImpactRequest, Side
from codewell.model.paths import normal_path
from codewell.model.wording import counted
from codewell.service.code.places import find_target, split_target
from codewell.service.core import Session
from codewell.service.graph.edges import checked_symbol, symbol_of
from codewell.service.graph.given_diff import blanked, left_out
from codewell.service.graph.neighbourhood import Neighbourhood, graph_in, neighbourhood
from codewell.service.repos.snapshots import Opened, open_snapshots
from codewell.snapshots.cache import View
from codewell.sources.tree import MISSING_BLOB

MAX_CHANGED_FILES = 1000


@dataclass
class Comparison:
    opened: list[Opened]  # the newest last
    around: Neighbourhood
    old: Graph
    new: Graph
    changes: Callable[[], list[Change]]  # to be run in the graph's thread
    paths: list[str] = field(default_factory=list)  # of the files of code that differ
    other_files: dict[str, Status] = field(default_factory=dict)  # changed, and with no code to compare
    warnings: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)  # warnings that part of the change was not seen

    def snapshot_of(self, file: File, side: Side) -> str | None:
        """Where it can be read. None if only a diff has that version."""
        if file.repo != self.new.files.repo:
            return self.around.opened[file.repo].info.snapshot_id
        graph, opened = (self.old, self.opened[0]) if side == "old" else (self.new, self.opened[-1])
        reader = graph.files.reader
        is_replaced = isinstance(reader, Overlay) and reader.replaces(file.path)
        return None if is_replaced else opened.info.snapshot_id


async def compare(session: Session, request: ImpactRequest) -> Comparison:
    if sum(given is not None for given in (request.base, request.diff, request.symbol)) > 1:
        raise InvalidInput("give only one of a base ref, a diff and a symbol")
    if request.symbol is not None:
        return await _about_to_change(session, request, checked_symbol(request.symbol))
    if request.diff is not None:
        return await _by_diff(session, request, request.diff)
    return await _between_refs(session, request)


async def _about_to_change(session: Session, request: ImpactRequest, target: str) -> Comparison:
    opening = await open_snapshots(session, request.repo, request.head)
    path, first, last = split_target(target)
    place = await find_target(opening.opened, path)
    around = await _around(session, request, place.opened)
    graph = await graph_in(session, around)

    def changes() -> list[Change]:
        symbol = symbol_of(graph, place)
        version = Version(symbol.file, graph.files.reader.texts([symbol.file.path])[symbol.file.path])
        length = version.text.removesuffix("\n").count("\n") + 1
        if first is not None and not 1 <= first <= min(last or first, length):
            raise InvalidInput(f"those lines are not in {symbol.file.path}, which has 1 to {length}")
        if first is not None:
            return changes_at(version, first, last or first)
        span = (place.definition.start_line, place.definition.end_line) if place.definition else (1, length)
        found = changes_at(version, *span)
        if not request.with_members:
            return [Change(symbol, "changed", found[0].lines)]
        is_listed = not place.definition or any(change.symbol == symbol for change in found)
        return found if is_listed else [Change(symbol, "changed", found[0].lines)]

    return Comparison([place.opened], around, graph, graph, changes, warnings=opening.warnings)


async def _around(session: Session, request: ImpactRequest, opened: Opened) -> Neighbourhood:
    return await neighbourhood(session, opened, with_dependents=request.scope == "all")


async def _open_one(session: Session, repo: str | None, ref: str | None, warnings: list[str]) -> Opened:
    opening = await open_snapshots(session, repo, ref)
    if len(opening.opened) > 1:
        raise InvalidInput(f"name the repository: {', '.join(one.repo.name for one in opening.opened[:10])}")
    warnings += opening.warnings
    return opening.opened[0]


async def _between_refs(session: Session, request: ImpactRequest) -> Comparison:
    base, dots, head = (request.base or "").partition("..." if "..." in (request.base or "") else "..")
    if head and request.head:
        raise InvalidInput("give the head once: as BASE..HEAD, or on its own")
    warnings: list[str] = []
    new = await _open_one(session, request.repo, head or request.head, warnings)
    source, commit = session.core.source(new.repo), new.snapshot.commit_id
    if not base:
        if not new.is_working_tree or commit is None:
            raise InvalidInput(
                f"{new.repo.name} at {new.label} is no working tree with a commit to compare it with; "
                "give a base ref, a diff or a symbol"
            )
        if not session.is_at_home(new.repo) and not new.snapshot.dirty:
            raise InvalidInput(
                f"the server's {new.repo.name} has no uncommitted edits, and it cannot see yours; "
                "give the output of git diff, a base ref or a symbol"
            )
        if not session.is_at_home(new.repo):
            warnings.append("these are the edits in the server's folder; for others, give their diff")
        base = commit
    repo = request.repo or (None if session.caller.is_local else new.repo.name)
    old = await _open_one(session, repo, base, warnings)
    if dots == "...":
        ends = [old.snapshot.commit_id or "", commit or ""]
        ancestor = await asyncio.to_thread(source.git.line, "merge-base", *ends)
        if ancestor is None:
            raise NotFound(f"{old.label} and {new.label} have no common ancestor")
        old = await _open_one(session, repo, ancestor, warnings)
    gaps: list[str] = []
    paths, others = await asyncio.to_thread(_differences, old, new, gaps)
    if len(paths) > MAX_CHANGED_FILES:
        gaps.append(_too_many(len(paths)))
    around, paths = await _around(session, request, new), paths[:MAX_CHANGED_FILES]
    before, after = await graph_in(session, around, old), await graph_in(session, around)
    changes = partial(_changes, before, after, paths)
    return Comparison([old, new], around, before, after, changes, paths, others, warnings, gaps)


def _too_many(count: int) -> str:
    return f"only the first {MAX_CHANGED_FILES:,} of {count:,} changed files were compared"


def _differences(old: Opened, new: Opened, gaps: list[str]) -> tuple[list[str], dict[str, Status]]:
    """The files of code that differ, and the other files that do."""
    code, others = [], dict[str, Status]()
    unseen: list[str] = []
    missing = {note.path for one in (old, new) for note in one.view.left_out if note.reason == MISSING_BLOB}
    before, after = _hashes(old.view), _hashes(new.view)
    for path in sorted(before.keys() | after.keys()):
        was, now = before.get(path), after.get(path)
        if was == now != "":
            continue
        if path in missing:
            raise SourceError(
                f"{path} cannot be compared: the clone is partial, and lacks a version of it. Fetch "
                f"what differs with `git diff {old.snapshot.commit_id} {new.snapshot.commit_id} >/dev/null`"
            )
        if was is not None and now is not None and "" in (was, now):
            unseen.append(path)
        elif all(
            path in one.view.files or path not in hashes for one, hashes in ((old, before), (new, after))
        ):
            code.append(path)
        else:
            others[path] = "added" if was is None else "deleted" if now is None else "changed"
    if unseen:
        gaps.append(f"{counted(len(unseen), 'file')} could not be compared, such as {unseen[0]}")
    if missing:
        gaps.append(f"the clone is partial, so users in {counted(len(missing), 'file')} were not looked for")
    return code, others


def _hashes(view: View) -> dict[str, str]:
    return view.unread | {path: file.oid or file.key for path, file in view.files.items()}


def _changes(old: Graph, new: Graph, paths: list[str]) -> list[Change]:
    def versions(graph: Graph) -> dict[str, Version]:
        present = [path for path in paths if path in graph.files]
        texts = graph.files.reader.texts(present)
        return {file.path: Version(file, texts[file.path]) for file in graph.files.load(present)}

    before, after = versions(old), versions(new)
    return [change for path in paths for change in changes_between(before.get(path), after.get(path))]


async def _by_diff(session: Session, request: ImpactRequest, diff: str) -> Comparison:
    """The index may hold each file from before the diff or after it; the other version is made here."""
    parsed, warnings = await asyncio.to_thread(patches.read_diff, diff), list[str]()
    opened = await _open_one(session, request.repo, request.head, warnings)
    paths = sorted(
        {path for patch in parsed[:MAX_CHANGED_FILES] for path in patch.paths if normal_path(path)}
    )
    files = [opened.view.files[path] for path in paths if path in opened.view.files]
    texts = {
        file.path: text.decode()
        for file, text in zip(files, await opened.view.contents.texts(files), strict=True)
    }
    old: dict[str, str | None] = {}
    new: dict[str, str | None] = {}
    others: dict[str, Status] = {}
    gaps: list[str] = []
    rules = await _rules_of(session, opened)
    are_left_out = await asyncio.to_thread(left_out, parsed, rules, session.core.settings)
    for patch, is_left_out in zip(parsed[:MAX_CHANGED_FILES], are_left_out, strict=False):
        if is_left_out or any(path in opened.view.unread for path in patch.paths):
            status: Status = "added" if not patch.old_path else "changed" if patch.new_path else "deleted"
            others[patch.paths[-1]] = status
            continue
        both = await asyncio.to_thread(patches.versions, blanked(patch), texts)
        if both is None:
            why = "the diff does not fit it" if texts.keys() & patch.paths else "it is not indexed"
            gaps.append(f"{patch.paths[0]} was skipped: {why}")
            continue
        old |= dict.fromkeys(patch.paths) | ({patch.old_path: both[0]} if patch.old_path else {})
        new |= dict.fromkeys(patch.paths) | ({patch.new_path: both[1]} if patch.new_path else {})
    if parsed and not old and not others:
        raise InvalidInput(f"the diff does not apply to {opened.repo.name} at {opened.label}: {gaps[-1]}")
    if len(parsed) > MAX_CHANGED_FILES:
        gaps.append(_too_many(len(parsed)))
    around = await _around(session, request, opened)
    graph = await graph_in(session, around)
    before, after = [
        await _with_texts(session, opened, graph, {p: t for p, t in side.items() if t != texts.get(p)})
        for side in (old, new)
    ]
    changes = partial(_changes, before, after, sorted(old))
    return Comparison([opened], around, before, after, changes, sorted(old), others, warnings, gaps)


async def _rules_of(session: Session, opened: Opened) -> Rules:
    """For files that a diff adds. A replica without the source has no rules to read but those by name."""
    source = session.core.source(opened.repo)
    if opened.snapshot.rules and source.is_reachable():
        if source.is_remote and not source.git.folder.exists():
            await asyncio.to_thread(source.fetch)
        return await asyncio.to_thread(session.core.indexer.rules, opened.repo, source)
    return Rules(frozenset(), [])


async def _with_texts(session: Session, opened: Opened, graph: Graph, texts: dict[str, str | None]) -> Graph:
    if not texts:
        return graph
    indexed = {path: file.language for path in texts if (file := opened.view.files.get(path))}
    jobs = [
        Job(path, indexed.get(path) or language_of_path(path), text.encode(errors="replace"))
        for path, text in texts.items()
        if text is not None
    ]
    replaced: dict[str, Replacement | None] = dict.fromkeys(texts)
    for job, blob in zip(jobs, await session.core.indexer.pool.analyse(jobs), strict=True):
        if not blob.skipped:
            definitions = msgspec.msgpack.decode(blob.layout, type=Layout).definitions
            replaced[job.key] = Replacement(
                blob.language, zlib.decompress(blob.text).decode(), definitions, blob.facts
            )
    return graph.with_reader(Overlay(graph.files.reader, replaced))
