"""What is particular to SQLite."""

import asyncio
import hashlib
import sqlite3
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Concatenate

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, exc

from codewell import migrations
from codewell.errors import StoreError
from codewell.store import changes, tables
from codewell.store.database import Database, P, T
from codewell.store.vectors import VectorTable

BUSY_SECONDS = 60

# NORMAL outlives a crash of the process; FULL, a power cut too.
_WRITE = "PRAGMA synchronous = NORMAL", "BEGIN IMMEDIATE"
_DURABLE_WRITE = "PRAGMA synchronous = FULL", "BEGIN IMMEDIATE"


class SQLite(Database):
    kind = "sqlite"

    def __init__(self, home: Path, declare_tables: Callable[[], object]) -> None:
        """`declare_tables` adds those of the features to the schema, for a database that is new."""
        self._declare_tables = declare_tables
        self.path = home / "codewell.db"
        self._locks = home / "locks"
        self._engine, self._impatient = _engine(self.path, BUSY_SECONDS), _engine(self.path, 0)
        # Writers queue here, where they hold no thread, rather than in SQLite's sleep-and-retry.
        self._writing = asyncio.Lock()

    @asynccontextmanager
    async def try_lock(self, name: str) -> AsyncIterator[bool]:
        import filelock

        self._locks.mkdir(exist_ok=True)
        lock = filelock.FileLock(self._locks / hashlib.sha256(name.encode()).hexdigest()[:24])
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            held = False
        else:
            held = True
        try:
            yield held
        finally:
            lock.release()

    def vector_table(self, embedder: str, dimensions: int) -> VectorTable:
        return VectorTable.of(embedder, dimensions)

    async def migrate(self) -> None:
        if not self.path.exists() or not self.path.stat().st_size:
            # Two processes that switch to WAL at once get "locked", without the usual wait.
            async with self.lock("migrate"):
                await asyncio.to_thread(self._create)
        if not await self.read(migrations.is_current):
            await super().migrate()
            # An older release did not zero what it deleted.
            await asyncio.to_thread(self._transact, lambda connection: connection.exec_driver_sql("VACUUM"))
            await self.scrub()

    def _create(self) -> None:
        if self.path.exists() and self.path.stat().st_size:
            return
        draft = self.path.with_suffix(".new")
        draft.unlink(missing_ok=True)
        engine = create_engine(URL.create("sqlite", database=str(draft)), poolclass=NullPool)
        self._declare_tables()
        try:
            with engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA page_size = 16384")
                connection.exec_driver_sql("BEGIN")
                tables.metadata.create_all(connection, checkfirst=False)
                migrations.mark_current(connection)
                connection.commit()
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        except exc.DatabaseError as error:
            raise StoreError(f"cannot create {self.path}: {error.orig}") from error
        draft.replace(self.path)

    async def write_durably(
        self, change: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        async with self._writing:
            return await asyncio.to_thread(
                self._transact, changes.recorded(change, *args, **kwargs), *_DURABLE_WRITE
            )

    async def _run(self, work: Callable[[Connection], T], *, write: bool) -> T:
        if not write:
            return await asyncio.to_thread(self._transact, work, "BEGIN")
        async with self._writing:
            return await asyncio.to_thread(self._transact, work, *_WRITE)

    async def _glance(self, work: Callable[[Connection], T]) -> T:
        """On the event loop, since getting to a thread would take longer. It never waits for a lock."""
        with self._impatient.connect() as connection:
            return work(connection)

    def _transact(self, work: Callable[[Connection], T], *opening: str) -> T:
        try:
            with self._engine.begin() as connection:
                for statement in opening:
                    connection.exec_driver_sql(statement)
                return work(connection)
        except (exc.IntegrityError, exc.ProgrammingError):
            raise
        except exc.DatabaseError as error:
            raise StoreError(f"the database {self.path} failed: {error.orig}") from error

    async def scrub(self) -> None:
        """Deleted rows are zeroed, but the log still has the pages as they were."""

        def empty_log(connection: Connection) -> None:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

        async with self._writing:
            await asyncio.to_thread(self._transact, empty_log)

    async def close(self) -> None:
        self._impatient.dispose()
        self._engine.dispose()


def _engine(path: Path, busy_seconds: float) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": busy_seconds, "isolation_level": None},
        pool_size=8,
        max_overflow=-1,
    )
    event.listen(engine, "connect", _configure)
    return engine


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.executescript(
        "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 67108864"
    )
