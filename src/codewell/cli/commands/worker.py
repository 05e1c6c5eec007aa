import asyncio
import logging

import typer

from codewell.app import as_worker
from codewell.errors import Misconfigured
from codewell.service.core import Core

app = typer.Typer()


@app.command("worker")
def command() -> None:
    """Index and embed for a team server on PostgreSQL. Run as many as you like."""
    from codewell.cli.lifetime import run_until_stopped

    async def work(core: Core, stopping: asyncio.Event) -> None:
        if core.database.kind == "sqlite":
            raise Misconfigured(
                "a worker needs CODEWELL_DATABASE_URL; on SQLite, `serve` does the work itself"
            )
        async with as_worker(core):
            logging.getLogger("codewell").info("waiting for jobs")
            await stopping.wait()

    run_until_stopped(work)
