"""OpenAI's embeddings API, or any server that speaks it.

Servers differ in how many inputs they take and how long each may be, and none says so beforehand. So a
refused batch is halved, and a refused text is cut shorter, until the server takes it.
"""

import logging
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import parse_qsl

import numpy as np

from codewell.embeddings.base import Vectors, unit_length
from codewell.errors import EmbedderError
from codewell.settings import Settings

if TYPE_CHECKING:
    from httpx2 import Response
    from openai import OpenAI

OPENAI_URL = "https://api.openai.com/v1"
# The API takes 8,192 tokens an input and 300,000 a request. A token is at least a byte, so counting
# bytes keeps us inside both without a tokenizer.
MAX_INPUT_BYTES, MAX_REQUEST_BYTES = 8000, 290_000
MIN_CUT_CHARS = 32  # a shorter text was not refused for its length

_NO_QUOTA = re.compile(r'"(insufficient_quota|billing_not_active)"')
_BAD_INPUT = re.compile(r"too large|context length|NaN")  # llama.cpp and Ollama say so with a 500
_TOO_MANY = re.compile(r"allowed batch size|in one batch")  # TEI and Gemini; only spares later refusals

log = logging.getLogger("codewell")


class _Patience(NamedTuple):
    retries: int  # the SDK backs off between them, and honours Retry-After
    seconds: float


_IN_BACKGROUND, _WHILE_WAITING = _Patience(5, 120), _Patience(0, 5)


class _Refused(EmbedderError):
    """The same request would be refused again, but a smaller one may not be."""

    def __init__(self, message: str, *, is_too_many: bool = False) -> None:
        super().__init__(message)
        self.is_too_many = is_too_many


