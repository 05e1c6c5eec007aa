"""`serve`, `worker` and `doctor`: running a server, and checking what it needs."""

import asyncio
import gc
import logging
import os
import signal
import socket
import sys
from collections.abc import Awaitable, Callable
from typing import Annotated

import typer

from codewell.app import as_worker, open_core, web_server
from codewell.cli import terminal
from codewell.cli.arguments import JsonOption, print_answer
from codewell.cli.logs import start_logging
from codewell.errors import InvalidInput, Misconfigured, Unavailable
from codewell.service.auth.access import one_time_link
from codewell.service.auth.tokens import first_owner_token
from codewell.service.core import Core
from codewell.service.ops.doctor import diagnose
from codewell.service.searchers import Searchers
from codewell.settings import load_settings
from codewell.sources.git import end_running

MAX_USUAL_PROCESSES = 4  # more would wait for the one that speaks HTTP
SWITCH_SECONDS = 0.001  # how long a busy thread may keep the event loop waiting, each time that it wakes

log = logging.getLogger("codewell")

app = typer.Typer()


@app.command("serve")
def serve_command(
    host: Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 is all.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
    jobs: Annotated[
        bool, typer.Option(help="Index and embed here. On PostgreSQL, --no-jobs leaves that to workers.")
    ] = True,
) -> None:
    """Serve the registered repositories over HTTP and MCP, and keep them up to date."""
    from codewell.api.server import serve  # FastAPI would slow `--help`

    async def work(core: Core, stopping: asyncio.Event) -> None:
        if not jobs and core.database.kind == "sqlite":
            raise InvalidInput("--no-jobs needs workers, and they need PostgreSQL (CODEWELL_DATABASE_URL)")
        processes = core.server_settings.search_processes or min(os.cpu_count() or 1, MAX_USUAL_PROCESSES)
        core.searchers = Searchers(core.cache, processes - 1, "codewell.cli.searcher")
        await serve(web_server(core, takes_jobs=jobs), listener, stopping, lambda: _greet(core, listener))
        await core.searchers.close()

    with _listen(host, port) as listener:
        _run_until_stopped(work)


@app.command("worker")
def worker_command() -> None:
    """Index and embed for a team server on PostgreSQL. Run as many as you like."""

    async def work(core: Core, stopping: asyncio.Event) -> None:
        if core.database.kind == "sqlite":
            raise Misconfigured(
                "a worker needs CODEWELL_DATABASE_URL; on SQLite, `serve` does the work itself"
            )
        async with as_worker(core):
            log.info("waiting for jobs")
            await stopping.wait()

    _run_until_stopped(work)


@app.command("doctor")
def doctor_command(as_json: JsonOption = False) -> None:
    """Check git, the database, the parsers and the embedder. Downloads the model if it is missing."""
    checks = asyncio.run(diagnose(load_settings(), open_core))
    text = "\n".join(f"{'ok  ' if c.ok else 'FAIL'} {c.name}: {c.detail}" for c in checks)
    print_answer({"checks": checks}, text, as_json=as_json)
    raise typer.Exit(0 if all(check.ok for check in checks) else 1)


def _run_until_stopped(work: Callable[[Core, asyncio.Event], Awaitable[None]]) -> None:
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


def _listen(host: str, port: int) -> socket.socket:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address[:2], family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise Unavailable(
            f"cannot listen on {host}:{port}: {reason}; choose another --port or --host"
        ) from None
    # Connections inherit it. Without it, an answer sent in two parts waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def _greet(core: Core, listener: socket.socket) -> None:
    """On stdout, apart from the log."""
    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        host = "localhost"
    elif ":" in host:
        host = f"[{host}]"
    url = (core.server_settings.public_url or f"http://{host}:{port}").rstrip("/")
    terminal.say(f"Codewell is at {url}, and MCP at {url}/mcp")
    if token := await first_owner_token(core):
        terminal.say(f"Owner token, shown only this once: {token}")
        terminal.say(f"Sign in, once, within 15 minutes: {url}{await one_time_link(core, token)}")
    else:
        terminal.say("Sign in there with a token. `codewell token create me --role owner` makes one.")
