"""What a process holds open, and the session through which one caller uses it."""

import asyncio
import os
import secrets
from collections.abc import AsyncIterator, Callable, Coroutine, Hashable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from codewell.embeddings import make_embedder
from codewell.indexer.build import ANALYSER_VERSION, Indexer
from codewell.indexer.hot import Hot
from codewell.model.index import Repo
from codewell.service.callers import Caller
from codewell.settings import Settings
from codewell.sources.caches import discard_caches_before
from codewell.sources.repository import Source
from codewell.store import open_database
from codewell.store.database import Database

T = TypeVar("T")


class Core:
    def __init__(self, settings: Settings, database: Database) -> None:
        self.settings, self.database = settings, database
        self.machine = _machine_id(settings.home)
        self.embedder = make_embedder(settings)
        self.indexer = Indexer(database, settings)
        self.hot = Hot(database, settings)
        self.patience: float | None = None  # how long a request waits for indexing
        self.is_serving = False  # true in `serve` and `worker`, where jobs keep tracked refs current
        self.takes_jobs = True
        self.on_progress: Callable[[str, int, int], None] = lambda _doing, _done, _total: None
        self.unembedded: set[str] = set()  # repositories that this process saw lacking vectors
        self.has_garbage = False  # this process saw snapshots that are due to be collected
        self.vectors_wanted = asyncio.Event()
        self.syncs_wanted = asyncio.Event()
        self._sources: dict[tuple[str, str], Source] = {}
        self._parts: dict[object, Any] = {}
        self._tasks: dict[Hashable, asyncio.Task[Any]] = {}

    @property
    def has_leftovers(self) -> bool:
        """Work that a one-off command leaves to the background."""
        return bool(self.unembedded) or self.has_garbage

    def source(self, repo: Repo) -> Source:
        if (repo.id, repo.source) not in self._sources:
            self._sources[repo.id, repo.source] = Source(repo, self.settings)
        return self._sources[repo.id, repo.source]

    def part(self, make: Callable[["Core"], T]) -> T:
        """State that a feature keeps for the life of the process, made on first use."""
        if make not in self._parts:
            self._parts[make] = make(self)
        made: T = self._parts[make]
        return made

    def once(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, T]]) -> asyncio.Task[T]:
        """Starts work that outlives its request, or joins it if it is under way."""
        if key not in self._tasks:
            self._tasks[key] = asyncio.create_task(work())
            self._tasks[key].add_done_callback(lambda task: self._forget(key, task))
        return self._tasks[key]

    def _forget(self, key: Hashable, task: asyncio.Task[Any]) -> None:
        del self._tasks[key]
        if not task.cancelled():
            task.exception()  # its waiters may be gone; the work records its own failure

    async def close(self) -> None:
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self.indexer.pool.close()


@dataclass(frozen=True)
class Session:
    core: Core
    caller: Caller
    is_counted: bool = False  # this request has been counted against a rate limit
    folders: tuple[Path, ...] = ()  # where a local caller is working, if not in the current folder

    def is_at_home(self, repo: Repo) -> bool:
        """Whether the repository is a folder, and the caller is the user of its machine or acts for them."""
        is_ours = self.caller.is_local or repo.id in self.caller.lent
        return is_ours and not self.core.source(repo).is_remote

    async def count_use(self) -> None:
        """Counts against the caller's own limit, unless the request is counted. Raises `RateLimited`."""
        if not self.caller.is_local and not self.is_counted:
            from codewell.service.limits import count_for_user

            await count_for_user(self)


@asynccontextmanager
async def open_core(settings: Settings) -> AsyncIterator[Core]:
    make_home(settings)
    discard_caches_before(settings.home, ANALYSER_VERSION)
    database = await open_database(settings)
    try:
        core = Core(settings, database)
        try:
            yield core
        finally:
            await core.close()
    finally:
        await database.close()


def make_home(settings: Settings) -> None:
    """It holds copies of private code, so only its user may enter."""
    home = settings.home
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (home / "machine").exists() and not any(home.iterdir()):
        with suppress(PermissionError):  # a volume that someone else owns
            home.chmod(0o700)
        (home / ".gitignore").write_text("*\n")  # inside a repository, it is neither indexed nor committed


def _machine_id(home: Path) -> str:
    path = home / "machine"
    if not path.exists():
        draft = path.with_name(f"machine.{secrets.token_hex(8)}")
        draft.write_text(draft.suffix[1:])
        with suppress(FileExistsError):  # another process was first
            os.link(draft, path)
        draft.unlink()
    return path.read_text()
