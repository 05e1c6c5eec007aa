"""Which repositories have changed, so that a process need not read again what it holds of the others.

Whatever writes a repository's row, sync, refs or snapshots calls `note`.
"""

from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, bindparam, func, select

from codewell.store.sql import hold, upsert
from codewell.store.tables import repo_changes

P = ParamSpec("P")
T = TypeVar("T")

_NOTED = "changed repositories"
_LATEST = select(func.max(repo_changes.c.number))
_SINCE = select(repo_changes.c.repo_id).where(repo_changes.c.number > bindparam("seen"))


def note(connection: Connection, *repo_ids: str) -> None:
    connection.info.setdefault(_NOTED, set()).update(repo_ids)


def recorded(
    change: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
) -> Callable[[Connection], T]:
    """A write that ends by numbering what it has noted."""

    def write(connection: Connection) -> T:
        noted = connection.info[_NOTED] = set[str]()
        result = change(connection, *args, **kwargs)
        if noted:
            _number(connection, noted)
        return result

    return write


def _number(connection: Connection, repo_ids: set[str]) -> None:
    """The lock lasts until the commit, so numbers appear in order. As a write's last, it cannot deadlock."""
    hold(connection, "changes")
    number = latest(connection) + 1
    upsert(connection, repo_changes, [{"repo_id": one, "number": number} for one in repo_ids], ["number"])


def latest(connection: Connection) -> int:
    return connection.scalar(_LATEST) or 0


def since(connection: Connection, seen: int) -> list[str]:
    """The ids of the repositories that were added, changed or removed after that number."""
    return list(connection.scalars(_SINCE, {"seen": seen}))
