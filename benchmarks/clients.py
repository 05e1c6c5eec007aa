"""Clients for a server under test. They share its cores, so they do as little as HTTP allows."""

import asyncio
import itertools
import os
import re
import statistics
import time
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import msgspec

from benchmarks.stock import QUERIES
from tests.support.running import OWNER_TOKEN

CLIENTS = 32


class Client:
    """One kept-alive connection. A search gives the answer's JSON, or nothing if it failed."""

    def __init__(self, reader, writer, token):
        self._reader, self._writer = reader, writer
        self._headers = f"Host: localhost\r\nAuthorization: Bearer {token}\r\nAccept: application/json\r\n"

    async def search(self, query):
        return await self._ask(f"GET /api/code/search?{urlencode({'q': query})}", b"")

    async def search_code(self, query):
        call = {"name": "search_code", "arguments": {"query": query}}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        reply = await self._ask("POST /mcp", msgspec.json.encode(message))
        return reply.get("result", {}).get("structuredContent", {})

    async def _ask(self, line, body):
        about_body = f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n" if body else ""
        self._writer.write(f"{line} HTTP/1.1\r\n{self._headers}{about_body}\r\n".encode() + body)
        head = await self._reader.readuntil(b"\r\n\r\n")
        answer = await self._reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
        return msgspec.json.decode(answer) if head.startswith(b"HTTP/1.1 200") else {}


@asynccontextmanager
async def connected(url, token=OWNER_TOKEN):
    address = urlsplit(url)
    reader, writer = await asyncio.open_connection(address.hostname, address.port)
    try:
        yield Client(reader, writer, token)
    finally:
        writer.close()


async def load(url, seconds, token=OWNER_TOKEN):
    """Half the clients speak HTTP and half MCP. Returns the waits for answers, and the number of errors."""
    deadline, waits, errors = time.perf_counter() + seconds, [], 0

    async def keep_searching(number):
        nonlocal errors
        async with connected(url, token) as client:
            ask = client.search if number % 2 else client.search_code
            for turn in itertools.count(number):
                if (sent := time.perf_counter()) > deadline:
                    return
                if (await ask(QUERIES[turn % len(QUERIES)])).get("results"):
                    waits.append(time.perf_counter() - sent)
                else:
                    errors += 1

    await asyncio.gather(*map(keep_searching, range(CLIENTS)))
    return waits, errors


def spread(seconds):
    cuts = statistics.quantiles(seconds, n=20)
    return f"p50 {cuts[9] * 1000:.1f} ms, p95 {cuts[18] * 1000:.1f} ms, of {len(seconds):,}"


def processor_seconds(pid):
    """That a process and its children have used so far. It reads Linux's /proc."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    children = Path(f"/proc/{pid}/task/{pid}/children")
    others = children.read_text().split() if children.exists() else []
    own = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return own + sum(map(processor_seconds, others))


def megabytes(pid):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) // 1024
