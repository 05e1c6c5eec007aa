"""Signals: short dated observations about a person, an agent or the work."""

from datetime import date

from codewell.errors import InvalidInput
from codewell.features.memory.model.kinds.core_memory import Block, Portrait, Signal
from codewell.features.memory.model.records import Record
from codewell.features.memory.service.ledger import Ledger, Pin, reads, writes
from codewell.features.memory.service.names import agent_of, home_scope, local_day, name_in, settings_of
from codewell.features.memory.store.rows import EVERYTHING
from codewell.service.callers import Role
from codewell.store import tokens

TYPES = ("relational", "directional", "texture")
SUBJECTS = ("project", "framework")


@writes
def write(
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
def checked_filters(
    ledger: Ledger, signal_type: str | None, subject: str | None
) -> tuple[str | None, str | None]:
    """Someone who has left can still be searched for."""
    if not signal_type and not subject:
        return None, None
    types, subjects = _choices(ledger)
    if (signal_type or TYPES[0]).lower() not in types or (subject or SUBJECTS[0]).lower() not in subjects:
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
    return [*TYPES, *sorted(agents)], [*SUBJECTS, *sorted(agents | people)]


def _chosen(given: str, choices: list[str], what: str) -> str:
    if (name := given.strip().lower()) not in choices:
        raise InvalidInput(
            f"{given[:80]!r} is not a known {what}; use one of {', '.join(dict.fromkeys(choices))}"
        )
    return name
