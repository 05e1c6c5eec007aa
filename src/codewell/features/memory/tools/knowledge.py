"""Conversations, docs, lessons and touchstones."""

from datetime import date
from typing import Annotated

from pydantic import Field

from codewell.features.memory.model.kinds.knowledge import (
    Conversation,
    ConversationEntry,
    ConversationStatus,
    Doc,
    DocType,
    Lesson,
    LessonKind,
    Touchstone,
    TouchstoneType,
)
from codewell.features.memory.model.records import Body, Selection
from codewell.features.memory.service import knowledge, records
from codewell.features.memory.service.anchors import optional_pin
from codewell.features.memory.service.names import reach
from codewell.features.memory.service.search import search_or_list, search_records
from codewell.features.memory.tools import replies
from codewell.features.memory.tools.arguments import (
    AnchorTo,
    ChangeNote,
    Expected,
    InRepo,
    Limit,
    Offset,
    OptionalQuery,
    Project,
    Query,
    Relation,
    Skip,
    Within,
)
from codewell.service.core import Session
from codewell.tools.declaration import Reply, tool

Name = Annotated[str, Field(description="A short name, such as release-checklist.")]

ForWork = Annotated[str | None, Field(description="Needed for a work touchstone.")]
ForRelational = Annotated[str | None, Field(description="Needed for a relational touchstone.")]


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


@tool(read_only=True)
async def read_doc(session: Session, name: Name, project: Project = None, offset: Offset = 0) -> Reply:
    """Read a doc or a sketch by its name: the project's, or else the team's."""
    return await replies.one(session, await knowledge.read_doc(session, name, project), offset)


@tool(read_only=False)
async def write_doc(
    session: Session,
    name: Name,
    content: Annotated[str, Field(description="The whole text: Markdown, or Mermaid for a sketch.")],
    title: str | None = None,
    doc_type: DocType | None = None,
    project: Project = None,
    anchor: AnchorTo = None,
    repo: InRepo = None,
    expected_version: Expected = None,
    change_note: ChangeNote = None,
) -> Reply:
    """Write or replace a doc or a sketch. The earlier text stays in its history."""
    pin = await optional_pin(session, anchor, repo)
    options = {"pin": pin, "expected_version": expected_version, "change_note": change_note}
    return await replies.saved(
        session, await knowledge.write_doc(session, name, content, title, doc_type, project, **options)
    )


@tool(read_only=True)
async def list_docs(
    session: Session, doc_type: DocType | None = None, project: Within = None, skip: Skip = 0
) -> Reply:
    """List the docs and sketches by name, with the start of each."""
    found = await records.listing(
        session, Doc, Selection(reach(session, project), doc_type), "key", 100, skip
    )
    return await replies.many(session, found, size=120)


@tool(read_only=False)
async def record_lesson(
    session: Session,
    kind: LessonKind,
    trigger: Annotated[str, Field(description="The situation in which it applies.")],
    action: Annotated[str, Field(description="What to do then, and why.")],
    anti_pattern: Annotated[str | None, Field(description="What looks right and is not.")] = None,
    error_signature: Annotated[str | None, Field(description="The error's text, to be found by.")] = None,
    confidence: Annotated[float, Field(ge=0, le=1)] = 0.5,
    expires_on: Annotated[date | None, Field(description="The last day on which it holds.")] = None,
    supersedes: Annotated[str | None, Field(description="The id of the lesson that it replaces.")] = None,
    project: Project = None,
    anchor: AnchorTo = None,
    repo: InRepo = None,
) -> Reply:
    """Keep something learned the hard way, so that nobody need learn it again. Anchor it to the code that
    it is about. Search first: if a lesson is there already, mark its outcome or supersede it."""
    last_day = expires_on.isoformat() if expires_on else None
    lesson = Lesson(kind, trigger, action, anti_pattern, error_signature, confidence, expires_on=last_day)
    pin = await optional_pin(session, anchor, repo)
    return await replies.saved(
        session, await knowledge.record_lesson(session, lesson, supersedes, project, pin)
    )


@tool(read_only=False)
async def mark_lesson_outcome(
    session: Session,
    lesson_id: str,
    successful: Annotated[bool, Field(description="Whether following it worked.")],
    note: Annotated[str | None, Field(description="What happened, for its history.")] = None,
) -> Reply:
    """Say whether a lesson worked when you applied it. That moves its confidence, and after three
    outcomes makes it validated or disputed."""
    record = await knowledge.mark_outcome(session, lesson_id, note, successful=successful)
    counted = ("times_applied", "times_successful", "confidence", "validation_status")
    return await replies.saved(session, record, **{name: getattr(record.body, name) for name in counted})


@tool(read_only=True)
async def search_lessons(
    session: Session,
    query: Query,
    kind: LessonKind | None = None,
    include_retired: Annotated[bool, Field(description="Also the expired and the superseded.")] = False,
    limit: Limit = 10,
    project: Within = None,
) -> Reply:
    """Find lessons that bear on a task or an error: describe the task, or paste the error."""
    keep = None if include_retired else knowledge.in_force(session.core)
    selection = Selection(reach(session, project), type=kind)
    return await replies.many(
        session, await search_records(session, [Lesson], query, selection, limit, keep=keep)
    )


@tool(read_only=True)
async def get_lesson(session: Session, lesson_id: str, offset: Offset = 0) -> Reply:
    """Read a lesson in full, with its counts, its links, and whether its code has changed."""
    return await replies.one(session, await records.get(session, Lesson, lesson_id), offset)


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
