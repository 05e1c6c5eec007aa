"""Reads the JSON Lines files in which Claude Code keeps its sessions.

Only what the person and the model said is kept. Tool calls, their results and the model's thinking are
bulky, and are where most secrets turn up. Claude Code files much under `user` that no person wrote.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import msgspec

from codewell.credentials import blank_transcript

MAX_MESSAGE_CHARS = 50_000

_WHOLLY_INJECTED = re.compile(
    r"<(?:bash-std(?:out|err)|local-command-\w+|task-notification|(?:teammate|cross-session)-message"
    r"|user-prompt-submit-hook)[ >]|\[Request interrupted by user[^]]*]$"
)
# These are put before or after the person's own words.
_ADDED_CONTEXT = re.compile(r"(?ms)^<(system-reminder|ide_\w+)>.*?(?:</\1>|\Z)")


@dataclass(frozen=True)
class Message:
    id: str
    conversation: str
    role: str
    content: str
    at: datetime
    folder: str | None = None
    branch: str | None = None


class _Block(msgspec.Struct):
    type: str
    text: str = ""


class _Said(msgspec.Struct):
    content: str | list[_Block]


class _Origin(msgspec.Struct):
    kind: str = "human"


class _Queued(msgspec.Struct, rename={"command_mode": "commandMode", "is_meta": "isMeta"}):
    """Typed while the model was at work, or else a notice from a task or another agent."""

    prompt: str | list[_Block]
    source_uuid: str | None = None
    command_mode: str | None = None
    origin: _Origin | None = None
    is_meta: bool | None = None


class _Line(msgspec.Struct, rename="camel"):
    type: str
    uuid: str
    session_id: str
    timestamp: datetime
    message: _Said
    cwd: str | None = None
    git_branch: str | None = None
    origin: _Origin | None = None
    is_meta: bool | None = None
    is_sidechain: bool | None = None  # between the model and a subagent
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None

    @property
    def is_conversation(self) -> bool:
        if self.type == "user" and self.origin and self.origin.kind != "human":
            return False
        return not (self.is_meta or self.is_sidechain or self.is_compact_summary or self.is_api_error_message)


def read_messages(text: str, problems: list[str]) -> Iterator[Message]:
    """With secrets redacted. A line that cannot be read is added to `problems`."""
    for number, line in enumerate(text.split("\n"), 1):
        try:
            # Not msgspec's reader, which refuses the halves of surrogate pairs that JavaScript writes.
            if line.strip() and (message := _message(json.loads(line))):
                yield message
        except (json.JSONDecodeError, RecursionError):
            problems.append(f"line {number} is cut off, or is not JSON")
        except (msgspec.ValidationError, ValueError) as error:
            problems.append(f"line {number} is not one of Claude Code's messages ({error})")


def kept_text(content: str) -> str:
    content = blank_transcript(content)
    if len(content) <= MAX_MESSAGE_CHARS:
        return content
    return f"{content[: MAX_MESSAGE_CHARS - 100]}\n[the rest was too long to keep]"


def _message(event: Any) -> Message | None:
    line = _line(event)
    if line is None or not line.is_conversation:
        return None
    said = line.message.content
    texts = [said] if isinstance(said, str) else [block.text for block in said if block.type == "text"]
    if line.type == "user":
        texts = [typed for text in texts if (typed := _as_typed(text))]
    content = "\n".join(texts)
    if not content.strip():
        return None
    at = line.timestamp if line.timestamp.tzinfo else line.timestamp.replace(tzinfo=UTC)
    return Message(
        line.uuid, line.session_id, line.type, kept_text(content), at, line.cwd, line.git_branch or None
    )


def _line(event: Any) -> _Line | None:
    match event:
        case {"type": "attachment", "attachment": {"type": "queued_command"} as attachment}:
            queued = msgspec.convert(attachment, _Queued)
            if queued.command_mode not in (None, "prompt", "bash"):
                return None
            as_said = {
                "type": "user",
                "uuid": queued.source_uuid or event.get("uuid"),
                "message": {"content": attachment["prompt"]},
            }
            line = msgspec.convert(event | as_said, _Line)
            return msgspec.structs.replace(line, origin=queued.origin, is_meta=queued.is_meta)
        case dict() if event.get("type") not in ("user", "assistant"):
            return None
    return msgspec.convert(event, _Line)


def _as_typed(text: str) -> str:
    text = _ADDED_CONTEXT.sub("", text).strip()
    if _WHOLLY_INJECTED.match(text):
        return ""
    if text.startswith("<bash-input>"):
        return f"!{_inside(text, 'bash-input')}"
    if text.startswith(("<command-name>", "<command-message>")):
        return f"{_inside(text, 'command-name')} {_inside(text, 'command-args')}".strip()
    return text


def _inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]
