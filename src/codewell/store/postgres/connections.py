"""Reaches the server that a URL names, and says in plain words why that failed."""

import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from sqlalchemy import exc

from codewell.errors import Misconfigured, StoreError

Session = psycopg.Connection[Any]

_SCHEMES = ("postgresql", "postgres", "postgresql+asyncpg", "postgresql+psycopg")
# None is a server setting, which a pooler would refuse. The keepalives end the wait for a lost server.
_DEFAULTS = {
    "fallback_application_name": "codewell",
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
}
# SQLSTATEs: connection, read-only server, login, no such database, resources, shutdown, system.
_OUTAGES = ("08", "25006", "28", "3D", "53", "57", "58")
_NOT_ALLOWED = ("42501", "3F000")  # no privilege; no schema to create in


class Address:
    """libpq reads the URL, so it means what it means to `psql`."""

    def __init__(self, url: str) -> None:
        parameters = _DEFAULTS | _parameters(url) | {"client_encoding": "utf8"}
        if parameters.get("sslrootcert") == "system":
            if parameters.setdefault("sslmode", "verify-full") != "verify-full":
                raise Misconfigured("CODEWELL_DATABASE_URL: sslrootcert=system needs sslmode=verify-full")
            # The OpenSSL in psycopg's wheel does not know where this system keeps its roots.
            parameters["sslrootcert"] = ssl.get_default_verify_paths().cafile or "system"
        self._conninfo = make_conninfo(**parameters)

    def connect(self, *, autocommit: bool = False) -> Session:
        with _reaching():
            return psycopg.connect(self._conninfo, autocommit=autocommit)

    async def connect_async(self) -> psycopg.AsyncConnection[Any]:
        with _reaching():
            return await psycopg.AsyncConnection.connect(self._conninfo, autocommit=True)


def _parameters(url: str) -> dict[str, str]:
    """libpq's complaints quote the URL, and so the password. None is passed on."""
    scheme, _, rest = url.partition("://")
    if scheme not in _SCHEMES:
        raise Misconfigured("CODEWELL_DATABASE_URL must start with postgresql://; unset it for SQLite")
    invalid = Misconfigured(
        "CODEWELL_DATABASE_URL is not a valid postgresql:// URL; in a password, write % as %25, "
        "@ as %40 and / as %2F"
    )
    try:
        parameters = {name: str(value) for name, value in conninfo_to_dict(f"postgresql://{rest}").items()}
    except psycopg.ProgrammingError as error:
        if unknown := re.search(r'invalid URI query parameter: "(\w+)"', str(error)):
            raise Misconfigured(
                f"CODEWELL_DATABASE_URL has {unknown[1]}=, which PostgreSQL's client does not know; "
                "leave it out, or give a server setting as options=-cNAME%3DVALUE"
            ) from None
        raise invalid from None
    if "@" in parameters.get("host", "")[1:] or not re.fullmatch(r"[\d,]*", parameters.get("port", "")):
        raise invalid  # the end of a password was read as the host, or its start as the port
    return parameters


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        raise StoreError(f"cannot reach PostgreSQL ({_reason(error)}); check CODEWELL_DATABASE_URL") from None


@contextmanager
def outages() -> Iterator[None]:
    """Names the failures for which the server or the role is at fault, rather than the query."""
    try:
        yield
    except (exc.DBAPIError, psycopg.Error) as error:
        cause = error.orig if isinstance(error, exc.DBAPIError) else error
        state = getattr(cause, "sqlstate", None) or ""
        if state in _NOT_ALLOWED:
            raise Misconfigured(
                f"PostgreSQL refused ({_reason(cause)}); the role in CODEWELL_DATABASE_URL must own "
                "Codewell's tables, and have USAGE and CREATE on the first schema of its search_path"
            ) from error
        is_lost = not state and isinstance(cause, psycopg.OperationalError | psycopg.InterfaceError)
        if is_lost or state.startswith(_OUTAGES):
            raise StoreError(f"PostgreSQL failed: {_reason(cause)}") from error
        raise


def _reason(error: BaseException | None) -> str:
    return " ".join(str(error).partition("\n")[0].removeprefix("connection failed:").split())
