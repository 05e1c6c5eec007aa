"""What a model is given for a turn, and what comes of it."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from codewell.features.agents.model import Event, Stop
from codewell.model.wording import counted

Listener = Callable[[Event], None]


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
