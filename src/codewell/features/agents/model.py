"""What is asked of resident agents and about them, and what is answered."""

from dataclasses import dataclass, field
from typing import Any, Literal

from codewell.features.memory.model.kinds.residents import Citation, Provider, Usage

Stop = Literal["answered", "step_budget", "length"]
Progress = Literal["answering", "interrupted"]


@dataclass(frozen=True)
class SendRequest:
    message: str
    agent: str | None = None
    repo: str | None = None  # limits the turn to these repositories, by comma
    new: bool = False  # leaves the conversation so far out of this turn and later ones


@dataclass(frozen=True)
class Answer:
    id: str
    agent: str
    response: str
    stop: Stop
    citations: list[Citation]
    tools: list[str]  # those that it called, in order
    provider: str
    model: str
    usage: Usage
    warnings: list[str]


@dataclass(frozen=True)
class Event:
    """A `tool` event also says that the text before it was only a remark on the way."""

    type: Literal["text", "tool", "waiting", "answer", "error"]
    text: str = ""
    code: str | None = None
    answer: Answer | None = None


@dataclass(frozen=True)
class HistoryRequest:
    agent: str | None = None
    limit: int = 50
    skip: int = 0  # counted from the newest


@dataclass(frozen=True)
class Message:
    id: str
    role: str  # user, assistant, or notice for a failure
    author: str
    channel: str
    content: str
    created_at: str
    citations: list[Citation]
    tools: list[str]
    warnings: list[str]
    partial: str = ""  # with a notice: the unfinished answer
    progress: Progress | None = None  # of a user's message that has neither an answer nor a notice
    starts_anew: bool = False  # the agent was not shown what came before it


@dataclass(frozen=True)
class History:
    agent: str
    messages: list[Message]  # oldest first
    has_more: bool
    summary: str | None  # what the agent is given in place of the older messages


@dataclass(frozen=True)
class UsageRequest:
    days: float = 30
    agent: str | None = None


@dataclass
class Spent(Usage):
    turns: int = 0
    failures: int = 0


@dataclass(frozen=True)
class UsageStats:
    since: str
    total: Spent
    by_agent: dict[str, Spent]
    by_model: dict[str, Spent]
    by_person: dict[str, Spent]
    by_channel: dict[str, Spent]
    by_day: dict[str, Spent]


@dataclass(frozen=True)
class AgentRequest:
    """A field that is left out keeps its value."""

    name: str
    provider: Provider | None = None
    model: str | None = None
    role: str | None = None
    description: str | None = None
    base_url: str | None = None
    letta_agent_id: str | None = None
    repos: list[str] | None = None  # ["*"] is all
    max_steps: int | None = None


@dataclass(frozen=True)
class NamedAgent:
    agent: str | None = None


@dataclass(frozen=True)
class AgentInfo:
    name: str
    provider: str | None
    model: str
    role: str
    description: str
    base_url: str | None  # shown to owners only
    letta_agent_id: str | None
    repos: list[str] | None  # None is all
    max_steps: int
    is_default: bool
    problem: str | None  # why it cannot answer yet


@dataclass(frozen=True)
class RoleInfo:
    name: str
    description: str
    tools: list[str]


@dataclass(frozen=True)
class AgentList:
    agents: list[AgentInfo]
    roles: list[RoleInfo]


@dataclass(frozen=True)
class AgentDetails(AgentInfo):
    agent_tools: list[str]


@dataclass(frozen=True)
class ToolReport:
    agent: str
    attached: list[str]
    missing: list[str]
    extra: list[str]
    canonical_count: int
    attached_count: int
    all_match: bool


@dataclass(frozen=True)
class ToolSync:
    missing_found: list[str]
    registered: list[str]
    errors: list[str]


@dataclass(frozen=True)
class LettaImportRequest:
    letta_agent_id: str
    agent: str | None = None


@dataclass
class LettaImport:
    """What was copied this time."""

    agent: str
    blocks: int = 0
    passages: int = 0
    messages: int = 0
    already_here: int = 0
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Tick:
    agent: str
    ran: bool
    skipped: str | None = None  # why nothing was done
    reviewed: int = 0
    page_id: str | None = None
    reply_id: str | None = None
    stop: Stop | None = None
    tools: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class FailsafeAnswer:
    ok: bool
    command: str
    result: Any
    timestamp: str
