"""Tells a message that is being answered from one whose process died, on whichever replica that was."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from msgspec import structs
from sqlalchemy import Connection

from codewell.errors import StoreError
from codewell.features.memory.model import labels
from codewell.features.memory.model.kinds.residents import Lease
from codewell.features.memory.model.records import Body, Record, Selection, decode, encode
from codewell.features.memory.service.rows import CODEWELL, first_row
from codewell.features.memory.store import records
from codewell.service.core import Core

LEASE_SECONDS, RENEW_SECONDS = 20, 5


def take(connection: Connection, asked: Record[Body]) -> None:
    lease, row = Lease(time.time() + LEASE_SECONDS), asked.row
    records.save(
        connection, [first_row(lease, row.scope, None, row.id, labels.unpack(row.audience), CODEWELL)]
    )


def release(connection: Connection, asked_id: str) -> None:
    rows = records.matching(connection, [Lease.kind], Selection(parent=asked_id))
    records.erase(connection, [row.id for row in rows])


def are_held(connection: Connection, asked_ids: Sequence[str]) -> dict[str, bool]:
    """By the id of each message that has a lease: False once it has lapsed."""
    rows = records.matching(connection, [Lease.kind], Selection(parent=asked_ids))
    return {str(row.parent): decode(Lease, row.body).until > time.time() for row in rows}


def _renew(connection: Connection, asked_id: str) -> None:
    records.lock(connection)
    rows = records.matching(connection, [Lease.kind], Selection(parent=asked_id))
    longer = encode(Lease(time.time() + LEASE_SECONDS))
    records.save(connection, [structs.replace(row, body=longer) for row in rows])


@asynccontextmanager
async def renewed(core: Core, asked_id: str) -> AsyncIterator[None]:
    async def keep_renewing() -> None:
        while True:
            await asyncio.sleep(RENEW_SECONDS)
            with suppress(StoreError):  # the turn meets the outage itself, and reports it
                await core.database.write(_renew, asked_id)

    renewing = asyncio.create_task(keep_renewing())
    try:
        yield
    finally:
        renewing.cancel()
