"""Resident agents over HTTP."""

from collections.abc import AsyncIterator
from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends, Header, Request
from fastapi.responses import StreamingResponse

from codewell.api.sessions import Authenticated
from codewell.features.agents import model
from codewell.features.agents.service import (
    agent_tools,
    failsafe,
    history,
    letta_import,
    messages,
    roster,
    ticks,
    usage,
)
from codewell.service.core import Core, Session
from codewell.web.visits import address_of, core_of, token_of

router = APIRouter(prefix="/api", tags=["agents"])

Named = Annotated[model.NamedAgent, Depends()]


async def _with_agents(session: Authenticated) -> Session:
    await roster.require_on(session.core)
    return session


WithAgents = Annotated[Session, Depends(_with_agents)]


def _channel(request: Request) -> str:
    return "cli" if request.headers.get("User-Agent") == "codewell-cli" else "api"


@router.post("/send")
async def send(session: WithAgents, body: model.SendRequest, request: Request) -> model.Answer:
    """Ask an agent, and wait for its answer. If that fails, the message is still in your history."""
    return await messages.send(session, body, _channel(request))


@router.post("/send/stream", response_class=StreamingResponse)
async def send_streaming(session: WithAgents, body: model.SendRequest, request: Request) -> StreamingResponse:
    """The same as server-sent events: `text`, `tool` and `waiting`, and last an `answer` or an `error`."""
    return event_stream(await messages.stream(session, body, _channel(request)))


def event_stream(events: AsyncIterator[model.Event]) -> StreamingResponse:
    lines = (b"data: %s\n\n" % msgspec.json.encode(event) async for event in events)
    return StreamingResponse(lines, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


@router.get("/history")
async def read_history(
    session: WithAgents, request: Annotated[model.HistoryRequest, Depends()]
) -> model.History:
    """Your conversation with an agent, in full, however much of it has been folded."""
    return await history.history(session, request)


@router.get("/usage/stats")
async def usage_stats(
    session: WithAgents, request: Annotated[model.UsageRequest, Depends()]
) -> model.UsageStats:
    """The tokens that your turns have used; for an owner, everyone's."""
    return await usage.usage_stats(session, request)


@router.get("/agents")
async def list_agents(session: WithAgents) -> model.AgentList:
    """The agents, and the roles that they can have."""
    return await roster.list_agents(session)


@router.post("/agents")
async def save_agent(session: Authenticated, request: model.AgentRequest) -> model.AgentInfo:
    """Owners: make an agent, or change the fields that are given. The first one switches agents on."""
    return await roster.save_agent(session, request)


@router.delete("/agents")
async def remove_agent(session: WithAgents, request: Named) -> model.NamedAgent:
    """Owners: remove an agent. Its memory and conversations stay."""
    return await roster.remove_agent(session, request)


@router.get("/admin/agent-info")
async def agent_info(session: WithAgents, request: Named) -> model.AgentDetails:
    """Owners: an agent with the tools that it has now."""
    return await agent_tools.agent_info(session, request.agent)


@router.post("/admin/sync-mcp-tools")
async def sync_tools(session: WithAgents, request: Named) -> model.ToolSync:
    """Owners: register this server with Letta, and attach the tools that the agent there lacks."""
    return await agent_tools.sync_tools(session, request)


@router.post("/admin/letta-import")
async def import_from_letta(session: WithAgents, request: model.LettaImportRequest) -> model.LettaImport:
    """Owners: copy a Letta agent's blocks, passages and messages. It can be repeated."""
    return await letta_import.import_agent(session, request)


async def _ticking(request: Request, x_tick_secret: Annotated[str | None, Header()] = None) -> Core:
    core = core_of(request)
    ticks.check_secret(core, x_tick_secret or await token_of(request))
    return core


Ticking = Annotated[Core, Depends(_ticking)]


@router.post("/reflection/tick")
async def reflection_tick(core: Ticking, request: Named) -> model.Tick:
    """With REFLECTION_TICK_SECRET: an agent reviews recent work, if enough has gathered."""
    return await ticks.reflect(core, request.agent)


@router.post("/jottings/tick")
async def jottings_tick(core: Ticking, request: Named) -> model.Tick:
    """With REFLECTION_TICK_SECRET: an agent replies to the oldest new jotting."""
    return await ticks.answer_jotting(core, request.agent)


# It reads its own header and body, so that even a malformed attempt is logged.
failsafe_router = APIRouter(tags=["operations"])


@failsafe_router.post("/api/admin/failsafe-message")
async def failsafe_message(request: Request) -> model.FailsafeAnswer:
    """Owners: `{"command"}` is PING, STATUS, DUMP_MEMORY or RELOAD_BRIEF. It needs no tool and no model."""
    token, body = await token_of(request), await request.body()
    return await failsafe.handle(core_of(request), token, body, address_of(request))
