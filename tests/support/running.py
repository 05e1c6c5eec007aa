"""Codewell as its users meet it: a command, a server on a socket, an MCP client."""

import asyncio
import json
import os
import socket
import subprocess
import sys
from contextlib import asynccontextmanager, nullcontext

import httpx2
import uvicorn
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from codewell.app import open_core, web_server
from codewell.service.callers import LOCAL_USER
from codewell.service.core import Session
from codewell.settings import load_settings

COMMAND = [sys.executable, "-P", "-m", "codewell"]
OWNER_TOKEN, COLLABORATOR_TOKEN = "owner-token-0123456789", "collaborator-token-0123456789"


_OURS = (
    "CODEWELL_",
    "USER_",
    "OPENAI_",
    "GITHUB_",
    "GITLAB_",
    "ANTHROPIC_",
    "GOOGLE_",
    "GEMINI_",
    "XAI_",
    "LETTA_",
    "REFLECTION_",
    "GIT_DIR",
)


def inherited_variables():
    """This process's environment, less the developer's own settings and keys."""
    return {name: value for name, value in os.environ.items() if not name.startswith(_OURS)}


class Cli:
    """A real process for each call, which costs a second or more; prefer `session` for logic."""

    def __init__(self, environment, cwd):
        self.environment, self.cwd = environment, cwd

    def run(self, *arguments, cwd=None, stdin=None, **variables):
        return subprocess.run(
            [*COMMAND, *map(str, arguments)],
            env={**self.environment, **variables},
            cwd=cwd or self.cwd,
            input=stdin or "",
            capture_output=True,
            text=True,
            timeout=180,
        )

    def ok(self, *arguments, **options):
        result = self.run(*arguments, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def json(self, *arguments, **options):
        return json.loads(self.ok(*arguments, "--json", **options))

    def start(self, *arguments, **options):
        return subprocess.Popen(
            [*COMMAND, *map(str, arguments)], env=self.environment, cwd=self.cwd, **options
        )


@asynccontextmanager
async def local_session(environment, **variables):
    async with open_core(load_settings({**environment, **variables})) as core:
        yield Session(core, LOCAL_USER)


class _Server(uvicorn.Server):
    """Stops when it is told to, not at its next tick, and leaves Ctrl-C to pytest."""

    capture_signals = nullcontext

    def __init__(self, config):
        super().__init__(config)
        self.stop = asyncio.Event()

    async def main_loop(self):
        await self.on_tick(0)  # sets the default headers
        await self.stop.wait()


@asynccontextmanager
async def serving(core, port=0, **options):
    """The real server on a loopback port, in this process. Yields its URL."""
    with socket.create_server(("127.0.0.1", port)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms
        server = _Server(uvicorn.Config(web_server(core, **options), log_config=None, proxy_headers=False))
        task = asyncio.create_task(server.serve([listener]))
        while not server.started:
            assert not task.done(), task.exception()
            await asyncio.sleep(0.005)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.stop.set()
            await task


def http_client(url, token=OWNER_TOKEN):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    # It is plain HTTP on loopback, and reading the certificates would cost each client 30 ms.
    return httpx2.AsyncClient(base_url=url, headers=headers, timeout=60, trust_env=False, verify=False)


@asynccontextmanager
async def mcp_over_http(url, token=OWNER_TOKEN):
    async with (
        http_client(url, token) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http)) as mcp,
    ):
        yield mcp


def mcp_over_stdio(environment, cwd):
    return Client(
        StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=environment, cwd=cwd)
    )


def page_routes(core):
    routers = web_server(core).state.site.routers
    return [route for router in routers if not router.include_in_schema for route in router.routes]
