"""A weighted sum, corrected by boosted decision trees. NumPy evaluates it: a search needs no LightGBM."""

from dataclasses import dataclass
from typing import Any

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
        return np.asarray(
            self.values.take(leaves).sum(axis=1, dtype=np.float64)
            + (table * self.weights).sum(axis=1, dtype=np.float64)
        )

    def contributions(self, table: Table) -> NDArray[np.float64]:
        """What each signal adds to each score: every step down a tree is credited to the signal tested."""
        nodes, added = self._walk(table), (table * self.weights).astype(np.float64)
        rows = np.arange(len(table))[:, None]
        for above, below in zip(nodes, nodes[1:], strict=False):  # noqa: RUF007
            step = self.values.take(below) - self.values.take(above)
            np.add.at(added, (rows, self.columns.take(above)), step)
        return added

    def _walk(self, table: Table) -> list[NDArray[Any]]:
        """For each depth, the node that each row has reached in each tree, counted through all the trees."""
        count, width = self.values.shape
        roots = np.arange(count, dtype=np.int32) * width
        row_starts = (np.arange(len(table), dtype=np.int32) * table.shape[1])[:, None]
        nodes = [np.broadcast_to(roots, (len(table), count))]
        for _ in range(width.bit_length() - 1):
            node = nodes[-1]
            goes_right = table.take(row_starts + self.columns.take(node)) > self.thresholds.take(node)
            nodes.append(2 * node + (1 - roots) + goes_right)
        return nodes
