from typing import Annotated

from pydantic import Field

from codewell.features.memory.model.kinds.core_memory import Passage
from codewell.features.memory.service import blocks, records
from codewell.features.memory.service.anchors import optional_pin
from codewell.features.memory.service.names import agent_of, reach
from codewell.features.memory.service.search import search_records
from codewell.features.memory.store.rows import Selection
from codewell.features.memory.tools import replies
from codewell.features.memory.tools.replies import (
    Agent,
    AnchorTo,
    Confirmed,
    InRepo,
    Limit,
    Project,
    Query,
    Within,
)
from codewell.service.callers import Role
from codewell.service.core import Session
from codewell.tools.declaration import Reply, tool


@tool(read_only=False, roles=[Role.OWNER, Role.COLLABORATOR])
async def archival_memory_insert(
    session: Session,
    content: Annotated[str, Field(description="One fact or finding, written to be understood on its own.")],
    tags: list[str] | None = None,
    agent: Agent = None,
    project: Project = None,
    anchor: AnchorTo = None,
    repo: InRepo = None,
) -> Reply:
    """Keep a passage in long-term memory, for what is worth finding later but not worth loading always."""
    passage = Passage(content, agent_of(session, agent), tags or [])
    pin = await optional_pin(session, anchor, repo)
    return await replies.saved(session, await records.add(session, passage, project, pin))


@tool(read_only=True)
async def archival_memory_search(
    session: Session,
    query: Query,
    limit: Limit = 10,
    agent: Annotated[
        str | None, Field(description="Only this agent's passages. Default: everyone's.")
    ] = None,
    project: Within = None,
) -> Reply:
    """Search the passages of long-term memory by words and meaning. It does not search code."""
    selection = Selection(reach(session, project), subject=agent_of(session, agent) if agent else None)
    return await replies.many(
        session, await search_records(session, [Passage], query, selection, limit), size=1500
    )


@tool(read_only=False, destructive=True)
async def delete_archival_passage(session: Session, passage_id: str, confirmed: Confirmed = False) -> Reply:
    """Delete a passage, in two steps: flag it, then an owner confirms."""
    return await replies.delete(session, Passage, passage_id, confirmed=confirmed)


@tool(read_only=False)
async def enrich_passage(
    session: Session,
    passage_id: str,
    context_note: Annotated[str, Field(description="What you now know that a later reader will need.")],
) -> Reply:
    """Add context to a passage without changing its text. The notes accumulate, and are searched with it."""
    return await replies.saved(session, await blocks.enrich(session, passage_id, context_note), "Enriched")


@tool(read_only=False)
async def log_memory_access(
    session: Session,
    search_query: str,
    passage_ids: Annotated[list[str], Field(max_length=50, description="Those that the search gave.")],
    used_in_response: bool = False,
) -> Reply:
    """Record which passages a search gave and whether they were of use. It answers with how often each
    has been used, which tells the passages worth keeping from the rest."""
    uses = await blocks.log_access(session, search_query, passage_ids, used=used_in_response)
    return replies.facts(logged=True, times_used=uses)
