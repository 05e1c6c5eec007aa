"""Removing a repository."""

import asyncio

from codewell.indexer.build import index_lock
from codewell.indexer.collecting import collect
from codewell.model.index import Repo
from codewell.service.core import Core, Session
from codewell.service.repos import existing
from codewell.store import repos


async def remove(session: Session, name: str) -> Repo:
    """Forgets a repository and its index. The source is not touched."""
    repo = await existing(session, name)
    session.caller.require_owner("remove a repository")
    await forget(session.core, repo)
    return repo


async def forget(core: Core, repo: Repo) -> None:
    """Checks no permission."""
    async with core.database.lock(index_lock(repo.id)):
        await core.database.write(repos.remove, repo.id)
        await asyncio.to_thread(core.source(repo).discard_caches)
    await collect(core.database, core.settings.keep_seconds, always=True)
