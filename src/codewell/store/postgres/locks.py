"""Advisory locks. All of a process's locks share one session, so holding many takes nothing from queries."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress

import psycopg

from codewell.errors import Misconfigured
from codewell.store.database import T
from codewell.store.postgres.connections import Address, Session, outages

_SHARED_SESSIONS = (
    "CODEWELL_DATABASE_URL leads to a pooler in transaction mode, where locks and the job queue cannot "
    "work; use its session mode, or PostgreSQL's own address"
)
_POOLER_PROBES = 5  # other clients' traffic can hide the sharing from one


class Locks:
    def __init__(self, address: Address) -> None:
        self._address = address
        # One thread keeps the order: a release follows its attempt, even one whose caller was cancelled.
        self._thread = ThreadPoolExecutor(1)
        self._session: Session | None = None
        self._backend = 0
        self._holders: dict[int, object] = {}  # PostgreSQL would give a session the same lock twice

    async def open(self) -> None:
        await self._in_turn(self._connect)

    async def close(self) -> None:
        await self._in_turn(self._disconnect)

    @asynccontextmanager
    async def try_lock(self, name: str) -> AsyncIterator[bool]:
        key, holder = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True), object()
        try:
            yield await self._in_turn(lambda: self._acquire(key, holder))
        finally:
            await asyncio.shield(self._in_turn(lambda: self._release(key, holder)))

    def _in_turn(self, step: Callable[[], T]) -> "asyncio.Future[T]":
        return asyncio.get_running_loop().run_in_executor(self._thread, outages()(step))

    def _acquire(self, key: int, holder: object) -> bool:
        if key in self._holders:
            return False
        try:
            held = self._try(self._session or self._connect(), key)
        except psycopg.OperationalError:  # the server may have restarted since the last lock
            held = self._try(self._connect(), key)
        if held:
            self._holders[key] = holder
        return held

    def _try(self, session: Session, key: int) -> bool:
        question = "SELECT CASE WHEN pg_backend_pid() = %s THEN pg_try_advisory_lock(%s) END"
        [(held,)] = session.execute(question, [self._backend, key], prepare=False)
        if held is None:
            raise Misconfigured(_SHARED_SESSIONS)
        return bool(held)

    def _release(self, key: int, holder: object) -> None:
        if self._holders.get(key) is holder:
            del self._holders[key]
            with suppress(psycopg.OperationalError):  # if the session was lost, the lock went with it
                if self._session:
                    self._session.execute("SELECT pg_advisory_unlock(%s)", [key])

    def _connect(self) -> Session:
        self._disconnect()
        self._session = session = self._address.connect(autocommit=True)
        self._backend = _backend_of(session)
        if self._backend != session.info.backend_pid:  # a pooler makes that number up
            with self._address.connect(autocommit=True) as other:
                for _ in range(_POOLER_PROBES):
                    if _backend_of(other) == self._backend or _backend_of(session) != self._backend:
                        raise Misconfigured(_SHARED_SESSIONS)
        for key in self._holders:  # the work that a lost session's locks guarded is still going on
            self._try(session, key)
        return session

    def _disconnect(self) -> None:
        if self._session:
            self._session.close()
        self._session = None


def _backend_of(session: Session) -> int:
    [(backend,)] = session.execute("SELECT pg_backend_pid()", prepare=False)
    return int(backend)
