"""Okapi BM25, in the two factors whose product is a term's score in one text."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

K1 = 1.2


def rarity(holders: NDArray[Any], among: int | NDArray[Any]) -> NDArray[np.float64]:
    """Of each term, from the number of texts that hold it."""
    return np.asarray(np.log1p((among - holders + 0.5) / (holders + 0.5)), np.float64)


def saturation(
    counts: NDArray[Any], lengths: NDArray[Any], usual_length: float | NDArray[Any], b: float = 0.75
) -> NDArray[np.float64]:
    """From 0 to 1, for a term that occurs so often in a text so long. `b` is how much length counts."""
    return np.asarray(counts / (counts + K1 * (1 - b) + (K1 * b / usual_length) * lengths), np.float64)
