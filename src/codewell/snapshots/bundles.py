"""The small segments of many repositories, merged, so that a search looks up each word a few times only.

All callers share the bundles. To each, the files of the repositories that they did not ask for are not live.
"""

import asyncio
from collections.abc import Collection, Iterator, Sequence

from codewell.search.bundle import Bundle
from codewell.search.segment import Segment

SMALL_CHUNKS = 10_000  # a larger segment is searched where it is
MAX_CHUNKS = 100_000  # of a bundle, and so of the work that one search may meet
MAX_LOOSE = 8  # small segments that are not worth merging
MAX_SMALL_BUNDLES = 4
CHUNKS_PER_SEGMENT = 2000  # passing over this many costs a search about as much as one more segment


class Bundles:
    def __init__(self) -> None:
        self._all: list[Bundle] = []
        self._merging = asyncio.Lock()

    @property
    def segments(self) -> list[Segment]:
        return [bundle.segment for bundle in self._all]

    async def covering(self, wanted: Sequence[Segment]) -> list[Bundle]:
        """Those that are worth searching in place of the wanted segments that they hold."""
        small = [segment for segment in wanted if len(segment.lines) < SMALL_CHUNKS]
        if len(small) <= MAX_LOOSE:
            return []
        async with self._merging:
            bundled = {member for bundle in self._all for member in bundle.members}
            loose = [segment for segment in small if segment not in bundled]
            if len(loose) > MAX_LOOSE:
                await self._merge(loose)
        members = set(small)
        return [bundle for bundle in self._all if _is_worth_searching(bundle, members)]

    async def _merge(self, loose: list[Segment]) -> None:
        small = [bundle for bundle in self._all if len(bundle.segment.lines) < SMALL_CHUNKS]
        absorbed = small if len(small) >= MAX_SMALL_BUNDLES else []
        members = [*loose, *(member for bundle in absorbed for member in bundle.members)]
        merged = [await asyncio.to_thread(Bundle, group) for group in _groups(members)]
        self._all = [bundle for bundle in self._all if bundle not in absorbed] + merged

    def keep_for(self, current: Collection[Segment]) -> None:
        """Drops each bundle of which less than half is still current."""
        self._all = [
            bundle for bundle in self._all if 2 * _chunks_among(bundle, current) >= len(bundle.segment.lines)
        ]


def _is_worth_searching(bundle: Bundle, wanted: set[Segment]) -> bool:
    spared = sum(member in wanted for member in bundle.members)
    passed_over = len(bundle.segment.lines) - _chunks_among(bundle, wanted)
    return passed_over < spared * CHUNKS_PER_SEGMENT


def _chunks_among(bundle: Bundle, segments: Collection[Segment]) -> int:
    return sum(len(member.lines) for member in bundle.members if member in segments)


def _groups(segments: list[Segment]) -> Iterator[list[Segment]]:
    group: list[Segment] = []
    chunks = 0
    for segment in segments:
        if chunks >= MAX_CHUNKS:
            yield group
            group, chunks = [], 0
        group.append(segment)
        chunks += len(segment.lines)
    yield group
