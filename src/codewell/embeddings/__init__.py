"""Turns text into vectors. Heavy libraries are imported only when a vector is needed."""

from pathlib import Path

from codewell.embeddings import granite, onnx
from codewell.embeddings.base import Embedder
from codewell.embeddings.hosted import OpenAIEmbedder
from codewell.embeddings.static import StaticEmbedder
from codewell.errors import Misconfigured
from codewell.settings import Settings

DEFAULT_OPENAI_MODEL = "text-embedding-3-small"


def make_embedder(settings: Settings) -> Embedder | None:
    kind, _, model = settings.embeddings.partition(":")
    match kind.lower():
        case "none":
            return None
        case "local":
            return _local_embedder(model or granite.MODEL, settings.home)
        case "static" if model:
            return StaticEmbedder(model, settings.home)
        case "openai":
            return OpenAIEmbedder(model or DEFAULT_OPENAI_MODEL, settings)
    raise Misconfigured(
        f"CODEWELL_EMBEDDINGS is {settings.embeddings!r}; use local[:model], openai[:model], "
        "static:model or none"
    )


def _local_embedder(model: str, home: Path) -> Embedder:
    """A folder whose only weights are safetensors can only be run as a copy of the default model."""
    folder = Path(model).expanduser()
    is_copy = (folder / granite.WEIGHTS).is_file() and not any(
        (folder / name).is_file() for name in onnx.WEIGHTS
    )
    if model == granite.MODEL or is_copy:
        return granite.GraniteEmbedder(model, home)
    return onnx.OnnxEmbedder(model, home)
