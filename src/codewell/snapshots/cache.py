"""Snapshots in memory, under a budget."""

import asyncio
from collections.abc import Sequence
from typing import Any

from cachetools import LRUCache

from codewell.errors import Gone
from codewell.model.index import Commit, File, Manifest, Snapshot
from codewell.search.corpus import Corpus, Shelf
from codewell.search.segment import Segment
from codewell.settings import Settings
from codewell.snapshots.contents import Contents
from codewell.snapshots.segments import segment_folder, shelve
from codewell.snapshots.vectors import VectorCache
from codewell.store import snapshots
from codewell.store.database import Database

MAX_VIEWS, MAX_VIEWS_PER_REPO, MAX_POOLS = 512, 4, 4


class View:
    """One snapshot. It never changes, so whatever is derived from it can be kept in `memo`."""

    def __init__(self, cache: "SnapshotCache", snapshot: Snapshot, manifest: Manifest) -> None:
        self._cache, self._snapshot = cache, snapshot
        self.id, self.repo_id = snapshot.id, snapshot.repo_id
        self.key = snapshot.id, snapshot.indexed_at
        self.files: dict[str, File] = {file.path: file for file in manifest.files}  # in path order
        self.plain = {file.path: file for file in manifest.plain}
        self.left_out, self.unread = manifest.left_out, manifest.unread
        self.contents = cache.contents
        self.memo: dict[str, Any] = {}
        self.segments: list[Segment] = []
        self._commits: list[Commit] | None = None
        self._corpus: Corpus | None = None
        self._loading = asyncio.Lock()

    async def commits(self) -> list[Commit]:
        """The latest, newest first."""
        if self._commits is None:
            packed = await self._cache.database.read(
                snapshots.history, self.repo_id, self._snapshot.commit_id
            )
            self._commits = await asyncio.to_thread(snapshots.unpack_history, packed)
        return self._commits

    async def corpus(self) -> Corpus:
        """The word index. Only a snapshot with files has one."""
        async with self._loading:
            if self._corpus is None:
                folder = segment_folder(self._cache.home, self.repo_id)
                reusable = self._cache.segments_of(self.repo_id)
                shelved = await shelve(list(self.files.values()), reusable, folder, self.contents)
                self._corpus = await asyncio.to_thread(Corpus, [Shelf(shelved, await self.commits())])
                self.segments = self._corpus.segments
                self._cache.trim()
        return self._corpus

    @property
    def own_size(self) -> int:
        """Roughly, and without the segments, which views share."""
        return 600 * len(self.files) + (80 * self._snapshot.chunks if self._corpus else 0)


class SnapshotCache:
    """A quarter of the budget holds file texts; the rest holds views, their segments and vectors."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self.database, self.home = database, settings.home
        self._budget = settings.cache_mb * 2**20
        self.contents = Contents(database, self._budget // 4)
        self.vectors = VectorCache(database, settings.home, settings.vector_cache_mb * 2**20)
        self._views: dict[tuple[str, float], View] = {}  # least recently used first
        self._pools = LRUCache[tuple[View, ...], Corpus](MAX_POOLS)

    async def view(self, snapshot: Snapshot) -> View:
        key = snapshot.id, snapshot.indexed_at  # a full reindex keeps the id
        if key not in self._views:
            packed = await self.database.read(snapshots.manifest, snapshot.id)
            if packed is None:
                raise Gone("that snapshot has been collected; search again for the current one")
            manifest = await asyncio.to_thread(snapshots.unpack_manifest, packed)
            self._views.setdefault(key, View(self, snapshot, manifest))
        view = self._views[key] = self._views.pop(key)
        if len(self._views) > MAX_VIEWS:
            self.trim()
        return view

    async def pooled(self, views: Sequence[View]) -> Corpus:
        """One corpus, so that statistics and candidates are shared. Shelf n is `views[n]`."""
        corpora = [await view.corpus() for view in views]
        if len(views) == 1:
            return corpora[0]
        key = tuple(views)
        if (pool := self._pools.get(key)) is None:
            pool = self._pools[key] = await asyncio.to_thread(
                Corpus, [corpus.shelves[0] for corpus in corpora]
            )
        return pool

    def segments_of(self, repo_id: str) -> set[Segment]:
        return {
            segment for view in self._views.values() if view.repo_id == repo_id for segment in view.segments
        }

    @property
    def size(self) -> int:
        segments = {segment for view in self._views.values() for segment in view.segments}
        shared = sum(segment.size + self.vectors.size_for(segment) for segment in segments)
        return shared + sum(view.own_size for view in self._views.values())

    def trim(self) -> None:
        """A search that is using a view keeps it alive until it ends."""
        newer: dict[str, int] = {}
        for key, view in reversed(list(self._views.items())):
            newer[view.repo_id] = newer.get(view.repo_id, 0) + 1
            if newer[view.repo_id] > MAX_VIEWS_PER_REPO:
                del self._views[key]
        while len(self._views) > MAX_VIEWS or (len(self._views) > 1 and self.size > self._budget * 3 // 4):
            del self._views[next(iter(self._views))]
        kept = set(self._views.values())
        for views in [views for views in self._pools if not kept.issuperset(views)]:
            del self._pools[views]
