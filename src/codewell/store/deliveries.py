"""The latest webhook deliveries, and how many were accepted and rejected."""

import time
from typing import Literal, NamedTuple

from msgspec.structs import asdict
from sqlalchemy import Connection, delete, exists, func, insert, select, update

from codewell.model.server import REJECTIONS, Delivery, Review, Sync
from codewell.store import syncs
from codewell.store.sql import upsert
from codewell.store.tables import deliveries, reviews, tallies

KEPT, KEPT_REJECTED = 5000, 10

Outcome = Literal["accepted", "rejected"]

_IS_REJECTED = func.coalesce(deliveries.c.skipped, "").in_(REJECTIONS)


class Received(NamedTuple):
    delivery: Delivery
    sync: Sync | None  # of its repository, now
    review: Review | None  # of its pull request, if that still waits


def add(connection: Connection, delivery: Delivery) -> None:
    added = connection.execute(insert(deliveries).values(asdict(delivery)).returning(deliveries.c.id))
    connection.execute(delete(deliveries).where(deliveries.c.id <= added.scalar_one() - KEPT))


def was_queued(connection: Connection, guid: str) -> bool:
    queued = exists().where(deliveries.c.guid == guid, deliveries.c.skipped.is_(None))
    return bool(connection.scalar(select(queued)))


def add_rejected(connection: Connection, delivery: Delivery) -> None:
    """Anyone can send these, so they reuse a few rows, and push out nothing but each other."""
    count(connection, "rejected")  # which also makes writers take turns
    oldest_first = select(deliveries.c.id).where(_IS_REJECTED).order_by(deliveries.c.received_at)
    held = connection.scalars(oldest_first).all()
    if len(held) < KEPT_REJECTED:
        connection.execute(insert(deliveries).values(asdict(delivery)))
    else:
        connection.execute(update(deliveries).where(deliveries.c.id == held[0]).values(asdict(delivery)))


def recent(connection: Connection, count: int, repo_id: str | None = None) -> list[Received]:
    """That many signed ones, and the rejected ones among them. Newest first."""
    query = select(*deliveries.c[Delivery.__struct_fields__]).order_by(deliveries.c.id.desc())
    if repo_id:
        query = query.where(deliveries.c.repo_id == repo_id)
    signed = [Delivery(*row) for row in connection.execute(query.where(~_IS_REJECTED).limit(count))]
    since = signed[-1].received_at if len(signed) == count else 0
    rejected = connection.execute(query.where(_IS_REJECTED, deliveries.c.received_at >= since))
    found = sorted([*signed, *(Delivery(*row) for row in rejected)], key=lambda one: -one.received_at)
    states = syncs.by_id(connection, {one.repo_id for one in found if one.repo_id})
    waiting = (Review(*row) for row in connection.execute(select(*reviews.c[Review.__struct_fields__])))
    by_ref = {(one.repo_id, f"#{one.number}"): one for one in waiting}
    return [
        Received(one, states.get(one.repo_id or ""), by_ref.get((one.repo_id or "", one.ref or "")))
        for one in found
    ]


def count(connection: Connection, outcome: Outcome) -> None:
    name = f"webhook_{outcome}"
    one_more = update(tallies).where(tallies.c.name == name)
    one_more = one_more.values(total=tallies.c.total + 1, last_at=time.time())
    if not connection.execute(one_more).rowcount:
        upsert(connection, tallies, [{"name": name, "total": 0, "last_at": 0}])
        connection.execute(one_more)


def tally(connection: Connection, outcome: Outcome) -> tuple[int, float | None]:
    """How many, and when the last came."""
    query = select(tallies.c.total, tallies.c.last_at).where(tallies.c.name == f"webhook_{outcome}")
    row = connection.execute(query).first()
    return (row.total, row.last_at) if row else (0, None)
