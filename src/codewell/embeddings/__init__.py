"""Turns text into vectors. Heavy libraries are imported only when a vector is needed."""

from codewell.embeddings.base import DEFAULT_LOCAL_MODEL, Embedder
from codewell.embeddings.hosted import OpenAIEmbedder
from codewell.embeddings.onnx import OnnxEmbedder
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
            return OnnxEmbedder(model or DEFAULT_LOCAL_MODEL, settings.home)
        case "static" if model:
            return StaticEmbedder(model, settings.home)
        case "openai":
            return OpenAIEmbedder(model or DEFAULT_OPENAI_MODEL, settings)
    raise Misconfigured(
        f"CODEWELL_EMBEDDINGS is {settings.embeddings!r}; use local[:model], openai[:model], "
        "static:model or none"
    )
