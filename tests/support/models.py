"""A loopback stand-in for the model providers, in the streaming formats that their references give."""

import json
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

from tests.support.loopback import LoopbackServer

KEYS = {name: f"{name}-key-0123456789" for name in ("anthropic", "google", "openai", "xai")}
MODELS = {
    "anthropic": "claude-sonnet-5-5",
    "google": "gemini-3.5-flash-lite",
    "openai": "gpt-6.1-sol",
    "xai": "grok-4",
}
INPUT_TOKENS, OUTPUT_TOKENS = 100, 7


class Call:
    def __init__(self, name, /, **arguments):
        self.name, self.arguments = name, arguments


@dataclass
class Hold:
    """Says its first word, and the rest once it is released."""

    text: str
    released: threading.Event = field(default_factory=threading.Event)


class Cut(str):
    """Its stream ends cleanly after the first word, as when a proxy gives up."""


@dataclass
class Asked:
    path: str
    key: str
    body: dict

    @property
    def text(self):
        return json.dumps(self.body, ensure_ascii=False)

    @property
    def tools(self):
        return {tool["function"]["name"] for tool in self.body.get("tools", [])}

    @property
    def last(self):
        return self.body["messages"][-1]["content"]


class ModelServer(LoopbackServer):
    """Each request takes the next step of the script: a text, `Call`, `Hold` or `Cut`, or a failing status."""

    def __init__(self):
        super().__init__(_Handler)
        self.script, self.asked = deque(), []

    def will(self, *steps):
        self.script.extend(steps)

    @property
    def environment(self):
        return {
            **{f"{name.upper()}_API_KEY": key for name, key in KEYS.items()},
            "ANTHROPIC_BASE_URL": f"{self.url}/anthropic",
            "GOOGLE_GEMINI_BASE_URL": f"{self.url}/google",
            "OPENAI_BASE_URL": f"{self.url}/openai/v1",
            "XAI_BASE_URL": f"{self.url}/xai/v1",
            "CODEWELL_COMPATIBLE_BASE_URL": f"{self.url}/own/v1",
            "CODEWELL_AGENT_MODEL": "openai-compatible:small",
            "CODEWELL_AGENT_RETRIES": "0",
        }


def _words(step):
    first, space, rest = (step.text if isinstance(step, Hold) else step).partition(" ")
    yield first + space
    if isinstance(step, Hold):
        step.released.wait(60)
    yield rest


