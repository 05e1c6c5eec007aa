"""Short observations, and summaries of sessions."""

from typing import Annotated

from pydantic import Field

from codewell.features.memory.model.kinds.core_memory import Signal, Summary
from codewell.features.memory.model.records import Selection
from codewell.features.memory.service import observations, records
from codewell.features.memory.service.anchors import optional_pin
from codewell.features.memory.service.names import local_day, reach
from codewell.features.memory.service.search import search_or_list
from codewell.features.memory.tools import replies
from codewell.features.memory.tools.arguments import (
    AnchorTo,
    Day,
    InRepo,
    Limit,
    OptionalQuery,
    Project,
    Within,
)
from codewell.service.core import Session
from codewell.tools.declaration import Reply, tool

_TYPES = (
    "relational (how people work together), directional (where the work is heading), texture (how it felt), "
    "or an agent's id for its own observations."
)
_SUBJECTS = "A user's or an agent's id, project, or framework."


@tool(read_only=False)
async def write_signal(
    session: Session,
    signal_type: Annotated[str, Field(description=_TYPES)],
    subject: Annotated[str, Field(description=_SUBJECTS)],
    content: str,
    session_date: Day = None,
    project: Project = None,
    anchor: AnchorTo = None,
    repo: InRepo = None,
) -> Reply:
    """Note one observation from this session. The five latest appear in every brief."""
    pin = await optional_pin(session, anchor, repo)
    return await replies.saved(
        session,
        await observations.write_signal(session, signal_type, subject, content, session_date, project, pin),
    )


@tool(read_only=True)
async def search_signals(
    session: Session,
    query: OptionalQuery = None,
    signal_type: Annotated[str | None, Field(description=_TYPES)] = None,
    subject: Annotated[str | None, Field(description=_SUBJECTS)] = None,
    limit: Limit = 10,
    project: Within = None,
) -> Reply:
    """Search signals by words and meaning, or list the latest."""
    selection = Selection(
        reach(session, project), *await observations.checked_signal_filters(session, signal_type, subject)
    )
    return await replies.many(session, await search_or_list(session, [Signal], query, selection, limit))


@tool(read_only=False)
async def write_session_summary(
    session: Session, summary: str, session_date: Day = None, project: Project = None
) -> Reply:
    """Keep a few sentences on what a session did and where it stopped. Call it as the session ends."""
    body = Summary(summary, local_day(session.core, session_date))
    return await replies.saved(session, await records.add(session, body, project))
