"""Several segments as one."""

from collections.abc import Sequence
from itertools import accumulate
from weakref import WeakKeyDictionary

import numpy as np

from codewell.search.postings import CHUNK_SHIFT
from codewell.search.segment import Segment

_EVERYTHING = np.array([0], np.uint64), np.array([2**64 - 1], np.uint64)


class Bundle:
    def __init__(self, members: Sequence[Segment]) -> None:
        self.segment = _merged(members)
        # The number here of each one's first file. One that nothing else holds is forgotten.
        first_files = accumulate((len(member.files) for member in members), initial=0)
        self.members = WeakKeyDictionary(zip(members, first_files, strict=False))


def _merged(members: Sequence[Segment]) -> Segment:
    *firsts, chunk_count = accumulate((len(member.lines) for member in members), initial=0)
    placed = list(zip(members, firsts, strict=True))
    postings = np.concatenate(
        [one.postings_around(*_EVERYTHING) + np.uint64(first << CHUNK_SHIFT) for one, first in placed]
    )
    postings.sort()
    summary_keys = [one.vector_keys[: len(one.files)] for one in members]
    chunk_keys = [one.vector_keys[len(one.files) :] for one in members]
    return Segment(
        id="",
        files=[file for one in members for file in one.files],
        postings=postings,
        first_chunks=np.concatenate(
            [*(one.first_chunks[:-1] + first for one, first in placed), [chunk_count]]
        ),
        lines=np.concatenate([one.lines for one in members]),
        lengths=np.concatenate([one.lengths for one in members], axis=1),
        symbols=np.concatenate([one.symbols for one in members]),
        calls=np.concatenate([one.calls + (first << 32) for one, first in placed]),
        traits=np.concatenate([one.traits for one in members]),
        vector_keys=np.concatenate([*summary_keys, *chunk_keys]),
        names=np.frombuffer(b"\0".join(one.names.tobytes() for one in members), np.uint8),
    )
