"""Snapshots in memory, under a budget."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import count
from typing import Any

from codewell.errors import Gone
from codewell.model.index import Commit, File, Manifest, Snapshot
from codewell.search.corpus import Corpus, Shelf
from codewell.search.segment import Segment
from codewell.settings import Settings
from codewell.snapshots.bundles import Bundles
from codewell.snapshots.contents import COLLECTED, Contents
from codewell.snapshots.inventory import Inventory
from codewell.snapshots.segments import segment_folder, shelve
from codewell.snapshots.trigrams import TrigramCache
from codewell.snapshots.vectors import VectorCache
from codewell.store import snapshots
from codewell.store.database import Database

MAX_VIEWS_PER_REPO = 4
POOLS_SHARE = 1 / 8  # of the budget

_VIEW_BYTES, _FILE_BYTES, _CHUNK_BYTES = 4000, 600, 80


class View:
    """One snapshot. It never changes, so whatever is derived from it can be kept in `memo`."""

    def __init__(
        self, cache: "SnapshotCache", snapshot: Snapshot, manifest: Manifest, history: bytes | None
    ) -> None:
        self._cache, self._snapshot, self._history = cache, snapshot, history
        self.id, self.repo_id = snapshot.id, snapshot.repo_id
        self.key = snapshot.id, snapshot.indexed_at  # a full reindex keeps the id
        self.files: dict[str, File] = {file.path: file for file in manifest.files}  # in path order
        self.plain = {file.path: file for file in manifest.plain}
        self.left_out, self.unread = manifest.left_out, manifest.unread
        self.contents = cache.contents
        self.memo: dict[str, Any] = {}
        self.segments: list[Segment] = []
        # Roughly, and without the segments, which views share.
        self.own_size = _VIEW_BYTES + _FILE_BYTES * len(self.files) + len(history or b"")
        self.last_use = 0
        self._commits: list[Commit] | None = None
        self._shelf: Shelf | None = None
        self._corpus: Corpus | None = None
        self._loading = asyncio.Lock()

    async def commits(self) -> list[Commit]:
        """The latest, newest first."""
        if self._commits is None:
            self._commits = await asyncio.to_thread(snapshots.unpack_history, self._history)
        return self._commits

    async def shelf(self) -> Shelf:
        """Only a snapshot with files has one."""
        if self._shelf is None:
            async with self._loading:
                self._shelf = self._shelf or await self._load_shelf()
        return self._shelf

    async def corpus(self) -> Corpus:
        """The word index of this snapshot alone."""
        shelf = await self.shelf()
        async with self._loading:
            if self._corpus is None:
                self._corpus = await asyncio.to_thread(Corpus, [shelf])
                self._grow(_CHUNK_BYTES * self._snapshot.chunks)
        return self._corpus

    async def _load_shelf(self) -> Shelf:
        folder = segment_folder(self._cache.home, self.repo_id)
        reusable = self._cache.segments_of(self.repo_id)
        shelved = await shelve(list(self.files.values()), reusable, folder, self.contents)
        self.segments = [segment for segment, _ in shelved]
        self._grow(
            3 * len(self._history or b""), sum(one.size for one in self.segments if one not in reusable)
        )
        return Shelf(shelved, partial(snapshots.unpack_history, self._history))

    def _grow(self, own: int, shared: int = 0) -> None:
        self.own_size += own
        self._cache.note_growth(own + shared)


class SnapshotCache:
    """A quarter of the budget holds file texts and trigrams; the rest, views, their segments and vectors."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self.database, self.home = database, settings.home
        budget = settings.cache_mb * 2**20
        self.room, self._room_for_pools = budget * 3 // 4, budget * POOLS_SHARE
        self.inventory = Inventory(database)
        self.contents = Contents(database, budget * 3 // 16)
        self.trigrams = TrigramCache(self.contents, self.home, budget // 16)
        self.vectors = VectorCache(
            database, settings.home, settings.vector_cache_mb * 2**20, self.note_growth
        )
        self._views: dict[str, dict[tuple[str, float], View]] = defaultdict(dict)  # by repository
        self._uses = count(1)
        self._preparing = asyncio.Lock()
        self._bundles = Bundles()
        self._pools: dict[tuple[View, ...], Corpus] = {}  # least recently used first
        self._pooling: dict[tuple[View, ...], asyncio.Task[Corpus]] = {}
        self.rough_size = 0  # never too low; adding up the true size takes a moment for each view

    def view_at_hand(self, snapshot: Snapshot) -> View | None:
        if view := self._views[snapshot.repo_id].get((snapshot.id, snapshot.indexed_at)):
            view.last_use = next(self._uses)
        return view

    async def view(self, snapshot: Snapshot) -> View:
        if view := self.view_at_hand(snapshot):
            return view
        if loaded := await self._load([snapshot]):
            return loaded[0]
        raise Gone(COLLECTED)

    async def prepare_views(self, wanted: Sequence[Snapshot]) -> None:
        """In one trip to the database, where `view` would make one for each."""
        async with self._preparing:
            if missing := [snapshot for snapshot in wanted if not self.view_at_hand(snapshot)]:
                await self._load(missing)

    async def _load(self, wanted: list[Snapshot]) -> list[View]:
        stored = await self.database.read(snapshots.manifests_and_histories, [one.id for one in wanted])
        found = [(one, *stored[one.id]) for one in wanted if one.id in stored]
        manifests = await asyncio.to_thread(lambda: [snapshots.unpack_manifest(one[1]) for one in found])
        return [
            self._hold(View(self, snapshot, manifest, history))
            for (snapshot, _, history), manifest in zip(found, manifests, strict=True)
        ]

    def _hold(self, view: View) -> View:
        """Returns the one that is held already, if another request was first."""
        own = self._views[view.repo_id]
        view = own.setdefault(view.key, view)
        view.last_use = next(self._uses)
        if len(own) > MAX_VIEWS_PER_REPO:
            self._drop([min(own.values(), key=_last_use)])
        self.note_growth(view.own_size)
        return view

    async def pooled(self, views: Sequence[View]) -> Corpus:
        """One corpus, so that statistics and candidates are shared. Shelf n is `views[n]`."""
        if len(views) == 1:
            return await views[0].corpus()
        key = tuple(views)
        if pool := self._pools.pop(key, None):
            self._pools[key] = pool
            return pool
        if key not in self._pooling:  # after a push, every search under way wants the same new one
            self._pooling[key] = asyncio.create_task(self._pool(key))
        return await asyncio.shield(self._pooling[key])

    async def _pool(self, views: tuple[View, ...]) -> Corpus:
        try:
            shelves = [await view.shelf() for view in views]
            segments = [segment for view in views for segment in view.segments]
            # Bundles are copies. Rather than push out what they are made of, we search more slowly.
            needed = 2 * sum(segment.size for segment in segments) + sum(view.own_size for view in views)
            self._bundles.keep_for(self._current_segments())
            bundles = await self._bundles.covering(segments) if needed < self.room * (1 - POOLS_SHARE) else []
            pool = await asyncio.to_thread(Corpus, shelves, bundles)
        finally:
            del self._pooling[views]
        if all(self._views[view.repo_id].get(view.key) is view for view in views):
            self._pools[views] = pool
        self._trim()
        return pool

    def segments_of(self, repo_id: str) -> set[Segment]:
        return {segment for view in self._views[repo_id].values() for segment in view.segments}

    @property
    def size(self) -> int:
        views, segments = self._all_views(), set(self._bundles.segments)
        segments.update(*(view.segments for view in views), *(pool.segments for pool in self._pools.values()))
        pools = sum(map(_pool_size, self._pools.values()))
        return sum(map(self._segment_size, segments)) + sum(view.own_size for view in views) + pools

    def note_growth(self, size: int) -> None:
        self.rough_size += size
        if self.rough_size > self.room:
            self._trim()

    def _trim(self) -> None:
        """A search that is using a view keeps it alive until it ends."""
        pools = sum(map(_pool_size, self._pools.values()))
        while len(self._pools) > 1 and pools > self._room_for_pools:
            pools -= _pool_size(self._pools.pop(next(iter(self._pools))))
        if (size := self.size) > self.room:
            self._drop(self._least_used(size - self.room * 15 // 16))  # so that the next few fit too
            self._bundles.keep_for(self._current_segments())
            size = self.size
        self.rough_size = size

    def _least_used(self, excess: int) -> list[View]:
        """That free so many bytes, but never the latest."""
        views, chosen = sorted(self._all_views(), key=_last_use), []
        holders = Counter(segment for view in views for segment in view.segments)
        for view in views[:-1]:
            chosen.append(view)
            holders.subtract(view.segments)
            freed = (segment for segment in view.segments if not holders[segment])
            excess -= view.own_size + sum(map(self._segment_size, freed))
            if excess <= 0:
                break
        return chosen

    def _drop(self, views: list[View]) -> None:
        for view in views:
            del self._views[view.repo_id][view.key]
        dropped = set(views)
        self._pools = {key: pool for key, pool in self._pools.items() if dropped.isdisjoint(key)}

    def _all_views(self) -> list[View]:
        return [view for own in self._views.values() for view in own.values()]

    def _current_segments(self) -> set[Segment]:
        """Of each repository's last used view."""
        latest = (max(own.values(), key=_last_use) for own in self._views.values() if own)
        return {segment for view in latest for segment in view.segments}

    def _segment_size(self, segment: Segment) -> int:
        return segment.size + self.vectors.size_for(segment)


def _last_use(view: View) -> int:
    return view.last_use


def _pool_size(pool: Corpus) -> int:
    return _FILE_BYTES * len(pool.files) + _CHUNK_BYTES * len(pool.file_of)
