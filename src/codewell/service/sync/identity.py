"""Keeps a repository's URL leading to the repository that was registered, through renames and moves."""

import asyncio
import logging

from sqlalchemy import Connection

from codewell.errors import NotFound, RateLimited, SourceError
from codewell.model.index import Repo
from codewell.model.server import Sync
from codewell.service.core import Core
from codewell.store import repos

log = logging.getLogger("codewell")


async def follow_rename(core: Core, repo: Repo, sync: Sync) -> Repo:
    """For one that no listing has. A delivery only raises the question; the host's API gives the new name."""
    if repo.host or not sync.host_name or not (located := core.hosts.locate(repo.source)):
        return repo
    host, old = located
    if sync.host != host.key or sync.host_name.lower() == old.lower():
        return repo
    try:
        now = await asyncio.to_thread(host.api().repository, old, sync.host_id)
    except (NotFound, RateLimited, SourceError) as error:  # git follows the host's redirect meanwhile
        log.warning("cannot confirm a rename: %s", error, extra={"repo": repo.name})
        return repo
    if now.id != sync.host_id:
        raise SourceError(
            f"{old} is now another repository on {host.title}; remove this one and add its new URL"
        )
    await core.database.write(repos.change, repo.id, source=host.renamed(repo.source, now.name))
    return await core.database.read(repos.get, repo.id) or repo


async def confirm(core: Core, repo: Repo) -> None:
    """Before new code is fetched. Who may read it rests on its id and visibility, and names get reused."""
    if repo.host_id is None or not (located := core.hosts.locate(repo.source)):
        return
    host, name = located
    if not host.credentials:  # then only what is public is fetched, and few requests are allowed
        return
    try:
        now = await asyncio.to_thread(host.api().repository, name)
    except (NotFound, RateLimited, SourceError) as error:
        if isinstance(error, NotFound):
            await core.database.write(repos.change, repo.id, visibility="private")  # or it would be seen
            await core.database.write(_list_again, repo)
        if repo.followed:
            raise
        return  # one that was added by hand may be cloned with other credentials
    if now.id != repo.host_id or now.name != name:
        await core.database.write(_list_again, repo)
    if now.id != repo.host_id:
        cure = "the next listing will find it" if repo.followed else "remove this one, or add its URL again"
        raise SourceError(f"{name} is now another repository on {host.title}; {cure}")
    if now.visibility != repo.visibility:
        await core.database.write(repos.change, repo.id, visibility=now.visibility)


def _list_again(connection: Connection, repo: Repo) -> None:
    from codewell.store import orgs

    if repo.org_id:
        orgs.request_listing(connection, repo.org_id)
