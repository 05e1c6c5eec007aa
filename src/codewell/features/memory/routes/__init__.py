"""Memory's routes, and what they share."""

from typing import Annotated, Any

from fastapi import Depends
from fastapi.security import HTTPBearer

from codewell.features.memory.service.notes import present
from codewell.features.memory.service.records import Found
from codewell.service.core import Session
from codewell.web.visits import SignedIn

Json = dict[str, Any]


async def _either(
    visit: SignedIn, _scheme: Annotated[object, Depends(HTTPBearer(auto_error=False))]
) -> Session:
    return visit.session


# For what a browser asks for too: a bearer token, or the page's cookie with its check against forgery.
TokenOrCookie = Annotated[Session, Depends(_either)]


async def listed(session: Session, name: str, found: Found, extra: dict[str, Json] | None = None) -> Json:
    """`extra` has further fields by record id."""
    shown = await present(session, found.records)
    scores = {record_id: {"score": score} for record_id, score in found.scores.items()}
    rows = [note.flat() | (extra or scores).get(note.id, {}) for note in shown.notes]
    next_skip = (found.offset or 0) + len(rows) if found.has_more else None
    return {name: rows, "next_skip": next_skip, "warnings": found.warnings + shown.warnings}
