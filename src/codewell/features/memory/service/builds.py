"""A build: a project's phases, deliverables and slices, which are its entries of those types."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from msgspec.structs import replace

from codewell.errors import Conflict, InvalidInput, NotFound
from codewell.features.memory.model.kinds.projects import (
    WORK_TYPES,
    Approval,
    Build,
    Entry,
    Evidence,
    GateArtifact,
    Readback,
    TestResult,
    WorkType,
)
from codewell.features.memory.model.records import Record, Selection, changed
from codewell.features.memory.service import entries
from codewell.features.memory.service.ledger import Ledger, reads, writes
from codewell.features.memory.service.names import name_in, project_scope

MAX_ITEMS = 1000
_BUILD = "build"


@dataclass(frozen=True)
class Planned:
    """An item as a plan gives it; a plan lists parents before their children."""

    type: WorkType
    id: str
    parent_id: str | None
    fields: dict[str, Any]


@dataclass(frozen=True)
class WorkItem:
    entry: Record[Entry]
    children: list["WorkItem"] = field(default_factory=list)
    approved_by: str | None = None
    artifact: str | None = None  # its address


@dataclass(frozen=True)
class Tree:
    project: str
    build: Record[Build] | None
    items: list[WorkItem]  # the phases, then whatever has no parent
    reports: list[Record[Evidence | Readback]]  # the latest first


@writes
def create(ledger: Ledger, project: str | None, build: Build, plan: Sequence[Planned]) -> Record[Build]:
    scope = project_scope(ledger.session, project)
    if ledger.find(Build, scope, _BUILD):
        raise Conflict(f"{name_in(scope)} has a build already; change it with revise_build")
    _lay_out(ledger, scope, plan, None)
    return ledger.put(build, scope, _BUILD)


@writes
def revise(
    ledger: Ledger,
    project: str | None,
    changes: dict[str, Any],
    plan: Sequence[Planned] | None,
    reason: str,
    expected: int | None,
) -> tuple[Record[Build], list[str]]:
    """Also the ids of the items that the new plan leaves out, which are removed and can be restored."""
    scope = entries.known_scope(ledger, project)
    if not (build := ledger.find(Build, scope, _BUILD)):
        raise NotFound(f"{name_in(scope)} has no build; start one with create_build")
    revised = changed(build.body, {**changes, "revision": build.body.revision + 1})
    build = ledger.revise(build, revised, expected_version=expected, change_note=reason)
    if plan is None:
        return build, []
    kept = _lay_out(ledger, scope, plan, reason)
    dropped = [
        one for one in ledger.select(Entry, Selection(scope, WORK_TYPES), "oldest") if one.id not in kept
    ]
    return build, [ledger.revise(one, state="removed", change_note=reason).id for one in dropped]


def _lay_out(ledger: Ledger, scope: str, plan: Sequence[Planned], reason: str | None) -> set[str]:
    if len(plan) > MAX_ITEMS:
        raise InvalidInput(f"a build has {MAX_ITEMS:,} items at most; split the project")
    written: set[str] = set()
    for position, item in enumerate(plan):
        fields = {**item.fields, "parent_id": item.parent_id, "position": position}
        entry = entries.put(ledger, scope, item.type, item.id, fields, change_note=reason)
        if entry.id in written:
            raise InvalidInput(f"the plan has {item.type} {item.id} twice; give each its own id")
        written.add(entry.id)
    return written


@reads
def tree(ledger: Ledger, project: str | None, phase_id: str | None, slice_id: str | None) -> Tree:
    """With an id, only that slice or phase."""
    scope = entries.known_scope(ledger, project)
    only = entries.find(ledger, scope, "slice", slice_id) if slice_id else None
    found = [only] if only else ledger.select(Entry, Selection(scope, WORK_TYPES), "oldest")
    found.sort(
        key=lambda one: (
            WORK_TYPES.index(one.body.entry_type),
            one.body.position is None,
            one.body.position or 0,
        )
    )
    approvals = {one.row.parent: one.row.author for one in ledger.select(Approval, Selection(scope))}
    with_artifacts = {parent for (parent,) in ledger.tally(GateArtifact, Selection(scope), "parent")}
    items: dict[str, WorkItem] = {}
    roots: list[WorkItem] = []
    for entry in found:
        address = (
            artifact_address(name_in(scope), entry.body.entry_id or "")
            if entry.id in with_artifacts
            else None
        )
        item = items[entry.row.key] = WorkItem(entry, [], approvals.get(entry.id), address)
        above = reversed(WORK_TYPES[: WORK_TYPES.index(entry.body.entry_type)])
        keys = (f"{parent_type}/{(entry.body.parent_id or '').lower()}" for parent_type in above)
        next((items[key].children for key in keys if key in items), roots).append(item)
    if phase_id and not only:
        roots = [items[entries.find(ledger, scope, "phase", phase_id).row.key]]
    kinds: list[type[Evidence | Readback]] = [Evidence, Readback]
    reports = ledger.select(
        kinds, Selection(scope, parent=only.id if only else None), limit=20 if only else 5
    )
    return Tree(name_in(scope), ledger.find(Build, scope, _BUILD), roots, reports)


def artifact_address(project: str, slice_id: str) -> str:
    return f"/api/gates/{quote(project, safe='')}/{quote(slice_id, safe='')}/artifact"


@writes
def update_item(
    ledger: Ledger,
    project: str | None,
    item_type: WorkType,
    item_id: str,
    fields: dict[str, Any],
    /,
    **options: Any,
) -> Record[Entry]:
    scope = entries.known_scope(ledger, project)
    entries.find(ledger, scope, item_type, item_id)
    return entries.put(ledger, scope, item_type, item_id, fields, **options)


def _slice(ledger: Ledger, project: str | None, slice_id: str) -> Record[Entry]:
    return entries.find(ledger, entries.known_scope(ledger, project), "slice", slice_id)


@writes
def approve(
    ledger: Ledger, project: str | None, slice_id: str, comment: str | None
) -> tuple[Record[Approval], bool]:
    """Also whether it had been approved before, in which case nothing changes."""
    piece = _slice(ledger, project, slice_id)
    if earlier := ledger.find(Approval, piece.row.scope, piece.row.key):
        return earlier, True
    return ledger.put(Approval(slice_id, comment), piece, piece.row.key), False


@writes
def write_artifact(ledger: Ledger, project: str | None, slice_id: str, html: str) -> Record[GateArtifact]:
    piece = _slice(ledger, project, slice_id)
    if not ledger.find(Approval, piece.row.scope, piece.row.key):
        raise Conflict(f"the gate of {slice_id} has not been approved; an owner first calls approve_gate")
    return ledger.put(GateArtifact(slice_id, html), piece, piece.row.key)


@reads
def artifact(ledger: Ledger, project: str, slice_id: str) -> str:
    piece = _slice(ledger, project, slice_id)
    if found := ledger.find(GateArtifact, piece.row.scope, piece.row.key):
        return found.body.html
    raise NotFound(f"the gate of {slice_id} has no artifact yet")


@writes
def record_evidence(
    ledger: Ledger,
    project: str | None,
    slice_id: str,
    evidence: str,
    result: TestResult,
    criterion: int | None,
) -> tuple[Record[Evidence], Record[Entry]]:
    """The result is that of one criterion, counted from 1, or else of all."""
    piece = _slice(ledger, project, slice_id)
    criteria = piece.body.acceptance_criteria
    if criterion is not None and not 1 <= criterion <= len(criteria):
        listed = "; ".join(f"{number}. {one.text[:100]}" for number, one in enumerate(criteria, 1))
        raise InvalidInput(f"{slice_id} has no criterion {criterion}; its criteria are: {listed or 'none'}")
    tested = [
        replace(one, result=result) if criterion in (None, n) else one for n, one in enumerate(criteria, 1)
    ]
    piece = ledger.amend(piece, {"acceptance_criteria": tested}, change_note=f"tested: {result}")
    about = criteria[criterion - 1].text if criterion else None
    return ledger.put(Evidence(slice_id, evidence, result, about), piece), piece


@writes
def record_readback(
    ledger: Ledger, project: str | None, readback: str, slice_id: str | None
) -> Record[Readback]:
    home = _slice(ledger, project, slice_id) if slice_id else entries.known_scope(ledger, project)
    return ledger.put(Readback(readback, slice_id), home)
