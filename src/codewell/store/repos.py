"""The repositories that are known."""

from collections.abc import Iterable

from msgspec.structs import asdict
from sqlalchemy import Connection, delete, insert, select, update

from codewell.model.index import Repo
from codewell.store import changes
from codewell.store.sql import hold, slices
from codewell.store.tables import repos

_ALL = select(*repos.c[Repo.__struct_fields__]).order_by(repos.c.name)


def list_all(connection: Connection) -> list[Repo]:
    return [Repo(*row) for row in connection.execute(_ALL)]


def with_ids(connection: Connection, repo_ids: Iterable[str]) -> list[Repo]:
    queries = (_ALL.where(repos.c.id.in_(ids)) for ids in slices(repo_ids))
    return [Repo(*row) for query in queries for row in connection.execute(query)]


def lock(connection: Connection) -> None:
    """Keeps other writers from adding or renaming one until this write ends."""
    hold(connection, "repos")


def list_for_change(connection: Connection) -> list[Repo]:
    lock(connection)
    return list_all(connection)


def get(connection: Connection, repo_id: str) -> Repo | None:
    row = connection.execute(_ALL.where(repos.c.id == repo_id)).first()
    return Repo(*row) if row else None


def at_host(connection: Connection, host: str, host_id: int | None) -> Repo | None:
    if host_id is None:
        return None
    row = connection.execute(_ALL.where(repos.c.host == host, repos.c.host_id == host_id)).first()
    return Repo(*row) if row else None


def add(connection: Connection, repo: Repo) -> None:
    connection.execute(insert(repos).values(asdict(repo)))
    changes.note(connection, repo.id)


def change(connection: Connection, repo_id: str, /, **values: object) -> None:
    connection.execute(update(repos).where(repos.c.id == repo_id).values(values))
    changes.note(connection, repo_id)


def rename_if_free(connection: Connection, repo_id: str, name: str) -> None:
    others = (repo for repo in list_for_change(connection) if repo.id != repo_id)
    if all(repo.name.lower() != name.lower() for repo in others):
        change(connection, repo_id, name=name)


def replace_default_ref(connection: Connection, repo: Repo, name: str) -> None:
    """Unless an owner has chosen another since `repo` was read."""
    unchanged = repos.c.id == repo.id, repos.c.default_ref.is_not_distinct_from(repo.default_ref)
    connection.execute(update(repos).where(*unchanged).values(default_ref=name))
    changes.note(connection, repo.id)


def remove(connection: Connection, repo_id: str) -> None:
    """Its refs, snapshots and runs go with it."""
    connection.execute(delete(repos).where(repos.c.id == repo_id))
    changes.note(connection, repo_id)
