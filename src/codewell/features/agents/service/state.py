"""What a process keeps about its agents between requests."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from codewell.features.agents.service.roster import Agent
from codewell.model.people import Token
from codewell.service.core import Core

if TYPE_CHECKING:  # tools load Pydantic, which `codewell --help` does without
    from codewell.tools.registry import Registry

FIRST_RETRY_SECONDS = 25


class LastSync:
    """Of tools with Letta. One that failed is tried ever more rarely, since each try may make a token."""

    def __init__(self) -> None:
        self.agent: Agent | None = None
        self.problem: str | None = None
        self.failures, self.retry_at = 0, 0.0

    def note(self, agent: Agent, errors: list[str]) -> None:
        self.agent, self.failures = agent, self.failures + 1 if errors else 0
        self.problem = f"{agent.name} lacks tools on Letta: {errors[0]}" if errors else None
        self.retry_at = time.monotonic() + FIRST_RETRY_SECONDS * 2 ** min(self.failures, 11)


@dataclass(frozen=True)
class AgentsState:
    all_tools: Callable[[], "Registry"]  # a role chooses among them, whatever MCP is offering
    letta_sync: LastSync = field(default_factory=LastSync)
    owners: dict[str, Token] = field(default_factory=dict)  # by digest, for the failsafe


def state_of(core: Core) -> AgentsState:
    state: AgentsState = core.feature_state("agents")
    return state
