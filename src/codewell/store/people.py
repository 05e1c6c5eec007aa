"""The people who have signed in, and the rules that let them in."""

from collections.abc import Collection

from msgspec.structs import asdict
from sqlalchemy import Connection, bindparam, delete, insert, select, update

from codewell.model.people import Person, Rule
from codewell.store.sql import hold, slices, upsert
from codewell.store.tables import access_rules, people

_ALL = select(*people.c[Person.__struct_fields__]).order_by(people.c.id)
_ONE = _ALL.where(people.c.id == bindparam("id"))
_RULES = select(*access_rules.c[Rule.__struct_fields__]).order_by(access_rules.c.subject)


def lock(connection: Connection) -> None:
    """Keeps other writers from changing people or rules until this write ends."""
    hold(connection, "people")


def list_all(connection: Connection) -> list[Person]:
    return [Person(*row) for row in connection.execute(_ALL)]


def get(connection: Connection, person_id: str) -> Person | None:
    row = connection.execute(_ONE, {"id": person_id}).first()
    return Person(*row) if row else None


def with_account(connection: Connection, provider: str, site: str, account: str) -> Person | None:
    same = people.c.provider == provider, people.c.site == site, people.c.account == account
    row = connection.execute(_ALL.where(*same)).first()
    return Person(*row) if row else None


def add(connection: Connection, person: Person) -> None:
    connection.execute(insert(people).values(asdict(person)))


def change(connection: Connection, ids: Collection[str], /, **values: object) -> None:
    lock(connection)
    for some in slices(ids):
        connection.execute(update(people).where(people.c.id.in_(some)).values(values))


def rules(connection: Connection) -> list[Rule]:
    return [Rule(*row) for row in connection.execute(_RULES)]


def put_rule(connection: Connection, rule: Rule) -> None:
    upsert(connection, access_rules, [asdict(rule)], replace=("role", "patterns", "pinned"))


def remove_rule(connection: Connection, subject: str) -> bool:
    return bool(connection.execute(delete(access_rules).where(access_rules.c.subject == subject)).rowcount)
