from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Form, Response, UploadFile

from codewell.features.memory.model.kinds.jottings import Page, Reply, Topic
from codewell.features.memory.routes import Json, TokenOrCookie, listed
from codewell.features.memory.service import deletion, images, jottings, records
from codewell.features.memory.service.notes import note_of

router = APIRouter(prefix="/jottings", tags=["jottings"])


@dataclass
class NewTopic:
    name: str
    description: str = ""


@dataclass
class TopicChange:
    archived: bool | None = None
    name: str | None = None
    description: str | None = None


@dataclass
class NewPage:
    topic_id: str
    title: str = ""
    content: str = ""


@dataclass
class PageText:
    title: str | None = None
    content: str | None = None
    expected_version: int | None = None
    base: dict[str, str] | None = None


@dataclass
class Archiving:
    archived: bool = True


@dataclass
class NewReply:
    content: str


@dataclass
class JottingsSearch:
    query: str
    topic_id: str | None = None
    limit: int = 10


@router.post("/topics", status_code=201)
async def add_topic(session: TokenOrCookie, topic: NewTopic) -> Json:
    return note_of(await jottings.add_topic(session, topic.name, topic.description)).flat()


@router.get("/topics")
async def list_topics(session: TokenOrCookie, include_archived: bool = False) -> Json:
    topics = await jottings.topics(session, archived_too=include_archived)
    return await listed(
        session, "topics", topics.found, {one: {"pages": n} for one, n in topics.counts.items()}
    )


@router.patch("/topics/{topic_id}")
async def change_topic(session: TokenOrCookie, topic_id: str, change: TopicChange | None = None) -> Json:
    """Archives it, brings it back or renames it. With no body, it archives."""
    change = change if change and change != TopicChange() else TopicChange(archived=True)
    changes = {
        "status": jottings.status_for(change.archived),
        "name": change.name,
        "description": change.description,
    }
    return note_of(await jottings.change_topic(session, topic_id, changes)).flat()


@router.delete("/topics/{topic_id}")
async def delete_topic(session: TokenOrCookie, topic_id: str) -> Json:
    """For good, with its pages and their images. Owners only."""
    await deletion.erase_at_once(session, Topic, topic_id)
    return {"id": topic_id, "deleted": True}


@router.get("/topics/{topic_id}/pages")
@router.get("/pages")
async def list_pages(
    session: TokenOrCookie,
    topic_id: str | None = None,
    include_archived: bool = False,
    limit: int = 50,
    skip: int = 0,
) -> Json:
    """The most recently changed first."""
    pages = await jottings.pages(session, topic_id, limit, skip, archived_too=include_archived)
    return await listed(
        session, "pages", pages.found, {one: {"replies": n} for one, n in pages.counts.items()}
    )


@router.post("/pages", status_code=201)
async def add_page(session: TokenOrCookie, page: NewPage) -> Json:
    return note_of(await jottings.add_page(session, page.topic_id, page.title, page.content)).flat()


@router.get("/pages/{page_id}")
async def read_page(session: TokenOrCookie, page_id: str) -> Json:
    return note_of(await records.get(session, Page, page_id)).flat()


@router.put("/pages/{page_id}")
async def save_page(session: TokenOrCookie, page_id: str, text: PageText) -> Json:
    """For autosave: an unchanged text adds no version. Give `base`, the `title` and `content` that the edit
    began from, to have it merged with what others have saved since; a clash gets 409, with both sides.
    A stale `expected_version` always gets 409."""
    changes = {"title": text.title, "content": text.content}
    page = await jottings.change_page(session, page_id, changes, text.expected_version, text.base)
    return note_of(page).flat()


@router.patch("/pages/{page_id}")
async def archive_page(session: TokenOrCookie, page_id: str, change: Archiving | None = None) -> Json:
    """Archives it, or brings it back."""
    status = jottings.status_for((change or Archiving()).archived)
    return note_of(await jottings.change_page(session, page_id, {"status": status}, None)).flat()


@router.delete("/pages/{page_id}")
async def delete_page(session: TokenOrCookie, page_id: str) -> Json:
    """For good, with its replies and the images that no other page shows. Owners only."""
    await deletion.erase_at_once(session, Page, page_id)
    return {"id": page_id, "deleted": True}


@router.post("/pages/{page_id}/replies", status_code=201)
async def add_reply(session: TokenOrCookie, page_id: str, reply: NewReply) -> Json:
    return note_of(await jottings.reply(session, page_id, reply.content)).flat()


@router.get("/pages/{page_id}/replies")
async def list_replies(session: TokenOrCookie, page_id: str, skip: int = 0) -> Json:
    _, replies = await records.with_children(session, Page, page_id, Reply, skip)
    return await listed(session, "replies", replies)


@router.post("/search")
async def search_jottings(session: TokenOrCookie, search: JottingsSearch) -> Json:
    return await listed(
        session, "results", await jottings.search(session, search.query, search.topic_id, search.limit)
    )


@router.post("/upload", status_code=201, max_body_size=images.MAX_BYTES + 2**20)
async def upload_image(
    session: TokenOrCookie, file: UploadFile, page_id: Annotated[str | None, Form()] = None
) -> Json:
    """A JPEG, PNG, GIF or WebP of up to 10 MB. Put the answer's `url` in a page or a reply."""
    image = await images.upload(session, await file.read(), page_id)
    return {**note_of(image).flat(), "url": images.ADDRESS + image.id}


@router.get("/images/{image_id}", response_class=Response)
async def read_image(session: TokenOrCookie, image_id: str) -> Response:
    data, media_type = await images.download(session, image_id)
    headers = {"X-Content-Type-Options": "nosniff", "Cache-Control": "private, max-age=3600"}
    return Response(data, media_type=media_type, headers=headers)
