"""Where a provider is reached, and what can stand in the way: a missing package or key, or its failure."""

import asyncio
import importlib
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Literal

from codewell.errors import CodewellError, Unavailable
from codewell.features.agents.settings import AgentSettings
from codewell.features.memory.model.kinds.residents import Provider
from codewell.settings import Settings


class NotInstalled(CodewellError):
    code, status = "not_installed", 501


class NotConfigured(Unavailable):
    code = "not_configured"


class ProviderError(CodewellError):
    code, status = "provider_failed", 502


class TimedOut(CodewellError):
    code, status = "timed_out", 504


def quoted(reason: object, secret: str | None) -> str:
    """What another server said, on one line and without our key, which some of them repeat."""
    text = " ".join(str(reason).split())
    return (text.replace(secret, "…") if secret else text)[:300].rstrip(".")


Extra = Literal["agents", "letta"]

_PACKAGES = {"agents": "pydantic_ai", "letta": "letta_client"}


def require_extra(extra: Extra) -> None:
    if find_spec(_PACKAGES[extra]) is None:
        raise _not_installed(extra)


async def load_extra(extra: Extra, *modules: str) -> None:
    """In a thread, so that a server keeps answering."""
    require_extra(extra)
    try:
        for module in modules:
            await asyncio.to_thread(importlib.import_module, module)
    except ImportError as error:
        raise _not_installed(extra) from error


def _not_installed(extra: Extra) -> NotInstalled:
    return NotInstalled(
        f"this needs codewell[{extra}]; install it from the checkout, as in `pip install '.[{extra}]'`, "
        "and restart any server"
    )


@dataclass(frozen=True)
class Endpoint:
    provider: Provider
    model: str
    base_url: str
    retries: int
    key: str | None = field(repr=False)
    key_variable: str


def endpoint_of(settings: Settings, provider: Provider, model: str, base_url: str | None) -> Endpoint:
    """A provider's key goes only to the address that the environment gives for that provider."""
    ours = settings.section(AgentSettings)
    openai_url = settings.openai_base_url or "https://api.openai.com/v1"
    url, key, variable = {
        "anthropic": (ours.anthropic_base_url, ours.anthropic_api_key, "ANTHROPIC_API_KEY"),
        "google": (ours.google_base_url, ours.google_api_key or ours.gemini_api_key, "GOOGLE_API_KEY"),
        "openai": (openai_url, settings.openai_api_key, "OPENAI_API_KEY"),
        "xai": (ours.xai_base_url, ours.xai_api_key, "XAI_API_KEY"),
        "openai-compatible": (
            base_url or ours.compatible_base_url,
            ours.compatible_api_key,
            "CODEWELL_COMPATIBLE_API_KEY",
        ),
        "letta": (ours.letta_base_url, ours.letta_api_key, "LETTA_API_KEY"),
    }[provider]
    if not url:
        cure = "LETTA_BASE_URL" if provider == "letta" else "its base_url or CODEWELL_COMPATIBLE_BASE_URL"
        raise NotConfigured(f"there is no address for {provider}; set {cure}")
    if not key and provider not in ("openai-compatible", "letta"):
        raise NotConfigured(f"there is no key for {provider}; set {variable} where Codewell runs")
    if key and not (key.isascii() and key.isprintable()):
        raise NotConfigured(f"{variable} has a character that no key has; paste it again")
    return Endpoint(provider, model, url, ours.agent_retries, key, variable)
