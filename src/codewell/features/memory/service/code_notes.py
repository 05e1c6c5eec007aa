"""The notes on some code: listing them, and checking one against its code once that has changed."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from codewell.errors import CodewellError, Conflict, InvalidInput, NotFound
from codewell.features.memory.model.kinds.bookkeeping import Anchor
from codewell.features.memory.model.records import Body, Record, Selection
from codewell.features.memory.model.tracking import Code
from codewell.features.memory.service import anchors, records
from codewell.features.memory.service.anchors import Location, locate
from codewell.features.memory.service.ledger import Ledger, reads
from codewell.features.memory.service.notes import note_of, notes_of
from codewell.model.answers import SnapshotInfo
from codewell.model.notes import Note, Notes
from codewell.model.paths import normal_path
from codewell.service.code.places import Place, find_symbol, find_target
from codewell.service.core import Session
from codewell.service.repos.snapshots import Opened, open_snapshots
from codewell.store.sql import slices

MAX_NOTES = 200


async def about(session: Session, path: str | None, symbol: str | None, repo: str | None) -> Notes:
    """A folder, a file, or a symbol with what it contains and what contains it. It may be gone."""
    if not path and not symbol:
        raise InvalidInput("give a path or a symbol to list the notes of")
    opening = await open_snapshots(session, repo, None, as_served=True)
    opened, place, missing = opening.opened, None, None
    try:
        if symbol:
            place = await find_symbol(opened, f"{path}:{symbol}" if path else symbol)
        else:
            place = await find_target(opened, path or "")
    except NotFound as error:
        missing = error
    wanted = _around(place) if place else _by_name(normal_path(path or ""), symbol)
    notes, warnings = [], list(opening.warnings)
    for one in [place.opened] if place else opened:
        found = await _notes(session, one, [place.file.path] if place else None, wanted)
        notes += found.notes
        warnings += found.warnings
    folder = f"{normal_path(path or '')}/".lstrip("/")
    if (
        missing
        and not notes
        and (symbol or not any(p.startswith(folder) for o in opened for p in o.view.files))
    ):
        raise missing
    return Notes(notes, list(dict.fromkeys(warnings)))


async def on_file(session: Session, repo: str, snapshot_id: str, path: str) -> Notes:
    """Each anchor has its lines in that snapshot."""
    [opened] = (await open_snapshots(session, [repo], snapshot_id)).opened
    return await _notes(session, opened, [path], lambda _anchor: True)


async def touched_by(session: Session, info: SnapshotInfo, changed: Mapping[str, Sequence[str]]) -> Notes:
    """`changed` has the qualified names of the changed symbols by path, old and new alike."""
    [opened] = (await open_snapshots(session, [info.repo], info.snapshot_id)).opened

    def is_touched(anchor: Anchor) -> bool:
        return anchor.symbol is None or any(_nested(anchor.symbol, name) for name in changed[anchor.path])

    return await _notes(session, opened, list(changed), is_touched) if changed else Notes([], [])


def _around(place: Place) -> Callable[[Anchor], bool]:
    name = place.definition.qualified if place.definition else None
    return lambda anchor: name is None or anchor.symbol is None or _nested(anchor.symbol, name)


def _by_name(path: str, symbol: str | None) -> Callable[[Anchor], bool]:
    def matches(anchor: Anchor) -> bool:
        if symbol is None and f".{anchor.symbol}".endswith(f".{path}"):
            return True
        is_within = f"{anchor.path}/".startswith(f"{path}/".lstrip("/"))
        return is_within and (symbol is None or f".{anchor.symbol}".endswith(f".{symbol}"))

    return matches


def _nested(first: str, second: str) -> bool:
    return f"{first}.".startswith(f"{second}.") or f"{second}.".startswith(f"{first}.")


async def _notes(
    session: Session, opened: Opened, paths: list[str] | None, wanted: Callable[[Anchor], bool]
) -> Notes:
    repo_ids = await _ids_of(session, opened.repo.id)
    if not repo_ids:
        return Notes([], [])
    warnings = await anchors.refresh(session, repo_ids)
    held, notes = await _anchored(session, repo_ids, paths, wanted)
    if len(notes) > MAX_NOTES:
        warnings.append(f"only the latest {MAX_NOTES} notes are listed; name a file or a symbol")
    locations = {
        one.id: await locate(opened.view, one.body) for one in held if one.body.path in opened.view.files
    }
    placed = [_with_lines(note, locations) for note in notes[:MAX_NOTES]]
    return Notes(sorted(placed, key=lambda note: not note.possibly_outdated), warnings)


@reads
def _ids_of(ledger: Ledger, repo_id: str) -> list[str]:
    return [known for known, (_, repo) in ledger.clearance.anchored.items() if repo and repo.id == repo_id]


@reads
def _anchored(
    ledger: Ledger, repo_ids: list[str], paths: list[str] | None, wanted: Callable[[Anchor], bool]
) -> tuple[list[Record[Anchor]], list[Note]]:
    by_note: defaultdict[str, list[Record[Anchor]]] = defaultdict(list)
    for part in slices(paths) if paths else [None]:
        for anchor in ledger.select(Anchor, Selection(type=repo_ids, subject=part)):
            if anchor.row.parent and wanted(anchor.body):
                by_note[anchor.row.parent].append(anchor)
    holding = filter(_holds, ledger.by_ids(by_note))
    found = sorted(holding, key=lambda one: -one.row.created_at)[: MAX_NOTES + 1]
    return [anchor for record in found for anchor in by_note[record.id]], notes_of(ledger, found)


def outdated(ledger: Ledger, scope: list[str] | None, limit: int) -> list[Record[Body]]:
    """The most recently flagged first."""
    flagged = Selection(scope=scope, type=list(ledger.clearance.anchored), status=["changed", "gone"])
    ids = list(
        dict.fromkeys(one.row.parent or "" for one in ledger.select(Anchor, flagged, "changed", 20 * limit))
    )
    found = {record.id: record for record in ledger.by_ids(ids) if _holds(record)}
    return [found[one] for one in ids if one in found][:limit]


def _holds(record: Record[Body]) -> bool:
    """False for what has been removed or set aside, which no change of code can outdate."""
    return record.row.state != "removed" and record.row.status not in ("superseded", "archived", "dropped")


def _with_lines(note: Note, locations: dict[str, Location]) -> Note:
    placed = []
    for anchor in note.anchors:
        code = locations[anchor.id].code if anchor.id in locations else None
        if code and code.file.path == anchor.path:
            anchor = replace(anchor, start_line=code.span[0], end_line=code.span[1])
        placed.append(anchor)
    return replace(note, anchors=placed)


@dataclass(frozen=True)
class Review:
    note: Note
    repo: str
    before: Code | None  # None if it cannot be read any more; a warning says why
    now: Code
    warnings: list[str]


async def review(session: Session, anchor_id: str) -> Review:
    record, anchor, opened, now, warnings = await _current(session, anchor_id)
    try:
        before = await _as_anchored(session, opened.repo.name, anchor)
    except CodewellError as error:
        before = None
        warnings.append(f"the code as it was cannot be shown: {error}")
    return Review(note_of(record), opened.repo.name, before, now, warnings)


async def confirm_still_holds(session: Session, anchor_id: str, seen: str) -> Record[Body]:
    """`seen` is the digest of the code that the person was shown."""
    record, _, opened, now, _ = await _current(session, anchor_id)
    if now.digest != seen:
        raise Conflict("the code has changed again since you looked; check it as it is now")
    pin = await anchors.pin_at(Place(opened, now.file, now.definition))
    return await records.anchor(session, record.id, pin, replacing=False)


async def _current(session: Session, anchor_id: str) -> tuple[Record[Body], Anchor, Opened, Code, list[str]]:
    await anchors.refresh(session, [(await records.get(session, Anchor, anchor_id)).body.repo_id])
    record, anchor, repo = await _held(session, anchor_id)
    opening = await open_snapshots(session, [repo], None, as_served=True)
    [opened] = opening.opened
    if not (now := (await locate(opened.view, anchor)).code):
        raise NotFound("the code is gone; anchor the note to other code, or delete it")
    return record, anchor, opened, now, list(opening.warnings)


@reads
def _held(ledger: Ledger, anchor_id: str) -> tuple[Record[Body], Anchor, str]:
    anchor = ledger.get(Anchor, anchor_id)
    known, repo = ledger.clearance.anchored[anchor.body.repo_id]
    return ledger.get(Body, anchor.row.parent or ""), anchor.body, repo.name if repo else known.name


async def _as_anchored(session: Session, repo: str, anchor: Anchor) -> Code:
    """An anchor holds none of its code, which is read from its commit under the rules of any other read."""
    if anchor.commit:
        [opened] = (await open_snapshots(session, [repo], anchor.commit)).opened
        found = await locate(opened.view, anchor)
        if found.code and found.status == "current":
            return found.code
    raise NotFound("it had not been committed when the note was anchored")
