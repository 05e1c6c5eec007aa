"""Makes rows and versions. It checks no permission: the ledger does, for whatever a caller writes."""

import secrets
import time
from collections.abc import Iterable

from msgspec import structs
from sqlalchemy import Connection

from codewell.features.memory.model import labels
from codewell.features.memory.model.kinds import opened
from codewell.features.memory.model.records import TEAM, Body, Record, Row, Selection, State, decode, encode
from codewell.features.memory.store import records

CODEWELL = "codewell"  # the author of what no caller wrote


def first_row(
    body: Body, scope: str, key: str | None, parent: str | None, audience: Iterable[str], author: str
) -> Row:
    record_id, now = f"{body.kind}-{secrets.token_hex(6)}", time.time()
    place = record_id, body.kind, scope, key or record_id, parent, labels.pack(audience)
    facets = body.facet("type"), body.facet("subject"), body.facet("status")
    return Row(*place, *facets, author, now, 1, "live", author, now, None, encode(body))


def add_version(
    connection: Connection,
    record: Record[Body],
    body: Body,
    author: str,
    note: str | None,
    state: State | None,
) -> Row:
    last = record.row
    row = structs.replace(
        last,
        **{column: body.facet(column) for column in body.facets},
        version=last.version + 1,
        state=state or last.state,
        author=author,
        written_at=max(time.time(), last.written_at),
        change_note=note,
        body=encode(body),
    )
    records.keep_versions(connection, [(row.id, last.latest)])
    records.save(connection, [row])
    if body.search_text() != record.body.search_text():
        records.drop_vectors(connection, row.id)
    return row


def keep(connection: Connection, body: Body, key: str, author: str = CODEWELL) -> None:
    """Writes a record of the team's bookkeeping, on no caller's behalf."""
    records.lock(connection)
    rows = records.matching(connection, [body.kind], Selection(scope=TEAM, key=key, state=None), "key")
    if not rows:
        records.save(connection, [first_row(body, TEAM, key, None, body.labels(), author)])
    elif decode(type(body), rows[0].body) != body:
        add_version(connection, opened(rows[0]), body, author, None, "live")
