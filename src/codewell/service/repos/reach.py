"""The one rule for which commits a caller may reach.

Of a remote, those that its branches and tags lead to. Of a folder, its own user may read any. Others get what
the registration published: the registered ref, the tracked ones, what has been pushed, and their history.
"""

import asyncio

from codewell.model.index import WORKING_TREE, Repo, Snapshot
from codewell.service.core import Session
from codewell.service.sync import freshness
from codewell.sources.commits import BRANCHES_AND_TAGS, PUSHED, branches_and_tags, unreachable
from codewell.store import syncs


async def may_reach(session: Session, repo: Repo, ref: str | None, commit: str | None) -> bool:
    """`ref` is the full name under which the commit was found, if it has one. A remote has been fetched."""
    core, source = session.core, session.core.source(repo)
    if session.is_at_home(repo) or (ref and ref == repo.default_ref):
        return True
    if ref == WORKING_TREE or commit is None:
        return False
    sync = (await core.database.read(syncs.of, [repo]))[repo.id]
    if ref and freshness.matches_pattern(core, sync, ref):
        return True

    def leads_there() -> bool:
        tips = [repo.default_ref] if repo.default_ref and repo.default_ref != WORKING_TREE else []
        if not source.has_working_tree:
            return not unreachable(source.git, [commit], [*tips, *BRANCHES_AND_TAGS])
        tracked = [
            name for name in branches_and_tags(source.git) if freshness.matches_pattern(core, sync, name)
        ]
        return not unreachable(source.git, [commit], [*(tips or ["HEAD"]), *tracked, PUSHED])

    return source.is_reachable() and await asyncio.to_thread(leads_there)


async def may_see(session: Session, repo: Repo, ref: str | None, snapshot: Snapshot) -> bool:
    """For a stored snapshot. A remote's need no look: each run withdraws those that it no longer reaches."""
    if session.core.source(repo).is_remote:
        return True
    if snapshot.dirty or snapshot.commit_id is None:
        ref = WORKING_TREE
    return await may_reach(session, repo, ref, snapshot.commit_id)
