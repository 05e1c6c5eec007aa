"""The pull requests that wait for their comment."""

import time

from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Connection, delete, select, update

from codewell.model.server import Review
from codewell.store.sql import upsert
from codewell.store.tables import reviews

_ALL = select(*reviews.c[Review.__struct_fields__]).order_by(reviews.c.requested_at)


def request(connection: Connection, repo_id: str, number: int) -> None:
    """A burst of requests makes one review."""
    row = asdict(Review(repo_id, number, time.time()))
    upsert(connection, reviews, [row], replace=["requested_at", "failures", "retry_at", "error"])


def waiting(connection: Connection) -> list[Review]:
    return [Review(*row) for row in connection.execute(_ALL)]


def finish(connection: Connection, review: Review) -> None:
    connection.execute(delete(reviews).where(_not_requested_again(review)))


def put_off(connection: Connection, review: Review, error: str, retry_at: float) -> None:
    values = {"failures": review.failures + 1, "error": error, "retry_at": retry_at}
    connection.execute(update(reviews).where(_not_requested_again(review)).values(values))


def _not_requested_again(review: Review) -> ColumnElement[bool]:
    is_same = (reviews.c.repo_id == review.repo_id) & (reviews.c.number == review.number)
    return is_same & (reviews.c.requested_at == review.requested_at)
