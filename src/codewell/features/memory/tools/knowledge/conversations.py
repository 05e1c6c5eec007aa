from typing import Annotated

from pydantic import Field

from codewell.features.memory.model.kinds.knowledge import Conversation, ConversationEntry, ConversationStatus
from codewell.features.memory.model.records import Body
from codewell.features.memory.service import knowledge, records
from codewell.features.memory.service.anchors import optional_pin
from codewell.features.memory.service.names import reach
from codewell.features.memory.service.search import search_or_list
from codewell.features.memory.store.rows import Selection
from codewell.features.memory.tools import replies
from codewell.features.memory.tools.replies import (
    AnchorTo,
    InRepo,
    Limit,
    OptionalQuery,
    Project,
    Relation,
    Skip,
    Within,
)
from codewell.service.core import Session
from codewell.tools.declaration import Reply, tool


@tool(read_only=False)
async def create_conversation(
    session: Session,
    title: str,
    summary: Annotated[str | None, Field(description="The question that it is about.")] = None,
    project: Project = None,
    anchor: AnchorTo = None,
    repo: InRepo = None,
) -> Reply:
    """Start a conversation: a line of thought that people and agents add to across sessions."""
    pin = await optional_pin(session, anchor, repo)
    return await replies.saved(
        session, await records.add(session, Conversation(title, summary), project, pin)
    )


@tool(read_only=False)
async def add_conversation_entry(
    session: Session,
    conversation_id: str,
    content: str,
    status: Annotated[
        ConversationStatus | None, Field(description="The conversation's status afterwards. Default: active.")
    ] = None,
    anchor: AnchorTo = None,
    repo: InRepo = None,
) -> Reply:
    """Add to a conversation, and perhaps leave it dormant or closed. An entry cannot be edited."""
    pin = await optional_pin(session, anchor, repo)
    return await replies.saved(
        session, await knowledge.add_entry(session, conversation_id, content, status, pin)
    )


@tool(read_only=False)
async def link_conversations(
    session: Session, conversation_id: str, target_id: str, relation: Relation = "relates_to"
) -> Reply:
    """Link two conversations. Reading either then shows the other."""
    return await replies.link(session, Conversation, conversation_id, Conversation, target_id, relation)


@tool(read_only=True)
async def search_conversations(
    session: Session,
    query: OptionalQuery = None,
    status: Annotated[
        ConversationStatus | None, Field(description="Searches only titles and summaries.")
    ] = None,
    limit: Limit = 10,
    project: Within = None,
) -> Reply:
    """Search conversations and their entries by words and meaning, or list the latest conversations."""
    kinds: list[type[Body]] = [Conversation, ConversationEntry] if query else [Conversation]
    selection = Selection(reach(session, project), status=status)
    return await replies.many(session, await search_or_list(session, kinds, query, selection, limit))


@tool(read_only=True)
async def read_conversation(session: Session, conversation_id: str, skip: Skip = 0) -> Reply:
    """Read a conversation and its entries, the oldest first."""
    found = await records.with_children(session, Conversation, conversation_id, ConversationEntry, skip)
    return await replies.with_children(session, *found, "entries")
