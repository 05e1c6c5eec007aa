"""How `serve` and `worker` begin and end."""

import asyncio
import gc
import logging
import os
import signal
import sys
from collections.abc import Awaitable, Callable

from codewell.app import open_core
from codewell.cli.logs import start_logging
from codewell.service.core import Core
from codewell.settings import load_settings
from codewell.sources.git import end_running

SWITCH_SECONDS = 0.001  # how long a busy thread may keep the event loop waiting, each time that it wakes

log = logging.getLogger("codewell")


def run_until_stopped(work: Callable[[Core, asyncio.Event], Awaitable[None]]) -> None:
    """The event is set by SIGTERM or Ctrl-C. A second one ends the process at once, which is also safe."""

    async def run() -> None:
        settings = load_settings()
        start_logging(settings)
        sys.setswitchinterval(SWITCH_SECONDS)
        stopping = asyncio.Event()

        def stop() -> None:
            if stopping.is_set():
                _exit(1)
            log.info("stopping")
            stopping.set()

        async with open_core(settings) as core:
            for number in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, stop)
            gc.freeze()  # what was imported need not be walked by each collection
            await work(core, stopping)
        _exit(0)

    asyncio.run(run())


def _exit(status: int) -> None:
    """Without waiting for a thread that is cloning or embedding: its work is pending in the database."""
    end_running()
    sys.stdout.flush()
    os._exit(status)
