from fastapi import APIRouter

from codewell.api.sessions import Authenticated
from codewell.features.memory.model.kinds.core_memory import Summary
from codewell.features.memory.model.kinds.sessions import LogLevel
from codewell.features.memory.routes import Json, listed
from codewell.features.memory.service import records, sessions, transcripts
from codewell.features.memory.service.names import reach
from codewell.features.memory.service.notes import note_of
from codewell.features.memory.service.transcripts import Imported, ImportRequest
from codewell.features.memory.store.rows import Selection

router = APIRouter(prefix="/api/memory", tags=["memory"])


@router.get("/logs")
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


@router.get("/summaries")
async def list_summaries(
    session: Authenticated, project: str | None = None, limit: int = 20, skip: int = 0
) -> Json:
    """Session summaries, the latest first."""
    found = await records.listing(session, Summary, Selection(reach(session, project)), "newest", limit, skip)
    return await listed(session, "summaries", found)


@router.get("/transcripts")
async def list_transcripts(session: Authenticated, q: str = "", limit: int = 10, skip: int = 0) -> Json:
    """Your messages and the shared ones: those with every word of `q`, or else the latest."""
    found = await (transcripts.search(session, q, limit) if q else transcripts.latest(session, limit, skip))
    return await listed(session, "transcripts", found)


@router.post("/transcripts")
async def import_transcripts(session: Authenticated, request: ImportRequest) -> Imported:
    """What `codewell transcripts import` sends. A message that is known already is left as it is."""
    return await transcripts.import_messages(session, request)
