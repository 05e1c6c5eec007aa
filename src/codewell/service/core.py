"""What a process holds open, and the session through which one caller uses it. `codewell.app` makes both."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from codewell.embeddings.base import Embedder
from codewell.indexer.build import Indexer
from codewell.model.answers import SnapshotInfo
from codewell.model.index import Repo
from codewell.service.callers import Caller, EnvironmentUser, environment_users
from codewell.settings import Settings
from codewell.settings.server import ServerSettings
from codewell.snapshots.cache import SnapshotCache
from codewell.sources.hosts.table import Hosts
from codewell.sources.repository import Source
from codewell.store.database import Database

if TYPE_CHECKING:  # a search does not pay for importing these
    from codewell.model.notes import Notes
    from codewell.service.limits import Limiter
    from codewell.service.searchers import Searchers
    from codewell.snapshots.graphs import Graphs
    from codewell.sources.public_web import PublicWeb

T = TypeVar("T")

# The team's notes on some symbols of a snapshot, which are given by path.
NotesOnCode = Callable[["Session", SnapshotInfo, Mapping[str, Sequence[str]]], Awaitable["Notes"]]


class Tasks:
    """Work that outlives its request."""

    def __init__(self) -> None:
        self._running: dict[Hashable, asyncio.Task[Any]] = {}

    def once(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, T]]) -> asyncio.Task[T]:
        """Starts the work, or joins it if it is under way."""
        if key not in self._running:
            self._running[key] = asyncio.create_task(work())
            self._running[key].add_done_callback(lambda task: self._forget(key, task))
        return self._running[key]

    async def cancel(self) -> None:
        tasks = list(self._running.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _forget(self, key: Hashable, task: asyncio.Task[Any]) -> None:
        del self._running[key]
        if not task.cancelled():
            task.exception()  # its waiters may be gone; the work records its own failure


@dataclass
class Backlog:
    """What requests have found undone, for a chore or the background process to take up."""

    unembedded: set[str] = field(default_factory=set)  # the ids of repositories that lack vectors
    has_garbage: bool = False
    vectors_wanted: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass(frozen=True)
class JobQueue:
    """Its jobs keep registered remotes current, so that a request need not ask one."""

    name: str
    wanted: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass(eq=False)
class Core:
    settings: Settings
    machine: str
    database: Database
    embedder: Embedder | None
    indexer: Indexer
    cache: SnapshotCache
    hosts: Hosts

    # Each of these is made when it is first called for.
    graphs: Callable[[], "Graphs"]
    public_web: Callable[[], "PublicWeb"]
    limiter: Callable[[], "Limiter"]
    count_tools: Callable[[Caller], int]  # that MCP offers them

    # Where features come in.
    feature_state: Callable[[str], Any]
    notes_on_code: NotesOnCode | None
    watched: dict[str, str | None] = field(default_factory=dict)  # outside services, each with its trouble

    # What tells one kind of process from another.
    jobs: JobQueue | None = None
    searchers: "Searchers | None" = None
    patience: float | None = None  # how long a request waits for indexing
    on_progress: Callable[[str, int, int], None] = lambda _doing, _done, _total: None

    tasks: Tasks = field(default_factory=Tasks)
    embedder_outage: tuple[float, str] = (0, "")  # until when no query is sent to it, and why
    backlog: Backlog = field(default_factory=Backlog)
    sources: dict[tuple[str, str, int | None], Source] = field(default_factory=dict)

    @property
    def server_settings(self) -> ServerSettings:
        return self.settings.section(ServerSettings)

    @cached_property
    def environment_users(self) -> dict[str, EnvironmentUser]:
        return environment_users(self.settings)

    def source(self, repo: Repo) -> Source:
        if (key := (repo.id, repo.source, repo.host_id)) not in self.sources:
            self.sources[key] = Source(repo, self.settings, self.hosts)
        return self.sources[key]

    def wake_jobs(self) -> None:
        """A process with no queue leaves them to a server's next look."""
        if self.jobs:
            self.jobs.wanted.set()


class TeamServer(Protocol):
    """It has the other repositories, when this machine answers about a checkout. Its methods block."""

    @property
    def rest(self) -> Mapping[str, Any]:
        """For a search that spans both, the fields that differ in the server's share of it."""

    def name_of(self, folder: str) -> str | None:
        """Its name for the repository that is checked out there."""

    def ask(self, route: str, request: object, answer_type: type[T]) -> T: ...


@dataclass(frozen=True)
class Session:
    core: Core
    caller: Caller
    is_counted: bool = False  # this request has been counted against a rate limit
    folders: tuple[Path, ...] = ()  # where a local caller is working, if not in the current folder
    team: TeamServer | None = None

    def is_at_home(self, repo: Repo) -> bool:
        """Whether the repository is a folder, and the caller is the user of its machine or acts for them."""
        is_ours = self.caller.is_local or repo.id in self.caller.lent
        return is_ours and not self.core.source(repo).is_remote

    async def count_use(self) -> None:
        """Counts against the caller's own limit, unless the request is counted. Raises `RateLimited`."""
        if not self.caller.is_local and not self.is_counted:
            await self.core.limiter().count_use(self.caller.id)

    async def counted_as_search(self) -> "Session":
        """Counts against the limit for searches instead. Search with the session that this returns."""
        await self.core.limiter().count_search(self.caller.id)
        return replace(self, is_counted=True)
