"""A text without some stretches, and the way back from it. Its lines keep their numbers."""

from bisect import bisect_right
from collections.abc import Iterable


class Abridged:
    def __init__(self, whole: bytes, left_out: Iterable[tuple[int, int]]) -> None:
        """`left_out` is in order."""
        parts, reached = [], 0
        self._starts, self._shifts = [0], [0]  # of each part that is kept
        for start, end in left_out:
            line_ends = whole.count(b"\n", start, end)
            parts += [whole[reached:start], b"\n" * line_ends]
            reached = end
            self._shifts.append(self._shifts[-1] + end - start - line_ends)
            self._starts.append(end - self._shifts[-1])
        self.text = b"".join([*parts, whole[reached:]])

    def in_whole(self, offset: int) -> int:
        """Where a byte that was kept stands in the whole text."""
        return offset + self._shifts[bisect_right(self._starts, offset) - 1]
