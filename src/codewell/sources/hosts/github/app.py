"""A GitHub App: how one is made from a manifest, and its installations' tokens, which last an hour."""

import threading
import time
from datetime import datetime
from pathlib import Path
from typing import Self
from urllib.parse import quote

import msgspec
from msgspec import Struct

from codewell.errors import Misconfigured, NotFound
from codewell.model.hosts import Owner
from codewell.sources.hosts.rest import Rest

HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
RENEW_WITH_SECONDS_LEFT = 600  # a fetch that has begun should not outlast its token

PERMISSIONS = {"contents": "read", "metadata": "read", "members": "read", "pull_requests": "write"}
EVENTS = "push pull_request repository public organization member membership team team_add".split()  # noqa: SIM905


class Credentials(Struct, frozen=True):
    """As GitHub gives them for a manifest's code."""

    id: int | str
    pem: str
    slug: str = ""
    client_id: str = ""
    client_secret: str = ""
    webhook_secret: str | None = None

    def __repr__(self) -> str:
        return f"Credentials({self.id}, …)"

    @classmethod
    def from_settings(cls, app_id: str, key: str) -> Self:
        """The key is the PEM itself, perhaps on one line with `\\n` in it, or the path of its file."""
        if "PRIVATE KEY" not in key:
            try:
                key = Path(key).expanduser().read_text("utf-8-sig")
            except (OSError, ValueError, RuntimeError):
                raise Misconfigured(
                    "GITHUB_APP_PRIVATE_KEY is neither a PEM key nor a file of one that can be read"
                ) from None
        return cls(app_id, key.strip("\"'").replace("\\n", "\n"))

    @classmethod
    def from_text(cls, text: str) -> Self:
        return msgspec.json.decode(text, type=cls)

    def as_text(self) -> str:
        return msgspec.json.encode(self).decode()


class _Account(Struct):
    id: int
    login: str = ""  # an enterprise has none
    type: str = ""


class _Installation(Struct):
    id: int
    account: _Account | None = None
    suspended_at: str | None = None


class _Token(Struct):
    token: str
    expires_at: datetime


class _Registration(Struct):
    slug: str
    html_url: str


class App:
    """Its calls block; run them in a thread."""

    def __init__(self, api_url: str, credentials: Credentials) -> None:
        self.credentials, self._api_url = credentials, api_url
        self._as_itself = Rest("GitHub", api_url, self._signed_claim, "the GitHub App's key", HEADERS)
        self._installations: dict[str, int] = {}  # by the owner's name, in lower case
        self._tokens: dict[int, _Token] = {}
        self._clients: dict[int, Rest] = {}
        self._renewing = threading.Lock()

    def owners(self) -> list[Owner]:
        """Where it is installed now."""
        pages = self._as_itself.pages("/app/installations", _Installation)
        active = [one for page in pages for one in page if not one.suspended_at]
        accounts = {one.id: one.account for one in active if one.account and one.account.login}
        self._installations = {account.login.lower(): number for number, account in accounts.items()}
        return [Owner(one.id, one.login, one.type == "User") for one in accounts.values()]

    def token_for(self, owner: str) -> str | None:
        """None where it is not installed."""
        installation = self._installation_of(owner)
        return None if installation is None else self._token(installation)

    def rest_for(self, owner: str) -> Rest | None:
        """Each installation has its own rate limit."""
        if (installation := self._installation_of(owner)) is None:
            return None
        if installation not in self._clients:
            self._clients[installation] = Rest(
                "GitHub", self._api_url, lambda: self._token(installation), "the GitHub App's token", HEADERS
            )
        return self._clients[installation]

    def forget_tokens(self) -> None:
        """It may have been installed anew, which ends them."""
        self._installations, self._tokens = {}, {}

    def bot_name(self) -> str:
        return f"{self._as_itself.get('/app', _Registration).slug}[bot]"

    def install_url(self) -> str:
        return f"{self._as_itself.get('/app', _Registration).html_url}/installations/new"

    def _installation_of(self, owner: str) -> int | None:
        if owner.lower() not in self._installations:
            self.owners()
        return self._installations.get(owner.lower())

    def _token(self, installation: int) -> str:
        with self._renewing:
            token = self._tokens.get(installation)
            if not token or token.expires_at.timestamp() - time.time() < RENEW_WITH_SECONDS_LEFT:
                route = f"/app/installations/{installation}/access_tokens"
                try:
                    token = self._tokens[installation] = self._as_itself.send("POST", route, _Token)
                except NotFound:  # it must not pass for a repository that is gone
                    self.forget_tokens()
                    raise Misconfigured("the GitHub App has been uninstalled; install it again") from None
            return token.token

    def _signed_claim(self) -> str:
        import jwt

        now = int(time.time()) - 60  # in case our clock is ahead
        claims = {"iat": now, "exp": now + 540, "iss": str(self.credentials.id)}
        try:
            return jwt.encode(claims, self.credentials.pem, "RS256")
        except (jwt.PyJWTError, ValueError, TypeError, AttributeError):
            raise Misconfigured("GITHUB_APP_PRIVATE_KEY is not an RSA private key in PEM form") from None


def manifest(name: str, address: str, *, webhook: str, created: str, installed: str) -> dict[str, object]:
    """For a server at `address`; the last three are paths on it."""
    return {
        "name": name[:34],  # GitHub's limit
        "url": address,
        "hook_attributes": {"url": address + webhook},
        "redirect_url": address + created,
        "setup_url": address + installed,
        "callback_urls": [f"{address}/auth/callback"],
        "public": False,
        "default_permissions": PERMISSIONS,
        "default_events": EVENTS,
    }


def exchange(api_url: str, code: str) -> Credentials:
    """The code that GitHub sends back, which works once and for an hour."""
    route = f"/app-manifests/{quote(code, safe='')}/conversions"
    return Rest("GitHub", api_url, None, "the code", HEADERS).send("POST", route, Credentials)
