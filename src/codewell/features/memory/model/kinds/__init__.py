"""Every kind of record. To add one, declare its `Body` in a module here, and list it below."""

from typing import Any

from codewell.errors import InvalidInput
from codewell.features.memory.model.kinds import (
    bookkeeping,
    core_memory,
    jottings,
    knowledge,
    projects,
    residents,
    sessions,
)
from codewell.features.memory.model.records import Body, Record, Row, decode

_DECLARED: list[type[Body]] = [
    bookkeeping.Project,
    bookkeeping.Link,
    bookkeeping.AnchoredRepo,
    bookkeeping.Anchor,
    bookkeeping.Failure,
    core_memory.Block,
    core_memory.Passage,
    core_memory.Access,
    core_memory.Signal,
    core_memory.Summary,
    core_memory.Portrait,
    jottings.Topic,
    jottings.Page,
    jottings.PageReply,
    jottings.Image,
    knowledge.Lesson,
    knowledge.Touchstone,
    knowledge.Conversation,
    knowledge.ConversationEntry,
    knowledge.Doc,
    knowledge.Notecard,
    projects.ProjectState,
    projects.Artifact,
    projects.Entry,
    projects.Build,
    projects.Approval,
    projects.GateArtifact,
    projects.Evidence,
    projects.Readback,
    projects.Component,
    projects.Skill,
    residents.Resident,
    residents.AgentRole,
    residents.Identity,
    residents.AgentMessage,
    residents.Lease,
    residents.Fold,
    residents.Spending,
    residents.Claim,
    sessions.WorkSession,
    sessions.Item,
    sessions.Log,
    sessions.TranscriptLine,
]

KINDS = {body.kind: body for body in sorted(_DECLARED, key=lambda body: body.kind)}
BROWSABLE_KINDS = {name: body for name, body in KINDS.items() if not body.internal}


def kind_named(name: str, among: dict[str, type[Body]] = KINDS) -> type[Body]:
    if name not in among:
        raise InvalidInput(f"there is no kind {name[:80]!r}; the kinds are {', '.join(BROWSABLE_KINDS)}")
    return among[name]


def opened(row: Row) -> Record[Any]:
    return Record(row, decode(kind_named(row.kind), row.body))
