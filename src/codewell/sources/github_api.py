"""GitHub's REST API: a repository's contents, its identity, and the rate limit."""

import asyncio
import base64
import math
import time
from dataclasses import dataclass
from http import HTTPStatus
from typing import TypeVar
from urllib.parse import quote

import httpx2
import msgspec
from cachetools import LRUCache
from msgspec import Struct

from codewell import __version__
from codewell.errors import CodewellError, NotFound, RateLimited, SourceError, TooLarge
from codewell.model.answers import timestamp
from codewell.settings import Settings

T = TypeVar("T")

MAX_FILE_BYTES = 20 * 2**20
MAX_FOLDER_ENTRIES = 1000  # GitHub lists no more
TIMEOUT_SECONDS = 30
_CACHE_BYTES = 64 * 2**20
_JSON, _OBJECT, _RAW = (f"application/vnd.github{kind}+json" for kind in ("", ".object", ".raw"))


class Content(Struct):
    type: str  # file, dir, symlink or submodule
    name: str = ""
    path: str = ""
    sha: str = ""
    size: int = 0
    html_url: str | None = None
    encoding: str | None = None
    content: str | None = None
    entries: list["Content"] = []
    target: str | None = None
    submodule_git_url: str | None = None


class Identity(Struct):
    id: int
    full_name: str


class Allowance(Struct):
    limit: int
    remaining: int
    reset: int


class _RateLimits(Struct):
    resources: dict[str, Allowance]


@dataclass(frozen=True)
class _Cached:
    etag: str
    body: bytes


class GitHub:
    """With a token or without. The two share no cache, so one never sees what only the other may."""

    def __init__(self, settings: Settings, token: str | None) -> None:
        self._url, self._token = settings.github_api_url.rstrip("/"), token
        self._cache = LRUCache[tuple[str, str], _Cached](_CACHE_BYTES, lambda one: len(one.body) + 1000)
        self._limited_until = 0.0

    async def content(self, name: str, path: str, ref: str | None) -> tuple[Content, bytes | None]:
        """With a file's bytes."""
        route = f"/repos/{name}/contents/{quote(path)}" + (f"?ref={quote(ref, safe='')}" if ref else "")
        found = _parsed(await self._get(route, _OBJECT), Content)
        if found.type != "file" or found.submodule_git_url:
            return found, None
        if found.size > MAX_FILE_BYTES:
            raise TooLarge(f"{path} has {found.size:,} bytes; the limit is {MAX_FILE_BYTES >> 20} MiB")
        if found.encoding == "base64":
            return found, base64.b64decode(found.content or "")
        return found, await self._get(route, _RAW)  # past 1 MB the content is left out of the JSON

    async def identity(self, name: str) -> Identity:
        """An old name leads to the repository as it is called now."""
        return _parsed(await self._get(f"/repos/{name}", _JSON), Identity)

    async def allowance(self) -> Allowance | None:
        """None on an Enterprise Server that has limits off."""
        try:
            return _parsed(await self._get("/rate_limit", _JSON), _RateLimits).resources.get("core")
        except NotFound:
            return None

    async def _get(self, route: str, media_type: str) -> bytes:
        if time.time() < self._limited_until:  # GitHub bans a client that keeps asking
            raise self._rate_limited()
        cached = self._cache.get((route, media_type))
        headers = {
            "Accept": media_type,
            "User-Agent": f"codewell/{__version__}",
            "X-GitHub-Api-Version": "2022-11-28",
            **({"Authorization": f"Bearer {self._token}"} if self._token else {}),
            **({"If-None-Match": cached.etag} if cached else {}),
        }
        response, body = await self._send(route, headers)
        if cached and response.status_code == HTTPStatus.NOT_MODIFIED:
            return cached.body
        if response.status_code != HTTPStatus.OK:
            raise self._refusal(response, body)
        if etag := response.headers.get("ETag"):
            self._cache[route, media_type] = _Cached(etag, body)
        return body

    async def _send(self, route: str, headers: dict[str, str]) -> tuple[httpx2.Response, bytes]:
        try:
            # The client drops Authorization when a redirect leaves the host.
            client = await asyncio.to_thread(httpx2.AsyncClient, follow_redirects=True, timeout=None)
            async with (
                asyncio.timeout(TIMEOUT_SECONDS),
                client,
                client.stream("GET", self._url + route, headers=headers) as response,
            ):
                body = bytearray()
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > MAX_FILE_BYTES:
                        raise TooLarge(f"GitHub's answer is over the limit of {MAX_FILE_BYTES >> 20} MiB")
                return response, bytes(body)
        except (httpx2.HTTPError, httpx2.InvalidURL, TimeoutError) as error:
            reason = f"cannot reach GitHub ({type(error).__name__}); check the network and GITHUB_API_URL"
            raise SourceError(reason) from error

    def _refusal(self, response: httpx2.Response, body: bytes) -> CodewellError:
        status, headers = response.status_code, response.headers
        if status == HTTPStatus.NOT_FOUND:
            return NotFound("GitHub has no such repository, ref or path")
        if status == HTTPStatus.UNAUTHORIZED:
            return SourceError(
                "GitHub refused GITHUB_TOKEN; renew it" if self._token else "GitHub wants a token"
            )
        if status in (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS):
            wait, reset = headers.get("Retry-After", ""), headers.get("X-RateLimit-Reset", "")
            if wait.isdecimal():
                self._limited_until = time.time() + int(wait)
            elif headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal():
                self._limited_until = int(reset)
            elif status == HTTPStatus.TOO_MANY_REQUESTS or b"rate limit" in body.lower():
                self._limited_until = time.time() + 60
            else:
                return SourceError("GitHub forbids that; a token needs read access to the contents, and SSO")
            return self._rate_limited()
        return SourceError(f"GitHub answered {status}; try again later")

    def _rate_limited(self) -> RateLimited:
        whose = "GITHUB_TOKEN" if self._token else "requests without a token"
        return RateLimited(
            f"GitHub's rate limit for {whose} is used up until {timestamp(self._limited_until)}",
            max(math.ceil(self._limited_until - time.time()), 1),
        )


def _parsed(body: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(body, type=kind)
    except msgspec.DecodeError as error:
        raise SourceError("the answer was not GitHub's; check GITHUB_API_URL") from error
