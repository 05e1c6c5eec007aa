"""How a model's vectors for tokens become one for the text, as its sentence-transformers config says."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np

from codewell.embeddings.base import Vectors
from codewell.errors import EmbedderError

CONFIG = "1_Pooling/config.json"

Pooling = Callable[[Vectors], Vectors]

# Each up to a factor, which normalising removes.
_MODES: dict[str, Pooling] = {
    "cls": lambda states: states[0],
    "lasttoken": lambda states: states[-1],
    "max": lambda states: states.max(axis=0),
    "mean": lambda states: states.mean(axis=0),
    "mean_sqrt_len": lambda states: states.mean(axis=0),
    "weightedmean": lambda states: np.arange(1, len(states) + 1, dtype=np.float32) @ states,
}


def read_pooling(config_file: Path | None) -> Pooling:
    """The mean, if the model does not say."""
    if config_file is None or not config_file.is_file():
        return _MODES["mean"]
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
    if not modes or not set(modes) <= set(_MODES):
        raise EmbedderError(f"{config_file} names no known way of pooling; choose another model")
    return lambda states: np.concatenate([_MODES[mode](states) for mode in modes])
