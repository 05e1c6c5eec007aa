"""Checking a flagged note against its code: what has changed, and a person's word that it still holds."""

from dataclasses import dataclass

from codewell.errors import CodewellError, Conflict, NotFound
from codewell.features.memory.model.kinds.bookkeeping import Anchor
from codewell.features.memory.model.records import Body, Record
from codewell.features.memory.model.tracking import Code
from codewell.features.memory.service import anchors, records
from codewell.features.memory.service.ledger import Ledger, reads
from codewell.features.memory.service.locating import locate
from codewell.features.memory.service.notes import note_of
from codewell.model.notes import Note
from codewell.service.code.places import Place
from codewell.service.core import Session
from codewell.service.repos.snapshots import Opened, open_snapshots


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


async def approve(session: Session, anchor_id: str, seen: str) -> Record[Body]:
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
