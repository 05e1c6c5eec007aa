"""Projects: the phases through which they advance, and their components with what is risky about each."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import msgspec

from codewell.errors import Conflict, InvalidInput, Misconfigured, NotFound
from codewell.features.memory.model.kinds.bookkeeping import Project, Visibility
from codewell.features.memory.model.kinds.projects import Artifact, Component, Entry, ProjectState, Risk
from codewell.features.memory.model.records import TEAM, Record, Selection, changed
from codewell.features.memory.service.ledger import Ledger, Pin, reads, writes
from codewell.features.memory.service.names import (
    checked_name,
    local_now,
    name_in,
    project_scope,
    settings_of,
)
from codewell.features.memory.service.notes import preview
from codewell.features.memory.service.records import remark
from codewell.service.core import Core

GATES = {
    "discover": [],
    "tech_context": ["brainstorm_artifact"],
    "shape": ["discovery_artifact"],
    "prd_to_plan": ["shape_document"],
    "build_slice_1": ["backlog", "selected_slice"],
    "build_next": ["previous_slice_qa_cleared"],
    "deploy": ["all_slices_cleared", "phase_test_passed"],
}
DONE = ("done", "complete", "completed")
_STATE = "state"

SEEDS = ("vitals", "danger_zones", "assumptions")


@dataclass(frozen=True)
class Gate:
    target_phase: str
    allowed: bool
    reason: str
    missing: list[str]


@writes
def set_up(
    ledger: Ledger, name: str, visibility: Visibility | None, description: str | None
) -> Record[Project]:
    name = checked_name(name, "a project")
    ledger.enter(f"project:{name}")
    [project] = ledger.select(Project, Selection(TEAM, key=name))
    return ledger.amend(project, {"visibility": visibility, "description": description})


@reads
def overview(ledger: Ledger) -> list[dict[str, Any]]:
    slices = ledger.tally(Entry, Selection(type="slice"), "scope", "status")
    said = ledger.select(Entry, Selection(type="current_phase"))
    phases = [(one.row.written_at, one.row.scope, preview(one.body.content, 80)) for one in said]
    phases += [(one.row.written_at, one.row.scope, one.body.phase) for one in ledger.select(ProjectState)]
    latest = {name_in(scope): phase for _, scope, phase in sorted(phases)}
    done, total = Counter[str](), Counter[str]()
    for (scope, status), count in slices.items():
        total[name_in(scope)] += count
        if status in DONE:
            done[name_in(scope)] += count
    return [
        {
            "project_slug": project.name,
            "owner": project.owner,
            "visibility": project.visibility,
            "description": project.description,
            "phase": latest.get(project.name),
            "slices_done": done[project.name],
            "slices_total": total[project.name],
        }
        for project in (record.body for record in ledger.select(Project, order="key"))
    ]


def gates(core: Core) -> dict[str, list[str]]:
    """Each phase, in order, with the artifacts that it needs."""
    given = settings_of(core).phase_gates
    try:
        read = msgspec.json.decode(given, type=dict[str, list[str]]) if given else GATES
    except msgspec.DecodeError as error:
        raise Misconfigured(f"CODEWELL_PHASE_GATES is not valid: {error}") from None
    return {phase.lower(): [key.lower() for key in keys] for phase, keys in (read or GATES).items()}


def _state(ledger: Ledger, scope: str) -> ProjectState:
    record = ledger.find(ProjectState, scope, _STATE)
    return record.body if record else ProjectState(next(iter(gates(ledger.core))))


@reads
def state(ledger: Ledger, project: str | None) -> dict[str, Any]:
    scope = project_scope(ledger.session, project)
    record = ledger.find(ProjectState, scope, _STATE)
    artifacts = ledger.select(Artifact, Selection(scope), "oldest")
    return {
        "project": name_in(scope),
        "version": record.row.version if record else 0,
        "author": record.row.author if record else None,
        **msgspec.structs.asdict(_state(ledger, scope)),
        "phases": list(gates(ledger.core)),
        "artifacts": {
            a.row.key: f"{preview(a.body.description, 300)} (by {a.row.author})" for a in artifacts
        },
    }


@writes
def update_state(
    ledger: Ledger,
    project: str | None,
    summary: str | None,
    details: dict[str, str | None],
    expected: int | None,
) -> Record[ProjectState]:
    if summary is None and not details:
        raise InvalidInput("there is nothing to change; give summary or details")
    scope = project_scope(ledger.session, project)
    before = _state(ledger, scope)
    merged = {name: value for name, value in {**before.details, **details}.items() if value is not None}
    return ledger.put(
        changed(before, {"summary": summary, "details": merged}), scope, _STATE, expected_version=expected
    )


def _gate(ledger: Ledger, target: str, project: str | None) -> Gate:
    known, target = gates(ledger.core), target.strip().lower()
    if target not in known:
        raise InvalidInput(f"there is no phase {target[:80]!r}; the phases are {', '.join(known)}")
    had = ledger.select(Artifact, Selection(project_scope(ledger.session, project), key=known[target]))
    missing = [key for key in known[target] if key not in (artifact.row.key for artifact in had)]
    reason = (
        f"{target} needs {' and '.join(missing)}; record_artifact adds one"
        if missing
        else "nothing is missing"
    )
    return Gate(target, not missing, reason, missing)


check_gate = reads(_gate)


@writes
def advance(ledger: Ledger, target: str, project: str | None) -> Record[ProjectState]:
    gate, scope = _gate(ledger, target, project), project_scope(ledger.session, project)
    if not gate.allowed:
        raise Conflict(gate.reason, {"allowed": False, "missing": gate.missing})
    before, now = _state(ledger, scope), local_now(ledger.core).isoformat(timespec="seconds")
    after = changed(before, {"phase": gate.target_phase, "advanced_by": ledger.author, "advanced_at": now})
    return ledger.put(after, scope, _STATE, change_note=f"advanced from {before.phase}")


@writes
def record_artifact(
    ledger: Ledger, key: str, description: str, project: str | None, pin: Pin | None
) -> Record[Artifact]:
    key = checked_name(key, "an artifact's key")
    return ledger.put(Artifact(key, description), project_scope(ledger.session, project), key, pin=pin)


@writes
def write_component(
    ledger: Ledger,
    project: str | None,
    name: str,
    fields: dict[str, Any],
    incident: str | None,
    /,
    **options: Any,
) -> Record[Component]:
    scope, key = project_scope(ledger.session, project), checked_name(name, "a component")
    earlier = ledger.find(Component, scope, key)
    before = earlier.body if earlier else Component(name.strip())
    incidents = [*before.incidents, remark(ledger, incident)] if incident else None
    return ledger.put(changed(before, {**fields, "incidents": incidents}), scope, key, **options)


def _component(ledger: Ledger, project: str | None, name: str) -> Record[Component]:
    scope = project_scope(ledger.session, project)
    if found := ledger.find(Component, scope, checked_name(name, "a component")):
        return found
    known = ", ".join(one.body.name for one in ledger.select(Component, Selection(scope), "key", 50))
    raise NotFound(f"there is no component {name}; the components are: {known or 'none'}")


get_component = reads(_component)


@writes
def set_component_risk(
    ledger: Ledger, project: str | None, name: str, risk: Risk, reason: str
) -> Record[Component]:
    return ledger.amend(_component(ledger, project, name), {"risk": risk, "risk_reason": reason})


@reads
def component_health(ledger: Ledger, project: str | None) -> list[dict[str, Any]]:
    found = ledger.select(Component, Selection(project_scope(ledger.session, project)), "key")
    return [
        {
            "name": component.name,
            "risk": component.risk,
            "incidents": len(component.incidents),
            "lacks": [seed for seed in SEEDS if not getattr(component, seed)],
        }
        for component in (record.body for record in found)
    ]
