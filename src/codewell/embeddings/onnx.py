"""A sentence transformer that is published with its weights in ONNX."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from codewell.embeddings.base import Vectors, unit_length
from codewell.embeddings.files import ModelFiles
from codewell.embeddings.transformer import (
    MAX_TOKENS,
    Model,
    Transformer,
    open_session,
    open_tokenizer,
    runtime_failures,
)
from codewell.errors import EmbedderError

MINILM = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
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


class OnnxEmbedder(Transformer):
    reads_code = False

    def __init__(self, model: str, home: Path) -> None:
        # MiniLM is known to be one file, pooled by its mean, so the hub is asked nothing more about it.
        self._config = None if model == MINILM else _POOLING_CONFIG
        super().__init__(ModelFiles(model, WEIGHTS, home, self._config))
        self.identity = f"local:{self._files.name}#{MAX_TOKENS}{',own-pooling' if self._config else ''}"

    def _open(self, tokenizer_file: Path, weights: Path) -> Model:
        pool = _read_pooling(tokenizer_file.parent / self._config if self._config else None)
        return _open_model(tokenizer_file, weights, pool)


def _open_model(tokenizer_file: Path, weights: Path, pool: Pooling) -> Model:
    tokens_of, session, failures = open_tokenizer(tokenizer_file), open_session(weights), runtime_failures()
    wanted = {one.name: np.int32 if one.type == "tensor(int32)" else np.int64 for one in session.get_inputs()}
    if unknown := sorted(wanted.keys() - _INPUTS.keys()):
        raise EmbedderError(
            f"{weights} takes {unknown[0]}, so it is not a text encoder; choose another model"
        )
    outputs = [one.name for one in session.get_outputs()]
    output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]

    def run(text: str) -> Vectors:
        ids = np.array([tokens_of(text)], dtype=np.int64)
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
