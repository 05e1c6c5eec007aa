"""A project's plan as a tree, its gates, and the evidence that it works."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from codewell.features.memory.model.kinds.projects import Build, TestResult, WorkStatus, WorkType
from codewell.features.memory.model.text import note_text
from codewell.features.memory.service import builds
from codewell.features.memory.service.builds import Planned, WorkItem
from codewell.features.memory.service.names import name_in
from codewell.features.memory.service.notes import note_of, preview
from codewell.features.memory.tools import replies
from codewell.features.memory.tools.arguments import ChangeNote, Expected, Project
from codewell.service.callers import Role
from codewell.service.core import Session
from codewell.tools.declaration import Reply, tool


class Item(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: str
    title: str | None = None
    plain_language: str | None = Field(None, description="What it gives its users. Needed for a new item.")
    technical_description: str | None = Field(None, description="How it is built. Needed for a new item.")
    status: WorkStatus | None = None
    acceptance_criteria: list[str] | None = None
    dependencies: list[str] | None = None


class Deliverable(Item):
    slices: list[Item] = []


class Phase(Item):
    deliverables: list[Deliverable] = []


@tool(read_only=False)
async def create_build(
    session: Session, title: str, phases: list[Phase], summary: str = "", project: Project = None
) -> Reply:
    """Plan a project's build: phases, their deliverables, and the slices of those, each in order. The items
    are the project's t4 entries of those types. A project has one build."""
    plan = list(_plan(phases))
    return await replies.saved(
        session, await builds.create(session, project, Build(title, summary), plan), items=len(plan)
    )


@tool(read_only=True)
async def get_build(
    session: Session,
    phase_id: Annotated[str | None, Field(description="Only this phase, for a large build.")] = None,
    slice_id: Annotated[
        str | None, Field(description="Only this slice, in full and with its evidence.")
    ] = None,
    project: Project = None,
) -> Reply:
    """See a build's tree in order, with statuses, test results and gates, and the latest reports."""
    tree = await builds.tree(session, project, phase_id, slice_id)
    build, reports = note_of(tree.build) if tree.build else None, [note_of(report) for report in tree.reports]
    lines = [note_text(build) if build else f"The work items of {tree.project}:"]
    lines += [note_text(note_of(item.entry)) for item in tree.items if slice_id]
    lines += [line for item in tree.items for line in _lines(item, 0)]
    lines += [report.caption for report in reports]
    data = {"items": [_data(item) for item in tree.items], "reports": [report.flat() for report in reports]}
    return Reply("\n".join(lines), {**(build.flat() if build else {}), "project": tree.project, **data})


@tool(read_only=False, destructive=True)
async def revise_build(
    session: Session,
    reason: Annotated[str, Field(min_length=1, description="Why the plan changes, for its history.")],
    phases: Annotated[
        list[Phase] | None,
        Field(
            description="The whole new tree. An item that stays needs only its id; one left out is removed."
        ),
    ] = None,
    title: str | None = None,
    summary: str | None = None,
    project: Project = None,
    expected_version: Expected = None,
) -> Reply:
    """Change a build's plan: reorder, add or drop items. Those that stay keep their status and results,
    and restore_record brings back one that was dropped."""
    plan, changes = None if phases is None else list(_plan(phases)), {"title": title, "summary": summary}
    build, removed = await builds.revise(session, project, changes, plan, reason, expected_version)
    return await replies.saved(session, build, removed=removed)


@tool(read_only=False)
async def update_work_item(
    session: Session,
    item_id: str,
    item_type: WorkType = "slice",
    status: WorkStatus | None = None,
    title: str | None = None,
    plain_language: str | None = None,
    technical_description: str | None = None,
    acceptance_criteria: Annotated[
        list[str] | None, Field(description="All of them. One whose text is unchanged keeps its result.")
    ] = None,
    project: Project = None,
    expected_version: Expected = None,
    change_note: ChangeNote = None,
) -> Reply:
    """Change the status or the description of one phase, deliverable or slice."""
    fields = {"status": status, "title": title, "acceptance_criteria": acceptance_criteria}
    fields |= {"plain_language": plain_language, "technical_description": technical_description}
    options = {"expected_version": expected_version, "change_note": change_note}
    return await replies.saved(
        session, await builds.update_item(session, project, item_type, item_id, fields, **options)
    )


