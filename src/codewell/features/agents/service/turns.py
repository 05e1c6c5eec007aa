"""An agent at work for someone: what it may read and call, and what it has read so far."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import msgspec

from codewell.errors import CodewellError, explain
from codewell.features.agents.llm import endpoints, prompts
from codewell.features.agents.llm.endpoints import TimedOut
from codewell.features.agents.llm.tasks import Line, Listener, Offer, Outcome, Task
from codewell.features.agents.model import Event
from codewell.features.agents.service import roster, usage
from codewell.features.agents.service.roster import Agent
from codewell.features.agents.service.state import state_of
from codewell.features.agents.service.team import open_to_all
from codewell.features.memory.model import labels
from codewell.features.memory.model.kinds.core_memory import BLOCK_LIMITS
from codewell.features.memory.model.kinds.residents import Usage
from codewell.features.memory.service.blocks import blocks_of
from codewell.features.memory.service.clearance import Turn
from codewell.features.memory.service.ledger import Ledger, reads
from codewell.features.memory.service.names import local_now, person_of
from codewell.model.index import Repo
from codewell.service.callers import Caller, Role
from codewell.service.core import Core
from codewell.store.repos import list_all

if TYPE_CHECKING:  # tools load Pydantic, which `codewell --help` does without
    from codewell.tools.declaration import Tool
    from codewell.tools.registry import Registry

_INDEX_GROUPS = ("code", "health")  # they read repositories without the ledger, which would note it

log = logging.getLogger("codewell")


@dataclass(frozen=True)
class AgentTurn(Turn):
    """It carries what an agent that this one messages must inherit."""

    tools: frozenset[str] = frozenset()
    chain: tuple[str, ...] = ()  # the agents that are waiting, and last this one
    messaged: list[str] = field(default_factory=list)  # shared by the whole chain


@dataclass
class Work:
    agent: Agent
    turn: AgentTurn
    registry: "Registry"
    channel: str
    repos: list[Repo]
    team_wide: set[str]  # the labels of the repositories that every token may read
    listen: Listener
    usage: Usage = field(default_factory=Usage)
    called: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    saying: list[str] = field(default_factory=list)  # the model's text since its last tool call
    has_written: bool = False
    snapshots: dict[str, str] = field(default_factory=dict)  # the last that answered, by repository name
    shown_in: dict[str, str] = field(default_factory=dict)  # the repository that last showed each path

    @property
    def core(self) -> Core:
        return self.turn.core

    @property
    def person(self) -> str:
        """Empty in a background turn."""
        return person_of(self.core, self.turn.people[0])

    @asynccontextmanager
    async def accounted(self) -> AsyncIterator[None]:
        """Within the time limit, and with its tokens recorded however it ends."""
        seconds, failed = roster.agent_settings(self.core).agent_seconds, True
        try:
            async with asyncio.timeout(seconds):
                yield
            failed = False
        except TimeoutError:
            raise TimedOut(
                f"{self.agent.name} took over {seconds:g} s; ask again or raise CODEWELL_AGENT_SECONDS"
            ) from None
        finally:
            await usage.record(self.core, self.agent, self.person, self.channel, self.usage, failed=failed)

    def lift_team_wide(self) -> None:
        """What everyone may read stops no write. What is written still follows it."""
        self.turn.sources.update(self.turn.restrictions & self.team_wide)
        self.turn.restrictions.difference_update(self.team_wide)

    def tell(self, event: Event) -> None:
        if event.type == "tool":
            self.saying.clear()
        else:
            self.saying.append(event.text)
        self.listen(event)

    async def think(self, prompt: str, history: list[Line]) -> Outcome:
        """With its identity, its blocks and its tools."""
        task = Task(await _instructions(self.turn, self), prompt, history, self.agent.profile.max_steps)
        tools = [self.registry.tools[name] for name in sorted(self.turn.tools)]
        offers = [Offer(tool.name, tool.description, tool.schema) for tool in tools]
        return await self._run(task, offers, self.tell)

    async def complete(self, instructions: str, prompt: str) -> str:
        """With none of them."""
        return (await self._run(Task(instructions, prompt, max_steps=2), [], lambda _event: None)).text

    async def _run(self, task: Task, offers: list[Offer], listen: Listener) -> Outcome:
        endpoint = roster.endpoint(self.core, self.agent)
        await endpoints.load_extra("agents", "codewell.features.agents.llm.loop")
        from codewell.features.agents.llm import loop

        return await loop.run(endpoint, task, offers, self._call, self.usage, listen)

    async def _call(self, name: str, arguments: Mapping[str, Any]) -> str:
        reads_index = any(
            tool.name == name for group in _INDEX_GROUPS for tool in self.registry.groups[group]
        )
        self.called.append(name)
        self.tell(Event("tool", f"{name} {_gist(arguments)}".strip()))
        answered_from: list[str] = []
        try:
            reply = await self.registry.call(self._turn_for(name), name, arguments)
            if reads_index:
                answered_from = self._note_code(msgspec.to_builtins(reply.data))
        except Exception as error:
            if not isinstance(error, CodewellError):
                log.exception("the tool %s failed", name)
            known = explain(error)
            if known.status >= 500 or known.status in (403, 429):  # the rest are the model's to mend
                self.warnings.append(f"{name} failed: {known}")
            raise known from error
        finally:
            if reads_index:  # an answer that names no snapshot may tell of any repository
                read = [repo for repo in self.repos if repo.name in answered_from] or self.repos
                self.turn.restrictions.update(labels.repo(repo.id) for repo in read)
            self.lift_team_wide()
        self.has_written |= not self.registry.tools[name].read_only
        return reply.text

    def _turn_for(self, tool: str) -> AgentTurn:
        # It shows nothing of the portrait, so it restricts nothing after it.
        if tool == "add_portrait_signal":
            people = tuple(one if one.id else replace(one, role=Role.AGENT) for one in self.turn.people)
            return replace(self.turn, people=people, restrictions=set(self.turn.restrictions))
        return self.turn

    def _note_code(self, data: object) -> list[str]:
        answered_from, names_all = [], True
        for part in _objects(data):
            names_all = names_all and not part.get("more_snapshots")
            if "snapshot_id" in part and "repo" in part:
                answered_from.append(part["repo"])
                self.snapshots[part["repo"]] = part["snapshot_id"]
                if part.get("stale"):
                    self.warnings.append(f"{part['repo']} may be out of date: {part.get('stale_reason')}")
            elif "file_path" in part and "repo" in part:
                self.shown_in[part["file_path"]] = part["repo"]
        return answered_from if names_all else []


async def begin(
    core: Core,
    agent: Agent,
    person: Caller,
    repos: list[Repo],
    channel: str,
    *,
    listen: Listener = lambda _event: None,
    within: AgentTurn | None = None,
    is_offered: Callable[["Tool"], bool] = lambda _tool: True,
) -> Work:
    """`repos` are those that the person may read. `within` is the turn of an agent that asks this one."""
    allowed = agent.profile.repo_ids
    repos = [repo for repo in repos if allowed is None or repo.id in allowed]
    registry = state_of(core).all_tools()
    open_to_person = registry.visible_to(person) if person.id else registry.tools.values()
    tools = frozenset(tool.name for tool in open_to_person if tool.name in agent.tools and is_offered(tool))
    caller = Caller(
        agent.name,
        Role.AGENT,
        grants=frozenset(repo.id for repo in repos),
        project=person.project,
        agent=agent.name,
        powers=tools,
        lent=frozenset(repo.id for repo in repos if person.is_local or not repo.registered),
    )
    turn = AgentTurn(core, caller, is_counted=True, people=(person,), tools=tools, chain=(agent.name,))
    if within:
        turn = replace(within, caller=caller, tools=tools & within.tools, chain=(*within.chain, agent.name))
    team_wide = {labels.repo(repo.id) for repo in await open_to_all(core, await core.database.read(list_all))}
    return Work(agent, turn, registry, channel, repos, team_wide, listen)


@reads
def _instructions(ledger: Ledger, work: Work) -> str:
    profile = work.agent.profile
    blocks = sorted(blocks_of(ledger, profile.name), key=lambda one: one.body.label not in BLOCK_LIMITS)
    return prompts.instructions(
        name=profile.name,
        description=profile.description,
        today=f"{local_now(ledger.core):%A %Y-%m-%d}",
        repos=[repo.name for repo in work.repos],
        max_steps=profile.max_steps,
        identity=[
            prompts.Passage(one.body.slot, one.row.author, one.body.content)
            for one in roster.identity_of(ledger, profile.name)
            if one.body.content
        ],
        blocks=[prompts.Passage(b.body.label, b.row.author, b.body.value) for b in blocks if b.body.value],
    )


def _gist(arguments: Mapping[str, Any]) -> str:
    first = next((value for value in arguments.values() if isinstance(value, str)), "")
    return " ".join(first.split())[:100].encode(errors="replace").decode()


def _objects(data: object) -> Iterator[dict[str, Any]]:
    if isinstance(data, dict):
        yield data
        yield from _objects(list(data.values()))
    elif isinstance(data, list):
        for value in data:
            yield from _objects(value)
