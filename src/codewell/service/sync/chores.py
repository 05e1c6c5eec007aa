"""Fills in vectors behind the words."""

import asyncio
import time
from contextlib import suppress
from functools import partial

from codewell.model.index import Repo
from codewell.service import indexing
from codewell.service.chores import job_boundary
from codewell.service.core import Core
from codewell.store import repos, snapshots

LOOK_EVERY_SECONDS = 3
MAX_BACK_OFF_SECONDS = 300
REPOS_AT_ONCE = 3  # so that one large repository does not hold up a push to another


async def run(core: Core, *, serving: bool) -> None:
    turns = asyncio.Semaphore(REPOS_AT_ONCE)
    failures: dict[str, tuple[int, float]] = {}  # how many in a row, and when to try again

    async def fill(repo: Repo) -> None:
        failed = failures.get(repo.id, (0, 0.0))[0] + 1
        with job_boundary(f"embedding {repo.name}"):
            async with turns:
                await fill_unless_taken(core, repo)
            failed = 0
        failures[repo.id] = failed, time.monotonic() + min(2**failed - 1, MAX_BACK_OFF_SECONDS)

    while core.embedder and core.takes_jobs:
        core.vectors_wanted.clear()
        with job_boundary("looking for missing vectors"):
            for repo in await lacking_vectors(core):
                is_ours = repo.registered if serving else repo.id in core.unembedded
                if is_ours and time.monotonic() >= failures.get(repo.id, (0, 0.0))[1]:
                    core.once(("vectors", repo.id), partial(fill, repo))
        await asyncio.sleep(0.2)  # every search of an unfinished snapshot wakes us
        with suppress(TimeoutError):
            async with asyncio.timeout(LOOK_EVERY_SECONDS):
                await core.vectors_wanted.wait()


async def lacking_vectors(core: Core) -> list[Repo]:
    known = await core.database.read(repos.list_all)
    held = await core.database.read(snapshots.refs_of, [repo.id for repo in known])
    lacking = {snapshot.repo_id for _, snapshot in held if indexing.lacks_vectors(core, snapshot)}
    return [repo for repo in known if repo.id in lacking]


async def fill_unless_taken(core: Core, repo: Repo) -> None:
    async with core.database.try_lock(indexing.vectors_lock(repo.id)) as held:
        if held:
            await indexing.embed_refs(core, repo)
