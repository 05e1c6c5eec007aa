"""What both databases offer."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import ClassVar, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, exc

from codewell import migrations
from codewell.errors import StoreError
from codewell.store import changes
from codewell.store.vectors import VectorTable

P = ParamSpec("P")
T = TypeVar("T")

LOCK_RETRY_SECONDS = 0.03


class Database(ABC):
    kind: ClassVar[str]

    async def read(
        self, query: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """One transaction, so that all its statements see the same moment."""
        return await self._run(lambda connection: query(connection, *args, **kwargs), write=False)

    async def glance(
        self, query: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """For one quick statement, which needs no transaction. If it fails, a `read` waits or says why."""
        try:
            return await self._glance(lambda connection: query(connection, *args, **kwargs))
        except (exc.DBAPIError, StoreError):
            return await self.read(query, *args, **kwargs)

    async def write(
        self, change: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """One transaction, which an exception rolls back."""
        return await self._run(changes.recorded(change, *args, **kwargs), write=True)

    async def write_durably(
        self, change: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """For what cannot be rebuilt: on the disk before it returns."""
        return await self.write(change, *args, **kwargs)

    @asynccontextmanager
    async def lock(self, name: str) -> AsyncIterator[None]:
        while True:
            async with self.try_lock(name) as held:
                if held:
                    yield
                    return
            await asyncio.sleep(LOCK_RETRY_SECONDS)

    async def migrate(self) -> None:
        if not await self.read(migrations.is_current):
            async with self.lock("migrate"):
                await self.write(migrations.upgrade)
                await self.scrub()

    async def scrub(self) -> None:  # noqa: B027
        """Gives up the space of deleted rows, so that what was erased does not linger in the files."""

    async def index_vectors(self, table: VectorTable) -> None:
        """For a table that `can_search`. Writes go on meanwhile, and one process builds for all."""
        raise NotImplementedError

    @abstractmethod
    def try_lock(self, name: str) -> AbstractAsyncContextManager[bool]:
        """A lock among all processes on this database, which a holder's death releases."""

    @abstractmethod
    def vector_table(self, embedder: str, dimensions: int) -> VectorTable: ...

    @abstractmethod
    async def _run(self, work: Callable[[Connection], T], *, write: bool) -> T:
        """Raises `StoreError` when the database, rather than the query, is at fault."""

    @abstractmethod
    async def _glance(self, work: Callable[[Connection], T]) -> T: ...

    @abstractmethod
    async def close(self) -> None: ...
