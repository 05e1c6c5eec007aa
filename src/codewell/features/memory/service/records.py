"""What can be done to a record of any kind."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from codewell.errors import InvalidInput, NotFound
from codewell.features.memory.model.kinds.bookkeeping import Anchor
from codewell.features.memory.model.records import B, Body, Record, Remark, Selection, Version, decode
from codewell.features.memory.service.ledger import Ledger, Pin, reads, writes
from codewell.features.memory.service.names import checked_name, home_scope, local_day
from codewell.features.memory.store import records

MAX_LISTED = 200


@dataclass(frozen=True)
class Found:
    """A page of a list, or a search's results."""

    records: Sequence[Record[Body]]
    offset: int | None = None  # None for a search
    has_more: bool = False
    query: str = ""
    scores: dict[str, float] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


@writes
def add(ledger: Ledger, body: B, project: str | None = None, pin: Pin | None = None) -> Record[B]:
    """To the project, or to the team if there is none."""
    return ledger.put(body, home_scope(ledger.session, project), pin=pin)


put = writes(Ledger.put)
get = reads(Ledger.get)
select = reads(Ledger.select)


@writes
def amend(
    ledger: Ledger, /, kind: type[B], record_id: str, changes: dict[str, Any], **options: Any
) -> Record[B]:
    return ledger.amend(ledger.get(kind, record_id), changes, **options)


def page_of(
    ledger: Ledger,
    kind: type[Body] | Sequence[type[Body]],
    selection: Selection,
    order: records.Order = "newest",
    limit: int = 50,
    offset: int = 0,
) -> Found:
    limit, offset = min(max(limit, 1), MAX_LISTED), min(max(offset, 0), 2**31)
    found = ledger.select(kind, selection, order, limit + 1, offset)
    return Found(found[:limit], offset, len(found) > limit)


listing = reads(page_of)


@reads
def history(ledger: Ledger, record_id: str) -> tuple[Record[Body], list[Version]]:
    record = ledger.get(Body, record_id, removed_too=True)
    return record, ledger.versions(record)


def version_of(versions: list[Version], number: int) -> Version:
    if not 1 <= number <= len(versions):
        raise NotFound(f"there is no version {number}; the versions are 1 to {len(versions)}")
    return versions[number - 1]


@writes
def restore(
    ledger: Ledger, record_id: str, version: int | None = None, expected_version: int | None = None
) -> Record[Body]:
    """Adds a version like an earlier one: by default, the last before it was flagged or removed."""
    record = ledger.get(Body, record_id, removed_too=True)
    versions = ledger.versions(record)
    if version is None:
        version = max(one.version for one in versions if one.state == "live")
    body = decode(type(record.body), version_of(versions, version).body)
    note = f"restored version {version}"
    return ledger.revise(record, body, state="live", expected_version=expected_version, change_note=note)


@writes
def link(
    ledger: Ledger, kind: type[Body], record_id: str, target_kind: type[Body], target_id: str, relation: str
) -> Record[Body]:
    source = ledger.get(kind, record_id)
    ledger.link(source, ledger.get(target_kind, target_id), checked_name(relation, "a relation"))
    return source


@writes
def anchor(ledger: Ledger, record_id: str, pin: Pin, *, replacing: bool) -> Record[Body]:
    """`replacing` lets go of the record's other anchors."""
    record = ledger.anchor(ledger.get(Body, record_id), pin)
    for other in ledger.select(Anchor, Selection(parent=record.id)) if replacing else ():
        if other.body != pin.anchor:
            ledger.revise(other, state="removed")
    return record


@reads
def with_children(
    ledger: Ledger, kind: type[B], record_id: str, child: type[Body], skip: int = 0
) -> tuple[Record[B], Found]:
    record = ledger.get(kind, record_id)
    return record, page_of(ledger, child, Selection(parent=record.id), "oldest", MAX_LISTED, skip)


def remark(ledger: Ledger, text: str) -> Remark:
    if not text.strip():
        raise InvalidInput("the note is empty; give its text")
    return Remark(text.strip(), ledger.author, local_day(ledger.core))
