"""Rate limits, over a moving window: in this process, or shared among replicas through Redis or Valkey."""

import asyncio
import ipaddress
import logging
import math
import time
from dataclasses import dataclass

from limits import RateLimitItem, parse_many
from limits.errors import ConfigurationError, StorageError
from limits.storage import MemoryStorage, RedisStorage
from limits.strategies import MovingWindowRateLimiter

from codewell.errors import Misconfigured, RateLimited
from codewell.settings.server import ServerSettings

SIGN_IN_LIMIT = "30/minute"
HANDSHAKE_LIMIT = "300/minute"  # nothing can be guessed in these, and a whole office may share an address
REDIS_SECONDS = 0.5
REST_AFTER_OUTAGE_SECONDS = 5

log = logging.getLogger("codewell")


@dataclass(frozen=True)
class Limit:
    counted: str
    windows: list[RateLimitItem]


class Limiter:
    def __init__(self, settings: ServerSettings) -> None:
        self._searches = _limit("searches", "CODEWELL_SEARCH_RATE_LIMIT", settings.search_rate_limit)
        self._uses = _limit("calls", "CODEWELL_USER_RATE_LIMIT", settings.user_rate_limit)
        self._sign_ins = Limit("sign-ins", parse_many(SIGN_IN_LIMIT))
        self._handshakes = Limit("steps of signing in", parse_many(HANDSHAKE_LIMIT))
        self.redis = _redis(settings.redis_url) if settings.redis_url else None
        self._own = MovingWindowRateLimiter(MemoryStorage())
        self._shared = MovingWindowRateLimiter(self.redis) if self.redis else None
        self._rest_until = 0.0

    async def count_search(self, user: str) -> None:
        await self._count(self._searches, f"user {user}")

    async def count_strangers_search(self, address: str | None) -> None:
        await self._count(self._searches, f"address {_network_of(address)}")

    async def count_handshake(self, address: str | None) -> None:
        await self._count(self._handshakes, _network_of(address))

    async def count_sign_in(self, address: str | None) -> None:
        await self._count(self._sign_ins, _network_of(address))

    async def count_use(self, user: str) -> None:
        await self._count(self._uses, user)

    async def _count(self, limit: Limit, who: str) -> None:
        if limit.windows and self._shared and time.monotonic() >= self._rest_until:
            try:
                return await asyncio.to_thread(_hit, self._shared, limit, who)
            except StorageError as error:  # limits then hold for each replica, and searches go on
                self._rest_until = time.monotonic() + REST_AFTER_OUTAGE_SECONDS
                log.warning("Redis failed (%s); counting in this process", type(error.storage_error).__name__)
        return _hit(self._own, limit, who)


def _hit(limiter: MovingWindowRateLimiter, limit: Limit, who: str) -> None:
    for window in limit.windows:
        if not limiter.hit(window, limit.counted, who):
            reset_time = limiter.get_window_stats(window, limit.counted, who).reset_time
            wait = max(math.ceil(reset_time - time.time()), 1)
            raise RateLimited(f"too many {limit.counted}: the limit is {window}; try again in {wait} s", wait)


def _limit(counted: str, variable: str, value: str) -> Limit:
    try:
        return Limit(counted, [] if value.lower() == "off" else parse_many(value))
    except ValueError:
        raise Misconfigured(f"{variable} is {value!r}; give a rate such as 20/minute, or off") from None


def _redis(url: str) -> RedisStorage:
    url = f"redis{url.removeprefix('valkey')}" if url.startswith("valkey") else url  # the same protocol
    timeouts = {"socket_timeout": REDIS_SECONDS, "socket_connect_timeout": REDIS_SECONDS}
    try:
        return RedisStorage(url, None, "codewell", wrap_exceptions=True, **timeouts)
    except (ValueError, ConfigurationError):
        raise Misconfigured("CODEWELL_REDIS_URL must be a redis:// or rediss:// URL") from None


def _network_of(address: str | None) -> str:
    """An IPv6 client has a whole /64 to choose its address from."""
    try:
        parsed = ipaddress.ip_address(address or "")
    except ValueError:
        return "unknown"
    if isinstance(parsed, ipaddress.IPv4Address):
        return str(parsed)
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
