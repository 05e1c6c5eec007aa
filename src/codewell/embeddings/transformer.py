"""What the transformers on this machine share: they load on first use, and run through ONNX Runtime."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from codewell.embeddings.base import Vectors
from codewell.embeddings.files import ModelFiles
from codewell.errors import EmbedderError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

MAX_TOKENS = 128
MAX_CHARS = MAX_TOKENS * 32  # spares the tokenizer what would be cut anyway
MAX_THREADS = 8

Model = Callable[[str], Vectors]


class Transformer(ABC):
    batch_size = 128

    def __init__(self, files: ModelFiles) -> None:
        self._files = files
        self._model: Model | None = None
        self._loading = threading.Lock()

    def problem(self) -> str | None:
        return self._files.problem()

    def embed(self, texts: Sequence[str], *, sparing: bool = False) -> Vectors:
        # One text to a run: a quantised model scales a whole batch together, so a vector would
        # depend on its neighbours. It also wastes no work on padding.
        model = self._load(download=True)
        cores = (os.cpu_count() or 1) // (2 if sparing else 1)
        with ThreadPoolExecutor(min(cores or 1, MAX_THREADS)) as threads:
            return np.stack(list(threads.map(model, texts)))

    def embed_query(self, text: str) -> Vectors:
        return self._load(download=False)(text)

    def _load(self, *, download: bool) -> Model:
        if self._model is None:
            tokenizer_file, weights = self._files.locate(download=download)
            with self._loading:
                self._model = self._model or self._open(tokenizer_file, weights)
        return self._model

    @abstractmethod
    def _open(self, tokenizer_file: Path, weights: Path) -> Model: ...


def open_tokenizer(file: Path) -> Callable[[str], list[int]]:
    from tokenizers import Tokenizer, Truncation

    try:
        tokenizer = Tokenizer.from_file(file).compile()
    except ValueError as error:
        raise EmbedderError(f"{file} is damaged; download it again") from error
    truncation = Truncation(max_length=MAX_TOKENS)
    return lambda text: list(tokenizer.encode(text[:MAX_CHARS], padding=None, truncation=truncation).ids)


def open_session(graph: Path, weights: Mapping[str, NDArray[np.generic]] | None = None) -> "InferenceSession":
    """`weights` are those that the graph only names."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # what fails is raised
    if weights:
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(one) for one in weights.values()]
        options.add_external_initializers(list(weights), values)
    try:
        return onnxruntime.InferenceSession(
            graph,
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # its one operator is slower than the two
        )
    except runtime_failures() as error:
        raise EmbedderError(
            f"the model in {graph.parent} is damaged, or lacks a data file beside it; download it again"
        ) from error


def runtime_failures() -> tuple[type[Exception], ...]:
    """ONNX Runtime's errors have no base class of their own."""
    from onnxruntime.capi import onnxruntime_pybind11_state as ort

    return (
        ort.Fail,
        ort.InvalidArgument,
        ort.InvalidGraph,
        ort.InvalidProtobuf,
        ort.NoSuchFile,
        ort.RuntimeException,
    )
