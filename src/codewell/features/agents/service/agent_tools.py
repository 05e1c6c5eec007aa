"""The tools of agents: a role names them, and a check says whether an agent has those of its role."""

from codewell.errors import InvalidInput
from codewell.features.agents.model import AgentDetails, NamedAgent, ToolReport, ToolSync
from codewell.features.agents.service import letta, roster
from codewell.features.agents.service.roster import Agent, plain_name
from codewell.features.agents.service.state import state_of
from codewell.features.memory.model.kinds.residents import MAX_FIELD_CHARS, AgentRole
from codewell.features.memory.model.records import TEAM, Record
from codewell.features.memory.service import records
from codewell.service.callers import Role
from codewell.service.core import Session


async def register_role(session: Session, name: str, tools: list[str], description: str) -> Record[AgentRole]:
    """A group's name stands for the tools that it has now, less those that agents must be granted by name."""
    session.caller.require_owner("register a role")
    if len(description) > MAX_FIELD_CHARS:
        raise InvalidInput(f"a description has {MAX_FIELD_CHARS} characters at most")
    registry = state_of(session.core).all_tools()
    chosen: list[str] = []
    for given in (tool.strip().lower() for tool in tools):
        if given in registry.tools and registry.tools[given].roles == {Role.OWNER}:
            raise InvalidInput(f"{given} is for owners alone, and no agent can be granted it")
        if given in registry.tools:
            chosen.append(given)
        elif given in registry.groups:
            chosen += [tool.name for tool in registry.groups[given] if Role.AGENT in tool.roles]
        else:
            groups = ", ".join(sorted(registry.groups))
            raise InvalidInput(f"there is no tool or group {given[:80]!r}; the groups are {groups}")
    role = AgentRole(plain_name(name, "a role"), list(dict.fromkeys(chosen)), description)
    return await records.put(session, role, TEAM, role.name)


async def verify_tools(session: Session, name: str | None) -> ToolReport:
    agent = await roster.find(session.core, name)
    wanted = letta.wanted_tools(agent) if agent.is_on_letta else agent.tools
    attached = await _attached(session, agent)
    missing, extra = sorted({*wanted} - {*attached}), sorted({*attached} - {*wanted})
    ours = state_of(session.core).all_tools().tools  # Letta has others of its own
    all_match = not missing and not any(name in ours for name in extra)
    return ToolReport(agent.name, attached, missing, extra, len(wanted), len(attached), all_match)


async def agent_info(session: Session, name: str | None) -> AgentDetails:
    session.caller.require_owner("inspect an agent")
    agent = await roster.find(session.core, name)
    info = await roster.describe(session, agent)
    return AgentDetails(**vars(info), agent_tools=await _attached(session, agent))


async def sync_tools(session: Session, request: NamedAgent) -> ToolSync:
    session.caller.require_owner("sync an agent's tools")
    agents = (await session.core.database.read(roster.all_agents, session.core)).values()
    named = [await roster.find(session.core, request.agent)] if request.agent else agents
    if agent := next((one for one in named if one.is_on_letta), None):
        return await letta.sync_tools(session.core, agent)
    raise InvalidInput("only an agent on Letta has tools to sync; the others get their role's at each turn")


async def _attached(session: Session, agent: Agent) -> list[str]:
    if not agent.is_on_letta:
        return sorted(name for name in agent.tools if name in state_of(session.core).all_tools().tools)
    letta.check_not_calling_back(session.caller)
    return await letta.attached_tools(session.core, agent)
