"""What a process keeps of memory between requests."""

import asyncio
from collections import defaultdict
from functools import cached_property

from codewell.features.memory.service.library import Library
from codewell.features.memory.settings import MemorySettings
from codewell.features.memory.store.uploads import Folder, Uploads
from codewell.service.core import Core


class MemoryState:
    def __init__(self, core: Core) -> None:
        self._settings = core.settings
        self.library = Library(core)
        self.written = asyncio.Event()  # set whenever this process has written
        self.followed: dict[str, tuple[str, int]] = {}  # by anchors' repository: the snapshot, and the clock
        self.following: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    @cached_property
    def uploads(self) -> Uploads:
        if bucket := self._settings.section(MemorySettings).s3_bucket:
            from codewell.features.memory.model.bucket import Bucket  # it needs an extra

            return Bucket(bucket, self._settings.environment)
        return Folder(self._settings.home / "uploads")


def state_of(core: Core) -> MemoryState:
    state: MemoryState = core.feature_state("memory")
    return state
