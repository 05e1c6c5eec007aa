"""The sealed credentials of Apps that were made from the page, one for each host."""

import time

from sqlalchemy import Connection, delete, select

from codewell.store.sql import upsert
from codewell.store.tables import host_apps


def by_host(connection: Connection) -> dict[str, str]:
    return {row.host: row.sealed for row in connection.execute(select(host_apps))}


def keep(connection: Connection, host: str, sealed: str) -> None:
    row = {"host": host, "sealed": sealed, "created_at": time.time()}
    upsert(connection, host_apps, [row], replace=["sealed", "created_at"])


def remove(connection: Connection, host: str) -> None:
    connection.execute(delete(host_apps).where(host_apps.c.host == host))
