"""An agent's notes on how a teammate works."""

from codewell.errors import Forbidden
from codewell.features.memory.model import labels
from codewell.features.memory.model.kinds.core_memory import Layer, Portrait
from codewell.features.memory.model.records import Record
from codewell.features.memory.service.blocks import remark
from codewell.features.memory.service.ledger import Ledger, reads, writes
from codewell.features.memory.service.names import agent_scope, checked_name
from codewell.features.memory.store.rows import Selection


@reads
def read(
    ledger: Ledger, person: str | None, layer: Layer | None, agent: str | None
) -> list[Record[Portrait]]:
    """Unless an agent is named, people are shown what every agent has written of them."""
    person = None if person is None else checked_name(person, "a person")
    if person and not ledger.clearance.admits(labels.about(person)):
        raise Forbidden(f"only {person}, owners and agents may read that portrait")
    every = ledger.select(Portrait, Selection(subject=person, type=layer), "key")
    scope = agent_scope(ledger.session, agent)
    return [
        one for one in every if one.row.scope == scope or (not agent and one.body.person == ledger.author)
    ]


@writes
def write(
    ledger: Ledger, person: str, layer: Layer, content: str, agent: str | None, expected: int | None
) -> Record[Portrait]:
    portrait = Portrait(checked_name(person, "a person"), layer, content)
    scope = agent_scope(ledger.session, agent)
    return ledger.put(portrait, scope, f"{portrait.person}/{layer}", expected_version=expected)


@writes
def add_signal(ledger: Ledger, person: str, signal: str, agent: str | None) -> Record[Portrait]:
    person, scope = checked_name(person, "a person"), agent_scope(ledger.session, agent)
    forming = ledger.find(Portrait, scope, f"{person}/forming")
    line = remark(ledger, " ".join(signal.split()))
    content = f"{forming.body.content if forming else ''}\n[{line.at}, {line.author}] {line.text}".lstrip()
    return ledger.put(
        Portrait(person, "forming", content), scope, f"{person}/forming", change_note="signal added"
    )
