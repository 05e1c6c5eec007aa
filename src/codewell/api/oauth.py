"""The routes by which an MCP client finds out how to sign in, and does so. They are the SDK's own."""

from fastapi import Request
from mcp.server.auth import routes as sdk
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from pydantic import AnyHttpUrl, ConfigDict, TypeAdapter
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from codewell.service.auth.connections import Connections, mcp_address
from codewell.service.core import Core
from codewell.web.visits import address_of

# An issuer is compared as a string, so it must not gain a slash.
_URL = TypeAdapter(AnyHttpUrl, config=ConfigDict(url_preserve_empty_path=True))


def oauth_routes(core: Core) -> list[Route]:
    if not (resource := mcp_address(core)):
        return []
    issuer = _URL.validate_python(resource.removesuffix("/mcp"))
    routes = sdk.create_auth_routes(
        Connections(core, resource),
        issuer,
        client_registration_options=ClientRegistrationOptions(enabled=True),
        revocation_options=RevocationOptions(enabled=True),
    )
    for route in routes:
        if route.path in (sdk.REGISTRATION_PATH, sdk.AUTHORIZATION_PATH):  # they store what a stranger sends
            route.app = _counted(core, route.app)
    return routes + sdk.create_protected_resource_routes(
        AnyHttpUrl(resource), [issuer], resource_name="Codewell"
    )


def challenge(resource: str) -> str:
    return f'Bearer resource_metadata="{sdk.build_resource_metadata_url(AnyHttpUrl(resource))}"'


def _counted(core: Core, app: ASGIApp) -> ASGIApp:
    async def counted(scope: Scope, receive: Receive, send: Send) -> None:
        await core.limiter().count_handshake(address_of(Request(scope)))
        await app(scope, receive, send)

    return counted
