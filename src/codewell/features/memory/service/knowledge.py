"""Lessons, conversations, docs and notecards."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from codewell.errors import Conflict, NotFound
from codewell.features.memory.model.kinds.knowledge import (
    Conversation,
    ConversationEntry,
    ConversationStatus,
    Doc,
    DocType,
    Lesson,
    Notecard,
)
from codewell.features.memory.model.records import TEAM, Record, Selection
from codewell.features.memory.service.ledger import Ledger, Pin, reads, writes
from codewell.features.memory.service.names import checked_name, home_scope, local_day, reach
from codewell.features.memory.service.records import MAX_LISTED, Found
from codewell.service.core import Core

OUTCOMES_FOR_A_VERDICT = 3


@writes
def record_lesson(
    ledger: Ledger, lesson: Lesson, supersedes: str | None, project: str | None, pin: Pin | None
) -> Record[Lesson]:
    record = ledger.put(lesson, home_scope(ledger.session, project), pin=pin)
    if supersedes:
        old = ledger.get(Lesson, supersedes)
        ledger.amend(old, {"validation_status": "superseded"}, change_note="superseded")
        ledger.link(record, old, "supersedes")  # a link, since the new one may have fewer readers
    return record


@writes
def mark_outcome(ledger: Ledger, lesson_id: str, note: str | None, *, successful: bool) -> Record[Lesson]:
    """The confidence first given counts as two outcomes, and each real one moves it less than the last."""
    record = ledger.get(Lesson, lesson_id)
    lesson = record.body
    applied, worked = lesson.times_applied + 1, lesson.times_successful + successful
    status = lesson.validation_status
    if status != "superseded" and applied >= OUTCOMES_FOR_A_VERDICT:
        status = "validated" if 3 * worked >= 2 * applied else "disputed"
    confidence = round(lesson.confidence + (successful - lesson.confidence) / (applied + 2), 3)
    lesson = replace(
        lesson,
        times_applied=applied,
        times_successful=worked,
        confidence=confidence,
        validation_status=status,
    )
    outcome = "it worked" if successful else "it failed"
    return ledger.revise(record, lesson, change_note=f"{outcome}: {note}" if note else outcome)


def in_force(core: Core) -> Callable[[dict[str, Any]], bool]:
    """For a search of lessons: neither superseded nor expired."""
    today = local_day(core)
    return lambda lesson: lesson["status"] != "superseded" and (lesson["subject"] or today) >= today


@writes
def add_entry(
    ledger: Ledger, conversation_id: str, content: str, status: ConversationStatus | None, pin: Pin | None
) -> Record[ConversationEntry]:
    conversation = ledger.get(Conversation, conversation_id)
    if conversation.body.status == "closed" and status != "active":
        raise Conflict("the conversation is closed; pass status=active to open it again")
    ledger.amend(conversation, {"status": status or "active"})
    return ledger.put(ConversationEntry(content), conversation, pin=pin)


@reads
def read_doc(ledger: Ledger, name: str, project: str | None) -> Record[Doc]:
    """The project's, or else the team's."""
    name = _doc_name(name)
    for scope in (home_scope(ledger.session, project), TEAM):
        if doc := ledger.find(Doc, scope, name):
            return doc
    docs = ledger.select(Doc, Selection(scope=reach(ledger.session, project)), "changed", 30)
    known = (
        row.key if row.scope == TEAM else f"{row.key} (in {row.scope.replace(':', ' ')})"
        for row in (doc.row for doc in docs)
    )
    raise NotFound(f"there is no doc {name}; the latest are: {', '.join(known) or 'none'}")


@writes
def write_doc(
    ledger: Ledger,
    /,
    name: str,
    content: str,
    title: str | None,
    doc_type: DocType | None,
    project: str | None,
    **options: Any,
) -> Record[Doc]:
    scope, key = home_scope(ledger.session, project), _doc_name(name)
    earlier = ledger.find(Doc, scope, key)
    usual = earlier.body if earlier else Doc(name.strip(), content)
    return ledger.put(Doc(title or usual.title, content, doc_type or usual.doc_type), scope, key, **options)


def _doc_name(name: str) -> str:
    return "/".join(checked_name(part, "a doc's name") for part in name.strip("/").split("/", 5))


@reads
def list_notecards(ledger: Ledger, status: str | None, project: str | None, skip: int) -> Found:
    cards = ledger.select(
        Notecard, Selection(reach(ledger.session, project), status=status or ("active", "completed"))
    )
    cards.sort(key=lambda card: (card.body.status != "active", card.body.priority))
    return Found(cards[skip : skip + MAX_LISTED], skip, len(cards) > skip + MAX_LISTED)
