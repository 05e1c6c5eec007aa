"""Runs a use case: on this machine, or on the server that `CODEWELL_URL` names."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, TypeVar, cast

from codewell.app import open_core
from codewell.cli.terminal import progress_bars
from codewell.service.callers import LOCAL_USER
from codewell.service.core import Session
from codewell.settings import load_settings

Request = TypeVar("Request")
Answer = TypeVar("Answer")


def ask(use_case: Callable[[Session, Request], Awaitable[Answer]], request: Request, route: str) -> Answer:
    """`route` is the same use case over HTTP, as in `GET /api/code/file`."""
    settings = load_settings()
    if settings.url:
        from codewell.cli.remote import ask_server

        return ask_server(settings, use_case, request, route)
    return run_locally(lambda session: use_case(session, request))


def ask_about_code(
    use_case: Callable[[Session, Request], Awaitable[Answer]], request: Request, route: str
) -> Answer:
    """For a request with a `repo`. A checkout that differs from the server's is answered here."""
    settings = load_settings()
    if settings.url:
        from codewell.cli.team_server import Checkouts

        destination = Checkouts(settings).destination(vars(request))
        request = replace(cast(Any, request), repo=destination.repo)
        if not destination.is_here:
            return ask(use_case, request, route)
    return run_locally(lambda session: use_case(session, request))


def run_locally(work: Callable[[Session], Awaitable[Answer]]) -> Answer:
    async def run() -> Answer:
        async with open_core(load_settings()) as core:
            with progress_bars() as core.on_progress:
                answer = await work(Session(core, LOCAL_USER))
            if core.backlog.unembedded or core.backlog.has_garbage:
                from codewell.cli.background import leave_the_rest

                await leave_the_rest(core)
            return answer

    return asyncio.run(run())
