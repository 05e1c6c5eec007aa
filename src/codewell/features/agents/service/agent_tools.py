"""Whether an agent has the tools that its role names."""

from codewell.errors import InvalidInput
from codewell.features.agents.model import AgentDetails, NamedAgent, ToolReport, ToolSync
from codewell.features.agents.service import letta, roster
from codewell.features.agents.service.roster import Agent
from codewell.features.agents.service.toolbox import Toolbox
from codewell.service.core import Session


async def verify_tools(session: Session, toolbox: Toolbox, name: str | None) -> ToolReport:
    agent = await roster.find(session.core, name)
    wanted = letta.wanted_tools(agent) if agent.is_on_letta else agent.tools
    attached = await _attached(session, toolbox, agent)
    missing, extra = sorted({*wanted} - {*attached}), sorted({*attached} - {*wanted})
    all_match = not missing and not any(name in toolbox.specs for name in extra)  # Letta has tools of its own
    return ToolReport(agent.name, attached, missing, extra, len(wanted), len(attached), all_match)


async def agent_info(session: Session, toolbox: Toolbox, name: str | None) -> AgentDetails:
    session.caller.require_owner("inspect an agent")
    agent = await roster.find(session.core, name)
    info = await roster.describe(session, agent)
    return AgentDetails(**vars(info), agent_tools=await _attached(session, toolbox, agent))


async def sync_tools(session: Session, request: NamedAgent) -> ToolSync:
    session.caller.require_owner("sync an agent's tools")
    agents = (await session.core.database.read(roster.all_agents, session.core)).values()
    named = [await roster.find(session.core, request.agent)] if request.agent else agents
    if agent := next((one for one in named if one.is_on_letta), None):
        return await letta.sync_tools(session.core, agent)
    raise InvalidInput("only an agent on Letta has tools to sync; the others get their role's at each turn")


async def _attached(session: Session, toolbox: Toolbox, agent: Agent) -> list[str]:
    if not agent.is_on_letta:
        return sorted(name for name in agent.tools if name in toolbox.specs)
    letta.check_not_calling_back(session.caller)
    return await letta.attached_tools(session.core, agent)
