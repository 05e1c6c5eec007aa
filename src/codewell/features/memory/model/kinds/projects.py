"""A project's state, artifacts, builds, components and skills."""

# ruff: noqa: RUF012 (msgspec copies a default for each instance)

from typing import Literal, get_args

from msgspec import Struct

from codewell.errors import InvalidInput
from codewell.features.memory.model.records import Body, Remark, require

OnceType = Literal[
    "tech_context", "data_mapping", "design_identity", "sprint_screen", "research_gaps", "retro"
]
AppendType = Literal["discovery_brief", "brainstorm", "as_is_map", "to_be_map", "decisions_log"]
WorkType = Literal["phase", "deliverable", "slice"]
EntryType = Literal[
    OnceType, AppendType, WorkType, "deferred_decisions", "handoff", "current_phase", "metrics"
]
WorkStatus = Literal["planned", "ready", "in_progress", "blocked", "in_review", "done", "deferred"]
TestResult = Literal["pending", "passed", "failed"]
Risk = Literal["unknown", "low", "medium", "high", "critical"]

WRITTEN_ONCE: tuple[str, ...] = get_args(OnceType)
APPENDED: tuple[str, ...] = get_args(AppendType)
WORK_TYPES: tuple[str, ...] = get_args(WorkType)  # each is the parent of the next
WITH_IDS = (*WORK_TYPES, "sprint_screen", "retro")
MIN_SKILL_CHARS = 50


class ProjectState(Body, frozen=True):
    kind, searched, facets, anchorable = "project_state", ("summary", "details"), {"status": "phase"}, False

    phase: str
    summary: str = ""
    details: dict[str, str] = {}
    advanced_by: str | None = None
    advanced_at: str | None = None


class Artifact(Body, frozen=True):
    kind, searched = "artifact", ("artifact_key", "description")

    artifact_key: str
    description: str


class Criterion(Struct, frozen=True):
    text: str
    result: TestResult = "pending"


class Entry(Body, frozen=True):
    """Of a type that is appended to, each addition is an entry of its own, so that it can be anchored."""

    kind, facets = "t4_entry", {"type": "entry_type", "subject": "entry_id", "status": "status"}
    searched = (
        *("title", "content", "plain_language", "technical_description", "acceptance_criteria"),
        *("anchor_design", "anchor_data", "anchor_done", "anchor_process"),
        *("done_criteria", "quality_contract"),
    )

    entry_type: EntryType
    entry_id: str | None = None
    parent_id: str | None = None
    position: int | None = None
    title: str | None = None
    status: str | None = None
    content: str = ""
    plain_language: str | None = None
    technical_description: str | None = None
    acceptance_criteria: list[Criterion] = []
    anchor_design: str | None = None
    anchor_data: str | None = None
    anchor_done: str | None = None
    anchor_process: str | None = None
    done_criteria: str | None = None
    quality_contract: str | None = None
    dependencies: list[str] = []

    def check(self) -> None:
        described = (
            ("plain_language", "technical_description") if self.entry_type in WORK_TYPES else ["content"]
        )
        require(self, *described, why=f"an entry of type {self.entry_type}")


class Build(Body, frozen=True):
    kind, searched = "build", ("title", "summary")
    required = ("title",)

    title: str
    summary: str = ""
    revision: int = 1


class Approval(Body, frozen=True):
    """This kind and the next two are children of a slice."""

    kind, searched, writers, anchorable = "gate_approval", ("comment",), "owners", False

    slice_id: str
    comment: str | None = None


class GateArtifact(Body, frozen=True):
    kind, anchorable = "gate_artifact", False
    required = ("html",)

    slice_id: str
    html: str


class Evidence(Body, frozen=True):
    kind, searched, fixed = "qa_evidence", ("evidence", "criterion"), True
    required = ("evidence",)

    slice_id: str
    evidence: str
    result: TestResult
    criterion: str | None = None


class Readback(Body, frozen=True):
    kind, searched, fixed = "build_readback", ("readback",), True
    required = ("readback",)

    readback: str
    slice_id: str | None = None


class Component(Body, frozen=True):
    kind, facets = "component", {"status": "risk"}
    searched = ("name", "description", "vitals", "danger_zones", "assumptions", "incidents", "risk_reason")

    name: str
    description: str = ""
    vitals: dict[str, str] = {}
    danger_zones: list[str] = []
    assumptions: list[str] = []
    incidents: list[Remark] = []
    risk: Risk = "unknown"
    risk_reason: str | None = None


class Skill(Body, frozen=True):
    kind, searched, facets = "skill", ("phase_slug", "content"), {"type": "layer"}

    phase_slug: str
    layer: str
    content: str

    def check(self) -> None:
        if (length := len(self.content.strip())) < MIN_SKILL_CHARS:
            raise InvalidInput(
                f"a skill has {MIN_SKILL_CHARS} characters or more; {self.phase_slug} has {length}"
            )
