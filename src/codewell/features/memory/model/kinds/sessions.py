"""Work sessions, their logs, and what was said in them."""

# ruff: noqa: RUF012 (msgspec copies a default for each instance)

from typing import Literal

from codewell.errors import InvalidInput
from codewell.features.memory.model.records import Body, require

SessionType = Literal["build", "brainstorm", "planning", "debug", "research", "mixed"]
ItemType = Literal["decision", "open_thread", "next_step", "key_context"]
ItemStatus = Literal["open", "resolved", "parked", "pending", "done", "dropped"]
LogLevel = Literal["major", "minor"]

# An item starts in the first.
ITEM_STATUSES: dict[ItemType, tuple[ItemStatus, ...]] = {
    "open_thread": ("open", "resolved", "parked"),
    "next_step": ("pending", "done", "dropped"),
}


class WorkSession(Body, frozen=True):
    kind, searched = "session", ("title", "intent", "summary", "tags")
    facets = {"type": "session_type", "status": "status"}
    required = ("title",)

    title: str
    session_type: SessionType
    intent: str | None = None
    summary: str | None = None
    tags: list[str] = []
    status: Literal["open", "closed"] = "open"


class Item(Body, frozen=True):
    """A child of a session or a log."""

    kind, searched, facets = "session_item", ("text",), {"type": "item_type", "status": "status"}

    item_type: ItemType
    text: str
    status: ItemStatus | None = None

    def check(self) -> None:
        require(self, "text")
        valid = ITEM_STATUSES.get(self.item_type)
        if self.status not in (valid or [None]):
            choices = f"is one of {', '.join(valid)}" if valid else "cannot be set"
            raise InvalidInput(f"the status of this {self.item_type} {choices}")


class Log(Body, frozen=True):
    kind, searched, facets, fixed = "session_log", ("summary", "tags", "commit_refs"), {"type": "level"}, True
    required = ("summary",)

    summary: str
    session_date: str
    level: LogLevel = "minor"
    commit_refs: list[str] = []
    tags: list[str] = []


class Utterance(Body, frozen=True):
    """One message. `search_transcripts` covers every kind that extends this."""

    searched, embedded, writers, fixed, anchorable = ("content",), False, "keeper", True, False

    conversation: str
    role: str
    content: str


class TranscriptLine(Utterance, frozen=True):
    kind = "transcript"

    folder: str | None = None
    branch: str | None = None
