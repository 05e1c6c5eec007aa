"""Signing a program in: an MCP client, or the CLI. This server is their OAuth authorization server.

The SDK's routes check each request, and its PKCE proof, and then call `Connections`. A connection is a token
that hangs from whoever agreed to it, so it never outranks them, and they revoke it as they would any other.
"""

import time
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    RegistrationError,
    TokenError,
    construct_redirect_uri,
)
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from msgspec.structs import replace
from pydantic import AnyHttpUrl, AnyUrl, BaseModel, ValidationError
from sqlalchemy import Connection

from codewell.errors import InvalidInput, Unauthenticated, Unavailable
from codewell.model.access import CLI_CLIENT
from codewell.model.people import Event, Token
from codewell.model.tokens import TokenRequest
from codewell.service.auth.access import caller_of, issue
from codewell.service.auth.tokens import PREFIX, mint, store
from codewell.service.callers import token_digest
from codewell.service.core import Core, Session
from codewell.store import audit, oauth_clients, sign_ins, tokens
from codewell.store.sign_ins import SignIn

CONSENT_PATH = "/consent"
CONSENT_SECONDS, CODE_SECONDS, ACCESS_SECONDS = 30 * 60, 120, 3600
CONNECTION_DAYS = 90  # an MCP client's start again with each refresh
RACE_SECONDS = 60  # two windows of one client may both refresh; a later repeat means a copy is about
MAX_REQUEST_CHARS = 8000

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_UNSAFE_SCHEMES = ("javascript", "data", "vbscript", "file", "blob", "about", "ftp", "ws", "wss")


class Client(OAuthClientInformationFull):
    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        """A program on someone's own machine listens on whichever port is free (RFC 8252)."""
        registered = [_without_port(one) for one in self.redirect_uris or ()]
        if redirect_uri and redirect_uri.host in _LOOPBACK and _without_port(redirect_uri) in registered:
            return redirect_uri
        return super().validate_redirect_uri(redirect_uri)


_CLI = Client(
    client_id=CLI_CLIENT,
    client_name="codewell login",
    redirect_uris=[AnyUrl("http://127.0.0.1/callback")],
    token_endpoint_auth_method="none",
    grant_types=["authorization_code"],
)


class _Asked(BaseModel):
    client_id: str
    name: str
    params: AuthorizationParams


@dataclass(frozen=True)
class Consent:
    """What someone is asked to agree to."""

    program: str  # as it calls itself
    is_cli: bool
    goes_to: str  # who gets the answer
    is_on_their_machine: bool


def mcp_address(core: Core) -> str | None:
    """None unless programs can be signed in, which takes a public address on HTTPS or on loopback."""
    url = _normal(core.server_settings.public_url or "")
    return f"{url}/mcp" if url and _is_safe(AnyUrl(url)) else None


async def consent_for(session: Session, request_id: str) -> Consent:
    asked = _waiting(await session.core.database.read(sign_ins.find, "consent", token_digest(request_id)))
    back = asked.params.redirect_uri
    is_web = back.scheme in ("http", "https")
    goes_to = (back.host or "") if is_web else str(back)[:200]  # some schemes open a site in a browser
    return Consent(asked.name, asked.client_id == CLI_CLIENT, goes_to, not is_web or back.host in _LOOPBACK)


async def decide(session: Session, request_id: str, *, is_allowed: bool) -> str:
    """Where the browser takes the answer."""
    database = session.core.database
    asked = _waiting(await database.write(sign_ins.take, "consent", token_digest(request_id)))
    answer = {"error": "access_denied"}
    if is_allowed and session.caller.credential:
        agreed = SignIn(session.caller.credential, asked.model_dump_json())
        answer = {"code": await database.write(issue, "code", agreed, CODE_SECONDS)}
    issuer = _normal(session.core.server_settings.public_url or "")  # RFC 9207
    return construct_redirect_uri(
        str(asked.params.redirect_uri), **answer, state=asked.params.state, iss=issuer
    )


