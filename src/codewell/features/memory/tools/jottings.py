"""The team's shared pages."""

from typing import Annotated

from pydantic import Field

from codewell.features.memory.model.kinds.jottings import Page, PageReply
from codewell.features.memory.service import jottings, records
from codewell.features.memory.service.notes import note_of
from codewell.features.memory.tools import replies
from codewell.features.memory.tools.arguments import Limit, Offset, Query, Skip
from codewell.service.core import Session
from codewell.tools.declaration import Reply, tool

InTopic = Annotated[str | None, Field(description="Only this topic. Default: all.")]


@tool(read_only=True)
async def browse_jottings(
    session: Session, topic_id: InTopic = None, limit: Limit = 20, skip: Skip = 0
) -> Reply:
    """List the topics of the team's shared pages, and the pages that changed most recently."""
    topics, pages = await jottings.topics(session), await jottings.pages(session, topic_id, limit, skip)
    rows = [
        {
            "id": n.id,
            "title": n.title,
            "topic_id": n.parent,
            "author": n.created_by,
            "updated_at": n.updated_at,
        }
        | {"replies": pages.counts[n.id]}
        for n in map(note_of, pages.found.records)
    ]
    named = [
        {"name": n.title, "id": n.id, "pages": topics.counts[n.id]}
        for n in map(note_of, topics.found.records)
    ]
    return replies.table(
        "pages", rows, topics=named, next_skip=skip + len(rows) if pages.found.has_more else None
    )


@tool(read_only=True)
async def read_jotting(session: Session, page_id: str, offset: Offset = 0, skip: Skip = 0) -> Reply:
    """Read a shared page and its replies, the oldest first."""
    page, under = await records.with_children(session, Page, page_id, PageReply, skip)
    return await replies.with_children(session, page, under, "replies", offset)


@tool(read_only=False)
async def reply_to_jotting(session: Session, page_id: str, content: str) -> Reply:
    """Reply under a shared page, in Markdown. The reply carries your name and cannot be edited."""
    return await replies.saved(session, await jottings.reply(session, page_id, content))


@tool(read_only=True)
async def search_jottings(
    session: Session, query: Query, topic_id: InTopic = None, limit: Limit = 10
) -> Reply:
    """Search the shared pages and their replies by words and meaning."""
    return await replies.many(session, await jottings.search(session, query, topic_id, limit))
