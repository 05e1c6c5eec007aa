"""An agent that lives on Letta: messages go there, and it calls our tools over MCP with its own token."""

import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from codewell.errors import CodewellError, Forbidden, NotFound
from codewell.features.agents.llm import endpoints
from codewell.features.agents.llm.endpoints import NotConfigured, ProviderError, endpoint_of
from codewell.features.agents.llm.tasks import Outcome
from codewell.features.agents.model import Event, ToolSync
from codewell.features.agents.service import roster
from codewell.features.agents.service.roster import Agent
from codewell.features.agents.service.state import state_of
from codewell.features.agents.service.turns import Work
from codewell.model.tokens import TokenRequest
from codewell.service.auth.tokens import create_token
from codewell.service.callers import Caller, Role
from codewell.service.core import Core, Session
from codewell.service.repos import catalogue
from codewell.store import tokens

if TYPE_CHECKING:
    from codewell.features.agents.llm.letta import Letta, McpServer

# Letta waits for a tool's answer, so a tool that waits for Letta would never give one.
CALLING_BACK = frozenset({"send_to_agent", "send_to_ren", "verify_agent_tools"})
# It has one conversation for everyone, so it must not read what only some of them may.
_PERSONAL = frozenset({"read_portrait", "read_all_portraits"})
_KEEPER = Caller("codewell", Role.OWNER)

log = logging.getLogger("codewell")


@asynccontextmanager
async def connected(core: Core) -> AsyncIterator["Letta"]:
    await endpoints.load_extra("letta", "codewell.features.agents.llm.letta")
    from codewell.features.agents.llm.letta import connect

    async with connect(endpoint_of(core.settings, "letta", "", None)) as letta:
        yield letta


def wanted_tools(agent: Agent) -> list[str]:
    return [name for name in agent.tools if name not in CALLING_BACK | _PERSONAL]


def check_not_calling_back(caller: Caller) -> None:
    if caller.role is Role.AGENT:
        raise Forbidden(
            "an agent's token cannot reach Letta through Codewell, since Letta may be waiting on it"
        )


async def _its_repos(core: Core, agent: Agent) -> dict[str, str]:
    """Those that its token reads."""
    granted, registered = agent.profile.repo_ids, await catalogue.readable(Session(core, _KEEPER))
    if granted is None:
        return {repo.id: repo.name for repo in registered if not repo.is_restricted}
    return {repo.id: repo.name for repo in registered if repo.id in granted}


async def check_may_message(work: Work) -> None:
    """Letta's tool calls do not say whom they are for, so the sender must be free to read all that it may."""
    name, person = work.agent.name, work.turn.people[0]
    check_not_calling_back(person)
    if len(work.turn.chain) > 1:
        raise Forbidden(f"{name} is on Letta, where everyone shares one conversation; only people message it")
    if person.grants is not None and not person.grants.issuperset(await _its_repos(work.core, work.agent)):
        raise Forbidden(f"{name} is on Letta and reads repositories that you may not; ask another agent")


async def converse(work: Work, prompt: str) -> Outcome:
    profile = work.agent.profile
    async with connected(work.core) as letta:
        outcome, called = await letta.send(
            str(profile.letta_agent_id), prompt, profile.model, profile.max_steps, work.usage
        )
    work.called += called
    work.tell(Event("text", outcome.text))
    return outcome


async def attached_tools(core: Core, agent: Agent) -> list[str]:
    async with connected(core) as letta:
        return sorted(await letta.attached(str(agent.profile.letta_agent_id)))


async def sync_tools(core: Core, agent: Agent) -> ToolSync:
    report, last = await _sync(core, agent), state_of(core).letta_sync
    last.note(agent, report.errors)
    core.watched["letta"] = last.problem
    return report


async def _sync(core: Core, agent: Agent) -> ToolSync:
    """Attaches what is missing, one by one. Of the rest it detaches only those of ours that call back."""
    agent_id = str(agent.profile.letta_agent_id)
    async with connected(core) as letta, core.database.lock("letta"):
        attached = await letta.attached(agent_id)
        report = ToolSync([name for name in wanted_tools(agent) if name not in attached], [], [])
        for name in sorted(CALLING_BACK.intersection(attached)):
            await letta.detach(agent_id, attached[name])
        try:
            server = await letta.our_server()
            if not server and not report.missing_found:  # it has them some other way
                return report
            server_id = await _register(core, agent, letta, server)
            offered = await letta.offered(server_id, report.missing_found) if report.missing_found else {}
        except (ProviderError, NotConfigured, NotFound) as error:
            report.errors.append(str(error))
            return report
        for name in report.missing_found:
            try:
                if name not in offered:
                    raise NotConfigured("Letta was not offered it; add its group to CODEWELL_TOOLSETS")
                await letta.attach(agent_id, offered[name])
                report.registered.append(name)
            except CodewellError as error:
                report.errors.append(f"{name}: {error}")
    return report


async def _register(core: Core, agent: Agent, letta: "Letta", server: "McpServer | None") -> str:
    """Tells Letta our address and a token that has the agent's repositories, unless it knows both."""
    if server and not server.url:  # an operator set it up over stdio, with a token of their choice
        return server.id
    if not (address := core.server_settings.public_url):
        raise NotConfigured("set CODEWELL_PUBLIC_URL to the address at which Letta can reach this server")
    url, user, names = f"{address.rstrip('/')}/mcp", f"{agent.name}@letta", await _its_repos(core, agent)
    grants = None if agent.profile.repo_ids is None else sorted(names)
    powers = sorted(wanted_tools(agent))
    active = await core.database.read(tokens.list_active)
    earlier = {t.id: (t.user_id, t.grants, t.powers) for t in active if t.user_id.endswith("@letta")}
    if server and server.url == url and (user, grants, powers) in earlier.values():
        return server.id
    granted = None if grants is None else list(names.values())
    made = await create_token(
        Session(core, _KEEPER), TokenRequest(user, "agent", granted, None, agent.name, powers)
    )
    unwanted = {made.info.id}
    try:
        server_id = await letta.register(server, url, made.token)
        unwanted = set(earlier)
    finally:
        await core.database.write_durably(tokens.revoke, unwanted)
    return server_id


async def look_after(core: Core) -> None:
    """Syncs the agent on Letta if that is due, and else sees that Letta answers. Health shows the outcome."""
    agents = (await core.database.read(roster.all_agents, core)).values()
    found, last = core.watched, state_of(core).letta_sync
    if not (agent := next((one for one in agents if one.is_on_letta), None)):
        found.pop("letta", None)
        return
    try:
        is_due = agent != last.agent or (last.problem and time.monotonic() > last.retry_at)
        await (sync_tools if is_due else attached_tools)(core, agent)
    except CodewellError as error:
        found["letta"], last.agent = str(error), None
        raise
    found["letta"] = last.problem
    if is_due and last.problem:
        log.warning("%s", last.problem)
