"""An agent's notes on how each teammate works."""

from typing import Annotated

from pydantic import Field

from codewell.features.memory.model.kinds.core_memory import Layer
from codewell.features.memory.service import observations
from codewell.features.memory.service.records import Found
from codewell.features.memory.tools import replies
from codewell.features.memory.tools.arguments import Agent, Expected, Skip
from codewell.service.callers import Role
from codewell.service.core import Session
from codewell.tools.declaration import Reply, tool

Person = Annotated[str, Field(description="The teammate's user id.")]
_LAYERS = "forming holds first impressions; trusted, what has been borne out."
_WRITERS = (Role.OWNER, Role.AGENT)


@tool(read_only=True)
async def read_portrait(
    session: Session,
    person: Person,
    layer: Annotated[Layer | None, Field(description=f"{_LAYERS} Default: both.")] = None,
    agent: Agent = None,
) -> Reply:
    """Read an agent's notes on how a teammate works. People can always read their own."""
    return await replies.many(
        session, Found(await observations.read_portraits(session, person, layer, agent)), size=10_000
    )


@tool(read_only=False, roles=_WRITERS)
async def write_portrait(
    session: Session,
    person: Person,
    layer: Annotated[Layer, Field(description=_LAYERS)],
    content: str,
    agent: Agent = None,
    expected_version: Expected = None,
) -> Reply:
    """Replace one layer of a teammate's portrait. They can read it, so write what you would say to them."""
    return await replies.saved(
        session, await observations.write_portrait(session, person, layer, content, agent, expected_version)
    )


@tool(read_only=False, roles=_WRITERS)
async def add_portrait_signal(session: Session, person: Person, signal: str, agent: Agent = None) -> Reply:
    """Add one dated observation to the forming layer of a teammate's portrait."""
    return await replies.saved(session, await observations.add_to_portrait(session, person, signal, agent))


@tool(read_only=True)
async def read_all_portraits(session: Session, agent: Agent = None, skip: Skip = 0) -> Reply:
    """Read every portrait that you may, in both layers."""
    found = await observations.read_portraits(session, None, None, agent)
    return await replies.many(session, Found(found[skip:], skip), size=None)
