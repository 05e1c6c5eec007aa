"""The vectors of records, and the feed of changes from which a process keeps its search index current."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, and_, bindparam, delete, select, update

from codewell.features.memory.store.records import lock, ticks
from codewell.features.memory.store.tables import record_vectors, records
from codewell.store.sql import upsert


class Change(NamedTuple):
    id: str
    tick: int
    created_at: float
    body: str
    scope: str
    audience: str
    state: str
    type: str | None
    subject: str | None
    status: str | None
    dimensions: int | None
    packed: bytes | None


def changed_kinds(connection: Connection, kinds: Sequence[str], after: int) -> set[str]:
    query = select(records.c.kind).distinct().where(records.c.kind.in_(kinds), records.c.tick > after)
    return set(connection.scalars(query))


def changes(connection: Connection, kind: str, after: int, embedder: str, limit: int) -> list[Change]:
    own = and_(record_vectors.c.record_id == records.c.id, record_vectors.c.embedder == embedder)
    query = (
        select(*records.c[Change._fields[:-2]], *record_vectors.c[Change._fields[-2:]])
        .select_from(records.outerjoin(record_vectors, own))
        .where(records.c.kind == kind, records.c.tick > after)
    )
    return list(map(Change._make, connection.execute(query.order_by(records.c.tick).limit(limit))))


def put(
    connection: Connection, embedder: str, dimensions: int, made: Sequence[tuple[str, str, bytes]]
) -> None:
    """`made` is a record's id, the body that was embedded, and its vectors. A changed body is skipped."""
    lock(connection)
    query = select(records.c.id, records.c.body).where(records.c.id.in_([one[0] for one in made]))
    bodies = {row.id: row.body for row in connection.execute(query)}
    rows = [
        {"record_id": record_id, "embedder": embedder, "dimensions": dimensions, "packed": packed}
        for record_id, body, packed in made
        if bodies.get(record_id) == body
    ]
    if rows:
        upsert(connection, record_vectors, rows, replace=["dimensions", "packed"])
        fresh = zip(rows, ticks(connection, len(rows)), strict=True)
        connection.execute(
            update(records).where(records.c.id == bindparam("record")).values(tick=bindparam("now")),
            [{"record": row["record_id"], "now": tick} for row, tick in fresh],
        )


def drop(connection: Connection, record_id: str) -> None:
    connection.execute(delete(record_vectors).where(record_vectors.c.record_id == record_id))
