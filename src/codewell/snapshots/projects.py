"""What each snapshot's manifests say. It is stored, so that a snapshot need not be opened to tell."""

import asyncio
from collections.abc import Collection, Mapping

import msgspec
from cachetools import LRUCache

from codewell.errors import Gone
from codewell.graph.dependencies import Dependencies
from codewell.languages.manifests import READING, manifests_among, read_projects
from codewell.model.projects import Projects
from codewell.snapshots.cache import SnapshotCache
from codewell.store import snapshots

_KEPT_SNAPSHOTS, _KEPT_VIEWPOINTS = 20_000, 32


class ProjectCache:
    def __init__(self, cache: SnapshotCache) -> None:
        self._cache, self._database = cache, cache.database
        self._projects = LRUCache[str, Projects](_KEPT_SNAPSHOTS)
        self._dependencies = LRUCache[object, Dependencies](_KEPT_VIEWPOINTS)

    async def of(self, snapshot_ids: Collection[str]) -> dict[str, Projects]:
        found = {one: self._projects[one] for one in snapshot_ids if one in self._projects}
        if missing := [one for one in snapshot_ids if one not in found]:
            stored = await self._database.read(snapshots.projects, missing)
            for one in missing:
                found[one] = self._projects[one] = _current(stored.get(one)) or await self._read(one)
        return found

    async def dependencies(self, heads: Mapping[str, str], ranks: Mapping[str, int]) -> Dependencies:
        """Among the snapshots that one caller can see. Both mappings are by repository."""
        key = tuple(heads.items()), tuple(ranks.items())
        if (found := self._dependencies.get(key)) is None:
            projects = await self.of(heads.values())
            listed = {repo: projects[snapshot_id].listed for repo, snapshot_id in heads.items()}
            found = self._dependencies[key] = await asyncio.to_thread(Dependencies, listed, ranks)
        return found

    async def _read(self, snapshot_id: str) -> Projects:
        snapshot = await self._database.read(snapshots.get, snapshot_id)
        if snapshot is None:
            raise Gone("a repository changed while it was being read; ask again")
        view = await self._cache.view(snapshot)
        paths = await asyncio.to_thread(manifests_among, view.files)
        texts = await view.contents.texts([view.files[path] for path in paths])
        by_path = {path: text.decode() for path, text in zip(paths, texts, strict=True)}
        projects = await asyncio.to_thread(read_projects, by_path)
        await self._database.write(snapshots.change, snapshot_id, projects=msgspec.msgpack.encode(projects))
        return projects


def _current(packed: bytes | None) -> Projects | None:
    """None unless today's readers wrote it."""
    fields = msgspec.msgpack.decode(packed) if packed else None
    return msgspec.convert(fields, Projects) if fields and fields[0] == READING else None
