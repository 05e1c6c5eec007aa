"""Memory over HTTP. Each router is switched on with its groups of tools."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Response, UploadFile
from fastapi.responses import HTMLResponse

from codewell.api.sessions import Authenticated
from codewell.features.memory.model.kinds.core_memory import Summary
from codewell.features.memory.model.kinds.jottings import Page, PageReply, Topic
from codewell.features.memory.model.kinds.sessions import LogLevel
from codewell.features.memory.model.records import Selection
from codewell.features.memory.service import (
    builds,
    deletion,
    images,
    jottings,
    records,
    search,
    sessions,
    skills,
    transcripts,
)
from codewell.features.memory.service.brief import Brief, BriefRequest, brief
from codewell.features.memory.service.names import reach
from codewell.features.memory.service.notes import note_of, present, shown_versions
from codewell.features.memory.service.records import Found
from codewell.features.memory.service.search import MemorySearch
from codewell.features.memory.service.skills import SkillsSync, SyncRequest
from codewell.features.memory.service.transcripts import Imported, ImportRequest
from codewell.model.notes import Notes
from codewell.service.core import Session
from codewell.web.visits import SignedIn, bearer

Json = dict[str, Any]


async def _either(visit: SignedIn, _scheme: Annotated[object, Depends(bearer)]) -> Session:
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


records_router = APIRouter(prefix="/api/memory", tags=["memory"])


@records_router.get("/brief")
async def read_brief(session: Authenticated, request: Annotated[BriefRequest, Depends()]) -> Brief:
    """What an agent should know as a session starts."""
    return await brief(session, request)


@records_router.get("/search")
async def search_memory(session: Authenticated, request: Annotated[MemorySearch, Depends()]) -> Notes:
    """Records of every kind, by words and meaning."""
    return await search.search_notes(session, request)


@records_router.get("/records/{record_id}")
async def read_record(session: Authenticated, record_id: str) -> Json:
    """A record with all its versions."""
    record, versions = await records.history(session, record_id)
    shown = await present(session, [record])
    return {**shown.notes[0].flat(), "versions": shown_versions(versions), "warnings": shown.warnings}


sessions_router = APIRouter(prefix="/api/memory", tags=["memory"])


@sessions_router.get("/logs")
async def list_logs(
    session: Authenticated,
    project: str | None = None,
    level: LogLevel | None = None,
    limit: int = 20,
    skip: int = 0,
) -> Json:
    """Session logs with their decisions and open threads, the latest first."""
    found, items = await sessions.logs(session, project, level, limit, skip)
    extra = {
        log.id: {"items": [note_of(item).flat() for item in items if item.row.parent == log.id]}
        for log in found.records
    }
    return await listed(session, "logs", found, extra)


@sessions_router.get("/summaries")
async def list_summaries(
    session: Authenticated, project: str | None = None, limit: int = 20, skip: int = 0
) -> Json:
    """Session summaries, the latest first."""
    found = await records.listing(session, Summary, Selection(reach(session, project)), "newest", limit, skip)
    return await listed(session, "summaries", found)


@sessions_router.get("/transcripts")
async def list_transcripts(session: Authenticated, q: str = "", limit: int = 10, skip: int = 0) -> Json:
    """Your messages and the shared ones: those with every word of `q`, or else the latest."""
    found = await (transcripts.search(session, q, limit) if q else transcripts.latest(session, limit, skip))
    return await listed(session, "transcripts", found)


@sessions_router.post("/transcripts")
async def import_transcripts(session: Authenticated, request: ImportRequest) -> Imported:
    """What `codewell transcripts import` sends. A message that is known already is left as it is."""
    return await transcripts.import_messages(session, request)


skills_router = APIRouter(prefix="/api/memory", tags=["memory"])


@skills_router.post("/skills")
async def sync_skills(session: Authenticated, request: SyncRequest) -> SkillsSync:
    """What `codewell skills sync` sends. The answer is how things stood before."""
    return await skills.sync(session, request)


gates_router = APIRouter(prefix="/api/gates", tags=["memory"])

# A model wrote the page. The sandbox gives it an origin of its own, without our cookies or the network.
_SANDBOXED = {
    "Content-Security-Policy": "sandbox allow-scripts; default-src 'none'; style-src 'unsafe-inline'; "
    "script-src 'unsafe-inline'; img-src data:; font-src data:; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "private, no-cache",
}


@gates_router.get("/{project}/{slice_id}/artifact", response_class=HTMLResponse)
async def read_gate_artifact(session: TokenOrCookie, project: str, slice_id: str) -> HTMLResponse:
    """The page that shows what an approved slice delivered."""
    return HTMLResponse(await builds.artifact(session, project, slice_id), headers=_SANDBOXED)


jottings_router = APIRouter(prefix="/jottings", tags=["jottings"])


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


@jottings_router.post("/topics", status_code=201)
async def add_topic(session: TokenOrCookie, topic: NewTopic) -> Json:
    return note_of(await jottings.add_topic(session, topic.name, topic.description)).flat()


@jottings_router.get("/topics")
async def list_topics(session: TokenOrCookie, include_archived: bool = False) -> Json:
    topics = await jottings.topics(session, archived_too=include_archived)
    return await listed(
        session, "topics", topics.found, {one: {"pages": n} for one, n in topics.counts.items()}
    )


@jottings_router.patch("/topics/{topic_id}")
async def change_topic(session: TokenOrCookie, topic_id: str, change: TopicChange | None = None) -> Json:
    """Archives it, brings it back or renames it. With no body, it archives."""
    change = change if change and change != TopicChange() else TopicChange(archived=True)
    changes = {
        "status": jottings.status_for(change.archived),
        "name": change.name,
        "description": change.description,
    }
    return note_of(await jottings.change_topic(session, topic_id, changes)).flat()


@jottings_router.delete("/topics/{topic_id}")
async def delete_topic(session: TokenOrCookie, topic_id: str) -> Json:
    """For good, with its pages and their images. Owners only."""
    await deletion.erase_at_once(session, Topic, topic_id)
    return {"id": topic_id, "deleted": True}


@jottings_router.get("/topics/{topic_id}/pages")
@jottings_router.get("/pages")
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


@jottings_router.post("/pages", status_code=201)
async def add_page(session: TokenOrCookie, page: NewPage) -> Json:
    return note_of(await jottings.add_page(session, page.topic_id, page.title, page.content)).flat()


@jottings_router.get("/pages/{page_id}")
async def read_page(session: TokenOrCookie, page_id: str) -> Json:
    return note_of(await records.get(session, Page, page_id)).flat()


@jottings_router.put("/pages/{page_id}")
async def save_page(session: TokenOrCookie, page_id: str, text: PageText) -> Json:
    """For autosave: an unchanged text adds no version. Give `base`, the `title` and `content` that the edit
    began from, to have it merged with what others have saved since; a clash gets 409, with both sides.
    A stale `expected_version` always gets 409."""
    changes = {"title": text.title, "content": text.content}
    page = await jottings.change_page(session, page_id, changes, text.expected_version, text.base)
    return note_of(page).flat()


@jottings_router.patch("/pages/{page_id}")
async def archive_page(session: TokenOrCookie, page_id: str, change: Archiving | None = None) -> Json:
    """Archives it, or brings it back."""
    status = jottings.status_for((change or Archiving()).archived)
    return note_of(await jottings.change_page(session, page_id, {"status": status}, None)).flat()


@jottings_router.delete("/pages/{page_id}")
async def delete_page(session: TokenOrCookie, page_id: str) -> Json:
    """For good, with its replies and the images that no other page shows. Owners only."""
    await deletion.erase_at_once(session, Page, page_id)
    return {"id": page_id, "deleted": True}


@jottings_router.post("/pages/{page_id}/replies", status_code=201)
async def add_reply(session: TokenOrCookie, page_id: str, reply: NewReply) -> Json:
    return note_of(await jottings.reply(session, page_id, reply.content)).flat()


@jottings_router.get("/pages/{page_id}/replies")
async def list_replies(session: TokenOrCookie, page_id: str, skip: int = 0) -> Json:
    _, replies = await records.with_children(session, Page, page_id, PageReply, skip)
    return await listed(session, "replies", replies)


@jottings_router.post("/search")
async def search_jottings(session: TokenOrCookie, search: JottingsSearch) -> Json:
    return await listed(
        session, "results", await jottings.search(session, search.query, search.topic_id, search.limit)
    )


@jottings_router.post("/upload", status_code=201, max_body_size=images.MAX_BYTES + 2**20)
async def upload_image(
    session: TokenOrCookie, file: UploadFile, page_id: Annotated[str | None, Form()] = None
) -> Json:
    """A JPEG, PNG, GIF or WebP of up to 10 MB. Put the answer's `url` in a page or a reply."""
    image = await images.upload(session, await file.read(), page_id)
    return {**note_of(image).flat(), "url": images.ADDRESS + image.id}


@jottings_router.get("/images/{image_id}", response_class=Response)
async def read_image(session: TokenOrCookie, image_id: str) -> Response:
    data, media_type = await images.download(session, image_id)
    headers = {"X-Content-Type-Options": "nosniff", "Cache-Control": "private, max-age=3600"}
    return Response(data, media_type=media_type, headers=headers)
