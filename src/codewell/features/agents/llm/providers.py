"""Each provider's model, through its SDK. An SDK is imported only when it is used."""

import httpx2
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from codewell.features.agents.llm.endpoints import Endpoint


def model_of(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    name, url, key = endpoint.model, endpoint.base_url, endpoint.key
    if endpoint.provider == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel, AnthropicModelSettings
        from pydantic_ai.providers.anthropic import AnthropicProvider

        # Each step sends the turn so far again, which the cache makes cheap.
        cached = AnthropicModelSettings(max_retries=endpoint.retries, anthropic_cache=True)
        anthropic = AnthropicProvider(api_key=key, base_url=url, http_client=http)
        return AnthropicModel(name, provider=anthropic, settings=cached)
    if endpoint.provider == "google":
        from google.genai.types import HttpRetryOptions
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        retries = HttpRetryOptions(attempts=endpoint.retries + 1)
        google = GoogleProvider(api_key=key, base_url=url, http_client=http, retry_options=retries)
        return GoogleModel(name, provider=google)

    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel, OpenAIResponsesModelSettings
    from pydantic_ai.profiles.grok import grok_model_profile
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    if endpoint.provider == "openai":
        unstored = OpenAIResponsesModelSettings(max_retries=endpoint.retries, openai_store=False)
        return OpenAIResponsesModel(
            name, provider=OpenAIProvider(url, key, http_client=http), settings=unstored
        )
    compatible = OpenAICompatibleProvider(
        "x-ai" if endpoint.provider == "xai" else "compatible",
        base_url=url,
        api_key=key or "none",  # without one, the SDK would send OPENAI_API_KEY
        http_client=http,
        profile=grok_model_profile if endpoint.provider == "xai" else None,
    )
    # Otherwise a stream that is cut passes for a whole answer.
    strict = OpenAIModelProfile(openai_chat_streaming_requires_finish_reason=True)
    settings = ModelSettings(max_retries=endpoint.retries)
    return OpenAIChatModel(name, provider=compatible, profile=strict, settings=settings)
