"""Resident agents: who they are, what was said to them, and what that cost."""


# ruff: noqa: RUF012 (msgspec copies a default for each instance)

from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from codewell.errors import InvalidInput
from codewell.features.memory.model import labels
from codewell.features.memory.model.kinds.sessions import Utterance
from codewell.features.memory.model.records import Body, require

Provider = Literal["anthropic", "google", "openai", "xai", "openai-compatible", "letta"]
Slot = Literal["charter", "standards", "playbook", "creed", "north_stars", "roster"]

DEFAULT_ROLE = "assistant"
MAX_STEPS, MAX_SLOT_CHARS, MAX_FIELD_CHARS = 100, 20_000, 500


@dataclass(frozen=True)
class Citation:
    text: str  # as the answer has it
    repo: str
    file_path: str
    start_line: int
    end_line: int
    commit: str | None  # None for uncommitted code


@dataclass
class Usage:
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0  # of the input

    def add(self, other: "Usage") -> None:
        for name, count in vars(other).items():
            setattr(self, name, getattr(self, name) + count)


class Resident(Body, frozen=True):
    kind, writers, anchorable, internal = "agent", "owners", False, True

    name: str
    provider: Provider | None = None
    model: str = ""
    role: str = DEFAULT_ROLE
    description: str = ""
    base_url: str | None = None
    letta_agent_id: str | None = None
    repo_ids: list[str] | None = None  # None is all
    max_steps: int = 20

    def check(self) -> None:
        require(self, "provider", "letta_agent_id" if self.provider == "letta" else "model", why="this agent")
        for name in ("model", "description", "base_url", "letta_agent_id"):
            if len(text := getattr(self, name) or "") > MAX_FIELD_CHARS or not text.isprintable():
                raise InvalidInput(f"{name} is one line of {MAX_FIELD_CHARS} characters at most")
        if not 1 <= self.max_steps <= MAX_STEPS:
            raise InvalidInput(f"max_steps is from 1 to {MAX_STEPS}")
        if self.base_url and not _is_plain_url(self.base_url):
            raise InvalidInput(
                "base_url is an http:// or https:// address; a key belongs in CODEWELL_COMPATIBLE_API_KEY"
            )

    def labels(self) -> set[str]:
        return {labels.OWNERS}  # it names private addresses; others are shown an `AgentInfo`


def _is_plain_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return is_address and "@" not in parts.netloc and not parts.query


class AgentRole(Body, frozen=True):
    kind, writers, anchorable, internal = "agent_role", "owners", False, True

    name: str
    tools: list[str]
    description: str = ""


class Identity(Body, frozen=True):
    kind, searched, writers, anchorable = "identity", ("slot", "content"), "owners", False

    slot: Slot
    content: str

    def check(self) -> None:
        if len(self.content) > MAX_SLOT_CHARS:
            raise InvalidInput(
                f"{self.slot} holds {MAX_SLOT_CHARS:,} characters at most, and this is {len(self.content):,}"
            )


class AgentMessage(Utterance, frozen=True):
    """In its person's scope. `conversation` is the agent's name."""

    kind, facets = "agent_message", {"type": "role", "subject": "conversation"}

    channel: str
    citations: list[Citation] = []
    tools: list[str] = []
    warnings: list[str] = []
    restrictions: list[str] = []  # of what was read to write it; a turn that is shown it inherits them
    sources: list[str] = []  # likewise, the repositories that everyone could read at the time
    partial: str = ""  # with a notice: what the model had said when the turn failed


class Lease(Body, frozen=True):
    """Under a message while it is being answered. One that has lapsed tells of a turn that died."""

    kind, writers, anchorable, internal = "agent_lease", "codewell", False, True

    until: float


class Fold(Body, frozen=True):
    """Stands for a person's conversation with an agent, up to the time `through`."""

    kind, writers, fixed, anchorable, internal = "agent_fold", "keeper", True, False, True
    facets = {"subject": "agent"}

    agent: str
    summary: str
    through: float
    restrictions: list[str] = []
    sources: list[str] = []


class Spending(Body, frozen=True):
    """The tokens of one turn. It holds none of the text."""

    kind, writers, anchorable, internal = "agent_usage", "codewell", False, True
    facets = {"type": "agent", "subject": "person"}

    agent: str
    person: str
    channel: str
    model: str
    usage: Usage
    failed: bool

    def labels(self) -> set[str]:
        return {labels.OWNERS}


class Claim(Body, frozen=True):
    """A piece of background work, so that no two ticks do it."""

    kind, writers, anchorable, internal = "agent_claim", "codewell", False, True
    facets = {"subject": "agent"}

    agent: str
    held_until: float = 0
    attempts: int = 0
    done_through: float = 0  # when the latest record that it has dealt with was made

    def labels(self) -> set[str]:
        return {labels.OWNERS}
