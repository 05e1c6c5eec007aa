"""A project's artifacts. An entry's type says how it is written: once, by appending, or by replacing."""

from typing import Any

from codewell.errors import Conflict, InvalidInput, NotFound
from codewell.features.memory.model import labels
from codewell.features.memory.model.kinds.projects import (
    APPENDED,
    WITH_IDS,
    WORK_TYPES,
    WRITTEN_ONCE,
    Criterion,
    Entry,
    EntryType,
)
from codewell.features.memory.model.records import Record, Selection, changed
from codewell.features.memory.service.ledger import Ledger, Pin, reads, writes
from codewell.features.memory.service.names import checked_name, local_now, name_in, project_scope
from codewell.features.memory.service.records import MAX_LISTED, Found, page_of, remark


def known_scope(ledger: Ledger, project: str | None) -> str:
    """A private project of someone else's is as unknown as one that does not exist."""
    scope, clearance = project_scope(ledger.session, project), ledger.clearance
    if not clearance.admits(scope):
        known = sorted(name for name in clearance.projects if clearance.admits(labels.project(name)))[:30]
        clearance.note_read(map(labels.project, known))
        raise NotFound(
            f"there is no project {name_in(scope)}; the projects are: {', '.join(known) or 'none'}"
        )
    return scope


checked_scope = reads(known_scope)


def checked_id(entry_id: str | None) -> str | None:
    return checked_name(entry_id, "an entry's id", keep_case=True) if entry_id else None


def key_of(entry_type: str, entry_id: str | None) -> str:
    if entry_type in WITH_IDS and not entry_id:
        raise InvalidInput(f"an entry of type {entry_type} needs an entry_id")
    return f"{entry_type}/{checked_name(entry_id, 'an id')}" if entry_id else entry_type


def find(ledger: Ledger, scope: str, entry_type: str, entry_id: str | None) -> Record[Entry]:
    if found := ledger.find(Entry, scope, key_of(entry_type, entry_id)):
        return found
    others = ledger.select(Entry, Selection(scope, entry_type), "oldest", 50)
    ids = ", ".join(one.body.entry_id for one in others if one.body.entry_id)
    missing = f"{name_in(scope)} has no {entry_type} {entry_id or ''}".strip()
    raise NotFound(f"{missing}; it has {ids}" if ids else missing)


def put(
    ledger: Ledger,
    scope: str,
    entry_type: EntryType,
    entry_id: str | None,
    fields: dict[str, Any],
    /,
    **options: Any,
) -> Record[Entry]:
    """Fields that are None keep their values. A criterion keeps its result while its text is the same."""
    key = None if entry_type in APPENDED else key_of(entry_type, entry_id)
    earlier = ledger.find(Entry, scope, key) if key else None
    if earlier and entry_type in WRITTEN_ONCE:
        raise Conflict(
            f"{key} is written once, and it has been; add to it with append_t4_entry, or delete it first"
        )
    before = earlier.body if earlier else Entry(entry_type, checked_id(entry_id))
    fields = dict(fields, parent_id=checked_id(fields.get("parent_id")))
    if fields.get("status") is not None:
        fields["status"] = checked_name(fields["status"], "a status")
    if fields.get("acceptance_criteria") is not None:
        known = {criterion.text: criterion for criterion in before.acceptance_criteria}
        fields["acceptance_criteria"] = [
            known.get(text, Criterion(text)) for text in fields["acceptance_criteria"]
        ]
    if entry_type in WORK_TYPES and not earlier:
        before = changed(before, {"status": "planned"})
    return ledger.put(changed(before, fields), scope, key, **options)


@writes
def write(
    ledger: Ledger,
    project: str,
    entry_type: EntryType,
    entry_id: str | None,
    fields: dict[str, Any],
    /,
    **options: Any,
) -> Record[Entry]:
    return put(ledger, project_scope(ledger.session, project), entry_type, entry_id, fields, **options)


@writes
def append(
    ledger: Ledger, project: str, entry_type: EntryType, entry_id: str | None, content: str, pin: Pin | None
) -> Record[Entry]:
    scope, line = project_scope(ledger.session, project), remark(ledger, content)
    stamped = f"[{local_now(ledger.core):%Y-%m-%d %H:%M %Z}, {line.author}] {line.text}"
    earlier = None if entry_type in APPENDED else ledger.find(Entry, scope, key_of(entry_type, entry_id))
    if earlier is None and entry_type not in WORK_TYPES:
        return put(ledger, scope, entry_type, entry_id, {"content": stamped}, pin=pin)
    earlier = earlier or find(ledger, scope, entry_type, entry_id)
    longer = f"{earlier.body.content}\n\n{stamped}".lstrip()
    return ledger.amend(earlier, {"content": longer}, pin=pin, change_note="appended")


def _selection(ledger: Ledger, project: str, entry_type: EntryType, entry_id: str | None) -> Selection:
    scope = known_scope(ledger, project)
    if entry_id and entry_type not in APPENDED:
        return Selection(id=find(ledger, scope, entry_type, entry_id).id)
    return Selection(scope, entry_type, checked_id(entry_id))


@reads
def get(ledger: Ledger, project: str, entry_type: EntryType, entry_id: str | None, skip: int) -> Found:
    """Without an id, all of that type; the oldest first."""
    found = page_of(
        ledger, Entry, _selection(ledger, project, entry_type, entry_id), "oldest", MAX_LISTED, skip
    )
    if not found.records and not skip:
        types = sorted(one for (one,) in ledger.tally(Entry, Selection(known_scope(ledger, project)), "type"))
        raise NotFound(f"{project} has no such {entry_type} yet; it has: {', '.join(types) or 'nothing'}")
    return found


@writes
def remove(ledger: Ledger, project: str, entry_type: EntryType, entry_id: str | None) -> list[str]:
    """Each can be restored."""
    found = ledger.select(Entry, _selection(ledger, project, entry_type, entry_id), "oldest")
    return [ledger.revise(entry, state="removed", change_note="removed").id for entry in found]
