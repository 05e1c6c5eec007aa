"""What a model is given for a turn, and what comes of it."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from codewell.features.agents.llm.endpoints import NotConfigured
from codewell.features.agents.model import Event, Provider, Stop
from codewell.features.agents.settings import AgentSettings
from codewell.model.wording import counted
from codewell.settings import Settings

Listener = Callable[[Event], None]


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


@dataclass(frozen=True)
class Offer:
    """A tool, as a model sees it."""

    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class Line:
    """Earlier turns are replayed as plain text, which any provider can take up."""

    is_agents: bool
    text: str


@dataclass(frozen=True)
class Task:
    instructions: str
    prompt: str
    history: Sequence[Line] = ()
    max_steps: int = 1


# Raises `CodewellError` for a failure that the model should be told of.
CallTool = Callable[[str, Mapping[str, Any]], Awaitable[str]]


@dataclass(frozen=True)
class Outcome:
    text: str
    stop: Stop = "answered"


def cut_at_length(text: str) -> Outcome:
    return Outcome(f"{text}\n\n[Cut off at the model's limit on output.]", "length")


def out_of_steps(max_steps: int) -> Outcome:
    return Outcome(
        f"I used my budget of {counted(max_steps, 'step')} before I had an answer. "
        "Ask something narrower, or have an owner raise my budget.",
        "step_budget",
    )
