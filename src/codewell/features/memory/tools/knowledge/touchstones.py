from typing import Annotated

from pydantic import Field

from codewell.features.memory.model.kinds.knowledge import Touchstone, TouchstoneType
from codewell.features.memory.model.records import Body
from codewell.features.memory.service import records
from codewell.features.memory.service.anchors import optional_pin
from codewell.features.memory.service.names import reach
from codewell.features.memory.service.search import search_or_list
from codewell.features.memory.store.rows import Selection
from codewell.features.memory.tools import replies
from codewell.features.memory.tools.replies import (
    AnchorTo,
    InRepo,
    Limit,
    Offset,
    OptionalQuery,
    Project,
    Relation,
    Within,
)
from codewell.service.core import Session
from codewell.tools.declaration import Reply, tool

ForWork = Annotated[str | None, Field(description="Needed for a work touchstone.")]
ForRelational = Annotated[str | None, Field(description="Needed for a relational touchstone.")]


@tool(read_only=False)
async def record_touchstone(
    session: Session,
    touchstone_type: TouchstoneType,
    title: str,
    what_happened: str | None = None,
    problem_solved: ForWork = None,
    next_move_enabled: ForWork = None,
    the_trap: ForRelational = None,
    what_it_revealed: ForRelational = None,
    how_i_operate_differently: ForRelational = None,
    the_proof: ForRelational = None,
    project: Project = None,
    anchor: AnchorTo = None,
    repo: InRepo = None,
) -> Reply:
    """Keep a formative event: one that opened up the work, or changed how you work with people. These
    are rare; for a rule of thumb, use record_lesson."""
    relational = the_trap, what_it_revealed, how_i_operate_differently, the_proof
    body = Touchstone(title, touchstone_type, what_happened, problem_solved, next_move_enabled, *relational)
    pin = await optional_pin(session, anchor, repo)
    return await replies.saved(session, await records.add(session, body, project, pin))


@tool(read_only=True)
async def search_touchstones(
    session: Session,
    query: OptionalQuery = None,
    touchstone_type: TouchstoneType | None = None,
    limit: Limit = 10,
    project: Within = None,
) -> Reply:
    """Search formative events by words and meaning, or list the latest."""
    selection = Selection(reach(session, project), type=touchstone_type)
    return await replies.many(session, await search_or_list(session, [Touchstone], query, selection, limit))


@tool(read_only=True)
async def get_touchstone(session: Session, touchstone_id: str, offset: Offset = 0) -> Reply:
    """Read a touchstone in full, with its links."""
    return await replies.one(session, await records.get(session, Touchstone, touchstone_id), offset)


@tool(read_only=False)
async def link_touchstone(
    session: Session, touchstone_id: str, target_id: str, relation: Relation = "relates_to"
) -> Reply:
    """Link a touchstone to a record of any kind, such as the lesson that came of it."""
    return await replies.link(session, Touchstone, touchstone_id, Body, target_id, relation)
