"""A project's artifacts, from its first brainstorm to its retros."""

from typing import Annotated, Any

from pydantic import Field

from codewell.features.memory.model.kinds.bookkeeping import Visibility
from codewell.features.memory.model.kinds.projects import APPENDED, WITH_IDS, Entry, EntryType
from codewell.features.memory.model.records import Selection
from codewell.features.memory.service import entries, projects
from codewell.features.memory.service.anchors import optional_pin
from codewell.features.memory.service.search import search_records
from codewell.features.memory.tools import replies
from codewell.features.memory.tools.arguments import AnchorTo, Expected, InRepo, Limit, Offset, Query, Skip
from codewell.service.core import Session
from codewell.tools.declaration import Reply, tool

Slug = Annotated[str, Field(description="The project's name.")]
EntryId = Annotated[
    str | None, Field(description="Needed for phase, deliverable, slice, sprint_screen and retro.")
]
Described = Annotated[str | None, Field(description="Needed for a new phase, deliverable or slice.")]


@tool(read_only=False)
async def write_t4_entry(
    session: Session,
    project_slug: Slug,
    entry_type: EntryType,
    content: str | None = None,
    entry_id: EntryId = None,
    parent_id: Annotated[
        str | None, Field(description="A deliverable's phase, or a slice's deliverable.")
    ] = None,
    plain_language: Described = None,
    technical_description: Described = None,
    status: Annotated[str | None, Field(description="Such as planned, in_progress or done.")] = None,
    acceptance_criteria: list[str] | str | None = None,
    anchor_design: Annotated[str | None, Field(description="The design that it must follow.")] = None,
    anchor_data: Annotated[str | None, Field(description="The data that it reads and writes.")] = None,
    anchor_done: Annotated[str | None, Field(description="What done looks like.")] = None,
    anchor_process: Annotated[
        str | None, Field(description="The step of the process that it serves.")
    ] = None,
    done_criteria: str | None = None,
    quality_contract: str | None = None,
    dependencies: Annotated[
        list[str] | str | None, Field(description="The ids that must be done first.")
    ] = None,
    anchor: AnchorTo = None,
    repo: InRepo = None,
    expected_version: Expected = None,
) -> Reply:
    """Write a project artifact. The type sets how. Written once: tech_context, data_mapping,
    design_identity, sprint_screen, research_gaps, retro. Appended to: discovery_brief, brainstorm,
    as_is_map, to_be_map, decisions_log. The rest are updated in place, keeping the fields you leave out."""
    fields: dict[str, Any] = {
        "content": content,
        "parent_id": parent_id,
        "plain_language": plain_language,
        "technical_description": technical_description,
        "status": status,
        "acceptance_criteria": _listed(acceptance_criteria),
        "anchor_design": anchor_design,
        "anchor_data": anchor_data,
        "anchor_done": anchor_done,
        "anchor_process": anchor_process,
        "done_criteria": done_criteria,
        "quality_contract": quality_contract,
        "dependencies": _listed(dependencies),
    }
    options = {"pin": await optional_pin(session, anchor, repo), "expected_version": expected_version}
    return await replies.saved(
        session, await entries.write(session, project_slug, entry_type, entry_id, fields, **options)
    )


@tool(read_only=True)
async def get_t4_entry(
    session: Session,
    project_slug: Slug,
    entry_type: EntryType,
    entry_id: Annotated[str | None, Field(description="Default: every entry of that type.")] = None,
    offset: Offset = 0,
    skip: Skip = 0,
) -> Reply:
    """Read a project artifact. A type that is appended to gives its additions, the oldest first."""
    found = await entries.get(session, project_slug, entry_type, entry_id, skip)
    is_one = len(found.records) == 1 and not skip and (entry_id or entry_type not in WITH_IDS)
    if is_one and entry_type not in APPENDED:
        return await replies.one(session, found.records[0], offset)
    return await replies.many(session, found, size=None)


@tool(read_only=True)
async def search_t4(
    session: Session, project_slug: Slug, query: Query, entry_type: EntryType | None = None, limit: Limit = 10
) -> Reply:
    """Search a project's artifacts by words and meaning. It gives 300-character excerpts."""
    selection = Selection(await entries.checked_scope(session, project_slug), entry_type)
    return await replies.many(
        session, await search_records(session, [Entry], query, selection, limit), size=300
    )


@tool(read_only=False)
async def append_t4_entry(
    session: Session,
    project_slug: Slug,
    entry_type: EntryType,
    content: str,
    entry_id: EntryId = None,
    anchor: AnchorTo = None,
    repo: InRepo = None,
) -> Reply:
    """Add text to an artifact of any type, even one that is written once, with the time and your name."""
    pin = await optional_pin(session, anchor, repo)
    return await replies.saved(
        session, await entries.append(session, project_slug, entry_type, entry_id, content, pin)
    )


@tool(read_only=False, destructive=True)
async def delete_t4_entry(
    session: Session,
    project_slug: Slug,
    entry_type: EntryType,
    entry_id: Annotated[str | None, Field(description="Without it, every entry of that type goes.")] = None,
) -> Reply:
    """Remove artifacts. Their history stays, and restore_record brings one back by the id given here."""
    removed = await entries.remove(session, project_slug, entry_type, entry_id)
    return replies.facts(count=len(removed), removed=removed)


@tool(read_only=True)
async def list_t4_projects(session: Session) -> Reply:
    """List the projects that you can see: owner, visibility, phase, and slices done of the total."""
    return replies.table("projects", await projects.overview(session))


@tool(read_only=False)
async def set_project(
    session: Session, project_slug: Slug, visibility: Visibility | None = None, description: str | None = None
) -> Reply:
    """Make a project, or change one of yours. A private one, with all that it holds, is seen by its owner
    alone. A project that is made by writing to it is shared, so call this first to keep it private."""
    project = await projects.set_up(session, project_slug, visibility, description)
    return await replies.saved(session, project, visibility=project.body.visibility)


def _listed(value: list[str] | str | None) -> list[str] | None:
    return [line.strip() for line in value.splitlines() if line.strip()] if isinstance(value, str) else value
