"""A sentence transformer on this machine, through ONNX Runtime."""

import json
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from codewell.embeddings.base import DEFAULT_LOCAL_MODEL, Vectors, unit_length
from codewell.embeddings.files import ModelFiles
from codewell.errors import EmbedderError

MAX_TOKENS = 128
_MAX_CHARS = MAX_TOKENS * 32  # spares the tokenizer what would be cut anyway
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_INPUTS: dict[str, Callable[[NDArray[np.int64]], NDArray[np.int64]]] = {
    "input_ids": lambda ids: ids,
    "attention_mask": np.ones_like,
    "token_type_ids": np.zeros_like,
    "position_ids": lambda ids: np.arange(ids.size)[None],
}
_POOLING_CONFIG = "1_Pooling/config.json"

Pooling = Callable[[Vectors], Vectors]

# How the tokens' vectors become one for the text. Each up to a factor, which normalising removes.
_POOLINGS: dict[str, Pooling] = {
    "cls": lambda states: states[0],
    "lasttoken": lambda states: states[-1],
    "max": lambda states: states.max(axis=0),
    "mean": lambda states: states.mean(axis=0),
    "mean_sqrt_len": lambda states: states.mean(axis=0),
    "weightedmean": lambda states: np.arange(1, len(states) + 1, dtype=np.float32) @ states,
}


class OnnxEmbedder:
    batch_size = 128
    reads_code = False

    def __init__(self, model: str, home: Path) -> None:
        # The default is known to be one file, pooled by its mean, so the hub is asked nothing more about it.
        self._config = None if model == DEFAULT_LOCAL_MODEL else _POOLING_CONFIG
        self._files = ModelFiles(model, _WEIGHTS, home, self._config)
        self.identity = f"local:{self._files.name}#{MAX_TOKENS}{',own-pooling' if self._config else ''}"
        self._model: Callable[[str], Vectors] | None = None
        self._loading = threading.Lock()

    def problem(self) -> str | None:
        return self._files.problem()

    def embed(self, texts: Sequence[str]) -> Vectors:
        # One text to a run: a quantised model scales a whole batch together, so a vector would
        # depend on its neighbours. It also wastes no work on padding.
        model = self._load(download=True)
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as threads:
            return np.stack(list(threads.map(model, texts)))

    def embed_query(self, text: str) -> Vectors:
        return self._load(download=False)(text)

    def _load(self, *, download: bool) -> Callable[[str], Vectors]:
        if self._model is None:
            tokenizer, weights = self._files.locate(download=download)
            with self._loading:
                pool = _read_pooling(tokenizer.parent / self._config if self._config else None)
                self._model = self._model or _open_model(tokenizer, weights, pool)
        return self._model


def _open_model(tokenizer_file: Path, weights: Path, pool: Pooling) -> Callable[[str], Vectors]:
    import onnxruntime
    from onnxruntime.capi import onnxruntime_pybind11_state as ort
    from tokenizers import Tokenizer, Truncation

    failures = ort.Fail, ort.InvalidArgument, ort.InvalidGraph, ort.InvalidProtobuf, ort.RuntimeException
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # what fails is raised
    try:
        tokenizer = Tokenizer.from_file(tokenizer_file).compile()
        session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    except (*failures, ort.NoSuchFile, ValueError) as error:
        raise EmbedderError(
            f"the model in {weights.parent} is damaged, or lacks a data file beside it; download it again"
        ) from error
    wanted = {one.name: np.int32 if one.type == "tensor(int32)" else np.int64 for one in session.get_inputs()}
    if unknown := sorted(wanted.keys() - _INPUTS.keys()):
        raise EmbedderError(
            f"{weights} takes {unknown[0]}, so it is not a text encoder; choose another model"
        )
    outputs = [one.name for one in session.get_outputs()]
    output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
    truncation = Truncation(max_length=MAX_TOKENS)

    def run(text: str) -> Vectors:
        encoding = tokenizer.encode(text[:_MAX_CHARS], padding=None, truncation=truncation)
        ids = np.array([encoding.ids], dtype=np.int64)
        inputs = {name: _INPUTS[name](ids).astype(kind) for name, kind in wanted.items()}
        try:
            states = session.run([output], inputs)[0][0].astype(np.float32)
        except failures as error:
            raise EmbedderError(f"{weights} does not fit its tokenizer; choose another model") from error
        return unit_length(pool(states) if states.ndim == 2 else states)  # some models pool by themselves

    return run


def _read_pooling(config_file: Path | None) -> Pooling:
    """As the model's sentence-transformers config says, or else the mean."""
    if config_file is None or not config_file.is_file():
        return _POOLINGS["mean"]
    try:
        config = json.loads(config_file.read_bytes())
        # Either the modes by name, or a flag for each.
        named = config.get("pooling_mode") or [
            flag.removeprefix("pooling_mode_") for flag in config if "pooling_mode_" in flag and config[flag]
        ]
        modes = [
            mode.removesuffix("_tokens").removesuffix("_token")
            for mode in ([named] if isinstance(named, str) else named)
        ]
    except (ValueError, AttributeError, TypeError) as error:
        raise EmbedderError(f"{config_file} is damaged; download it again") from error
    if not modes or not set(modes) <= set(_POOLINGS):
        raise EmbedderError(f"{config_file} names no known way of pooling; choose another model")
    return lambda states: np.concatenate([_POOLINGS[mode](states) for mode in modes])
