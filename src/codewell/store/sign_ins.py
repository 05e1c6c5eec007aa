"""Secrets that stand for a token for a while: a browser's cookie, or a one-time link."""

import time
from typing import Literal

from sqlalchemy import ColumnElement, Connection, delete, insert, select

from codewell.store.tables import sign_ins

Kind = Literal["browser", "link"]


def add(connection: Connection, kind: Kind, digest: str, token_digest: str, seconds: float) -> None:
    now = time.time()
    connection.execute(delete(sign_ins).where(sign_ins.c.expires_at <= now))
    connection.execute(
        insert(sign_ins).values(digest=digest, kind=kind, token_digest=token_digest, expires_at=now + seconds)
    )


def find(connection: Connection, kind: Kind, digest: str) -> str | None:
    """The digest of the token that it stands for."""
    found: str | None = connection.scalar(select(sign_ins.c.token_digest).where(_live(kind, digest)))
    return found


def take(connection: Connection, kind: Kind, digest: str) -> str | None:
    """As `find`, and removes it. Of two that race, one gets it."""
    removal = delete(sign_ins).where(_live(kind, digest)).returning(sign_ins.c.token_digest)
    found: str | None = connection.scalar(removal)
    return found


def _live(kind: Kind, digest: str) -> ColumnElement[bool]:
    return (sign_ins.c.digest == digest) & (sign_ins.c.kind == kind) & (sign_ins.c.expires_at > time.time())
