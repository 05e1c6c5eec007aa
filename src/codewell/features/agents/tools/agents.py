"""Resident agents: messages to them, their identities and their roles."""

from typing import Annotated

from pydantic import Field

from codewell.features.agents.model import SendRequest
from codewell.features.agents.service import agent_tools, messages, roster
from codewell.features.memory.model.kinds.residents import Slot
from codewell.features.memory.model.text import with_warnings
from codewell.features.memory.service.records import Found
from codewell.features.memory.tools import replies
from codewell.features.memory.tools.arguments import Agent, Expected, Offset
from codewell.service.callers import Role
from codewell.service.core import Session
from codewell.tools.declaration import Reply, tool

Question = Annotated[
    str, Field(description="It sees your earlier messages to it, and nothing else of yours.")
]


@tool(read_only=False, open_world=True)
async def send_to_agent(
    session: Session, agent: Annotated[str, Field(description="Its name.")], message: Question
) -> Reply:
    """Ask one of the team's resident agents, and wait for its answer, which cites code as path:line. It
    reads only what you may read."""
    return await _send(session, SendRequest(message, agent))


@tool(read_only=False, open_world=True)
async def send_to_ren(session: Session, message: Question) -> Reply:
    """As send_to_agent, to the team's default agent."""
    return await _send(session, SendRequest(message))


async def _send(session: Session, request: SendRequest) -> Reply:
    answer = await messages.send(session, request, "mcp")
    return Reply(with_warnings(f"{answer.agent} answers:\n{answer.response}", answer.warnings), answer)


@tool(read_only=True)
async def read_identity(
    session: Session,
    slot: Annotated[Slot | None, Field(description="Default: the start of each.")] = None,
    agent: Agent = None,
    offset: Offset = 0,
) -> Reply:
    """Read who an agent is meant to be."""
    found = await roster.read_identity(session, agent, slot)
    if slot and found:
        return await replies.one(session, found[0], offset)
    return await replies.many(session, Found(found, 0), size=3000)


@tool(read_only=False, roles=[Role.OWNER])
async def write_identity(
    session: Session, slot: Slot, content: str, agent: Agent = None, expected_version: Expected = None
) -> Reply:
    """Replace one slot of an agent's identity, which it is given at the start of every turn."""
    return await replies.saved(
        session, await roster.write_identity(session, agent, slot, content, expected_version)
    )


@tool(read_only=False, roles=[Role.OWNER])
async def register_role(
    session: Session,
    name: str,
    tools: Annotated[list[str], Field(max_length=500, description="Names of tools, or of groups of them.")],
    description: str = "",
) -> Reply:
    """Define or redefine a role: the tools of the resident agents that have it. fetch_url and
    archival_memory_insert are granted only by their own names, never by their group's."""
    role = await agent_tools.register_role(session, name, tools, description)
    return await replies.saved(session, role, tools=role.body.tools)
