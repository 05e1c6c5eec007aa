"""The one background process that finishes what a one-off command left, and then ends."""

import asyncio
import os
import subprocess
import sys

from codewell.app import open_core
from codewell.indexer.collector import collect
from codewell.service.core import Core
from codewell.service.sync.chores import download_if_needed, fill_unless_taken, job_boundary, lacking_vectors
from codewell.settings import load_settings


async def leave_the_rest(core: Core) -> None:
    """Starts the process, unless it is running."""
    async with core.database.try_lock(_lock(core)) as free:
        if not free:
            return
    # Through `sh`, which ends at once, so that the process is nobody's child to wait for.
    command = [sys.executable, "-P", "-m", __name__, *core.backlog.unembedded]
    await asyncio.to_thread(
        subprocess.run,
        ["sh", "-c", '"$@" &', "sh", *command],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=core.settings.environment,
        start_new_session=True,
    )


def _lock(core: Core) -> str:
    return f"afterwards:{core.machine}"


async def _finish(asked_for: list[str]) -> None:
    async with open_core(load_settings()) as core, core.database.try_lock(_lock(core)) as alone:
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
