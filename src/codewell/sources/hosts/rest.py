"""A code host's REST API, for one set of credentials: paging, conditional requests and rate limits."""

import math
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from http import HTTPStatus
from typing import TypeVar

import httpx2
import msgspec
from cachetools import LRUCache

from codewell import __version__
from codewell.errors import CodewellError, NotFound, RateLimited, SourceError, TooLarge
from codewell.model.answers import timestamp

T = TypeVar("T")

TIMEOUT_SECONDS = 30
MAX_ANSWER_BYTES = 32 * 2**20
PER_PAGE, MAX_PAGES = 100, 500
_CACHE_BYTES = 64 * 2**20
_JSON = "application/json"


class Refused(SourceError):
    """The host does not know the token."""


class Denied(SourceError):
    """The host knows the token, which may not do that."""


@dataclass(frozen=True)
class Answer:
    body: bytes
    etag: str | None
    has_next: bool
    is_partial: bool
    is_cached: bool = False


class Rest:
    """Its calls block; run them in a thread. `whose` is what messages call the token."""

    def __init__(
        self,
        title: str,
        api_url: str,
        token: str | Callable[[], str] | None,
        whose: str,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        self._title, self._url, self._token, self._whose = title, api_url.rstrip("/"), token, whose
        self._headers = {"User-Agent": f"codewell/{__version__}", "Accept": _JSON, **(headers or {})}
        self._cache = LRUCache[tuple[str, str | None], Answer](_CACHE_BYTES, lambda one: len(one.body) + 1000)
        self._lock = threading.Lock()
        self._limited_until = 0.0

    def get(self, route: str, kind: type[T], accept: str | None = None) -> T:
        return self._parsed(self._get(route, accept).body, kind)

    def raw(self, route: str, accept: str) -> bytes:
        return self._get(route, accept).body

    def pages(
        self, route: str, kind: type[T], within: str | None = None, *, may_be_partial: bool = False
    ) -> Iterator[list[T]]:
        """Of a list of `kind`, or of an object that has one under the key `within`."""
        for number in range(1, MAX_PAGES + 1):
            # Counted here and not taken from a link, which behind a proxy may name another address.
            answer = self._get(f"{route}{'&' if '?' in route else '?'}per_page={PER_PAGE}&page={number}")
            if answer.is_partial and not may_be_partial:
                raise SourceError(f"{self._title} gave only a part; authorise {self._whose} for SSO")
            body = answer.body
            if within:
                body = bytes(self._parsed(body, dict[str, msgspec.Raw]).get(within, b""))
            items = self._parsed(body, list[kind])  # type: ignore[valid-type]
            yield items
            # A page that was the last, and has not changed, may have another after it now.
            if not answer.has_next and not (answer.is_cached and items):
                return
        raise TooLarge(f"{self._title} lists more than {MAX_PAGES * PER_PAGE:,}, which is the limit")

    def send(self, method: str, route: str, kind: type[T], body: object = None) -> T:
        return self._parsed(self._request(method, route, {}, body)[1], kind)

    def _get(self, route: str, accept: str | None = None) -> Answer:
        with self._lock:
            cached = self._cache.get((route, accept))
        headers = {"Accept": accept} if accept else {}
        if cached and cached.etag:
            headers["If-None-Match"] = cached.etag
        response, body = self._request("GET", route, headers)
        if cached and response.status_code == HTTPStatus.NOT_MODIFIED:
            return replace(cached, is_cached=True)
        is_partial = response.headers.get("X-GitHub-SSO", "").startswith("partial-results")
        answer = Answer(body, response.headers.get("ETag"), "next" in response.links, is_partial)
        if answer.etag and not is_partial:
            with self._lock:
                self._cache[route, accept] = answer
        return answer

    def _request(
        self, method: str, route: str, headers: dict[str, str], sent: object = None
    ) -> tuple[httpx2.Response, bytes]:
        if time.time() < self._limited_until:  # a host bans a client that keeps asking
            raise self._rate_limited()
        headers = self._headers | headers
        if token := self._token() if callable(self._token) else self._token:
            headers["Authorization"] = f"Bearer {token}"
        deadline, body = time.monotonic() + TIMEOUT_SECONDS, bytearray()
        try:
            # A redirect to another host drops Authorization. Any redirect would turn a write into a GET.
            with httpx2.stream(
                method,
                self._url + route,
                headers=headers,
                json=sent,
                follow_redirects=method == "GET",
                timeout=TIMEOUT_SECONDS,
                verify=trusted(),
            ) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MAX_ANSWER_BYTES:
                        limit = f"{MAX_ANSWER_BYTES >> 20} MiB"
                        raise TooLarge(f"{self._title}'s answer is over the limit of {limit}")
                    if time.monotonic() > deadline:
                        raise TimeoutError
        except (httpx2.HTTPError, httpx2.InvalidURL, TimeoutError) as error:
            cause = type(error).__name__
            raise SourceError(
                f"cannot reach {self._title} ({cause}); check the network and its address in the settings"
            ) from None  # the cause would put the URL, which may hold a one-time code, in the log
        if not response.is_success and response.status_code != HTTPStatus.NOT_MODIFIED:
            raise self._refusal(response, bytes(body))
        return response, bytes(body)

    def _refusal(self, response: httpx2.Response, body: bytes) -> CodewellError:
        status, title = response.status_code, self._title
        if status == HTTPStatus.NOT_FOUND:
            return NotFound(f"{title} has no such repository, ref or path")
        if status == HTTPStatus.UNAUTHORIZED:
            return Refused(
                f"{title} refused {self._whose}; renew it" if self._token else f"{title} wants a token"
            )
        if status == HTTPStatus.UNAVAILABLE_FOR_LEGAL_REASONS:
            return Denied(f"{title} has blocked that repository for legal reasons")
        if status not in (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS):
            return SourceError(f"{title} answered {status}; try again later")
        limit = {name.removeprefix("x-"): value for name, value in response.headers.items()}
        wait, reset = limit.get("retry-after", ""), limit.get("ratelimit-reset", "")
        if wait.isdecimal():
            self._limited_until = time.time() + int(wait)
        elif limit.get("ratelimit-remaining") == "0" and reset.isdecimal():
            self._limited_until = int(reset)
        elif status == HTTPStatus.TOO_MANY_REQUESTS or b"rate limit" in body.lower():
            self._limited_until = time.time() + 60
        else:
            return Denied(f"{title} forbids that; check the permissions of {self._whose}, and SSO")
        return self._rate_limited()

    def _rate_limited(self) -> RateLimited:
        whose = self._whose if self._token else "requests without a token"
        return RateLimited(
            f"{self._title}'s rate limit for {whose} is used up until {timestamp(self._limited_until)}",
            max(math.ceil(self._limited_until - time.time()), 1),
        )

    def _parsed(self, body: bytes, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(body, type=kind)
        except (msgspec.DecodeError, RecursionError) as error:
            raise SourceError(
                f"the answer was not {self._title}'s; check its address in the settings"
            ) from error


@cache
def trusted() -> ssl.SSLContext:
    """Reading the certificates costs more than a request."""
    return httpx2.create_ssl_context()