class OpenAIEmbedder:
    batch_size = 128
    reads_code = True

    def __init__(self, model: str, settings: Settings) -> None:
        self._model = model
        self._key = settings.openai_api_key
        url, _, query = (settings.openai_base_url or OPENAI_URL).partition("?")
        self._url = url.rstrip("/").removesuffix("/embeddings")  # Azure's portal shows the whole address
        self._query = dict(parse_qsl(query))
        self._endpoint = self._url.partition("://")[2].rpartition("@")[2]  # without credentials
        self._inputs_at_once = self.batch_size
        self.identity = f"openai:{model}@{self._endpoint}#{MAX_INPUT_BYTES}"

    def problem(self) -> str | None:
        if self._url == OPENAI_URL and not self._key:
            return "OPENAI_API_KEY is not set; set it, or unset CODEWELL_EMBEDDINGS to use the local model"
        return None

    def embed(self, texts: Sequence[str], *, sparing: bool = False) -> Vectors:
        return np.concatenate([self._embed_batch(batch) for batch in self._batches(texts)])

    def embed_query(self, text: str) -> Vectors:
        return self._embed_start_of(_fitted(text), _WHILE_WAITING)

    def _batches(self, texts: Sequence[str]) -> Iterator[list[str]]:
        batch: list[str] = []
        size = 0
        for text in map(_fitted, texts):
            own_size = len(text.encode())
            if size + own_size > MAX_REQUEST_BYTES or len(batch) >= self._inputs_at_once:
                yield batch
                batch, size = [], 0
            batch.append(text)
            size += own_size
        yield batch

    def _embed_batch(self, texts: list[str]) -> Vectors:
        if len(texts) == 1:
            return self._embed_alone(texts[0])[None]
        try:
            return self._request(texts, _IN_BACKGROUND)
        except _Refused as refusal:
            is_too_many = refusal.is_too_many
        half = (len(texts) + 1) // 2
        if is_too_many:
            self._inputs_at_once = min(self._inputs_at_once, half)
        # By length, so that those which are too long do not spoil both halves.
        order = np.argsort([len(text) for text in texts], kind="stable")
        halves = [self._embed_batch([texts[n] for n in part]) for part in (order[:half], order[half:])]
        vectors: Vectors = np.concatenate(halves)[order.argsort()]
        return vectors

    def _embed_alone(self, text: str) -> Vectors:
        try:
            return self._embed_start_of(text, _IN_BACKGROUND)
        except _Refused as refusal:
            # If it refuses this too, the fault is not the text's.
            probe = self._request(["probe"], _IN_BACKGROUND)
            log.warning("one text will be found by its words alone: %s", refusal)
            return np.zeros(probe.shape[1], np.float32)

    def _embed_start_of(self, text: str, patience: _Patience) -> Vectors:
        while True:
            try:
                vector: Vectors = self._request([text], patience)[0]
                return vector
            except _Refused:
                if len(text) <= MIN_CUT_CHARS:
                    raise
                text = text[: len(text) * 2 // 3]

    @cached_property
    def _client(self) -> "OpenAI":
        from openai import AzureOpenAI, DefaultHttpx2Client, OpenAI

        if problem := self.problem():
            raise EmbedderError(problem)
        key, http = self._key or "unused", DefaultHttpx2Client(event_hooks={"response": [_spare_retries]})
        if "/deployments/" in self._url and (version := self._query.get("api-version")):
            return AzureOpenAI(api_key=key, base_url=self._url, api_version=version, http_client=http)
        return OpenAI(api_key=key, base_url=self._url, default_query=self._query, http_client=http)

    def _request(self, texts: list[str], patience: _Patience) -> Vectors:
        import openai

        client = self._client.with_options(max_retries=patience.retries, timeout=patience.seconds)
        try:
            answer = client.embeddings.create(model=self._model, input=texts)
            items = sorted(answer.data, key=lambda item: item.index or 0)  # Gemini leaves out a 0
            vectors = np.array([item.embedding for item in items], np.float32)
        except openai.APIStatusError as error:
            raise self._failure(error.response) from None
        except openai.APIConnectionError as error:
            raise EmbedderError(f"cannot reach {self._endpoint}; check OPENAI_BASE_URL") from error
        except (openai.APIError, ValueError, TypeError, AttributeError) as error:
            raise EmbedderError(f"{self._endpoint} sent no embeddings; check OPENAI_BASE_URL") from error
        if vectors.ndim != 2 or len(vectors) != len(texts):
            raise EmbedderError(f"{self._endpoint} did not send one vector for each text")
        if not np.isfinite(vectors).all():
            raise _Refused(f"{self._endpoint} sent a vector that is not finite")
        return unit_length(vectors)

    def _failure(self, response: "Response") -> EmbedderError:
        """The body is not passed on: it can quote the key or another user's code."""
        status = response.status_code
        answered = f"{self._endpoint} answered {status}"
        if _is_out_of_quota(response):
            return EmbedderError(f"{answered}: the account's quota is used up; add credit or raise its limit")
        if _is_refusal(response):
            message = f"{answered}; if it does to every text, check OPENAI_API_KEY and the model's name"
            return _Refused(message, is_too_many=bool(_TOO_MANY.search(response.text)))
        if status in (401, 403):
            return EmbedderError(f"{answered}; check OPENAI_API_KEY")
        if status == 404 and "/deployments/" in self._url:
            return EmbedderError(f"{answered}; check the deployment and ?api-version= in OPENAI_BASE_URL")
        if status == 404:
            return EmbedderError(f"{answered}; check that it has the model {self._model}")
        return EmbedderError(f"{answered}; it will be tried again")


def _fitted(text: str) -> str:
    return text.strip().encode()[:MAX_INPUT_BYTES].decode(errors="ignore") or "."  # an empty one is refused


def _is_out_of_quota(response: "Response") -> bool:
    return response.status_code == 429 and bool(_NO_QUOTA.search(response.text))


def _is_refusal(response: "Response") -> bool:
    status = response.status_code
    return status in (400, 413, 422) or (status == 500 and bool(_BAD_INPUT.search(response.text)))


def _spare_retries(response: "Response") -> None:
    """The SDK retries every 429 and 500 that does not carry this header."""
    if response.is_error:
        response.read()
        if _is_out_of_quota(response) or _is_refusal(response):
            response.headers["x-should-retry"] = "false"
