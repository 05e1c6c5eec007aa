from datetime import date
from typing import Annotated

from pydantic import Field

from codewell.features.memory.model.kinds.knowledge import Lesson, LessonKind
from codewell.features.memory.service import knowledge, records
from codewell.features.memory.service.anchors import optional_pin
from codewell.features.memory.service.names import reach
from codewell.features.memory.service.search import search_records
from codewell.features.memory.store.rows import Selection
from codewell.features.memory.tools import replies
from codewell.features.memory.tools.replies import AnchorTo, InRepo, Limit, Offset, Project, Query, Within
from codewell.service.core import Session
from codewell.tools.declaration import Reply, tool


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
