"""Repairs the tools of the agent on Letta at start-up and after a change, and watches that Letta answers."""

import asyncio

from codewell.service.chores import job_boundary
from codewell.service.core import Core

EVERY_SECONDS = 60


async def run(core: Core, *, serving: bool) -> None:
    if not serving or "LETTA_BASE_URL" not in core.settings.environment:
        return
    from codewell.service.agents.letta import look_after

    while True:
        with job_boundary("looking after Letta"):
            await look_after(core)
        await asyncio.sleep(EVERY_SECONDS)
