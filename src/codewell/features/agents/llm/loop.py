"""The tool loop, which is Pydantic AI's."""

import asyncio
import math
from collections.abc import AsyncIterable, Sequence
from typing import Any

import httpx2
import pydantic_ai
from pydantic_ai import Agent, RunContext, Tool, exceptions, messages
from pydantic_ai.usage import RunUsage, UsageLimits

from codewell.errors import CodewellError, RateLimited
from codewell.features.agents.llm.endpoints import Endpoint, ProviderError, TimedOut, quoted
from codewell.features.agents.llm.providers import model_of
from codewell.features.agents.llm.tasks import (
    CallTool,
    Line,
    Listener,
    Offer,
    Outcome,
    Task,
    cut_at_length,
    out_of_steps,
)
from codewell.features.agents.model import Event
from codewell.features.memory.model.kinds.residents import Usage

pydantic_ai.BANNER_ENABLED = False  # it would print to the terminal, and look for updates

CALLS_PER_STEP = 8  # on average; a step may call several tools
_TIMEOUT = httpx2.Timeout(600, connect=10)  # the turn has a limit of its own
_LAST_STEP = "\n\n[Your next step is your last. Call no more tools: answer now, and say what is unchecked.]"


async def run(
    endpoint: Endpoint, task: Task, offers: Sequence[Offer], call: CallTool, usage: Usage, listen: Listener
) -> Outcome:
    """Adds what it spends to `usage`, even if it fails."""

    async def relay(_context: RunContext[object], events: AsyncIterable[messages.AgentStreamEvent]) -> None:
        async for event in events:
            match event:
                case (
                    messages.PartStartEvent(part=messages.TextPart(content=text))
                    | messages.PartDeltaEvent(delta=messages.TextPartDelta(content_delta=text))
                ) if text:
                    listen(Event("text", text))

    spent = RunUsage()
    limits = UsageLimits(request_limit=task.max_steps, tool_calls_limit=task.max_steps * CALLS_PER_STEP)
    tools = [_tool(offer, call, task.max_steps) for offer in offers]
    try:
        async with await asyncio.to_thread(httpx2.AsyncClient, timeout=_TIMEOUT) as http:
            model = await asyncio.to_thread(model_of, endpoint, http)
            result = await Agent(
                model, name="resident", instructions=task.instructions, tools=tools, retries=3
            ).run(
                task.prompt,
                message_history=[_message(line) for line in task.history],
                usage=spent,
                usage_limits=limits,
                event_stream_handler=relay,
            )
    except exceptions.UsageLimitExceeded:
        return out_of_steps(task.max_steps)
    except (exceptions.AgentRunError, exceptions.UserError, httpx2.HTTPError) as error:
        raise _explained(endpoint, error) from error
    finally:
        usage.add(Usage(spent.requests, spent.input_tokens, spent.output_tokens, spent.cache_read_tokens))
    if not result.output.strip():
        raise ProviderError(f"{endpoint.model} answered with nothing; ask again")
    if result.response.finish_reason == "length":
        return cut_at_length(result.output)
    if result.response.finish_reason in ("content_filter", "error"):
        why = result.response.finish_reason.replace("_", " ")
        raise ProviderError(
            f"{endpoint.provider} stopped the answer before it was finished ({why}); ask again"
        )
    if result.response.state != "complete":
        raise _cut_off(endpoint)
    return Outcome(result.output)


def _message(line: Line) -> messages.ModelMessage:
    if line.is_agents:
        return messages.ModelResponse([messages.TextPart(line.text)])
    return messages.ModelRequest([messages.UserPromptPart(line.text)])


def _tool(offer: Offer, call: CallTool, max_steps: int) -> Tool[object]:
    async def use(context: RunContext[object], /, **arguments: Any) -> str:
        warning = _LAST_STEP if context.usage.requests == max_steps - 1 else ""
        try:
            return await call(offer.name, arguments) + warning
        except CodewellError as error:
            raise exceptions.ToolFailed(f"{error}{warning}") from error

    # One at a time, so that a write knows of every read before it.
    tool: Tool[object] = Tool.from_schema(
        use, offer.name, offer.description, offer.schema, takes_ctx=True, sequential=True
    )
    tool.strict = False  # strict schemas make every argument required, and providers allow few of them
    return tool


def _cut_off(endpoint: Endpoint) -> ProviderError:
    return ProviderError(f"the answer from {endpoint.provider} was cut off before it was finished; ask again")


def _explained(endpoint: Endpoint, error: Exception) -> CodewellError:
    who, status = endpoint.provider, getattr(error, "status_code", None)
    body = getattr(error, "body", None)
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    said = quoted(body if status and body else error, endpoint.key)
    if status == 429 or isinstance(error, exceptions.ModelRateLimitError):
        wait = math.ceil(getattr(error, "retry_after", None) or 30)
        return RateLimited(f"{who} is limiting requests ({said}); try again in {wait} s", wait)
    if isinstance(error, exceptions.ModelTimeoutError | httpx2.TimeoutException):
        return TimedOut(f"{who} did not answer in time; try again")
    if isinstance(error, exceptions.ModelConnectionError) and error.phase == "read":
        return _cut_off(endpoint)
    if isinstance(error, exceptions.ModelConnectionError | httpx2.HTTPError):
        return ProviderError(f"the connection to {who} failed ({said}); check its address, or try again")
    if status in (401, 403):
        return ProviderError(f"{who} refused the key ({said}); check {endpoint.key_variable}")
    if status == 404:
        return ProviderError(f"{who} does not know {endpoint.model} ({said}); check the agent's model")
    if isinstance(error, exceptions.ModelContextWindowExceededError):
        return ProviderError(
            f"this is too long for {endpoint.model}; start a new conversation, or lower CODEWELL_FOLD_CHARS"
        )
    if status:
        cure = "; try again later" if status >= 500 else ""
        return ProviderError(f"{who} answered {status} ({said}){cure}")
    return ProviderError(f"{who} gave no usable answer ({said})")
