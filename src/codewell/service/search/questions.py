"""A ranked search as a server hands it to one of its searchers, with the snapshots already chosen."""

import asyncio

import msgspec
import numpy as np

from codewell.errors import EmbedderError
from codewell.model.answers import SearchRequest, SnapshotInfo
from codewell.model.index import Repo, Snapshot
from codewell.service.core import Core
from codewell.service.repos.snapshots import Opened
from codewell.service.search.meaning import PendingVector


class Question(msgspec.Struct):
    typed: SearchRequest  # with its filters in the query
    request: SearchRequest
    snapshots: list[tuple[Repo, Snapshot, SnapshotInfo]]
    vector: bytes | None

    async def opened(self, core: Core) -> list[Opened]:
        if len(self.snapshots) > 1:
            await core.cache.prepare_views([snapshot for _, snapshot, _ in self.snapshots])
        return [
            Opened(repo, info.ref, snapshot, await core.cache.view(snapshot), info, core)
            for repo, snapshot, info in self.snapshots
        ]

    def pending_vector(self) -> PendingVector:
        ready = asyncio.get_running_loop().create_future()
        ready.set_result(None if self.vector is None else np.frombuffer(self.vector, np.float32))
        return ready


async def packed_question(
    typed: SearchRequest, request: SearchRequest, opened: list[Opened], pending: PendingVector
) -> bytes | None:
    """None if the embedder has failed, which is the server's to deal with."""
    try:
        vector = await pending
    except EmbedderError:
        return None
    snapshots = [(one.repo, one.snapshot, one.info) for one in opened]
    packed_vector = None if vector is None else vector.astype(np.float32).tobytes()
    return msgspec.msgpack.encode(Question(typed, request, snapshots, packed_vector))
