"""The settings of resident agents, and their providers' addresses and keys."""

from typing import Annotated

from msgspec import Meta, field

from codewell.settings import Section

Text = str | None


class AgentSettings(Section, frozen=True, kw_only=True):
    """Resident agents"""

    agent_model: Annotated[
        Text, Meta(description="`provider:model` of the default agent, until an owner saves that agent.")
    ] = None
    agent_seconds: Annotated[float, Meta(gt=0, description="The longest that a turn may take.")] = 300
    agent_retries: Annotated[
        int, Meta(ge=0, le=10, description="Further tries after a provider's 429 or 5xx.")
    ] = 2
    fold_chars: Annotated[
        int, Meta(ge=100, description="A longer conversation has its older part folded into a summary.")
    ] = 60_000
    reflect_after: Annotated[
        int, Meta(ge=1, le=100, description="How many new records a reflection waits for.")
    ] = 10
    tick_secret: Annotated[
        Text, Meta(description="Opens the two tick routes. Without it they are closed.")
    ] = field(name="REFLECTION_TICK_SECRET", default=None)
    anthropic_api_key: Annotated[Text, Meta(description="For the provider `anthropic`.")] = field(
        name="ANTHROPIC_API_KEY", default=None
    )
    anthropic_base_url: Annotated[str, Meta(description="Change it for a gateway.")] = field(
        name="ANTHROPIC_BASE_URL", default="https://api.anthropic.com"
    )
    google_api_key: Annotated[Text, Meta(description="For the provider `google`.")] = field(
        name="GOOGLE_API_KEY", default=None
    )
    gemini_api_key: Annotated[Text, Meta(description="Used if `GOOGLE_API_KEY` is unset.")] = field(
        name="GEMINI_API_KEY", default=None
    )
    google_base_url: Annotated[str, Meta(description="Change it for a gateway.")] = field(
        name="GOOGLE_GEMINI_BASE_URL", default="https://generativelanguage.googleapis.com"
    )
    xai_api_key: Annotated[Text, Meta(description="For the provider `xai`.")] = field(
        name="XAI_API_KEY", default=None
    )
    xai_base_url: Annotated[str, Meta(description="Change it for a gateway.")] = field(
        name="XAI_BASE_URL", default="https://api.x.ai/v1"
    )
    compatible_base_url: Annotated[
        Text, Meta(description="The server of an `openai-compatible` agent that names none.")
    ] = None
    compatible_api_key: Annotated[
        Text, Meta(description="For `openai-compatible` servers, which are never sent another key.")
    ] = None
    letta_base_url: Annotated[
        Text, Meta(description="A Letta server, or `https://api.letta.com`. Needs `codewell[letta]`.")
    ] = field(name="LETTA_BASE_URL", default=None)
    letta_api_key: Annotated[Text, Meta(description="Its key or password.")] = field(
        name="LETTA_API_KEY", default=None
    )
