"""Letta's API, through `letta-client`.

Nothing here updates an agent: a PATCH can drop its tools. Tools are attached one at a time, and another
model is named with each message.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import letta_client
from letta_client import AsyncLetta, omit

from codewell.errors import InvalidInput, NotFound, RateLimited
from codewell.features.agents.llm.endpoints import Endpoint, ProviderError, TimedOut, quoted
from codewell.features.agents.llm.tasks import Outcome, cut_at_length, out_of_steps
from codewell.features.memory.model.kinds.residents import Usage

SERVER_NAME = "codewell"
PAGE, REQUEST_SECONDS, RETRY_SECONDS = 100, 60, 30
_FINISHED = ("end_turn", "tool_rule", "no_tool_call")
_ROLES = {"user_message": "user", "assistant_message": "assistant"}


@dataclass(frozen=True)
class Item:
    """A block, a passage or a message."""

    id: str
    text: str
    label: str = ""  # a block's label, or a message's role
    at: float | None = None
    tags: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class McpServer:
    id: str
    url: str | None  # None over stdio


@asynccontextmanager
async def connect(endpoint: Endpoint) -> AsyncIterator["Letta"]:
    client = await asyncio.to_thread(
        AsyncLetta, base_url=endpoint.base_url, api_key=endpoint.key, timeout=REQUEST_SECONDS, max_retries=0
    )
    async with client:
        yield Letta(client, endpoint.key)


class Letta:
    """No request is tried twice, since Letta would act on a message twice."""

    def __init__(self, client: AsyncLetta, key: str | None) -> None:
        self._client, self._key = client, key

    async def send(
        self, agent_id: str, text: str, model: str, max_steps: int, usage: Usage
    ) -> tuple[Outcome, list[str]]:
        """The answer, and the tools that were called."""
        with self._explained():
            response = await self._client.agents.messages.create(
                agent_id, input=text, max_steps=max_steps, override_model=model or omit, timeout=None
            )
            spent, reason = response.usage, response.stop_reason.stop_reason
        counts = spent.step_count, spent.prompt_tokens, spent.completion_tokens, spent.cached_input_tokens
        usage.add(Usage(*(count or 0 for count in counts)))
        said = [_text(one.content) for one in response.messages if one.message_type == "assistant_message"]
        called = [
            str(one.tool_call.name) for one in response.messages if one.message_type == "tool_call_message"
        ]
        if reason == "max_steps":
            return out_of_steps(max_steps), called
        if not any(said):
            raise ProviderError(f"the agent on Letta stopped without an answer ({reason}); see Letta's log")
        answer = "\n\n".join(said)
        if reason == "max_tokens_exceeded":
            return cut_at_length(answer), called
        if reason not in _FINISHED:
            raise ProviderError(f"the agent on Letta stopped before it had finished ({reason}); ask again")
        return Outcome(answer), called

    async def attached(self, agent_id: str) -> dict[str, str]:
        """Tools' ids by their names."""
        with self._explained():
            agent = await self._client.agents.retrieve(agent_id, include=["agent.tools"])
            return {str(tool.name): tool.id for tool in agent.tools}

    async def attach(self, agent_id: str, tool_id: str) -> None:
        with self._explained():
            await self._client.agents.tools.attach(tool_id, agent_id=agent_id)

    async def detach(self, agent_id: str, tool_id: str) -> None:
        with self._explained():
            await self._client.agents.tools.detach(tool_id, agent_id=agent_id)

    async def our_server(self) -> McpServer | None:
        with self._explained():
            ours = (one for one in await self._client.mcp_servers.list() if one.server_name == SERVER_NAME)
            return next((McpServer(str(one.id), getattr(one, "server_url", None)) for one in ours), None)

    async def register(self, known: McpServer | None, url: str, token: str) -> str:
        config: Any = {
            "mcp_server_type": "streamable_http",
            "server_url": url,
            "auth_header": "Authorization",
            "auth_token": f"Bearer {token}",
        }
        servers = self._client.mcp_servers
        try:
            with self._explained(token):
                if known:
                    return str((await servers.update(known.id, config=config)).id)
                return str((await servers.create(server_name=SERVER_NAME, config=config)).id)
        except ProviderError as error:
            raise ProviderError(
                f"{url} was not registered, and Letta takes only public addresses: {error}"
            ) from error

    async def offered(self, server_id: str, wanted: list[str]) -> dict[str, str]:
        """Our tools' ids by their names. Letta is made to list them again if it lacks any of `wanted`."""
        servers = self._client.mcp_servers
        with self._explained():
            tools = await servers.tools.list(server_id)
            if not {tool.name for tool in tools}.issuperset(wanted):
                await servers.refresh(server_id)
                tools = await servers.tools.list(server_id)
            return {str(tool.name): tool.id for tool in tools}

    async def blocks(self, agent_id: str) -> list[Item]:
        with self._explained():
            agent = await self._client.agents.retrieve(agent_id, include=["agent.blocks"])
            return [Item(str(block.id), block.value, str(block.label)) for block in agent.blocks]

    async def passages(self, agent_id: str) -> AsyncIterator[list[Item]]:
        async def fetch(after: Any) -> list[Any]:
            return list(
                await self._client.agents.passages.list(agent_id, after=after, limit=PAGE, ascending=True)
            )

        async for page in self._pages(fetch):
            yield [Item(one.id, one.text, at=_seconds(one.created_at), tags=one.tags or []) for one in page]

    async def messages(self, agent_id: str) -> AsyncIterator[list[Item]]:
        """What people and the agent said, without its reasoning, its tool calls or Letta's own events."""

        async def fetch(after: Any) -> list[Any]:
            return (
                await self._client.agents.messages.list(agent_id, after=after, limit=PAGE, order="asc")
            ).items

        latest = 0.0
        async for page in self._pages(fetch):
            items = []
            for one in page:
                if (role := _ROLES.get(one.message_type)) and (text := _said(role, _text(one.content))):
                    latest = max(_seconds(one.date) or 0, latest + 0.001)  # Letta's dates are whole seconds
                    items.append(Item(one.id, text, role, latest))
            yield items

    async def _pages(self, fetch: Callable[[Any], Awaitable[list[Any]]]) -> AsyncIterator[list[Any]]:
        after: Any = omit
        while True:
            with self._explained():
                page = await fetch(after)
            if not page or page[-1].id == after:
                return
            yield page
            after = page[-1].id

    @contextmanager
    def _explained(self, secret: str | None = None) -> Iterator[None]:
        try:
            yield
        except letta_client.APITimeoutError as error:
            raise TimedOut("Letta did not answer in time; try again") from error
        except letta_client.APIConnectionError as error:
            raise ProviderError(
                "Letta cannot be reached; check LETTA_BASE_URL, and that it is running"
            ) from error
        except letta_client.APIStatusError as error:
            body, status = error.body, error.status_code
            said = quoted(body.get("detail", body) if isinstance(body, dict) else body, secret or self._key)
            if status == 429:
                raise RateLimited(f"Letta is limiting requests ({said}); try again", RETRY_SECONDS) from error
            if status == 404:
                raise NotFound(f"Letta answered 404 ({said})") from error
            cure = "; check LETTA_API_KEY" if status in (401, 403) else ""
            raise ProviderError(f"Letta answered {status} ({said}){cure}") from error
        except AttributeError as error:  # the client passes on whatever a server sends
            raise ProviderError("the answer was not Letta's; check LETTA_BASE_URL") from error
        except ValueError as error:
            raise InvalidInput(f"that cannot be sent to Letta: {error}") from error


def _text(content: object) -> str:
    if isinstance(content, list):
        return "\n".join(part.text for part in content if getattr(part, "text", None))
    return str(content or "")


def _said(role: str, text: str) -> str:
    """Letta writes its own events as a user's messages, in JSON."""
    with suppress(ValueError, RecursionError):
        event = json.loads(text) if role == "user" else None
        if isinstance(event, dict) and event.get("type") in ("heartbeat", "login", "system_alert"):
            return ""
    return text


def _seconds(moment: datetime | None) -> float | None:
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if moment else None
