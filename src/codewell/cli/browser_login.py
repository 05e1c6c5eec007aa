"""Gets a token by sending the user to the server's page, which answers to a port of this machine."""

import secrets
import time
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.httpx_client import OAuth2Client

from codewell.errors import Unauthenticated, Unavailable
from codewell.model.access import CLI_CLIENT

WAIT_SECONDS, REQUEST_SECONDS = 600, 30


class _Listener(ThreadingHTTPServer):
    timeout = 0.1
    state = ""
    answer: dict[str, str] | None = None


class _Callback(BaseHTTPRequestHandler):
    server: _Listener

    def do_GET(self) -> None:
        answer = dict(parse_qsl(urlsplit(self.path).query))
        if answer.get("state") != self.server.state:
            return self.send_error(HTTPStatus.NOT_FOUND)
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.end_headers()
        self.wfile.write(b"Codewell has your answer. Close this tab, and go back to the terminal.")
        self.server.answer = answer
        return None

    def log_message(self, format: str, *args: object) -> None:
        """Its lines would hold the code."""


def token_from_browser(site: str, show: Callable[[str], None]) -> str:
    """`show` is given the address that the user must open."""
    try:
        endpoints = _endpoints(site)
        with _Listener(("127.0.0.1", 0), _Callback) as listener, _client(listener.server_port) as client:
            verifier = secrets.token_urlsafe(48)
            url, listener.state = client.create_authorization_url(
                endpoints["authorization_endpoint"], code_verifier=verifier
            )
            show(url)
            given = client.fetch_token(
                endpoints["token_endpoint"], code=_code(listener), code_verifier=verifier
            )
            return str(given["access_token"])
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise Unavailable(f"cannot reach {site} ({error})") from error
    except AuthlibBaseError as error:
        raise Unauthenticated(f"{site} gave no token: {error.description or error.error}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise Unavailable(f"the answer from {site} was not Codewell's; check the address") from error


def revoke(site: str, token: str) -> bool:
    """Whether the server took it. It ignores a token that `login` was given and did not get itself."""
    try:
        form = {"token": token, "client_id": CLI_CLIENT}
        return httpx2.post(f"{site}/revoke", data=form, timeout=REQUEST_SECONDS).status_code < 500
    except httpx2.HTTPError:
        return False


def _client(port: int) -> OAuth2Client:
    callback = f"http://127.0.0.1:{port}/callback"
    return OAuth2Client(
        CLI_CLIENT, redirect_uri=callback, code_challenge_method="S256", timeout=REQUEST_SECONDS
    )


def _endpoints(site: str) -> dict[str, str]:
    response = httpx2.get(f"{site}/.well-known/oauth-authorization-server", timeout=REQUEST_SECONDS)
    if response.status_code == HTTPStatus.NOT_FOUND:
        raise Unavailable(
            f"{site} does not sign programs in, which takes an https address in its CODEWELL_PUBLIC_URL; "
            "give a token with --with-token"
        )
    described: dict[str, str] = response.raise_for_status().json()
    if described["issuer"].lower() != site:  # or it could pass another server's sign-in off as its own
        raise Unavailable(f"that server calls itself {described['issuer']}; log in with that address")
    return described


def _code(listener: _Listener) -> str:
    deadline = time.monotonic() + WAIT_SECONDS
    while listener.answer is None:
        if time.monotonic() > deadline:
            raise Unauthenticated(
                "no answer came from the browser; on a machine without one, use --with-token"
            )
        listener.handle_request()
    if "code" not in listener.answer:
        raise Unauthenticated(f"you were not signed in ({listener.answer.get('error', 'no reason')[:80]})")
    return listener.answer["code"]
