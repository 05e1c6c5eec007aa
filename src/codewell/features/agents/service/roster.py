"""Which agents and roles there are, and their identities. Owners change them; anyone may see them."""

import re
from dataclasses import dataclass
from typing import get_args

from msgspec.structs import replace
from sqlalchemy import Connection

from codewell.errors import Conflict, InvalidInput, Misconfigured, NotFound
from codewell.features.agents.llm import endpoints
from codewell.features.agents.llm.endpoints import Endpoint, NotConfigured, NotInstalled, endpoint_of
from codewell.features.agents.model import AgentInfo, AgentList, AgentRequest, NamedAgent, RoleInfo
from codewell.features.agents.settings import AgentSettings
from codewell.features.memory.model.kinds.residents import (
    DEFAULT_ROLE,
    AgentRole,
    Identity,
    Provider,
    Resident,
    Slot,
)
from codewell.features.memory.model.records import EVERYTHING, TEAM, Record, Selection, changed, decode
from codewell.features.memory.service.ledger import Ledger, reads, writes
from codewell.features.memory.service.names import agent_of, agent_scope, settings_of
from codewell.features.memory.settings import groups_on
from codewell.features.memory.store import records
from codewell.service.auth.access import everyone
from codewell.service.callers import Role
from codewell.service.core import Core, Session
from codewell.service.repos import catalogue

SLOTS: tuple[Slot, ...] = get_args(Slot)
PROVIDERS: tuple[Provider, ...] = get_args(Provider)

_READING = """search_code traverse_code_graph read_code outline_code find_related_code analyze_change_impact
get_code_history get_index_status read_core_memory archival_memory_search search_signals search_lessons
search_touchstones read_doc list_docs search_jottings read_jotting list_code_notes search_sessions
search_transcripts""".split()  # noqa: SIM905
_KEEPING = """write_core_memory update_open_threads write_pending_thoughts write_signal record_lesson
record_touchstone add_portrait_signal send_to_agent""".split()  # noqa: SIM905

BUILT_IN_ROLES = (
    AgentRole(DEFAULT_ROLE, [*_READING, *_KEEPING], "Reads code and memory, and keeps its own memory."),
    AgentRole("reader", _READING, "Reads code and memory, and writes nothing."),
)

_NAME = re.compile(r"\w[\w.-]{0,59}")


def agent_settings(core: Core) -> AgentSettings:
    return core.settings.section(AgentSettings)


@dataclass(frozen=True)
class Agent:
    profile: Resident
    tools: list[str]  # its role's

    @property
    def name(self) -> str:
        return self.profile.name

    @property
    def is_on_letta(self) -> bool:
        return self.profile.provider == "letta"


def default_name(core: Core) -> str:
    return settings_of(core).agent.lower()


def all_agents(connection: Connection, core: Core) -> dict[str, Agent]:
    """The default agent is first, and is there before anyone has saved it."""
    rows = records.matching(connection, [Resident.kind], EVERYTHING, "key")
    saved = {row.key: decode(Resident, row.body) for row in rows}
    default = default_name(core)
    profiles = {default: saved.get(default) or _from_settings(core), **saved}
    tools = {name: role.tools for name, role in all_roles(connection).items()}
    return {name: Agent(profile, tools.get(profile.role, [])) for name, profile in profiles.items()}


def _from_settings(core: Core) -> Resident:
    if not (given := agent_settings(core).agent_model):
        return Resident(default_name(core))
    named, _, model = given.partition(":")
    provider = next((one for one in PROVIDERS if one == named.lower()), None)
    if not provider or not model:
        raise Misconfigured(
            f"CODEWELL_AGENT_MODEL is provider:model; the providers are {', '.join(PROVIDERS)}"
        )
    if provider == "letta":
        return Resident(default_name(core), provider, letta_agent_id=model)
    return Resident(default_name(core), provider, model)


async def find(core: Core, name: str | None) -> Agent:
    agents = await core.database.read(all_agents, core)
    if agent := agents.get((name or "").strip().lower() or default_name(core)):
        return agent
    raise NotFound(f"there is no agent {str(name)[:80]!r}; the agents are {', '.join(agents)}")


def endpoint(core: Core, agent: Agent) -> Endpoint:
    """Raises what stands in the way of an answer."""
    profile = agent.profile
    endpoints.require_extra("letta" if agent.is_on_letta else "agents")
    if profile.provider is None:
        raise NotConfigured(
            f"no model is set for {agent.name}; an owner runs `codewell agent set {agent.name} "
            "--provider PROVIDER --model MODEL`, or sets CODEWELL_AGENT_MODEL"
        )
    return endpoint_of(core.settings, profile.provider, profile.model, profile.base_url)


