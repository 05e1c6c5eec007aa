"""Analysed content, by key."""

import time
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Literal

from msgspec.structs import asdict
from sqlalchemy import Connection, Executable, bindparam, delete, select, update

from codewell.model.code import Blob
from codewell.store.sql import slices, upsert
from codewell.store.tables import blobs

Part = Literal["layout", "terms", "facts", "text"]

_WANTED = blobs.c.key.in_(bindparam("keys", expanding=True))


def put(connection: Connection, analysed: Sequence[Blob]) -> None:
    # In key order, so that two writers of the same blobs cannot deadlock.
    rows = [{**asdict(blob), "created_at": time.time()} for blob in sorted(analysed, key=lambda b: b.key)]
    upsert(connection, blobs, rows, replace=[name for name in blobs.c.keys() if name != "key"])  # noqa: SIM118


def put_facts(connection: Connection, facts: Mapping[str, bytes]) -> None:
    if rows := [{"wanted": key, "facts": facts[key]} for key in sorted(facts)]:
        connection.execute(update(blobs).where(blobs.c.key == bindparam("wanted")), rows)


def describe(connection: Connection, keys: Iterable[str], since: float = 0) -> dict[str, Blob]:
    """Those that are stored, without their byte fields."""
    query = select(*blobs.c["key", "language", "skipped", "note", "chunks"])
    query = query.where(_WANTED, blobs.c.created_at >= since)
    return {row.key: Blob(*row) for part in slices(keys) for row in connection.execute(query, {"keys": part})}


def parts(connection: Connection, keys: Iterable[str], *names: Part) -> dict[str, Sequence[bytes]]:
    query = _select_parts(names)
    return {
        row[0]: row[1:] for part in slices(keys) for row in connection.execute(query, {"keys": part}).all()
    }


@cache
def _select_parts(names: tuple[Part, ...]) -> Executable:
    return select(blobs.c.key, *(blobs.c[name] for name in names)).where(_WANTED)


def stored_before(connection: Connection, moment: float) -> set[str]:
    return set(connection.scalars(select(blobs.c.key).where(blobs.c.created_at < moment)))


def stored_since(connection: Connection, moment: float) -> set[str]:
    return set(connection.scalars(select(blobs.c.key).where(blobs.c.created_at >= moment)))


def remove(connection: Connection, keys: Iterable[str]) -> None:
    for part in slices(keys):
        connection.execute(delete(blobs).where(_WANTED), {"keys": part})
