"""What is particular to PostgreSQL with pgvector. Queries run on psycopg, in threads."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, contextmanager, suppress
from functools import partial
from typing import Any

import psycopg
from sqlalchemy import Connection, Engine, LargeBinary, NullPool, Select, create_engine, event, text

from codewell.store.database import Database, T
from codewell.store.postgres.connections import Address, Session, outages
from codewell.store.postgres.halfvec import HalfvecTable, enable_pgvector, find_pgvector
from codewell.store.postgres.locks import Locks
from codewell.store.tables import blobs, histories, manifests
from codewell.store.vectors import VectorTable, list_tables

# A thread for each connection, so none waits for the pool. Writes that wait for a lock hold up no read.
READERS, WRITERS, GLANCERS = 8, 8, 2


class Postgres(Database):
    kind = "postgresql"

    def __init__(self, url: str) -> None:
        self.address = Address(url)
        engine = partial(create_engine, "postgresql+psycopg://", creator=self.address.connect)
        self._pool = engine(pool_size=READERS + WRITERS, max_overflow=0, pool_pre_ping=True)
        self._unpooled = engine(poolclass=NullPool, isolation_level="AUTOCOMMIT")
        self._readers, self._writers = ThreadPoolExecutor(READERS), ThreadPoolExecutor(WRITERS)
        # A read takes four round trips, to check its connection, begin, ask and end. A glance takes one.
        self._glancing = engine(pool_size=GLANCERS, max_overflow=0, isolation_level="AUTOCOMMIT")
        self._glancers = ThreadPoolExecutor(GLANCERS)
        for one in (self._pool, self._glancing):
            event.listen(one, "before_cursor_execute", _fetch_bytes_as_they_are, named=True)
        self._locks = Locks(self.address)
        self._pgvector_schema = ""

    async def migrate(self) -> None:
        await self._locks.open()
        if not (schema := await self.read(find_pgvector)):
            async with self.lock("migrate"):
                schema = await self.write(enable_pgvector)
        self._pgvector_schema = schema
        await super().migrate()

    async def _glance(self, work: Callable[[Connection], T]) -> T:
        def run() -> T:
            with self._glancing.connect() as connection:
                return work(connection)

        return await asyncio.get_running_loop().run_in_executor(self._glancers, run)

    def try_lock(self, name: str) -> AbstractAsyncContextManager[bool]:
        return self._locks.try_lock(name)

    def vector_table(self, embedder: str, dimensions: int) -> VectorTable:
        return HalfvecTable.of(embedder, dimensions, self._pgvector_schema)

    async def index_vectors(self, table: VectorTable) -> None:
        assert isinstance(table, HalfvecTable)
        if not await self.read(table.has_index):
            await _in_thread(None, self._unpooled, "AUTOCOMMIT", table.build_index)

    async def scrub(self) -> None:
        names = [table.name for table in (blobs, manifests, histories)]
        names += [self.vector_table(*space).name for space in await self.read(list_tables)]
        # A locked table is one that is being vacuumed or indexed; autovacuum will come to it.
        vacuum = text(f"VACUUM (SKIP_LOCKED) {', '.join(names)}")
        await _in_thread(None, self._unpooled, "AUTOCOMMIT", lambda connection: connection.execute(vacuum))

    async def _run(self, work: Callable[[Connection], T], *, write: bool) -> T:
        if write:  # each statement must see what was committed while it waited for a lock
            return await _in_thread(self._writers, self._pool, "READ COMMITTED", work)
        return await _in_thread(self._readers, self._pool, "REPEATABLE READ", work)

    async def close(self) -> None:
        await self._locks.close()
        self._pool.dispose()
        self._glancing.dispose()


def _fetch_bytes_as_they_are(cursor: psycopg.Cursor[Any], context: Any, **_others: object) -> None:
    """As text they come in hex, at twice the size. SQLAlchemy needs text for some types of the catalogue."""
    query = context.invoked_statement
    if isinstance(query, Select) and any(isinstance(one.type, LargeBinary) for one in query.selected_columns):
        cursor.format = psycopg.pq.Format.BINARY


async def _in_thread(
    threads: Executor | None, engine: Engine, isolation: str, work: Callable[[Connection], T]
) -> T:
    attempt = _Attempt()
    try:
        return await asyncio.get_running_loop().run_in_executor(threads, attempt.run, engine, isolation, work)
    except asyncio.CancelledError:
        attempt.abandon()
        raise


class _Attempt:
    """One transaction. When its caller is cancelled, the server stops working on it and rolls it back."""

    def __init__(self) -> None:
        self._is_abandoned = False
        self._session: Session | None = None  # while the work has it
        self._changed = threading.Condition()

    def run(self, engine: Engine, isolation: str, work: Callable[[Connection], T]) -> T:
        with outages(), engine.connect() as connection:
            connection.execution_options(isolation_level=isolation)
            with connection.begin(), self._using(connection):
                return work(connection)

    @contextmanager
    def _using(self, connection: Connection) -> Iterator[None]:
        with self._changed:
            if self._is_abandoned:
                raise CancelledError
            self._session = connection.connection.driver_connection
        try:
            yield
        finally:
            with self._changed:
                self._session = None
                self._changed.notify_all()
            if self._is_abandoned:
                connection.invalidate()  # a request to cancel may be on its way, and must hit no other work
                raise CancelledError

    def abandon(self) -> None:
        self._is_abandoned = True
        threading.Thread(target=self._interrupt, daemon=True).start()

    def _interrupt(self) -> None:
        with self._changed:
            while self._session:  # a request that arrives between two statements does nothing
                with suppress(psycopg.Error):
                    self._session.cancel_safe(timeout=5)
                self._changed.wait(0.1)
