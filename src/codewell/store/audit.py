"""The audit log: sign-ins, and changes of access."""

from msgspec.structs import asdict
from sqlalchemy import Connection, delete, insert, select

from codewell.model.people import Event
from codewell.store.tables import audit

KEEP_DAYS = 400


def add(connection: Connection, event: Event) -> None:
    connection.execute(delete(audit).where(audit.c.at < event.at - KEEP_DAYS * 86_400))
    connection.execute(insert(audit).values(asdict(event)))


def latest(connection: Connection, who: str | None, before: int | None, limit: int) -> dict[int, Event]:
    """By id, the newest first."""
    query = select(audit.c.id, *audit.c[Event.__struct_fields__]).order_by(audit.c.id.desc()).limit(limit)
    if who:
        query = query.where((audit.c.actor == who) | (audit.c.subject == who))
    if before is not None:
        query = query.where(audit.c.id < before)
    return {row.id: Event(*row[1:]) for row in connection.execute(query)}
