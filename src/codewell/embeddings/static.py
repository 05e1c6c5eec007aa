"""A Model2Vec model: a text's vector is the mean of its tokens' fixed vectors."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from codewell.embeddings.base import Vectors, unit_length
from codewell.embeddings.files import ModelFiles
from codewell.errors import EmbedderError

MAX_TOKENS = 512


class StaticEmbedder:
    batch_size = 2048
    reads_code = False

    def __init__(self, model: str, home: Path) -> None:
        self._files = ModelFiles(model, ("model.safetensors",), home)
        self.identity = f"static:{self._files.name}#{MAX_TOKENS}"
        self._table: _Table | None = None

    def problem(self) -> str | None:
        return self._files.problem()

    def embed(self, texts: Sequence[str], *, sparing: bool = False) -> Vectors:
        table = self._load(download=True)
        return unit_length(np.stack([table.mean(text) for text in texts]))

    def embed_query(self, text: str) -> Vectors:
        return unit_length(self._load(download=False).mean(text))

    def _load(self, *, download: bool) -> "_Table":
        self._table = self._table or _Table(*self._files.locate(download=download))
        return self._table


class _Table:
    """Read here, since the `model2vec` package needs a `tokenizers` older than ours."""

    def __init__(self, tokenizer_file: Path, weights: Path) -> None:
        from safetensors import SafetensorError
        from safetensors.numpy import load_file
        from tokenizers import Tokenizer

        try:
            self._tokenizer = Tokenizer.from_file(tokenizer_file).compile()
            tensors = load_file(weights)
            rows = tensors["embeddings"].astype(np.float32)
        except (SafetensorError, KeyError, ValueError) as error:
            raise EmbedderError(f"{weights.parent} does not hold a Model2Vec model") from error
        if "mapping" in tensors:  # tokens share rows
            rows = rows[tensors["mapping"]]
        if "weights" in tensors:
            rows = rows * tensors["weights"][:, None].astype(np.float32)
        if (unknown := self._tokenizer.token_to_id("[UNK]")) is not None:
            rows[unknown] = 0
        self._rows: Vectors = rows

    def mean(self, text: str) -> Vectors:
        """Up to a factor, which normalising removes."""
        encoding = self._tokenizer.encode(
            text[: MAX_TOKENS * 32], add_special_tokens=False, padding=None, truncation=None
        )
        total: Vectors = self._rows[encoding.ids[:MAX_TOKENS]].sum(axis=0)
        return total
