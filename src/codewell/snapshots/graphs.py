"""Gives the graph, which is synchronous, a snapshot to read and a thread to run in."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from codewell.graph.graph import Graph
from codewell.languages.table import LANGUAGES
from codewell.model.code import Definition
from codewell.search.corpus import Corpus
from codewell.snapshots.cache import View

T = TypeVar("T")

MAX_GRAPHS = 8  # each keeps its snapshot in memory
_READ_SECONDS = 120


class SnapshotReader:
    """Called from a graph thread; the event loop does the reading."""

    def __init__(self, view: View, corpus: Corpus | None) -> None:
        self._view, self._corpus, self._loop = view, corpus, asyncio.get_running_loop()
        self.languages = {path: file.language for path, file in view.files.items()}

    def analyses(self, paths: Collection[str]) -> dict[str, tuple[list[Definition], bytes]]:
        files, contents = [self._view.files[path] for path in paths], self._view.contents

        async def read() -> dict[str, tuple[list[Definition], bytes]]:
            layouts, facts = await contents.layouts(files), await contents.packed(files, "facts")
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

    def __init__(self, budget: int) -> None:
        # Threads of their own: they wait for reads that need the loop's default ones.
        self._threads = ThreadPoolExecutor(4, thread_name_prefix="graph")
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._budget = budget
        self._graphs: dict[tuple[str, float], Graph] = {}  # least recently used first

    async def of(self, view: View) -> Graph:
        key = view.key
        if key not in self._graphs:
            reader = SnapshotReader(view, await view.corpus() if view.files else None)
            self._graphs.setdefault(key, Graph(reader, LANGUAGES))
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
