import asyncio
import socket
from typing import Annotated

import typer

from codewell.app import web_server
from codewell.cli import terminal
from codewell.errors import InvalidInput, Unavailable
from codewell.service.core import Core

app = typer.Typer()


@app.command("serve")
def command(
    host: Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 is all.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
    jobs: Annotated[
        bool, typer.Option(help="Index and embed here. On PostgreSQL, --no-jobs leaves that to workers.")
    ] = True,
) -> None:
    """Serve the registered repositories over HTTP and MCP, and keep them up to date."""
    from codewell.api.server import serve
    from codewell.cli.lifetime import run_until_stopped

    async def work(core: Core, stopping: asyncio.Event) -> None:
        if not jobs and core.database.kind == "sqlite":
            raise InvalidInput("--no-jobs needs workers, and they need PostgreSQL (CODEWELL_DATABASE_URL)")
        await serve(web_server(core, takes_jobs=jobs), listener, stopping, lambda: _greet(core, listener))

    with _listen(host, port) as listener:
        run_until_stopped(work)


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
    from codewell.service.auth.access import one_time_link
    from codewell.service.auth.tokens import first_owner_token

    host, port = listener.getsockname()[:2]
    host = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    url = (core.server_settings.public_url or f"http://{host}:{port}").rstrip("/")
    terminal.say(f"Codewell is at {url}, and MCP at {url}/mcp")
    if token := await first_owner_token(core):
        terminal.say(f"Owner token, shown only this once: {token}")
        terminal.say(f"Sign in, once, within 15 minutes: {url}{await one_time_link(core, token)}")
