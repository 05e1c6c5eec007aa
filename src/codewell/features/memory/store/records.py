"""The SQL for records, their versions and vectors, and the feed of changes that keeps a search index current.

Every write first takes `lock`, so writes happen one after another.
"""

from collections.abc import Collection, Sequence
from typing import Any, Literal

from msgspec.structs import asdict
from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    and_,
    bindparam,
    delete,
    false,
    func,
    insert,
    or_,
    select,
    update,
)

from codewell.features.memory.model.records import Change, Row, Selection, Version
from codewell.features.memory.store.tables import (
    record_audiences,
    record_clock,
    record_vectors,
    record_versions,
    records,
)
from codewell.store.sql import hold, slices, upsert
from codewell.store.tables import vector_tables

Order = Literal["newest", "oldest", "changed", "key"]

_ROWS = select(*records.c[Row.__struct_fields__])
_ORDERS: dict[Order, tuple[ColumnElement[Any], ...]] = {
    "newest": (records.c.created_at.desc(),),
    "oldest": (records.c.created_at,),
    "changed": (records.c.written_at.desc(),),
    "key": (records.c.scope, records.c.key),
}


def lock(connection: Connection) -> None:
    hold(connection, "memory")


def ticks(connection: Connection, count: int) -> range:
    statement = update(record_clock).values(tick=record_clock.c.tick + count).returning(record_clock.c.tick)
    last = connection.execute(statement).scalar_one()
    return range(last - count + 1, last + 1)


def now(connection: Connection) -> int:
    tick: int = connection.execute(select(record_clock.c.tick)).scalar_one()
    return tick


def by_ids(connection: Connection, ids: Collection[str]) -> list[Row]:
    parts = slices(one for one in ids if "\0" not in one)
    return [Row(*row) for part in parts for row in connection.execute(_ROWS.where(records.c.id.in_(part)))]


def matching(
    connection: Connection,
    kinds: Collection[str],
    selection: Selection,
    order: Order = "newest",
    limit: int | None = None,
    offset: int = 0,
) -> list[Row]:
    ordering = _ORDERS[order]
    if order == "oldest" and (selection.parent is not None or selection.subject is not None):
        ordering = (records.c.created_at + 0,)  # or SQLite reads a whole kind in order, to spare a small sort
    query = _where(_ROWS, kinds, selection).order_by(*ordering).limit(limit).offset(offset or None)
    return [Row(*row) for row in connection.execute(query)]


def tally(
    connection: Connection, kinds: Collection[str], selection: Selection, columns: Sequence[str]
) -> dict[tuple[Any, ...], int]:
    """How many records there are for each combination of values in `columns`."""
    grouped = [records.c[name] for name in columns]
    query = _where(select(*grouped, func.count()).select_from(records), kinds, selection).group_by(*grouped)
    return {tuple(row[:-1]): row[-1] for row in connection.execute(query)}


def _where(query: Select[*tuple[Any, ...]], kinds: Collection[str], selection: Selection) -> Any:
    for name, values in {"kind": kinds, **selection.choices()}.items():
        storable = [value for value in values if "\0" not in value]
        query = query.where(records.c[name].in_(storable) if storable else false())
    return query if selection.since is None else query.where(records.c.created_at >= selection.since)


def changed(connection: Connection, kind: str, after: int, type_: str) -> list[Row]:
    query = _ROWS.where(records.c.kind == kind, records.c.type == type_, records.c.tick > after)
    return [Row(*row) for row in connection.execute(query)]


def page_by_id(connection: Connection, after: str, limit: int) -> list[Row]:
    query = _ROWS.where(records.c.id > after).order_by(records.c.id).limit(limit)
    return [Row(*row) for row in connection.execute(query)]


def created_before(connection: Connection, kind: str, moment: float, limit: int | None) -> list[str]:
    query = select(records.c.id).where(records.c.kind == kind, records.c.created_at < moment)
    return list(connection.scalars(query.limit(limit)))


def children(connection: Connection, ids: Collection[str]) -> list[Row]:
    """Also the links that end at them."""
    queries = (
        _ROWS.where(or_(records.c.parent.in_(part), (records.c.kind == "link") & records.c.subject.in_(part)))
        for part in slices(ids)
    )
    return [Row(*row) for query in queries for row in connection.execute(query)]


def audiences(connection: Connection) -> list[str]:
    return list(connection.scalars(select(record_audiences.c.audience)))


def save(connection: Connection, rows: Sequence[Row]) -> None:
    """Adds them, or replaces those that have their ids."""
    if rows:
        values = [
            {**asdict(row), "tick": tick}
            for row, tick in zip(rows, ticks(connection, len(rows)), strict=True)
        ]
        upsert(connection, records, values, replace=values[0].keys() - {"id"})
        upsert(connection, record_audiences, [{"audience": one} for one in {row.audience for row in rows}])


def keep_versions(connection: Connection, versions: Sequence[tuple[str, Version]]) -> None:
    if versions:
        rows = [{"record_id": record_id, **asdict(version)} for record_id, version in versions]
        connection.execute(insert(record_versions), rows)


def earlier_versions(connection: Connection, ids: Collection[str]) -> dict[str, list[Version]]:
    """Oldest first."""
    found: dict[str, list[Version]] = {record_id: [] for record_id in ids}
    query = select(record_versions.c.record_id, *record_versions.c[Version.__struct_fields__])
    for part in slices(ids):
        rows = query.where(record_versions.c.record_id.in_(part)).order_by(record_versions.c.version)
        for record_id, *version in connection.execute(rows):
            found[record_id].append(Version(*version))
    return found


def erase(connection: Connection, ids: Collection[str]) -> None:
    """With their versions, vectors, children and links."""
    lock(connection)
    while ids:
        below = {row.id for row in children(connection, ids)}
        for part in slices(ids):
            connection.execute(delete(records).where(records.c.id.in_(part)))
        ids = below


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


def put_vectors(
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


def drop_vectors(connection: Connection, record_id: str) -> None:
    connection.execute(delete(record_vectors).where(record_vectors.c.record_id == record_id))


def drop_superseded_vectors(connection: Connection, embedder: str) -> None:
    """Another model's go once a record has this one's, and the code index has given that model up."""
    lock(connection)
    ours = record_vectors.alias()
    connection.execute(
        delete(record_vectors).where(
            record_vectors.c.embedder != embedder,
            record_vectors.c.embedder.not_in(select(vector_tables.c.embedder)),
            record_vectors.c.record_id.in_(select(ours.c.record_id).where(ours.c.embedder == embedder)),
        )
    )
