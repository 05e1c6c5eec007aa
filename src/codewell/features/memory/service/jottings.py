"""Jottings: the team's shared pages."""

import time
from dataclasses import dataclass
from typing import Any

from codewell.errors import Conflict, InvalidInput
from codewell.features.memory.model.edits import Fields, merge
from codewell.features.memory.model.kinds.jottings import Page, PageReply, Shelving, Topic
from codewell.features.memory.model.records import TEAM, B, Body, Record, Selection
from codewell.features.memory.service import images
from codewell.features.memory.service.ledger import Ledger, reads, writes
from codewell.features.memory.service.records import Found, page_of
from codewell.features.memory.service.search import search_records
from codewell.service.core import Session
from codewell.store.sql import slices

REPEAT_SECONDS = 60  # the same thing from the same person within this time is a double click, or a retry


@dataclass(frozen=True)
class Counted:
    """Topics with their numbers of pages, or pages with their numbers of replies."""

    found: Found
    counts: dict[str, int]
    total: int  # of the topics or pages, beyond those found


def status_for(archived: bool | None) -> Shelving | None:
    return None if archived is None else "archived" if archived else "active"


def _shelving(*, archived_too: bool) -> Shelving | None:
    return None if archived_too else "active"


def _just_added(ledger: Ledger, body: B, parent: str | None = None) -> Record[B] | None:
    """The record that this write would repeat."""
    recent = ledger.select(type(body), Selection(parent=parent, since=time.time() - REPEAT_SECONDS))
    last = next((one for one in recent if one.row.created_by == ledger.author), None)
    return last if last and last.body == body else None


@writes
def add_topic(ledger: Ledger, name: str, description: str = "") -> Record[Topic]:
    topic = Topic(" ".join(name.split()), description)
    if repeated := _just_added(ledger, topic):
        return repeated
    _check_name_is_free(ledger, topic.name, None)
    return ledger.put(topic, TEAM)


@writes
def change_topic(ledger: Ledger, topic_id: str, changes: dict[str, Any]) -> Record[Topic]:
    topic = ledger.get(Topic, topic_id)
    _check_name_is_free(ledger, changes.get("name") or topic.body.name, topic.id)
    return ledger.amend(topic, changes)


def _check_name_is_free(ledger: Ledger, name: str, own_id: str | None) -> None:
    for other in ledger.select(Topic):
        if other.id != own_id and other.body.name.casefold() == name.strip().casefold():
            raise Conflict(
                f"the {other.body.status} topic {other.id} has that name; use it, or choose another"
            )


@reads
def topics(ledger: Ledger, *, archived_too: bool = False) -> Counted:
    found = ledger.select(Topic, Selection(status=_shelving(archived_too=archived_too)), "oldest")
    counts = ledger.tally(Page, Selection(status="active"), "subject")
    return Counted(Found(found, 0), {topic.id: counts.get((topic.id,), 0) for topic in found}, len(found))


@reads
def pages(
    ledger: Ledger, topic_id: str | None, limit: int, skip: int, *, archived_too: bool = False
) -> Counted:
    """The most recently changed first."""
    within = [ledger.get(Topic, topic_id).id] if topic_id else None if archived_too else active_topics(ledger)
    selection = Selection(subject=within, status=_shelving(archived_too=archived_too))
    found = page_of(ledger, Page, selection, "changed", limit, skip)
    counts = ledger.tally(PageReply, Selection(parent=[page.id for page in found.records]), "parent")
    total = sum(ledger.tally(Page, selection).values())
    return Counted(found, {page.id: counts.get((page.id,), 0) for page in found.records}, total)


@reads
def count_replies(ledger: Ledger, page_id: str) -> int:
    return sum(ledger.tally(PageReply, Selection(parent=page_id)).values())


def active_topics(ledger: Ledger) -> list[str]:
    return [topic.id for topic in ledger.select(Topic, Selection(status="active"))]


@writes
def add_page(ledger: Ledger, topic_id: str, title: str, content: str) -> Record[Page]:
    topic = _unarchived(ledger.get(Topic, topic_id))
    page = ledger.put(Page(title, content, topic.id), topic)
    images.note_shown(ledger, page, content)
    return page


@writes
def start_page(ledger: Ledger, topic_id: str) -> Record[Page]:
    """A blank one, for the editor."""
    topic = _unarchived(ledger.get(Topic, topic_id))
    blank = Page("", "", topic.id)
    return _just_added(ledger, blank, topic.id) or ledger.put(blank, topic)


@writes
def change_page(
    ledger: Ledger, page_id: str, changes: dict[str, Any], expected: int | None, base: Fields | None = None
) -> Record[Page]:
    """With `base`, the text that the edit began from, it is merged with what others have saved since."""
    if not (given := {name: value for name, value in changes.items() if value is not None}):
        raise InvalidInput(f"there is nothing to change; give {' or '.join(changes)}")
    page = ledger.get(Page, page_id)
    if base is not None:
        if missing := given.keys() - base.keys():
            raise InvalidInput(f"base needs the {' and '.join(sorted(missing))} that the edit began from")
        given = merge(base, given, text_of(page.body), texts=["content"])
    page = ledger.amend(page, given, expected_version=expected)
    images.note_shown(ledger, page, page.body.content)
    return page


def text_of(page: Page) -> Fields:
    return {"title": page.title, "content": page.content}


@writes
def reply(ledger: Ledger, page_id: str, content: str) -> Record[PageReply]:
    page = _unarchived(ledger.get(Page, page_id))
    record = _just_added(ledger, PageReply(content), page.id) or ledger.put(PageReply(content), page)
    images.note_shown(ledger, record, content)
    return record


def _unarchived(record: Record[Body]) -> Record[Body]:
    if record.row.status == "archived":
        raise Conflict(f"{record.id} is archived; bring it back first")
    return record


async def search(session: Session, query: str, topic_id: str | None, limit: int) -> Found:
    """Pages and their replies, the archive included."""
    within = Selection(id=await _ids_in_topic(session, topic_id) if topic_id else None)
    return await search_records(session, [Page, PageReply], query, within, limit)


@reads
def _ids_in_topic(ledger: Ledger, topic_id: str) -> list[str]:
    ids = [one for (one,) in ledger.tally(Page, Selection(subject=ledger.get(Topic, topic_id).id), "id")]
    return ids + [
        one for part in slices(ids) for (one,) in ledger.tally(PageReply, Selection(parent=part), "id")
    ]


@reads
def pages_of(ledger: Ledger, found: Found) -> dict[str, Record[Page]]:
    """For each page or reply, by its id: the page that it is, or is on."""
    homes = {one.id: one.row.parent if isinstance(one.body, PageReply) else one.id for one in found.records}
    held = {page.id: page for page in ledger.by_ids({home for home in homes.values() if home})}
    return {record_id: held[home] for record_id, home in homes.items() if home in held}
