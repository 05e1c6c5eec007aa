"""What an agent keeps in mind: its blocks, passages, signals and portraits."""

# ruff: noqa: RUF012 (msgspec copies a default for each instance)

from typing import Literal

from codewell.errors import InvalidInput
from codewell.features.memory.model import labels
from codewell.features.memory.model.records import Body, Remark

PROTECTED_BLOCKS = ("user_registry", "api_keys", "visibility_settings", "billing")
BLOCK_LIMITS = {"always_loaded_core": 10_000, "project_state": 10_000, "pending_thoughts": 8_000}
USUAL_BLOCK_LIMIT = 20_000

Layer = Literal["forming", "trusted"]


def block_limit(label: str) -> int:
    return BLOCK_LIMITS.get(label, USUAL_BLOCK_LIMIT)


class Block(Body, frozen=True):
    kind, searched, anchorable = "block", ("label", "value"), False

    label: str
    value: str

    @property
    def is_protected(self) -> bool:
        return self.label in PROTECTED_BLOCKS

    def check(self) -> None:
        if len(self.value) > (limit := block_limit(self.label)):
            raise InvalidInput(
                f"{self.label} holds {limit:,} characters at most, and this would be {len(self.value):,}; "
                "shorten it, or move the detail to a passage"
            )

    def labels(self) -> set[str]:
        return {labels.OWNERS} if self.is_protected else set()

    def search_text(self) -> str:
        return "" if self.is_protected else super().search_text()


class Passage(Body, frozen=True):
    kind, searched, facets = "passage", ("content", "tags", "context_notes"), {"subject": "agent"}
    required = ("content",)

    content: str
    agent: str
    tags: list[str] = []
    context_notes: list[Remark] = []


class Access(Body, frozen=True):
    """One use of its parent, a passage; or a search that found none."""

    kind, fixed, anchorable, internal = "access", True, False, True
    facets = {"status": "outcome"}

    search_query: str
    outcome: Literal["used", "unused"]


class Signal(Body, frozen=True):
    kind, searched, fixed = "signal", ("content",), True
    facets = {"type": "signal_type", "subject": "subject"}
    required = ("content",)

    content: str
    signal_type: str
    subject: str
    session_date: str


class Summary(Body, frozen=True):
    kind, searched, fixed = "summary", ("summary",), True
    required = ("summary",)

    summary: str
    session_date: str


class Portrait(Body, frozen=True):
    kind, searched, writers, anchorable = "portrait", ("person", "content"), "owners and agents", False
    facets = {"type": "layer", "subject": "person"}

    person: str
    layer: Layer
    content: str

    def labels(self) -> set[str]:
        return {labels.about(self.person)}
