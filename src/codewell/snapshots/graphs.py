"""Gives the graph, which is synchronous, snapshots to read and a thread to run in."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Coroutine, Hashable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, TypeVar

from codewell.graph.dependencies import Link
from codewell.graph.graph import Graph, Neighbours
from codewell.languages.table import LANGUAGES
from codewell.model.code import Definition
from codewell.model.index import File
from codewell.search.corpus import Corpus
from codewell.snapshots.cache import SnapshotCache, View
from codewell.snapshots.projects import ProjectCache

T = TypeVar("T")
FactsOf = Callable[[list[File]], Awaitable[list[bytes]]]

MAX_GRAPHS = 8  # each keeps its snapshot in memory
_READ_SECONDS = 600  # it may have to extract the facts of thousands of files


class SnapshotReader:
    """Called from a graph thread; the event loop does the reading."""

    def __init__(self, view: View, facts_of: FactsOf) -> None:
        self._view, self._facts_of, self._loop = view, facts_of, asyncio.get_running_loop()
        self.languages = {path: file.language for path, file in view.files.items()}

    @cached_property
    def _corpus(self) -> Corpus | None:
        return self._wait(self._view.corpus()) if self._view.files else None

    def analyses(self, paths: Collection[str]) -> dict[str, tuple[list[Definition], bytes]]:
        files, contents = [self._view.files[path] for path in paths], self._view.contents

        async def read() -> dict[str, tuple[list[Definition], bytes]]:
            layouts, facts = await contents.layouts(files), await self._facts_of(files)
            return {
                path: (one.definitions, own) for path, one, own in zip(paths, layouts, facts, strict=True)
            }

        return self._wait(read()) if files else {}

    def texts(self, paths: Collection[str]) -> dict[str, str]:
        texts = self._wait(self._view.contents.texts([self._view.files[path] for path in paths]))
        return {path: text.decode() for path, text in zip(paths, texts, strict=True)}

    def files_defining(self, name: str) -> list[str]:
        return [file.path for file in self._corpus.files_defining(name)] if self._corpus else []

    def files_mentioning(self, name: str) -> list[str]:
        return [file.path for file in self._corpus.files_mentioning(name)] if self._corpus else []

    def _wait(self, reading: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(reading, self._loop).result(_READ_SECONDS)


class Graphs:
    """A process's graphs. Past their budget, the oldest start afresh."""

    def __init__(self, cache: SnapshotCache, facts_of: FactsOf, budget: int) -> None:
        self._facts_of = facts_of
        self.projects = ProjectCache(cache)
        # Threads of their own: they wait for reads that need the loop's default ones.
        self._threads = ThreadPoolExecutor(4, thread_name_prefix="graph")
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._budget = budget
        self._graphs: dict[Hashable, Graph] = {}  # least recently used first

    async def of(
        self,
        view: View,
        name: str = "",
        others: Mapping[str, View] = {},
        links: Mapping[str, tuple[Link, ...]] = {},
        *,
        may_hold_users: bool = True,
    ) -> Graph:
        """The arguments after `view` are those of `Neighbours`. Callers who see the same share a graph."""
        views = tuple((repo, other.key) for repo, other in others.items())
        key = view.key, name, views, tuple(links.items()) if others else (), may_hold_users
        if key not in self._graphs:
            if view.files:
                await view.corpus()
            readers = {repo: SnapshotReader(other, self._facts_of) for repo, other in others.items()}
            neighbours = Neighbours(name, readers, links, may_hold_users)
            self._graphs.setdefault(key, Graph(SnapshotReader(view, self._facts_of), LANGUAGES, neighbours))
        graph = self._graphs[key] = self._graphs.pop(key)
        return graph

    async def run(self, view: View, work: Callable[[], T]) -> T:
        """One piece of work at a time for each repository, even if its request was cancelled."""
        lock = self._locks[view.repo_id]

        def locked() -> T:
            with lock:
                return work()

        async with self._turns[view.repo_id]:
            try:
                return await asyncio.get_running_loop().run_in_executor(self._threads, locked)
            finally:
                self._trim()

    def _trim(self) -> None:
        while (
            len(self._graphs) > MAX_GRAPHS
            or sum(graph.size for graph in self._graphs.values()) > self._budget
        ):
            del self._graphs[next(iter(self._graphs))]
