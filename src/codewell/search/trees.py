"""A weighted sum, corrected by boosted decision trees. NumPy evaluates it: a search needs no LightGBM."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float32]  # a row for each candidate, and a column for each signal


@dataclass(frozen=True)
class Trees:
    """A row for each tree. All are full and equally deep, and node n has the children 2n + 1 and 2n + 2."""

    signals: list[str]
    weights: NDArray[np.float32]  # of each signal, in the sum
    columns: NDArray[np.uint8]  # the signal that each inner node tests
    thresholds: NDArray[np.float32]  # a greater value goes right
    values: NDArray[np.float32]  # the mean score of what reaches each node

    def scores(self, table: Table) -> NDArray[np.float64]:
        *_, leaves = self._walk(table)
        count, width = self.values.shape
        first_leaves = np.arange(count) * width + width // 2
        return np.asarray(
            self.values.take(leaves + first_leaves[:, None]).sum(axis=0, dtype=np.float64)
            + (table.T * self.weights[:, None]).sum(axis=0, dtype=np.float64)
        )

    def contributions(self, table: Table) -> NDArray[np.float64]:
        """What each signal adds to each score: every step down a tree is credited to the signal tested."""
        added = (table * self.weights).astype(np.float64)
        rows, trees = np.arange(len(table)), np.arange(len(self.values))[:, None]
        nodes = [places.astype(np.int64) + 2**depth - 1 for depth, places in enumerate(self._walk(table))]
        for above, below in pairwise(nodes):
            step = self.values[trees, below] - self.values[trees, above]
            np.add.at(added, (rows, self.columns[trees, above]), step)
        return added

    def _walk(self, table: Table) -> list[NDArray[np.uint8]]:
        """For each depth, tree and row: which node of that depth is reached, counted from the left.

        Every test is made of every row. That is quicker than to fetch, for each row, the one that it needs.
        """
        columns, thresholds, test_of = self._tests
        passes = table.T[columns] > thresholds[:, None]
        places = [np.zeros((len(self.values), len(table)), np.uint8), passes[test_of[0]].view(np.uint8)]
        for depth in range(1, len(test_of).bit_length()):
            is_reached = places[-1] == np.arange(2**depth, dtype=np.uint8)[:, None, None]
            is_reached &= passes[test_of[2**depth - 1 : 2 ** (depth + 1) - 1]]
            goes_right = np.bitwise_or.reduce(is_reached.view(np.uint8))
            places.append(places[-1] + places[-1] + goes_right)
        return places

    @cached_property
    def _tests(self) -> tuple[NDArray[np.int64], NDArray[np.float32], NDArray[np.int64]]:
        """The distinct tests, and for each inner node and tree, which of them it makes."""
        inner = self.values.shape[1] // 2
        pairs = np.stack([self.columns[:, :inner].T.ravel(), self.thresholds[:, :inner].T.ravel()])
        (columns, thresholds), test_of = np.unique(pairs, axis=1, return_inverse=True)
        return columns.astype(np.int64), thresholds, test_of.reshape(inner, -1)
