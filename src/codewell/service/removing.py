"""Removing a repository, with the text, vectors, clone and caches that only it had."""

import asyncio

from sqlalchemy import Connection

from codewell.indexer.collecting import erase
from codewell.model.index import Repo
from codewell.service.core import Core, Session
from codewell.service.repos import existing
from codewell.store import repos, snapshots


async def remove(session: Session, name: str) -> Repo:
    """Forgets a repository and its index. The source is not touched."""
    repo = await existing(session, name)
    session.caller.require_owner("remove a repository")
    await forget(session.core, repo)
    return repo


async def forget(core: Core, repo: Repo) -> None:
    """Checks no permission, and does not wait for a run under way, which stops at its next write."""

    def delete(connection: Connection) -> list[bytes]:
        manifests = snapshots.withdraw(connection, [one.id for one in snapshots.list_of(connection, repo.id)])
        repos.remove(connection, repo.id)
        return manifests

    manifests = await core.database.write(delete)
    await asyncio.to_thread(core.source(repo).discard_caches)
    await erase(core.database, manifests)
