"""The routes by which an MCP client finds out how to sign in, and does so. They are the SDK's own."""

from functools import partial
from urllib.parse import parse_qsl, urlsplit

from fastapi import Request, Response
from mcp.server.auth import routes as sdk
from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.handlers.metadata import MetadataHandler
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from pydantic import AnyHttpUrl, ConfigDict, TypeAdapter
from starlette.routing import Route, request_response
from starlette.types import ASGIApp, Receive, Scope, Send

from codewell.errors import InvalidInput
from codewell.service.auth.connections import Connections, mcp_address
from codewell.service.core import Core
from codewell.web.visits import address_of

# An issuer is compared as a string, so it must not gain a slash.
_URL = TypeAdapter(AnyHttpUrl, config=ConfigDict(url_preserve_empty_path=True))


def oauth_routes(core: Core) -> list[Route]:
    if not (resource := mcp_address(core)):
        return []
    issuer = _URL.validate_python(resource.removesuffix("/mcp"))
    offered = None, ClientRegistrationOptions(enabled=True), RevocationOptions(enabled=True)
    connections = Connections(core, resource)
    routes = sdk.create_auth_routes(connections, issuer, *offered)
    metadata = sdk.build_metadata(issuer, *offered)
    metadata.authorization_response_iss_parameter_supported = True
    for route in routes:
        if route.path == "/.well-known/oauth-authorization-server":
            route.app = sdk.cors_middleware(MetadataHandler(metadata).handle, ["GET", "OPTIONS"])
        if route.path == sdk.AUTHORIZATION_PATH:
            route.app = request_response(partial(_authorize, connections))
        if route.path in (sdk.REGISTRATION_PATH, sdk.AUTHORIZATION_PATH):  # they store what a stranger sends
            route.app = _counted(core, route.app)
    return routes + sdk.create_protected_resource_routes(
        AnyHttpUrl(resource), [issuer], resource_name="Codewell"
    )


def challenge(resource: str) -> str:
    return f'Bearer resource_metadata="{sdk.build_resource_metadata_url(AnyHttpUrl(resource))}"'


async def _authorize(connections: Connections, request: Request) -> Response:
    """The SDK would send the browser on with an error, to an address that anyone may have registered."""
    response = await AuthorizationHandler(connections).handle(request)
    sent_on = dict(parse_qsl(urlsplit(response.headers.get("Location", "")).query))
    if "error" in sent_on:
        why = f"{sent_on['error']}: {sent_on.get('error_description', '')}"
        raise InvalidInput(f"the program's request was refused ({why[:300]})")
    return response


def _counted(core: Core, app: ASGIApp) -> ASGIApp:
    async def counted(scope: Scope, receive: Receive, send: Send) -> None:
        await core.limiter().count_handshake(address_of(Request(scope)))
        await app(scope, receive, send)

    return counted
