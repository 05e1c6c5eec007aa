"""What each snapshot's manifests say. It is stored, so that a snapshot need not be opened to tell."""

import asyncio
from collections.abc import Mapping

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

    async def of(self, heads: Mapping[str, str]) -> dict[str, Projects]:
        """`heads` are the ids of snapshots, by repository."""
        found = {repo: known for repo, head in heads.items() if (known := self._projects.get(head))}
        if missing := {repo: head for repo, head in heads.items() if repo not in found}:
            stored = await self._database.read(snapshots.projects, missing.values())
            for repo, head in missing.items():
                found[repo] = self._projects[head] = _current(stored.get(head)) or await self._read(head)
        return {repo: found[repo] for repo in heads}

    async def dependencies(self, heads: Mapping[str, str], ranks: Mapping[str, int]) -> Dependencies:
        """Among the snapshots that one caller can see. Both mappings are by repository."""
        key = tuple(heads.items()), tuple(ranks.items())
        if (found := self._dependencies.get(key)) is None:
            listed = {repo: projects.listed for repo, projects in (await self.of(heads)).items()}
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
