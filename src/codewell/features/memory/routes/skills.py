from fastapi import APIRouter

from codewell.api.sessions import Authenticated
from codewell.features.memory.service import skills
from codewell.features.memory.service.skills import SkillsSync, SyncRequest

router = APIRouter(prefix="/api/memory", tags=["memory"])


@router.post("/skills")
async def sync_skills(session: Authenticated, request: SyncRequest) -> SkillsSync:
    """What `codewell skills sync` sends. The answer is how things stood before."""
    return await skills.sync(session, request)
