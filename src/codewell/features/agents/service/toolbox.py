"""The bridge's tools, as they are handed down to this layer."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from codewell.features.agents.llm.tasks import Offer
from codewell.service.callers import Caller, Role
from codewell.service.core import Session


class ToolReply(Protocol):
    @property
    def text(self) -> str: ...

    @property
    def data(self) -> object: ...


@dataclass(frozen=True)
class ToolSpec(Offer):
    group: str
    read_only: bool
    roles: frozenset[Role]

    def is_open_to(self, caller: Caller) -> bool:
        return caller.role in self.roles or self.name in caller.powers


@dataclass(frozen=True)
class Toolbox:
    specs: Mapping[str, ToolSpec]
    call: Callable[[Session, str, Mapping[str, object]], Awaitable[ToolReply]]
