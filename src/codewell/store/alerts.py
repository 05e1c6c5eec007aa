"""Problems that a health check has found, from when it first saw each to when it saw it gone."""

import time
from collections.abc import Mapping

from sqlalchemy import Connection, delete, insert, select, update

from codewell.model.server import Alert
from codewell.store import repos
from codewell.store.sql import hold
from codewell.store.tables import alerts

KEEP_RESOLVED_SECONDS = 30 * 86_400

_ALL = select(*alerts.c[Alert.__struct_fields__]).order_by(alerts.c.id)


def reconcile(connection: Connection, problems: Mapping[tuple[str, str | None], str]) -> list[Alert]:
    """`problems` are by service and repository. Returns the open alerts, and those resolved just now."""
    hold(connection, "alerts")
    now, is_open = time.time(), alerts.c.resolved_at.is_(None)
    connection.execute(delete(alerts).where(alerts.c.resolved_at < now - KEEP_RESOLVED_SECONDS))
    new = dict(problems)
    for alert in connection.execute(_ALL.where(is_open)).all():
        message = new.pop((alert.service, alert.repo_id), None)
        change = {"message": message} if message else {"resolved_at": now}
        connection.execute(update(alerts).where(alerts.c.id == alert.id).values(change))
    for (service, repo_id), message in new.items():
        if repo_id is None or repos.get(connection, repo_id):
            connection.execute(
                insert(alerts).values(service=service, repo_id=repo_id, message=message, opened_at=now)
            )
    return [Alert(*row) for row in connection.execute(_ALL.where(is_open | (alerts.c.resolved_at == now)))]
