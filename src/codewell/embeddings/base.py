"""What every embedder offers. Calls block, and fail with `EmbedderError`."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import simsimd
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class Embedder(Protocol):
    identity: str  # endpoint, model and truncation; with the dimensions, it names a vector table
    batch_size: int  # texts to embed between two saves
    reads_code: bool  # False for a model of plain English, which is given code as its words

    def problem(self) -> str | None:
        """What is known to be missing, without loading or calling anything."""

    def embed(self, texts: Sequence[str], *, sparing: bool = False) -> Vectors:
        """One unit-length row for each text. May download the model, and waits out rate limits.

        A text that a server refuses at any length gets zeros, which are near to nothing.
        When `sparing`, a model on this machine leaves half of the cores alone.
        """

    def embed_query(self, text: str) -> Vectors:
        """One unit-length vector, for someone who is waiting: no download and no long retries."""


def unit_length(vectors: NDArray[np.floating]) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)


def cosines_with(rows: NDArray[np.float16], query: Vectors) -> Vectors:
    """For one or more unit rows. The time goes in reading them, hence 16 bits, at which NumPy is slow."""
    products = simsimd.cdist(query.astype(np.float16)[None], rows, metric="dot", out_dtype="float32")
    return np.asarray(products).reshape(-1)
