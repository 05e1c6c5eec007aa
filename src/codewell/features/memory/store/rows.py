"""Records as they are stored. Times are Unix seconds."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

# A flagged record awaits an owner's confirmation and still shows. A removed one shows only in its history.
State = Literal["live", "flagged", "removed"]
SHOWING: tuple[State, ...] = ("live", "flagged")

TEAM = "team"  # the other scopes are `project:NAME`, `person:NAME` and `agent:NAME`


class Version(Struct, frozen=True, gc=False):
    version: int
    state: State
    author: str
    written_at: float
    change_note: str | None
    body: str  # JSON


class Row(Struct, frozen=True, gc=False):
    """A record, with its latest version."""

    id: str
    kind: str
    scope: str
    key: str
    parent: str | None
    audience: str  # see `codewell.features.memory.service.clearance`
    type: str | None  # these three are copied from the body, to filter by
    subject: str | None
    status: str | None
    created_by: str
    created_at: float
    version: int
    state: State
    author: str
    written_at: float
    change_note: str | None
    body: str

    @property
    def latest(self) -> Version:
        return Version(self.version, self.state, self.author, self.written_at, self.change_note, self.body)


@dataclass(frozen=True)
class Selection:
    """Which records are meant. A field that is None does not matter."""

    scope: str | Collection[str] | None = None
    type: str | Collection[str] | None = None
    subject: str | Collection[str] | None = None
    status: str | Collection[str] | None = None
    state: str | Collection[str] | None = SHOWING
    audience: str | Collection[str] | None = None
    parent: str | Collection[str] | None = None
    key: str | Collection[str] | None = None
    id: str | Collection[str] | None = None
    since: float | None = None  # created then or later

    def choices(self) -> dict[str, Collection[str]]:
        given = {name: value for name, value in vars(self).items() if value is not None and name != "since"}
        return {name: (value,) if isinstance(value, str) else value for name, value in given.items()}


EVERYTHING = Selection()
