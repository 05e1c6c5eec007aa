"""Who a request is from, and the proof that a form came from one of our pages."""

import hmac
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse
from fastapi.security import HTTPBearer

from codewell.errors import CodewellError, Forbidden
from codewell.service.auth import providers
from codewell.service.auth.access import authenticate, signed_in_as
from codewell.service.core import Core, Session
from codewell.web.html import html_response
from codewell.web.site import NavigationEntry, Site

COOKIE = "codewell_session"

bearer = HTTPBearer(auto_error=False)


@dataclass(frozen=True)
class Visit:
    request: Request
    session: Session
    csrf: str
    navigation: list[NavigationEntry]

    def render(
        self, template: str, *, failure: CodewellError | None = None, **values: object
    ) -> HTMLResponse:
        """With a `failure`, the response has its status, and the template should show it."""
        values |= {"visit": self, "navigation": self.navigation}
        return html_response(self.request, template, failure, **values)


def core_of(request: Request) -> Core:
    core: Core = request.app.state.core
    return core


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def address_of(request: Request) -> str | None:
    return request.client.host if request.client else None


async def token_of(request: Request) -> str | None:
    """The one in the Authorization header."""
    credentials = await bearer(request)
    return credentials.credentials if credentials else None


def sign_in_page(
    request: Request,
    wanted: str,
    failure: CodewellError | None = None,
    *,
    is_news: bool = True,
    code: str = "",
) -> HTMLResponse:
    """A failure that is no news, such as having sent no token, sets the status and is not shown."""
    values = {
        "next": wanted,
        "is_news": is_news,
        "code": code,
        "providers": providers.titles(core_of(request)),
    }
    return html_response(request, "sign_in.html", failure, **values)


def require_same_origin(request: Request) -> None:
    """Browsers send Sec-Fetch-Site over HTTPS and to localhost, and Origin with every POST."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    is_ours = site == "same-origin" if site else not origin or urlsplit(origin).netloc == request.url.netloc
    if not is_ours:
        raise Forbidden("that form was sent from another site; open this page and send it from here")


async def _visit(request: Request) -> Visit:
    core, secret = core_of(request), request.cookies.get(COOKIE)
    if secret:
        caller = await signed_in_as(core, secret)
        csrf = hmac.new(secret.encode(), b"csrf", "sha256").hexdigest()
    else:  # a browser never adds a bearer token by itself, so such a request cannot be forged
        caller, csrf = await authenticate(core, await token_of(request)), ""
    session = request.state.session = Session(core, caller)
    visit = request.state.visit = Visit(
        request, session, csrf, await site_of(request).navigation_for(session)
    )
    if secret and request.method not in ("GET", "HEAD"):
        require_same_origin(request)
        given = request.headers.get("X-CSRF-Token") or (await request.form()).get("csrf")
        if not isinstance(given, str) or not hmac.compare_digest(given.encode(), csrf.encode()):
            raise Forbidden("that form is out of date; go back, reload the page and send it again")
    return visit


SignedIn = Annotated[Visit, Depends(_visit)]
