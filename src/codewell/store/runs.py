"""The record of each indexing run. One with no end, whose lock is free, was interrupted."""

import time

from sqlalchemy import Connection, delete, func, insert, select, update

from codewell.model.index import Run
from codewell.store.tables import runs

KEPT_PER_REPO = 20


def start(connection: Connection, repo_id: str, ref: str, commit_id: str | None) -> int:
    oldest_kept = select(runs.c.id).where(runs.c.repo_id == repo_id).order_by(runs.c.id.desc())
    cut = oldest_kept.offset(KEPT_PER_REPO - 1).limit(1).scalar_subquery()
    connection.execute(delete(runs).where(runs.c.repo_id == repo_id, runs.c.id <= cut))
    row = {"repo_id": repo_id, "ref": ref, "commit_id": commit_id, "started_at": time.time()}
    run_id: int = connection.execute(
        insert(runs).values(**row, done=0, total=0).returning(runs.c.id)
    ).scalar_one()
    return run_id


def advance(connection: Connection, run_id: int, done: int, total: int) -> bool:
    """False if its repository has been removed."""
    return bool(
        connection.execute(update(runs).where(runs.c.id == run_id).values(done=done, total=total)).rowcount
    )


def finish(connection: Connection, run_id: int, error: str | None = None) -> None:
    connection.execute(update(runs).where(runs.c.id == run_id).values(finished_at=time.time(), error=error))


def earliest_open(connection: Connection, since: float) -> float | None:
    """When the oldest run began that may still be under way."""
    query = select(func.min(runs.c.started_at)).where(
        runs.c.finished_at.is_(None), runs.c.started_at >= since
    )
    started: float | None = connection.scalar(query)
    return started


def recent(connection: Connection, repo_id: str) -> list[Run]:
    """Newest first."""
    query = select(*runs.c[Run.__struct_fields__]).where(runs.c.repo_id == repo_id).order_by(runs.c.id.desc())
    return [Run(*row) for row in connection.execute(query)]