def _anthropic(step, model, call_id):
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": 1}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": model, "content": []}
    yield {"type": "message_start", "message": message | {"stop_reason": None, "usage": usage}}
    if is_call := isinstance(step, Call):
        block = {"type": "tool_use", "id": call_id, "name": step.name, "input": {}}
        deltas = [{"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}]
    else:
        block, deltas = (
            {"type": "text", "text": ""},
            ({"type": "text_delta", "text": w} for w in _words(step)),
        )
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield from ({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas)
    yield {"type": "content_block_stop", "index": 0}
    stop = {"stop_reason": "tool_use" if is_call else "end_turn", "stop_sequence": None}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": OUTPUT_TOKENS}}
    yield {"type": "message_stop"}


def _google(step, model, _call_id):
    is_call = isinstance(step, Call)
    parts = (
        [{"functionCall": {"name": step.name, "args": step.arguments}}]
        if is_call
        else [{"text": w} for w in _words(step)]
    )
    usage = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS}
    for part in parts:
        candidate = {"content": {"role": "model", "parts": [part]}, "index": 0}
        candidate |= {"finishReason": "STOP"} if part is parts[-1] else {}
        yield {"candidates": [candidate], "usageMetadata": usage, "modelVersion": model, "responseId": "r1"}


def _responses(step, model, call_id):
    response = {"id": "resp_1", "object": "response", "created_at": int(time.time()), "model": model}
    yield {"type": "response.created", "response": response | {"status": "in_progress", "output": []}}
    place = {"item_id": f"item_{call_id}", "output_index": 0}
    if isinstance(step, Call):
        item = {"type": "function_call", "id": place["item_id"], "call_id": call_id, "name": step.name}
        yield {"type": "response.output_item.added", "output_index": 0, "item": item | {"arguments": ""}}
        item |= {"arguments": json.dumps(step.arguments)}
        yield {"type": "response.function_call_arguments.delta", **place, "delta": item["arguments"]}
    else:
        item = {"type": "message", "id": place["item_id"], "role": "assistant"}
        yield {"type": "response.output_item.added", "output_index": 0, "item": item | {"content": []}}
        for word in _words(step):
            yield {
                "type": "response.output_text.delta",
                **place,
                "content_index": 0,
                "delta": word,
                "logprobs": [],
            }
        item |= {"content": [{"type": "output_text", "text": step, "annotations": []}]}
    yield {"type": "response.output_item.done", "output_index": 0, "item": item | {"status": "completed"}}
    usage = {
        "input_tokens": INPUT_TOKENS,
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    usage |= {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
    yield {
        "type": "response.completed",
        "response": response | {"status": "completed", "output": [item], "usage": usage},
    }


_CHAT_USAGE = {
    "prompt_tokens": INPUT_TOKENS,
    "completion_tokens": OUTPUT_TOKENS,
    "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
}


def _chat_call(step, call_id):
    function = {"name": step.name, "arguments": json.dumps(step.arguments)}
    return {"tool_calls": [{"index": 0, "id": call_id, "type": "function", "function": function}]}


def _chat(step, model, call_id):
    chunk = {
        "id": "chatcmpl-1",
        "object": "chat.completion.chunk",
        "created": int(time.time()),
        "model": model,
    }
    is_call = isinstance(step, Call)
    for delta in [_chat_call(step, call_id)] if is_call else ({"content": word} for word in _words(step)):
        yield chunk | {
            "choices": [{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": None}]
        }
    yield chunk | {
        "choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if is_call else "stop"}]
    }
    yield chunk | {"choices": [], "usage": _CHAT_USAGE}


def _whole_chat(step, model, call_id):
    is_call = isinstance(step, Call)
    message = {"role": "assistant", "content": None} | (
        _chat_call(step, call_id) if is_call else {"content": step}
    )
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if is_call else "stop"}
    head = {"id": "chatcmpl-1", "object": "chat.completion", "created": int(time.time()), "model": model}
    return head | {"choices": [choice], "usage": _CHAT_USAGE}


_FORMATS = {
    "/anthropic/v1/messages": _anthropic,
    "/google/v1beta/models/": _google,
    "/openai/v1/responses": _responses,
    "/xai/v1/chat/completions": _chat,
    "/own/v1/chat/completions": _chat,
}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, headers = self.server, self.headers
        body = json.loads(self.rfile.read(int(headers["Content-Length"])))
        key = (
            headers["x-api-key"]
            or headers["x-goog-api-key"]
            or headers["Authorization"].removeprefix("Bearer ")
        )
        events = next((events for path, events in _FORMATS.items() if self.path.startswith(path)), None)
        if not events:
            return self._refuse(404, "Unknown request URL")
        server.asked.append(Asked(self.path, key, body))
        if key != KEYS.get(self.path.split("/")[1], key):
            return self._refuse(401, f"Incorrect API key provided: {key}")
        step = server.script.popleft() if server.script else 400
        if isinstance(step, int):
            return self._refuse(step, "Not now")
        given = step, body.get("model", "gemini"), f"call_{len(server.asked)}"
        if events is _chat and not body.get("stream"):
            return self._answer(200, _whole_chat(*given))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for number, event in enumerate(events(*given)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            event |= {"sequence_number": number} if events is _responses else {}
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            if isinstance(step, Cut) and json.dumps(next(_words(step))) in json.dumps(event):
                return None
        return self.wfile.write(b"data: [DONE]\n\n" if events is _chat else b"")

    def _refuse(self, status, message):
        self._answer(
            status, {"type": "error", "error": {"code": status, "type": "error", "message": message}}
        )

    def _answer(self, status, body):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After", "9" if status == 429 else "0")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
