"""Reading and writing Jottings. The editor saves through the REST routes as one types."""

from typing import Annotated, Literal

from fastapi import Form, Response

from codewell.errors import CodewellError, Conflict, InvalidInput, TooLarge
from codewell.features.memory.model.edits import Clashed, Fields
from codewell.features.memory.model.kinds.jottings import Page, PageReply, Topic
from codewell.features.memory.pages.records import Skip, deletion_page
from codewell.features.memory.pages.text import base_of, markdown, typed_text
from codewell.features.memory.service import deletion, jottings, records
from codewell.features.memory.service.notes import note_of
from codewell.web.links import by_offset, url
from codewell.web.router import Field, page_router, see_other
from codewell.web.visits import SignedIn, Visit

PAGES_SHOWN = 50


router = page_router()


@router.get("/jottings")
async def list_jottings(
    visit: SignedIn, topic: str = "", q: str = "", archived: bool = False, skip: Skip = 0
) -> Response:
    topics = await jottings.topics(visit.session, archived_too=True)
    pages = await jottings.pages(visit.session, topic or None, PAGES_SHOWN, skip, archived_too=archived)
    found = await jottings.search(visit.session, q, topic or None, 30) if q.strip() else pages.found
    pager = by_offset(
        skip, PAGES_SHOWN, pages.total, lambda at: url("/jottings", topic=topic, archived=archived, skip=at)
    )
    homes = await jottings.pages_of(visit.session, found)
    return visit.render(
        "jottings.html",
        asked={"topic": topic, "q": q, "archived": archived},
        topics={one.id: note_of(one) for one in topics.found.records},
        counts=topics.counts | pages.counts,
        notes=[(note_of(one), note_of(homes[one.id])) for one in found.records if one.id in homes],
        pager=None if q.strip() else pager,
        warnings=found.warnings,
    )


@router.get("/jottings/view/{page_id}")
async def jotting_page(visit: SignedIn, page_id: str, edit: bool = False, skip: Skip = 0) -> Response:
    if edit:
        return await _editor(visit, page_id)
    page, replies = await records.with_children(visit.session, Page, page_id, PageReply, skip)
    total = await jottings.count_replies(visit.session, page.id)
    return visit.render(
        "jotting.html",
        page=note_of(page),
        topic=note_of(await records.get(visit.session, Topic, page.body.topic_id)),
        replies=[note_of(one) for one in replies.records],
        pager=by_offset(
            skip, records.MAX_LISTED, total, lambda at: url(f"/jottings/view/{page.id}", skip=at)
        ),
        markdown=markdown,
    )


async def _editor(
    visit: Visit,
    page_id: str,
    typed: Fields | None = None,
    base: Fields | None = None,
    failure: CodewellError | None = None,
) -> Response:
    page = await records.get(visit.session, Page, page_id)
    return visit.render(
        "jotting_editor.html",
        failure=failure,
        page=note_of(page),
        topic=note_of(await records.get(visit.session, Topic, page.body.topic_id)),
        typed=typed or jottings.text_of(page.body),
        base=base or jottings.text_of(page.body),
    )


@router.post("/jottings/new-topic")
async def start_topic(visit: SignedIn, name: Field) -> Response:
    return see_other(url("/jottings", topic=(await jottings.add_topic(visit.session, name)).id))


@router.post("/jottings/new-page")
async def start_page(visit: SignedIn, topic: Field) -> Response:
    return see_other(f"/jottings/view/{(await jottings.start_page(visit.session, topic)).id}?edit=1")


@router.post("/jottings/view/{page_id}")
async def save_jotting(
    visit: SignedIn, page_id: str, base: Field, title: Field = "", content: Field = ""
) -> Response:
    typed, began = {"title": title, "content": typed_text(content)}, base_of(base)
    try:
        page = await jottings.change_page(visit.session, page_id, typed, None, began)
    except Clashed as clash:
        return await _editor(visit, page_id, clash.merged, clash.current, clash)
    except (InvalidInput, TooLarge) as failure:
        return await _editor(visit, page_id, typed, began, failure)
    return see_other(f"/jottings/view/{page.id}")


@router.post("/jottings/view/{page_id}/reply")
async def reply_to_jotting(visit: SignedIn, page_id: str, content: Field) -> Response:
    reply = await jottings.reply(visit.session, page_id, typed_text(content))
    return see_other(f"/jottings/view/{reply.row.parent}#{reply.id}")


@router.post("/jottings/shelve")
async def shelve(
    visit: SignedIn, record_id: Field, action: Annotated[Literal["archive", "unarchive"], Form()]
) -> Response:
    status = jottings.status_for(action == "archive")
    if record_id.startswith(Topic.kind):
        topic = await jottings.change_topic(visit.session, record_id, {"status": status})
        return see_other(url("/jottings", topic=topic.id))
    page = await jottings.change_page(visit.session, record_id, {"status": status}, None)
    return see_other(f"/jottings/view/{page.id}")


@router.get("/jottings/delete/{record_id}")
async def ask_before_deleting_jotting(visit: SignedIn, record_id: str) -> Response:
    return await deletion_page(visit, record_id)


@router.post("/jottings/delete/{record_id}")
async def delete_jotting(visit: SignedIn, record_id: str, seen: Field) -> Response:
    kind = Topic if record_id.startswith(Topic.kind) else Page
    try:
        await deletion.erase_at_once(visit.session, kind, record_id, seen)
    except Conflict as failure:
        return await deletion_page(visit, record_id, failure)
    return see_other("/jottings")
