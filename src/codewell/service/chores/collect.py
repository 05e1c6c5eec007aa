"""Clears away what no ref needs any more."""

import asyncio
import time

from codewell.indexer.collecting import collect
from codewell.service.chores import job_boundary
from codewell.service.core import Core
from codewell.sources.caches import cached_repo_ids
from codewell.sources.repository import cloned_repo_ids, discard_caches
from codewell.store import repos

THOROUGH_EVERY_SECONDS = 86_400  # for what a failed run or a removed repository left, which no snapshot held


async def run(core: Core, *, serving: bool) -> None:
    thorough_at = time.monotonic() + core.settings.keep_seconds
    while True:
        await asyncio.sleep(max(core.settings.keep_seconds / 2, 1))
        with job_boundary("collecting"):
            await _discard_orphaned_clones(core)
            if core.takes_jobs:
                is_thorough = serving and time.monotonic() >= thorough_at
                await collect(core.database, core.settings.keep_seconds, always=is_thorough)
                thorough_at += THOROUGH_EVERY_SECONDS * is_thorough


async def _discard_orphaned_clones(core: Core) -> None:
    """Of repositories that were removed through another replica."""
    # Listed first, so that one added meanwhile is not among them.
    cloned = cloned_repo_ids(core.settings) | cached_repo_ids(core.settings.home)
    for repo_id in cloned - {repo.id for repo in await core.database.read(repos.list_all)}:
        await asyncio.to_thread(discard_caches, core.settings, repo_id)