async def describe(session: Session, agent: Agent) -> AgentInfo:
    profile, problem, names = agent.profile, None, None
    try:
        endpoint(session.core, agent)
    except (NotInstalled, NotConfigured) as error:
        problem = str(error)
    if profile.repo_ids is not None:
        names = [repo.name for repo in await catalogue.readable(session) if repo.id in profile.repo_ids]
    return AgentInfo(
        name=agent.name,
        provider=profile.provider,
        model=profile.model,
        role=profile.role,
        description=profile.description,
        base_url=profile.base_url if session.caller.role is Role.OWNER else None,
        letta_agent_id=profile.letta_agent_id,
        repos=names,
        max_steps=profile.max_steps,
        is_default=agent.name == default_name(session.core),
        problem=problem,
    )


async def list_agents(session: Session, _request: None = None) -> AgentList:
    database = session.core.database
    agents, roles = await database.read(all_agents, session.core), await database.read(all_roles)
    return AgentList(
        [await describe(session, agent) for agent in agents.values()],
        [RoleInfo(role.name, role.description, role.tools) for role in roles.values()],
    )


async def save_agent(session: Session, request: AgentRequest) -> AgentInfo:
    """Makes an agent, or changes the fields that are given. Its memory and conversations are untouched."""
    session.caller.require_owner("change an agent")
    name = plain_name(request.name, "an agent")
    if any(one.id == name and one.role is not Role.AGENT for one in await everyone(session.core)):
        raise Conflict(f"{name} is a person here, and the two would write under one name; choose another")
    repo_ids = None
    if request.repos is not None and catalogue.ALL not in request.repos:
        repo_ids = sorted({(await catalogue.existing(session, one)).id for one in request.repos})
    await _save(session, name, request, repo_ids)
    return await describe(session, await find(session.core, name))


@writes
def _save(ledger: Ledger, name: str, request: AgentRequest, repo_ids: list[str] | None) -> None:
    agents, roles = all_agents(ledger.connection, ledger.core), all_roles(ledger.connection)
    before = agents[name].profile if name in agents else Resident(name)
    given = {
        field: value.strip() if isinstance(value, str) else value
        for field, value in vars(request).items()
        if field not in ("name", "repos")
    }
    if request.provider not in (None, before.provider):  # these mean nothing to another provider
        before = replace(before, model="", base_url=None, letta_agent_id=None)
    profile = changed(before, given)
    profile = replace(profile, role=profile.role.lower())
    if request.repos is not None:
        profile = replace(profile, repo_ids=repo_ids)
    if profile.role not in roles:
        raise InvalidInput(f"there is no role {profile.role[:80]!r}; the roles are {', '.join(roles)}")
    if profile.base_url and profile.provider != "openai-compatible":
        raise InvalidInput("only an openai-compatible agent has a base_url; the others' are settings")
    others = [agent.name for agent in agents.values() if agent.is_on_letta and agent.name != name]
    if others and profile.provider == "letta":
        raise Conflict(f"{others[0]} is on Letta already, and two agents there would share one token")
    ledger.put(profile, TEAM, name)


@writes
def remove_agent(ledger: Ledger, request: NamedAgent) -> NamedAgent:
    """Its memory and conversations stay, and are its own again if it is made anew."""
    ledger.session.caller.require_owner("remove an agent")
    name = plain_name(request.agent or "", "an agent")
    if not (record := ledger.find(Resident, TEAM, name)):
        raise NotFound(f"there is no saved agent {name}")
    ledger.revise(record, state="removed")
    return NamedAgent(name)


def identity_of(ledger: Ledger, agent: str | None, slot: Slot | None = None) -> list[Record[Identity]]:
    found = ledger.select(Identity, Selection(scope=agent_scope(ledger.session, agent), key=slot))
    return sorted(found, key=lambda one: SLOTS.index(one.body.slot))


read_identity = reads(identity_of)


@writes
def write_identity(
    ledger: Ledger, agent: str | None, slot: Slot, content: str, expected: int | None = None
) -> Record[Identity]:
    scope = f"agent:{agent_of(ledger.session, agent)}"
    return ledger.put(Identity(slot, content), scope, slot, expected_version=expected)


def plain_name(name: str, what: str) -> str:
    if not _NAME.fullmatch(name := name.strip().lower()):
        raise InvalidInput(f"{name[:80]!r} cannot be {what}'s name; give 1 to 60 letters, digits or . _ -")
    return name


def all_roles(connection: Connection) -> dict[str, AgentRole]:
    rows = records.matching(connection, [AgentRole.kind], EVERYTHING, "key")
    return {role.name: role for role in (*BUILT_IN_ROLES, *(decode(AgentRole, row.body) for row in rows))}


async def are_on(core: Core) -> bool:
    """A provider's key alone switches nothing on, since it may be there for something else."""
    settings = agent_settings(core)
    if settings.agent_model or settings.letta_base_url or "agents" in groups_on(core.settings):
        return True
    return bool(await core.database.read(records.matching, ["agent"], EVERYTHING, "key", 1))


async def require_on(core: Core) -> None:
    if not await are_on(core):
        raise NotFound(
            "there are no resident agents here; an owner switches them on with `codewell agent set NAME "
            "--provider PROVIDER --model MODEL`, or with CODEWELL_AGENT_MODEL"
        )
