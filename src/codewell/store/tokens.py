"""Stored tokens. Only their hashes are kept."""

import time
from collections.abc import Collection

from msgspec.structs import asdict
from sqlalchemy import Connection, bindparam, insert, select, update

from codewell.model.people import Token
from codewell.store.sql import hold
from codewell.store.tables import tokens

_ALL = select(*tokens.c[Token.__struct_fields__])
_ONE = _ALL.where(tokens.c.digest == bindparam("digest"))


def list_all(connection: Connection) -> list[Token]:
    return [Token(*row) for row in connection.execute(_ALL.order_by(tokens.c.created_at))]


def list_active(connection: Connection) -> list[Token]:
    return [token for token in list_all(connection) if token.state == "active"]


def list_of(connection: Connection, user_id: str) -> list[Token]:
    theirs = _ALL.where(tokens.c.user_id == user_id).order_by(tokens.c.created_at)
    return [Token(*row) for row in connection.execute(theirs)]


def find(connection: Connection, digest: str) -> Token | None:
    row = connection.execute(_ONE, {"digest": digest}).first()
    return Token(*row) if row else None


def add(connection: Connection, token: Token) -> None:
    connection.execute(insert(tokens).values(asdict(token)))


def add_if_first(connection: Connection, token: Token) -> bool:
    hold(connection, "tokens")
    if connection.execute(_ALL.limit(1)).first():
        return False
    add(connection, token)
    return True


def change(connection: Connection, token_id: str, /, **values: object) -> None:
    connection.execute(update(tokens).where(tokens.c.id == token_id).values(values))


def revoke(connection: Connection, ids: Collection[str]) -> None:
    chosen = tokens.c.id.in_(ids), tokens.c.revoked_at.is_(None)
    connection.execute(update(tokens).where(*chosen).values(revoked_at=time.time()))
