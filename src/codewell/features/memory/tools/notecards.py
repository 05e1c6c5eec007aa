"""Small things to do or to keep in view."""

from typing import Annotated, Literal

from pydantic import Field

from codewell.features.memory.model.kinds.knowledge import CardSource, CardStatus, Notecard
from codewell.features.memory.service import knowledge, records
from codewell.features.memory.service.anchors import optional_pin
from codewell.features.memory.tools import replies
from codewell.features.memory.tools.arguments import (
    AnchorTo,
    Confirmed,
    Expected,
    InRepo,
    Project,
    Skip,
    Within,
)
from codewell.service.core import Session
from codewell.tools.declaration import Reply, tool

_PRIORITY = Field(ge=1, le=5, description="1 is the most urgent, 5 the least.")


@tool(read_only=False)
async def create_notecard(
    session: Session,
    text: str,
    source: CardSource = "chat",
    priority: Annotated[int, _PRIORITY] = 3,
    project: Project = None,
    anchor: AnchorTo = None,
    repo: InRepo = None,
) -> Reply:
    """Add a notecard: one thing to do or to remember, perhaps about a file or symbol."""
    pin = await optional_pin(session, anchor, repo)
    return await replies.saved(
        session, await records.add(session, Notecard(text, source, priority), project, pin)
    )


@tool(read_only=False)
async def update_notecard(
    session: Session,
    notecard_id: str,
    status: CardStatus | None = None,
    text: str | None = None,
    priority: Annotated[int | None, _PRIORITY] = None,
    expected_version: Expected = None,
) -> Reply:
    """Change a notecard's status, text or priority. Giving a status also calls off a pending deletion."""
    changes = {"status": status, "text": text, "priority": priority}
    state = "live" if status else None
    card = await records.amend(
        session, Notecard, notecard_id, changes, state=state, expected_version=expected_version
    )
    return await replies.saved(session, card)


@tool(read_only=False, destructive=True)
async def delete_notecard(session: Session, notecard_id: str, confirmed: Confirmed = False) -> Reply:
    """Delete a notecard, in two steps: the first marks it pending_deletion and shows it; then an owner
    confirms. To put one away and keep it, archive it with update_notecard."""
    return await replies.delete(
        session, Notecard, notecard_id, confirmed=confirmed, status="pending_deletion"
    )


@tool(read_only=True)
async def list_notecards(
    session: Session,
    status: Annotated[
        Literal[CardStatus, "pending_deletion"] | None, Field(description="Default: active and completed.")
    ] = None,
    project: Within = None,
    skip: Skip = 0,
) -> Reply:
    """List notecards: the active first, then by priority, then the newest."""
    return await replies.many(session, await knowledge.list_notecards(session, status, project, skip))
