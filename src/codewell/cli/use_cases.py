"""Runs a use case: on this machine, or on the server that `CODEWELL_URL` names."""

import asyncio
import subprocess
import sys
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, TypeVar, cast, get_type_hints

from codewell.app import open_core
from codewell.cli.team_server import Beside, Checkouts, ask_server
from codewell.cli.terminal import progress_bars
from codewell.service.callers import LOCAL_USER
from codewell.service.core import Core, Session
from codewell.settings import load_settings

Request = TypeVar("Request")
Answer = TypeVar("Answer")


def ask(use_case: Callable[[Session, Request], Awaitable[Answer]], request: Request, route: str) -> Answer:
    """`route` is the same use case over HTTP, as in `GET /api/code/file`."""
    settings = load_settings()
    if settings.url:
        answer_type: type[Answer] = get_type_hints(use_case)["return"]
        return ask_server(settings, route, request, answer_type)
    return run_locally(lambda session: use_case(session, request))


def ask_about_code(
    use_case: Callable[[Session, Request], Awaitable[Answer]], request: Request, route: str
) -> Answer:
    """For a request with a `repo`. A checkout that differs from the server's is answered here."""
    settings = load_settings()
    team = None
    if settings.url:
        checkouts = Checkouts(settings)
        destination = checkouts.destination(vars(request))
        request = replace(cast(Any, request), **destination.fields)
        if not destination.is_here:
            return ask(use_case, request, route)
        team = Beside(settings, checkouts, destination.rest)
    return run_locally(lambda session: use_case(replace(session, team=team), request))


def run_locally(work: Callable[[Session], Awaitable[Answer]]) -> Answer:
    answer: Answer = runner(work)
    return answer


def _on_a_new_core(work: Callable[[Session], Awaitable[Answer]]) -> Answer:
    async def run() -> Answer:
        async with open_core(load_settings()) as core:
            return await run_on(core, work)

    return asyncio.run(run())


runner: Callable[..., Any] = _on_a_new_core  # the resident process puts its own here


async def run_on(core: Core, work: Callable[[Session], Awaitable[Answer]]) -> Answer:
    with progress_bars() as core.on_progress:
        answer = await work(Session(core, LOCAL_USER))
    if core.backlog.unembedded or core.backlog.has_garbage:
        await _leave_the_rest(core)
    return answer


async def _leave_the_rest(core: Core) -> None:
    """Starts the background process, unless it is running."""
    async with core.database.try_lock(background_lock(core)) as free:
        if not free:
            return
    # Through `sh`, which ends at once, so that the process is nobody's child to wait for.
    command = [sys.executable, "-P", "-m", "codewell.cli.background", *core.backlog.unembedded]
    await asyncio.to_thread(
        subprocess.run,
        ["sh", "-c", '"$@" &', "sh", *command],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=core.settings.environment,
        start_new_session=True,
    )


def background_lock(core: Core) -> str:
    return f"afterwards:{core.machine}"
