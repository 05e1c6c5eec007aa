"""The programs that have registered themselves, so that people can sign them in."""

import time

from sqlalchemy import Connection, delete, insert, select

from codewell.store.tables import oauth_clients, tokens

MAX_UNUSED = 5000  # anyone may register, so the oldest that nobody ever signed in give way


def add(connection: Connection, client_id: str, registration: str) -> None:
    used = select(tokens.c.client_id).where(tokens.c.client_id.is_not(None))
    unused = select(oauth_clients.c.id).where(oauth_clients.c.id.not_in(used))
    surplus = unused.order_by(oauth_clients.c.created_at.desc()).offset(MAX_UNUSED - 1)
    connection.execute(delete(oauth_clients).where(oauth_clients.c.id.in_(surplus)))
    row = {"id": client_id, "registration": registration, "created_at": time.time()}
    connection.execute(insert(oauth_clients).values(row))


def find(connection: Connection, client_id: str) -> str | None:
    found: str | None = connection.scalar(
        select(oauth_clients.c.registration).where(oauth_clients.c.id == client_id)
    )
    return found
