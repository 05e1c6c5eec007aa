"""Work sessions and logs, with their decisions, open threads, next steps and key context."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from codewell.errors import Conflict, NotFound
from codewell.features.memory.model.kinds.sessions import (
    ITEM_STATUSES,
    Item,
    ItemType,
    Log,
    LogLevel,
    WorkSession,
)
from codewell.features.memory.model.records import Body, Record, Selection
from codewell.features.memory.service.ledger import Ledger, Pin, reads, writes
from codewell.features.memory.service.names import home_scope, reach
from codewell.features.memory.service.records import MAX_LISTED, Found, page_of


@dataclass(frozen=True)
class NewItem:
    text: str
    pin: Pin | None = None


Items = Mapping[ItemType, Sequence[NewItem]]


def _add_items(ledger: Ledger, parent: Record[Body], items: Items) -> list[Record[Item]]:
    return [
        ledger.put(
            Item(item_type, item.text, ITEM_STATUSES.get(item_type, [None])[0]),
            parent,
            pin=item.pin,
        )
        for item_type, listed in items.items()
        for item in listed
    ]


@writes
def close(
    ledger: Ledger, session_id: str, changes: dict[str, Any], items: Items, pin: Pin | None
) -> tuple[Record[WorkSession], list[Record[Item]]]:
    work = ledger.get(WorkSession, session_id)
    if work.body.status == "closed":
        raise Conflict(
            f"{work.id} is closed already; change its items with update_session_item, or open another"
        )
    work = ledger.amend(work, {**changes, "status": "closed"}, pin=pin, change_note="closed")
    return work, _add_items(ledger, work, items)


@writes
def write_log(
    ledger: Ledger, log: Log, items: Items, project: str | None, pin: Pin | None
) -> tuple[Record[Log], list[Record[Item]]]:
    record = ledger.put(log, home_scope(ledger.session, project), pin=pin)
    return record, _add_items(ledger, record, items)


@reads
def get(ledger: Ledger, session_id: str, skip: int) -> tuple[Record[Body], Found]:
    """A log's id serves too."""
    try:
        record: Record[Body] = ledger.get(Log, session_id)
    except NotFound:
        record = ledger.get(WorkSession, session_id)
    return record, page_of(ledger, Item, Selection(parent=record.id), "oldest", MAX_LISTED, skip)


@reads
def logs(
    ledger: Ledger, project: str | None, level: LogLevel | None, limit: int, skip: int
) -> tuple[Found, list[Record[Item]]]:
    found = page_of(ledger, Log, Selection(reach(ledger.session, project), level), "newest", limit, skip)
    return found, ledger.select(Item, Selection(parent=[log.id for log in found.records]), "oldest")
