"""The default model, IBM's granite-embedding-30m-english, which is published without an ONNX file.

`granite.onnx` beside this file has its layers and no weights; `scripts/granite_graph.py` writes it.
The weights come from the model's own safetensors, and are quantised to 8 bits on first use.
"""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from codewell.embeddings.base import Vectors, unit_length
from codewell.embeddings.files import ModelFiles
from codewell.embeddings.transformer import MAX_TOKENS, Model, Transformer, open_session, open_tokenizer
from codewell.errors import EmbedderError
from codewell.sources.caches import read_cache, write_cache

MODEL, WEIGHTS = "ibm-granite/granite-embedding-30m-english", "model.safetensors"
GRAPH = Path(__file__).with_suffix(".onnx")
LAYERS, WIDTH, VOCABULARY = 6, 384, 50265

_WORDS = "embeddings.word_embeddings.weight"
_LEVELS = 63  # of 127: a CPU without VNNI adds pairs of products in 16 bits, which would overflow

Tensors = dict[str, NDArray[np.generic]]


class GraniteEmbedder(Transformer):
    reads_code = True

    def __init__(self, model: str, home: Path) -> None:
        super().__init__(ModelFiles(model, (WEIGHTS,), home))
        self._home = home
        self.identity = f"local:{self._files.name}#{MAX_TOKENS},8-bit"

    def _open(self, tokenizer_file: Path, weights: Path) -> Model:
        published = read_published(weights)
        tensors = self._quantised(weights, published)
        positions = tensors.pop("positions").astype(np.float32)
        tokens_of, session = open_tokenizer(tokenizer_file), open_session(GRAPH, tensors)

        def run(text: str) -> Vectors:
            ids = tokens_of(" ".join(text.split()))  # indentation would use up the tokens
            tokens = _widened(published[_WORDS][ids]) + positions[: len(ids)]
            return unit_length(session.run(None, {"tokens": tokens[None]})[0].reshape(WIDTH))

        return run

    def _quantised(self, weights: Path, published: Tensors) -> Tensors:
        from safetensors.numpy import load, save

        status = weights.stat()
        source = f"{weights} {status.st_size} {status.st_mtime_ns} {_LEVELS}"
        name = hashlib.sha256(os.fsencode(source) + GRAPH.read_bytes()).hexdigest()[:16]
        cache_file = self._home / "cache" / "models" / f"{name}.weights"
        if cached := read_cache(cache_file):
            return load(cached)
        tensors = quantise(published)
        with suppress(OSError):  # only a cache
            write_cache(cache_file, save(tensors))
        return tensors


def read_published(weights: Path) -> Tensors:
    """As bfloat16 bits, which the safetensors package cannot give to NumPy. Only what is used gets read."""
    try:
        data = np.asarray(np.memmap(weights, np.uint8, "r"))
        start = 8 + int.from_bytes(data[:8].tobytes(), "little")
        header = json.loads(data[8:start].tobytes())
        tensors: Tensors = {
            name: data[start:][slice(*entry["data_offsets"])].view("<u2").reshape(entry["shape"])
            for name, entry in header.items()
            if entry.get("dtype") == "BF16"
        }
    except (OSError, ValueError) as error:
        raise EmbedderError(f"{weights} is damaged; download it again") from error
    layers = {name.split(".")[2] for name in tensors if name.startswith("encoder.layer.")}
    if len(layers) != LAYERS or _WORDS not in tensors or tensors[_WORDS].shape != (VOCABULARY, WIDTH):
        raise EmbedderError(f"{weights.parent} is not a copy of {MODEL}, so it needs weights in ONNX")
    return tensors


def quantise(published: Tensors) -> Tensors:
    """The graph's weights, and `positions`: what each place in a text adds to its token's vector."""
    places = _widened(published["embeddings.position_embeddings.weight"])[2:]  # RoBERTa counts from 2
    tensors: Tensors = {
        "positions": places + _widened(published["embeddings.token_type_embeddings.weight"])[0]
    }
    for name in (name for name in published if name.startswith(("encoder.", "embeddings.LayerNorm."))):
        values = _widened(published[name])
        if values.ndim == 1:
            tensors[name] = values
        else:
            scales = tensors[f"{name}.scale"] = np.abs(values).max(axis=1) / _LEVELS
            tensors[name] = np.rint(values.T / scales).astype(np.int8, order="C")
    return tensors


def _widened(bfloats: NDArray[np.generic]) -> Vectors:
    return (bfloats.astype(np.uint32) << 16).view(np.float32)
