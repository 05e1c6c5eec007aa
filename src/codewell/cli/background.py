"""The one background process that finishes what a one-off command left, and then ends."""

import asyncio
import os
import sys

from codewell.app import open_core
from codewell.cli.use_cases import background_lock
from codewell.indexer.collector import collect
from codewell.service.sync.chores import download_if_needed, fill_unless_taken, job_boundary, lacking_vectors
from codewell.settings import load_settings


async def _finish(asked_for: list[str]) -> None:
    async with open_core(load_settings()) as core, core.database.try_lock(background_lock(core)) as alone:
        tried: set[str] = set()
        # Each is tried once: a failure is recorded, and the next search reports it and starts us again.
        while alone and (waiting := [r for r in await lacking_vectors(core) if r.id not in tried]):
            repo = min(waiting, key=lambda repo: repo.id not in asked_for)
            tried.add(repo.id)
            if repo.machine == core.machine or repo.id in asked_for:
                with job_boundary(f"embedding {repo.name}"):
                    await fill_unless_taken(core, repo)
        if alone:
            with job_boundary("downloading the model"):
                await download_if_needed(core)
            await collect(core.database, core.settings.keep_seconds)


if __name__ == "__main__":
    os.nice(15)
    asyncio.run(_finish(sys.argv[1:]))
