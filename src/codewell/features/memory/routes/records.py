from typing import Annotated

from fastapi import APIRouter, Depends

from codewell.api.sessions import Authenticated
from codewell.features.memory.routes import Json
from codewell.features.memory.service import browsing, records
from codewell.features.memory.service.brief import Brief, BriefRequest, brief
from codewell.features.memory.service.browsing import MemorySearch
from codewell.features.memory.service.notes import present, shown_versions
from codewell.model.notes import Notes

router = APIRouter(prefix="/api/memory", tags=["memory"])


@router.get("/brief")
async def read_brief(session: Authenticated, request: Annotated[BriefRequest, Depends()]) -> Brief:
    """What an agent should know as a session starts."""
    return await brief(session, request)


@router.get("/search")
async def search_memory(session: Authenticated, request: Annotated[MemorySearch, Depends()]) -> Notes:
    """Records of every kind, by words and meaning."""
    return await browsing.search_notes(session, request)


@router.get("/records/{record_id}")
async def read_record(session: Authenticated, record_id: str) -> Json:
    """A record with all its versions."""
    record, versions = await records.history(session, record_id)
    shown = await present(session, [record])
    return {**shown.notes[0].flat(), "versions": shown_versions(versions), "warnings": shown.warnings}
