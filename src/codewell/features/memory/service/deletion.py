"""Deleting, in two steps: a flag, and then an owner erases the record with all that belongs to it."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from typing import Any

from codewell.errors import Conflict, InvalidInput
from codewell.features.memory.model.kinds import BROWSABLE_KINDS
from codewell.features.memory.model.kinds.bookkeeping import Anchor, Link
from codewell.features.memory.model.kinds.jottings import Image, Page, PageReply
from codewell.features.memory.model.records import B, Body, Record, Selection
from codewell.features.memory.service import images
from codewell.features.memory.service.ledger import Ledger, reads, writes
from codewell.features.memory.service.records import MAX_LISTED
from codewell.features.memory.store import records
from codewell.model.wording import counted
from codewell.service.core import Session

_NOUNS = {Page.kind: ("page", "pages"), PageReply.kind: ("reply", "replies")}


@writes
def flag_for_deletion(ledger: Ledger, /, kind: type[B], record_id: str, **changes: Any) -> Record[B]:
    """The first step of a delete. `changes` are made to the body as it is flagged."""
    record = ledger.get(kind, record_id, removed_too=True)
    if record.body.internal and not isinstance(record.body, Anchor | Link):
        raise InvalidInput(f"{record.id} is bookkeeping, and goes with the record that it belongs to")
    return ledger.amend(record, changes, state="flagged", change_note="flagged for deletion")


def _check_flagged(ledger: Ledger, kind: type[Body], record_id: str) -> None:
    """An owner may confirm what they cannot read, or else nobody could delete a private record."""
    for caller in ledger.clearance.callers:
        caller.require_owner("confirm a delete")
    rows = records.by_ids(ledger.connection, [record_id])
    if not any(row.state == "flagged" and row.kind == getattr(kind, "kind", row.kind) for row in rows):
        ledger.get(kind, record_id, removed_too=True)
        raise Conflict(f"{record_id} is not flagged for deletion; first call without confirmed")


@dataclass(frozen=True)
class Loss:
    """What a delete takes besides the record itself."""

    summary: str  # as "2 pages and 1 reply"; empty if there is nothing
    below: list[Record[Body]]  # the first of those that are directly under it
    fingerprint: str  # it changes when any of them is added or written to


def _loss(ledger: Ledger, record_id: str) -> Loss:
    rows, ids = [], [record_id]
    while ids:
        found = records.children(ledger.connection, ids)
        rows += [row for row in found if row.kind in BROWSABLE_KINDS]
        ids = [row.id for row in found]
    counts = [
        counted(count, *_NOUNS.get(kind, (f"{kind.replace('_', ' ')} record",)))
        for kind, count in Counter(row.kind for row in rows).items()
    ]
    versions = sorted((row.id, row.version) for row in rows)
    kinds = list(BROWSABLE_KINDS.values())
    below = ledger.select(kinds, Selection(parent=record_id, state=None), "oldest", MAX_LISTED)
    return Loss(" and ".join(counts), below, hashlib.sha256(repr(versions).encode()).hexdigest()[:24])


@reads
def loss(ledger: Ledger, record_id: str) -> Loss:
    return _loss(ledger, ledger.get(Body, record_id, removed_too=True).id)


async def confirm(session: Session, kind: type[Body], record_id: str, seen: str | None = None) -> None:
    """The second step of a delete. `seen` is the fingerprint of the loss that the person was shown."""
    await images.discard_unshown(
        session.core, await _erase(session, kind, record_id.strip(), seen, flagged=True)
    )


async def erase_at_once(session: Session, kind: type[Body], record_id: str, seen: str | None = None) -> None:
    """For Jottings, whose deletes have no first step."""
    session.caller.require_owner("delete for good")
    await images.discard_unshown(session.core, await _erase(session, kind, record_id, seen, flagged=False))


@writes
def _erase(ledger: Ledger, kind: type[Body], record_id: str, seen: str | None, *, flagged: bool) -> list[str]:
    """Returns the images that it showed."""
    if flagged:
        _check_flagged(ledger, kind, record_id)
    else:
        record_id = ledger.get(kind, record_id).id
    if seen is not None and seen != _loss(ledger, record_id).fingerprint:
        raise Conflict("it has been added to or changed since you looked, so nothing was deleted")
    showing = Selection(type=images.SHOWS)
    before = records.tally(ledger.connection, [Link.kind], showing, ["subject"])
    records.erase(ledger.connection, [record_id])
    unshown = before.keys() - records.tally(ledger.connection, [Link.kind], showing, ["subject"]).keys()
    return [image_id for (image_id,) in unshown if image_id.startswith(Image.kind)]
