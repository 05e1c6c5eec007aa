"""A project's components, with what is known to be risky about each."""

from typing import Any

from codewell.errors import NotFound
from codewell.features.memory.model.kinds.projects import Component, Risk
from codewell.features.memory.model.records import Record
from codewell.features.memory.service.blocks import remark
from codewell.features.memory.service.ledger import Ledger, reads, writes
from codewell.features.memory.service.names import checked_name, project_scope
from codewell.features.memory.service.rows import changed
from codewell.features.memory.store.rows import Selection

SEEDS = ("vitals", "danger_zones", "assumptions")


@writes
def write(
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


def _get(ledger: Ledger, project: str | None, name: str) -> Record[Component]:
    scope = project_scope(ledger.session, project)
    if found := ledger.find(Component, scope, checked_name(name, "a component")):
        return found
    known = ", ".join(one.body.name for one in ledger.select(Component, Selection(scope), "key", 50))
    raise NotFound(f"there is no component {name}; the components are: {known or 'none'}")


get = reads(_get)


@writes
def set_risk(ledger: Ledger, project: str | None, name: str, risk: Risk, reason: str) -> Record[Component]:
    return ledger.amend(_get(ledger, project, name), {"risk": risk, "risk_reason": reason})


@reads
def health(ledger: Ledger, project: str | None) -> list[dict[str, Any]]:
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
