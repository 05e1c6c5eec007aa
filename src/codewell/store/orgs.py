"""The organisations that are followed."""

from msgspec.structs import asdict
from sqlalchemy import Connection, delete, insert, select, update

from codewell.model.orgs import Org
from codewell.store.tables import orgs

_ALL = select(*orgs.c[Org.__struct_fields__]).order_by(orgs.c.created_at, orgs.c.id)


def list_all(connection: Connection) -> list[Org]:
    """Oldest first."""
    return [Org(*row) for row in connection.execute(_ALL)]


def get(connection: Connection, org_id: str) -> Org | None:
    row = connection.execute(_ALL.where(orgs.c.id == org_id)).first()
    return Org(*row) if row else None


def add(connection: Connection, org: Org) -> None:
    connection.execute(insert(orgs).values(asdict(org)))


def change(connection: Connection, org_id: str, /, **values: object) -> None:
    connection.execute(update(orgs).where(orgs.c.id == org_id).values(values))


def request_listing(connection: Connection, org_id: str) -> None:
    """It does not end a back-off: the host may have asked us to wait."""
    change(connection, org_id, requested=orgs.c.requested + 1)


def remove(connection: Connection, org_id: str) -> None:
    connection.execute(delete(orgs).where(orgs.c.id == org_id))