class Connections(OAuthAuthorizationServerProvider[AuthorizationCode, RefreshToken, AccessToken]):
    def __init__(self, core: Core, audience: str) -> None:
        self._core, self._database, self._audience = core, core.database, audience

    async def get_client(self, client_id: str) -> Client | None:
        if client_id == CLI_CLIENT:
            return _CLI
        found = await self._database.read(oauth_clients.find, client_id) if client_id.isprintable() else None
        return Client.model_validate_json(found) if found else None

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        if not all(map(_is_safe, client_info.redirect_uris or ())):
            raise RegistrationError(
                "invalid_redirect_uri", "use https, loopback, or a scheme of the program's own"
            )
        if len(registration := client_info.model_dump_json()) > MAX_REQUEST_CHARS:
            raise RegistrationError("invalid_client_metadata", f"it is over {MAX_REQUEST_CHARS} characters")
        await self._database.write_durably(oauth_clients.add, client_info.client_id, registration)

    async def authorize(self, client: OAuthClientInformationFull, params: AuthorizationParams) -> str:
        site = self._audience.removesuffix("/mcp")
        if params.resource and _normal(params.resource) not in (self._audience, site):
            raise AuthorizeError("invalid_target", f"this server issues tokens for {self._audience} alone")
        name = "".join(filter(str.isprintable, client.client_name or "")).strip()[:80] or "An unnamed program"
        asked = _Asked(client_id=client.client_id, name=name, params=params).model_dump_json()
        if len(asked) > MAX_REQUEST_CHARS:
            raise AuthorizeError("invalid_request", f"it is over {MAX_REQUEST_CHARS} characters")
        request_id = await self._database.write(issue, "consent", SignIn("", asked), CONSENT_SECONDS)
        return f"{site}{CONSENT_PATH}?id={request_id}"

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> AuthorizationCode | None:
        """A code has one try, whatever comes of it."""
        if not (
            agreed := await self._database.write(sign_ins.take, "code", token_digest(authorization_code))
        ):
            return None
        asked = _waiting(agreed)
        return _Code(
            **asked.params.model_dump(exclude={"state", "scopes"}),
            code=authorization_code,
            scopes=asked.params.scopes or [],
            expires_at=time.time() + CODE_SECONDS,
            client_id=asked.client_id,
            subject=agreed.credential,
            name=asked.name,
        )

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: AuthorizationCode
    ) -> OAuthToken:
        assert isinstance(authorization_code, _Code) and authorization_code.subject
        try:
            caller = await caller_of(self._core, authorization_code.subject)
        except Unauthenticated as refusal:
            raise TokenError("invalid_grant", str(refusal)) from None
        is_cli = client.client_id == CLI_CLIENT
        secret, token = mint(TokenRequest(caller.id, caller.role.value, days=CONNECTION_DAYS))
        token = replace(
            token,
            parent=authorization_code.subject,
            label=authorization_code.name,
            client_id=client.client_id,
            audience=None if is_cli else self._audience,
        )
        connected = Event(caller.id, "connected", caller.id, f"{token.id} ({token.label})")
        await self._database.write_durably(store, token, connected)
        if is_cli:  # many commands run at once, and could not share a refresh token
            return OAuthToken(access_token=secret, expires_in=CONNECTION_DAYS * 86_400)
        return await self._database.write_durably(_renew, token)

    async def load_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: str
    ) -> RefreshToken | None:
        digest = token_digest(refresh_token)
        if token := await self._database.read(_connection_of, "refresh", digest):
            scopes = (client.scope or "").split()  # they mean nothing here, but a client may repeat its own
            return RefreshToken(
                token=refresh_token, client_id=token.client_id or "", scopes=scopes, subject=token.digest
            )
        await self._database.write_durably(_end_if_copied, digest)
        return None

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        try:
            with suppress(Unavailable):  # an outage ends no connection, and each use is checked again
                await caller_of(self._core, refresh_token.subject or "", self._audience)
        except Unauthenticated as refusal:
            raise TokenError("invalid_grant", str(refusal)) from None
        if not (renewed := await self._database.write_durably(_rotate, token_digest(refresh_token.token))):
            raise TokenError("invalid_grant", "the refresh token has been used")
        return renewed

    async def load_access_token(self, token: str) -> AccessToken | None:
        """Only to revoke it: `access.authenticate` checks one that is used."""
        digest, read = token_digest(token), self._database.read
        found = await read(_connection_of, "access", digest) or await read(tokens.find, digest)
        if not found or not found.client_id:
            return None
        return AccessToken(token=token, client_id=found.client_id, scopes=[], subject=found.digest)

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        await self._database.write_durably(_end, token.subject or "", "the program signed out")


class _Code(AuthorizationCode):
    name: str


def _waiting(found: SignIn | None) -> _Asked:
    if not found:
        raise InvalidInput("that request has been answered, or has expired; connect again from the program")
    return _Asked.model_validate_json(found.details or "")


def _connection_of(connection: Connection, kind: sign_ins.Kind, digest: str) -> Token | None:
    found = sign_ins.find(connection, kind, digest)
    return tokens.find(connection, found.credential) if found else None


def _renew(connection: Connection, token: Token) -> OAuthToken:
    lasts, theirs = CONNECTION_DAYS * 86_400, SignIn(token.digest)
    tokens.change(connection, token.id, expires_at=time.time() + lasts)
    return OAuthToken(
        access_token=issue(connection, "access", theirs, ACCESS_SECONDS, PREFIX),
        refresh_token=issue(connection, "refresh", theirs, lasts, PREFIX),
        expires_in=ACCESS_SECONDS,
    )


def _rotate(connection: Connection, digest: str) -> OAuthToken | None:
    taken = sign_ins.take(connection, "refresh", digest)
    if not taken or not (token := tokens.find(connection, taken.credential)):
        return None
    sign_ins.add(connection, "spent", digest, SignIn(token.digest, str(time.time())), 7 * 86_400)
    return _renew(connection, token)


def _end_if_copied(connection: Connection, digest: str) -> None:
    spent = sign_ins.find(connection, "spent", digest)
    if spent and time.time() - float(spent.details or 0) >= RACE_SECONDS:
        _end(connection, spent.credential, "a refresh token was used twice")


def _end(connection: Connection, digest: str, why: str) -> None:
    if (token := tokens.find(connection, digest)) and token.state == "active":
        tokens.revoke(connection, [token.id])
        audit.add(
            connection, Event(None, "token revoked", token.user_id, f"{token.id} ({token.label}): {why}")
        )


def _normal(url: str) -> str | None:
    try:
        return str(AnyHttpUrl(url)).rstrip("/")
    except ValidationError:
        return None


def _is_safe(url: AnyUrl) -> bool:
    return url.host in _LOOPBACK if url.scheme == "http" else url.scheme not in _UNSAFE_SCHEMES


def _without_port(url: AnyUrl) -> str:
    return urlsplit(str(url))._replace(netloc=url.host or "").geturl()