@tool(read_only=False, roles=[Role.OWNER])
async def approve_gate(
    session: Session, slice_id: str, comment: str | None = None, project: Project = None
) -> Reply:
    """Approve a slice's gate, which lets its artifact be written. Approving it again changes nothing."""
    approval, already = await builds.approve(session, project, slice_id, comment)
    return await replies.saved(
        session, approval, "Approved", approved_by=approval.row.author, already_approved=already
    )


@tool(read_only=False)
async def write_gate_artifact(
    session: Session,
    slice_id: str,
    html: Annotated[str, Field(description="A whole page. It is served in a sandbox, with no network.")],
    project: Project = None,
) -> Reply:
    """Publish the page that shows what an approved slice delivered. It answers with the page's address."""
    page = await builds.write_artifact(session, project, slice_id, html)
    return await replies.saved(session, page, url=builds.artifact_address(name_in(page.row.scope), slice_id))


@tool(read_only=False)
async def record_qa_evidence(
    session: Session,
    slice_id: str,
    result: TestResult,
    evidence: Annotated[str, Field(description="What was run, and what was seen.")],
    criterion: Annotated[int | None, Field(description="Its number, from 1. Default: all of them.")] = None,
    project: Project = None,
) -> Reply:
    """Record a test of a slice, and set the result of its acceptance criteria."""
    record, piece = await builds.record_evidence(session, project, slice_id, evidence, result, criterion)
    return await replies.saved(
        session, record, results=[one.result for one in piece.body.acceptance_criteria]
    )


@tool(read_only=False)
async def record_build_readback(
    session: Session, readback: str, slice_id: str | None = None, project: Project = None
) -> Reply:
    """Record, in your own words, what you understand is to be built or what was built, so that others can
    check it against the plan. get_build shows the latest."""
    return await replies.saved(session, await builds.record_readback(session, project, readback, slice_id))


def _plan(phases: Sequence[Phase]) -> Iterator[Planned]:
    def planned(item_type: WorkType, item: Item, parent: Item | None) -> Planned:
        fields = item.model_dump(include=set(Item.model_fields) - {"id"})
        return Planned(item_type, item.id, parent.id if parent else None, fields)

    for phase in phases:
        yield planned("phase", phase, None)
        for deliverable in phase.deliverables:
            yield planned("deliverable", deliverable, phase)
            yield from (planned("slice", piece, deliverable) for piece in deliverable.slices)


def _lines(item: WorkItem, depth: int) -> Iterator[str]:
    entry, margin = item.entry.body, "  " * depth
    facts = [
        entry.status,
        f"by {item.entry.row.author}",
        item.approved_by and f"approved by {item.approved_by}",
        item.artifact,
    ]
    title = preview(entry.title or entry.plain_language or "", 120)
    yield f"{margin}{entry.entry_type} {entry.entry_id} ({'; '.join(filter(None, facts))}): {title}"
    for number, criterion in enumerate(entry.acceptance_criteria, 1):
        yield f"{margin}  {number}. [{criterion.result}] {preview(criterion.text, 120)}"
    for child in item.children:
        yield from _lines(child, depth + 1)


def _data(item: WorkItem) -> dict[str, Any]:
    note = note_of(item.entry)
    own = {
        "id": note.id,
        "version": note.version,
        "approved_by": item.approved_by,
        "artifact_url": item.artifact,
    }
    given = {name: value for name, value in note.body.items() if value not in (None, "")}
    return {**given, **own, "children": [_data(child) for child in item.children]}
