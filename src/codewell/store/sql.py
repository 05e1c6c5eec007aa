"""Small pieces that queries share."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from sqlalchemy import Connection, Executable, Table, func, select

T = TypeVar("T")

MAX_PARAMETERS = 2000


def slices(items: Iterable[T], size: int = MAX_PARAMETERS) -> Iterator[list[T]]:
    """Both databases limit the parameters of one statement."""
    listed = list(items)
    return (listed[start : start + size] for start in range(0, len(listed), size))


def upsert(
    connection: Connection, table: Table, rows: Sequence[dict[str, Any]], replace: Collection[str] = ()
) -> None:
    """Inserts rows. Where the primary key is taken, only the `replace` columns are written."""
    if not rows:
        return
    statement: Any  # a dialect is slow to load, so only the one in use is imported
    if connection.dialect.name == "postgresql":
        from sqlalchemy.dialects import postgresql

        statement = postgresql.insert(table)
    else:
        from sqlalchemy.dialects import sqlite

        statement = sqlite.insert(table)
    changes = {name: statement.excluded[name] for name in replace}
    final: Executable = (
        statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=changes)
        if changes
        else statement.on_conflict_do_nothing()
    )
    connection.execute(final, rows)


def hold(connection: Connection, name: str, *, shared: bool = False) -> None:
    """A lock until this write ends. On SQLite a write is already alone."""
    if connection.dialect.name == "postgresql":
        lock = func.pg_advisory_xact_lock_shared if shared else func.pg_advisory_xact_lock
        connection.execute(select(lock(func.hashtextextended(name, 0))))
