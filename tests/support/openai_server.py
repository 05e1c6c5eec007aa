"""A loopback stand-in for OpenAI's embeddings endpoint, with the limits that its reference states."""

import base64
import json
import re
import zlib
from http.server import BaseHTTPRequestHandler

import numpy as np

from tests.support.loopback import LoopbackServer

KEY = "sk-test-key"


class OpenAIServer(LoopbackServer):
    """A vector is a hashed bag of words. `fail(n)` may give a status to answer the nth request with."""

    def __init__(self):
        super().__init__(_Handler)
        self.dimensions = 1536
        self.fail = lambda _request_number: None
        self.requests = 0
        # What other servers of this API do differently.
        self.path, self.key_header = "/v1/embeddings", ("Authorization", f"Bearer {KEY}")
        self.refuse = lambda _inputs: None  # or a status and a body
        self.omits_zeros = False
        self.embedded = []  # every input that got a vector

    @property
    def environment(self):
        url = f"{self.url}/v1"
        return {"CODEWELL_EMBEDDINGS": "openai", "OPENAI_BASE_URL": url, "OPENAI_API_KEY": KEY}

    def vector(self, text):
        vector = np.full(self.dimensions, 0.01, "<f4")
        for word in re.findall(r"[a-z]+", text.lower()):
            vector[zlib.crc32(word.encode()) % self.dimensions] += 1
        return vector / np.linalg.norm(vector)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests += 1
        inputs = request["input"]
        tokens = [len(text.encode()) for text in inputs]  # the worst case: a token for each byte
        if self.path != server.path:
            return self._refuse(404, "Unknown request URL")
        if self.headers[server.key_header[0]] != server.key_header[1]:
            return self._refuse(401, f"Incorrect API key provided: {self.headers['Authorization']}")
        if status := server.fail(server.requests):
            return self._refuse(status, "Try again later")
        if refusal := server.refuse(inputs):
            return self._answer(*refusal)
        if len(inputs) > 2048 or sum(tokens) > 300_000 or max(tokens) > 8192 or not min(tokens):
            return self._refuse(400, "Invalid input")
        server.embedded += inputs
        as_base64 = request.get("encoding_format") == "base64"
        vectors = map(server.vector, inputs)
        encoded = (base64.b64encode(v.tobytes()).decode() if as_base64 else v.tolist() for v in vectors)
        data = [{"object": "embedding", "index": n, "embedding": e} for n, e in enumerate(encoded)]
        if server.omits_zeros:
            del data[0]["index"]
        usage = {"prompt_tokens": sum(tokens), "total_tokens": sum(tokens)}
        return self._answer(200, {"object": "list", "data": data, "model": request["model"], "usage": usage})

    def _refuse(self, status, message):
        self._answer(status, {"error": {"message": message, "type": "error", "param": None, "code": None}})

    def _answer(self, status, body):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
