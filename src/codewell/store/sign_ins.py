"""Secrets that stand for a credential for a while. Only their hashes are kept."""

import time
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, insert, select

from codewell.store.tables import sign_ins

# A browser's cookie, a one-time link, and the steps by which a program is signed in.
Kind = Literal["browser", "link", "consent", "code", "access", "refresh", "spent"]

_COLUMNS = sign_ins.c.token_digest, sign_ins.c.details


class SignIn(NamedTuple):
    credential: str
    details: str | None = None


def add(connection: Connection, kind: Kind, digest: str, sign_in: SignIn, seconds: float) -> None:
    now = time.time()
    connection.execute(delete(sign_ins).where(sign_ins.c.expires_at <= now))
    row = {"digest": digest, "kind": kind, "token_digest": sign_in.credential, "details": sign_in.details}
    connection.execute(insert(sign_ins).values(**row, expires_at=now + seconds))


def find(connection: Connection, kind: Kind, digest: str) -> SignIn | None:
    row = connection.execute(select(*_COLUMNS).where(_live(kind, digest))).first()
    return SignIn(*row) if row else None


def take(connection: Connection, kind: Kind, digest: str) -> SignIn | None:
    """As `find`, and removes it. Of two that race, one gets it."""
    row = connection.execute(delete(sign_ins).where(_live(kind, digest)).returning(*_COLUMNS)).first()
    return SignIn(*row) if row else None


def remove_all(connection: Connection, credential: str) -> None:
    connection.execute(delete(sign_ins).where(sign_ins.c.token_digest == credential))


def _live(kind: Kind, digest: str) -> ColumnElement[bool]:
    return (sign_ins.c.digest == digest) & (sign_ins.c.kind == kind) & (sign_ins.c.expires_at > time.time())
