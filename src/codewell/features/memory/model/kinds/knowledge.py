"""What a team has learned and written down."""

# ruff: noqa: RUF012 (msgspec copies a default for each instance)

from typing import Annotated, Literal

from msgspec import Meta

from codewell.features.memory.model.records import Body, require

LessonKind = Literal["convention", "preference", "gotcha", "recovery"]
Validation = Literal["unvalidated", "validated", "disputed", "superseded"]
TouchstoneType = Literal["work", "relational"]
ConversationStatus = Literal["active", "dormant", "closed"]
DocType = Literal["doc", "sketch"]
CardStatus = Literal["active", "completed", "archived"]
CardSource = Literal["chat", "manual"]

TOUCHSTONE_NEEDS = {
    "work": ("problem_solved", "next_move_enabled"),
    "relational": ("the_trap", "what_it_revealed", "how_i_operate_differently", "the_proof"),
}


class Lesson(Body, frozen=True):
    kind, searched = "lesson", ("trigger", "action", "anti_pattern", "error_signature")
    facets = {"type": "lesson_kind", "subject": "expires_on", "status": "validation_status"}
    required = ("trigger", "action")

    lesson_kind: LessonKind
    trigger: str
    action: str
    anti_pattern: str | None = None
    error_signature: str | None = None
    confidence: Annotated[float, Meta(ge=0, le=1)] = 0.5
    validation_status: Validation = "unvalidated"
    times_applied: int = 0
    times_successful: int = 0
    expires_on: str | None = None  # the last day on which it holds


class Touchstone(Body, frozen=True):
    kind, facets = "touchstone", {"type": "touchstone_type"}
    searched = ("title", "what_happened", *TOUCHSTONE_NEEDS["work"], *TOUCHSTONE_NEEDS["relational"])

    title: str
    touchstone_type: TouchstoneType
    what_happened: str | None = None
    problem_solved: str | None = None
    next_move_enabled: str | None = None
    the_trap: str | None = None
    what_it_revealed: str | None = None
    how_i_operate_differently: str | None = None
    the_proof: str | None = None

    def check(self) -> None:
        require(
            self, "title", *TOUCHSTONE_NEEDS[self.touchstone_type], why=f"a {self.touchstone_type} touchstone"
        )


class Conversation(Body, frozen=True):
    kind, searched, facets = "conversation", ("title", "summary"), {"status": "status"}
    required = ("title",)

    title: str
    summary: str | None = None
    status: ConversationStatus = "active"


class ConversationEntry(Body, frozen=True):
    kind, searched, fixed = "conversation_entry", ("content",), True
    required = ("content",)

    content: str


class Doc(Body, frozen=True):
    kind, searched, facets = "doc", ("title", "content"), {"type": "doc_type"}
    required = ("content",)

    title: str
    content: str
    doc_type: DocType = "doc"


class Notecard(Body, frozen=True):
    kind, searched, facets = "notecard", ("text",), {"status": "status"}
    required = ("text",)

    text: str
    source: CardSource = "manual"
    priority: Annotated[int, Meta(ge=1, le=5)] = 3
    status: CardStatus | Literal["pending_deletion"] = "active"
