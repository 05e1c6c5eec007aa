"""Whether a server has resident agents. It loads none of them, nor memory, to find out."""

from codewell.errors import NotFound
from codewell.features.agents.settings import AgentSettings
from codewell.features.memory.settings import groups_on
from codewell.features.memory.store import records
from codewell.features.memory.store.rows import EVERYTHING
from codewell.service.core import Core


async def are_on(core: Core) -> bool:
    """A provider's key alone switches nothing on, since it may be there for something else."""
    settings = core.settings.section(AgentSettings)
    if settings.agent_model or settings.letta_base_url or "agents" in groups_on(core.settings):
        return True
    return bool(await core.database.read(records.matching, ["agent"], EVERYTHING, "key", 1))


async def require_on(core: Core) -> None:
    if not await are_on(core):
        raise NotFound(
            "there are no resident agents here; an owner switches them on with `codewell agent set NAME "
            "--provider PROVIDER --model MODEL`, or with CODEWELL_AGENT_MODEL"
        )
