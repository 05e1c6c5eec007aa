"""What agents observe. A signal is one dated line; a portrait gathers how a teammate works."""

from datetime import date

from codewell.errors import Forbidden, InvalidInput
from codewell.features.memory.model import labels
from codewell.features.memory.model.kinds.core_memory import Block, Layer, Portrait, Signal
from codewell.features.memory.model.records import EVERYTHING, Record, Selection
from codewell.features.memory.service.ledger import Ledger, Pin, reads, writes
from codewell.features.memory.service.names import (
    agent_of,
    agent_scope,
    checked_name,
    home_scope,
    local_day,
    name_in,
    settings_of,
)
from codewell.features.memory.service.records import remark
from codewell.service.callers import Role
from codewell.store import tokens

SIGNAL_TYPES = ("relational", "directional", "texture")
SIGNAL_SUBJECTS = ("project", "framework")


@writes
def write_signal(
    ledger: Ledger,
    signal_type: str,
    subject: str,
    content: str,
    day: date | None,
    project: str | None,
    pin: Pin | None,
) -> Record[Signal]:
    types, subjects = _choices(ledger)
    signal = Signal(
        content,
        _chosen(signal_type, types, "signal type"),
        _chosen(subject, subjects, "subject"),
        local_day(ledger.core, day),
    )
    return ledger.put(signal, home_scope(ledger.session, project), pin=pin)


@reads
def checked_signal_filters(
    ledger: Ledger, signal_type: str | None, subject: str | None
) -> tuple[str | None, str | None]:
    """Someone who has left can still be searched for."""
    if not signal_type and not subject:
        return None, None
    types, subjects = _choices(ledger)
    if (signal_type or SIGNAL_TYPES[0]).lower() not in types or (
        subject or SIGNAL_SUBJECTS[0]
    ).lower() not in subjects:
        used = ledger.tally(Signal, EVERYTHING, "type", "subject")
        types, subjects = [*types, *(one for one, _ in used)], [*subjects, *(one for _, one in used)]
    return (
        _chosen(signal_type, types, "signal type") if signal_type else None,
        _chosen(subject, subjects, "subject") if subject else None,
    )


def _choices(ledger: Ledger) -> tuple[list[str], list[str]]:
    callers = [user.caller for user in ledger.core.environment_users.values()]
    stored = [token for token in tokens.list_all(ledger.connection) if not token.revoked_at]
    users = {(one.id, one.role.value, one.agent) for one in [*callers, ledger.session.caller]}
    users |= {(token.user_id, token.role, token.agent) for token in stored}
    agents = {agent_of(ledger.session, settings_of(ledger.core).agent)}
    agents |= {(agent or user).lower() for user, role, agent in users if agent or role == Role.AGENT}
    agents |= {name_in(scope) for (scope,) in ledger.tally(Block, EVERYTHING, "scope")}
    people = {ledger.author, *(user.lower() for user, _, _ in users)}
    people |= {person for (person,) in ledger.tally(Portrait, EVERYTHING, "subject")}
    return [*SIGNAL_TYPES, *sorted(agents)], [*SIGNAL_SUBJECTS, *sorted(agents | people)]


def _chosen(given: str, choices: list[str], what: str) -> str:
    if (name := given.strip().lower()) not in choices:
        raise InvalidInput(
            f"{given[:80]!r} is not a known {what}; use one of {', '.join(dict.fromkeys(choices))}"
        )
    return name


@reads
def read_portraits(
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
def write_portrait(
    ledger: Ledger, person: str, layer: Layer, content: str, agent: str | None, expected: int | None
) -> Record[Portrait]:
    portrait = Portrait(checked_name(person, "a person"), layer, content)
    scope = agent_scope(ledger.session, agent)
    return ledger.put(portrait, scope, f"{portrait.person}/{layer}", expected_version=expected)


@writes
def add_to_portrait(ledger: Ledger, person: str, signal: str, agent: str | None) -> Record[Portrait]:
    person, scope = checked_name(person, "a person"), agent_scope(ledger.session, agent)
    forming = ledger.find(Portrait, scope, f"{person}/forming")
    line = remark(ledger, " ".join(signal.split()))
    content = f"{forming.body.content if forming else ''}\n[{line.at}, {line.author}] {line.text}".lstrip()
    return ledger.put(
        Portrait(person, "forming", content), scope, f"{person}/forming", change_note="signal added"
    )
