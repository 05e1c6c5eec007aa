"""Work sessions, their logs, and transcripts."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from codewell.features.memory.model.kinds.sessions import (
    Item,
    ItemStatus,
    ItemType,
    Log,
    LogLevel,
    SessionType,
    WorkSession,
)
from codewell.features.memory.model.records import Body, Record, Selection
from codewell.features.memory.service import records, sessions, transcripts
from codewell.features.memory.service.anchors import optional_pin
from codewell.features.memory.service.names import local_day, reach
from codewell.features.memory.service.notes import title_of
from codewell.features.memory.service.search import search_or_list
from codewell.features.memory.service.sessions import Items, NewItem
from codewell.features.memory.tools import replies
from codewell.features.memory.tools.arguments import (
    Day,
    Expected,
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


class Anchored(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str
    anchor: str = Field(description="The file or symbol that it is about, as shop/cart.py or Cart.total.")


Listed = Annotated[list[str | Anchored] | None, Field(max_length=100)]


@tool(read_only=False)
async def open_session(
    session: Session,
    title: str,
    session_type: SessionType = "mixed",
    intent: Annotated[str | None, Field(description="What it sets out to do.")] = None,
    tags: list[str] | None = None,
    project: Project = None,
) -> Reply:
    """Open a work session. Keep its id, and call close_session when the work stops."""
    return await replies.saved(
        session,
        await records.add(session, WorkSession(title, session_type, intent, tags=tags or []), project),
    )


@tool(read_only=False)
async def close_session(
    session: Session,
    session_id: str,
    summary: str,
    decisions: Listed = None,
    open_threads: Listed = None,
    next_steps: Listed = None,
    key_context: Listed = None,
    tags: list[str] | None = None,
    repo: InRepo = None,
) -> Reply:
    """Close a work session with what came of it. Anchor each decision to its code. Decisions, open threads
    and next steps appear in the next session's bundle."""
    items = await _items(
        session,
        repo,
        {
            "decision": decisions,
            "open_thread": open_threads,
            "next_step": next_steps,
            "key_context": key_context,
        },
    )
    changes, pin = {"summary": summary, "tags": tags}, await optional_pin(session, None, repo)
    return await _saved(session, *await sessions.close(session, session_id, changes, items, pin))


@tool(read_only=False)
async def update_session_item(
    session: Session,
    item_id: str,
    status: Annotated[
        ItemStatus | None,
        Field(description="A thread is open, resolved or parked; a step pending, done or dropped."),
    ] = None,
    text: str | None = None,
    expected_version: Expected = None,
) -> Reply:
    """Resolve a session's open thread, tick off a next step, or reword any of its items."""
    changes = {"status": status, "text": text}
    return await replies.saved(
        session, await records.amend(session, Item, item_id, changes, expected_version=expected_version)
    )


@tool(read_only=True)
async def get_session(session: Session, session_id: str, skip: Skip = 0) -> Reply:
    """Read a work session or a log, with its decisions, threads, next steps and key context."""
    return await replies.with_children(session, *await sessions.get(session, session_id, skip), "items")


@tool(read_only=True)
async def search_sessions(
    session: Session,
    query: OptionalQuery = None,
    session_type: Annotated[
        SessionType | None, Field(description="Searches only the sessions themselves.")
    ] = None,
    limit: Limit = 10,
    project: Within = None,
) -> Reply:
    """Search past sessions, logs and their decisions by words and meaning, or list the latest."""
    kinds: list[type[Body]] = [WorkSession, Log, Item] if query else [WorkSession, Log]
    selection = Selection(reach(session, project), session_type)
    return await replies.many(session, await search_or_list(session, kinds, query, selection, limit))


@tool(read_only=False)
async def link_session(
    session: Session, session_id: str, target_id: str, relation: Relation = "relates_to"
) -> Reply:
    """Link a work session to a record of any kind, such as the session that it continues."""
    return await replies.link(session, WorkSession, session_id, Body, target_id, relation)


@tool(read_only=False)
async def write_session_log(
    session: Session,
    summary: str,
    decisions: Listed = None,
    open_threads: Listed = None,
    commit_refs: list[str] | None = None,
    tags: list[str] | None = None,
    level: LogLevel = "minor",
    session_date: Day = None,
    project: Project = None,
    repo: InRepo = None,
) -> Reply:
    """Log a stretch of work in one call, without opening a session. Anchor each decision to its code."""
    log = Log(summary, local_day(session.core, session_date), level, commit_refs or [], tags or [])
    items = await _items(session, repo, {"decision": decisions, "open_thread": open_threads})
    pin = await optional_pin(session, None, repo)
    return await _saved(session, *await sessions.write_log(session, log, items, project, pin))


@tool(read_only=True)
async def search_transcripts(
    session: Session,
    query: Annotated[str, Field(description="Words, all of which must occur.")],
    limit: Limit = 10,
) -> Reply:
    """Find what was said in your recent coding sessions, in those shared with you, and in your exchanges
    with resident agents."""
    return await replies.many(session, await transcripts.search(session, query, limit), size=400)


async def _items(session: Session, repo: str | None, given: dict[ItemType, Listed]) -> Items:
    async def new(item: str | Anchored) -> NewItem:
        return (
            NewItem(item)
            if isinstance(item, str)
            else NewItem(item.text, await optional_pin(session, item.anchor, repo))
        )

    return {item_type: [await new(item) for item in items or []] for item_type, items in given.items()}


async def _saved(session: Session, record: Record[Body], items: list[Record[Item]]) -> Reply:
    return await replies.saved(
        session, record, items=[{"id": item.id, "text": title_of(item)} for item in items]
    )
