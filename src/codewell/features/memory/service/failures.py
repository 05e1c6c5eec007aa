"""Failures of background work, kept so that `check_memory_health` can tell of them."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from codewell.errors import StoreError, explain
from codewell.features.memory.model.kinds.bookkeeping import Failure
from codewell.features.memory.service.rows import keep
from codewell.service.core import Core


@asynccontextmanager
async def recording_failure(core: Core, job: str) -> AsyncIterator[None]:
    """The failure still rises. The team can read the job's name, and owners the error too."""
    try:
        yield
    except Exception as error:
        if not isinstance(error, StoreError):
            key = f"{job} {int(time.time() // 3600)}"  # one an hour, however often it is tried
            await core.database.write(keep, Failure(job, str(explain(error))), key)
        raise
