"""Signing in with a provider, a token or a link; signing a program in; and signing out."""

import re

from fastapi import Request, Response

from codewell.errors import CodewellError, RateLimited, Unauthenticated
from codewell.service.auth import connections
from codewell.service.auth.access import BROWSER_SECONDS, sign_in_by_link, sign_in_by_token, sign_out
from codewell.service.auth.providers import CALLBACK_PATH
from codewell.service.auth.sign_in import AWAY_SECONDS, Departure, arrive, depart
from codewell.web import links
from codewell.web.router import Field, page_router, see_other
from codewell.web.visits import COOKIE, SignedIn, address_of, core_of, require_same_origin, sign_in_page

router = page_router()

TICKET_COOKIE = "codewell_sign_in"
MAX_NEXT_CHARS = 2000  # it must fit in a cookie

_OUR_PATH = re.compile(r"/(?![/\\])[!-~]*")


@router.get("/sign-in")
async def sign_in_form(request: Request, code: str = "", next: str = "/") -> Response:
    """Opening a link does not use it up, since chat programs open links to preview them."""
    return sign_in_page(request, _ours(next), code=code)


@router.post("/sign-in")
async def sign_in(request: Request, token: Field = "", code: Field = "", next: Field = "/") -> Response:
    require_same_origin(request)
    core, address = core_of(request), address_of(request)
    try:
        await core.limiter().count_sign_in(address)
        if code:
            secret = await sign_in_by_link(core, code, address)
        else:
            secret = await sign_in_by_token(core, token.strip(), address)
    except (Unauthenticated, RateLimited) as failure:
        return sign_in_page(request, _ours(next), failure)
    return _signed_in(secret, _ours(next), request.headers.get("Origin", request.url.scheme))


@router.get("/auth/start")
async def go_to_provider(
    request: Request, provider: str = "", next: str = "/", moved: bool = False
) -> Response:
    core, wanted = core_of(request), _ours(next) if len(next) <= MAX_NEXT_CHARS else "/"
    public_url = (core.server_settings.public_url or "").rstrip("/")
    if public_url and not moved:  # the cookie must be set under the name to which the browser comes back
        return see_other(public_url + links.url("/auth/start", provider=provider, next=wanted, moved=1))
    try:
        return _sent_away(await depart(core, provider, wanted), public_url)
    except CodewellError as failure:
        return sign_in_page(request, wanted, failure)


@router.get(CALLBACK_PATH)
async def come_back(request: Request) -> Response:
    core, address = core_of(request), address_of(request)
    public_url = core.server_settings.public_url or ""
    try:
        await core.limiter().count_handshake(address)
        step = await arrive(core, request.cookies.get(TICKET_COOKIE, ""), request.query_params, address)
    except CodewellError as failure:
        return sign_in_page(request, "/", failure)
    if isinstance(step, Departure):
        return _sent_away(step, public_url)
    response = _signed_in(step.secret, step.wanted, public_url)
    response.delete_cookie(TICKET_COOKIE, CALLBACK_PATH)
    return response


@router.get(connections.CONSENT_PATH)
async def ask_for_consent(visit: SignedIn, id: str = "") -> Response:
    return visit.render("consent.html", consent=await connections.consent_for(visit.session, id), id=id)


@router.post(connections.CONSENT_PATH)
async def answer_consent(visit: SignedIn, id: Field = "", answer: Field = "") -> Response:
    """A page takes the browser on, since our policy lets no form lead to another site."""
    back = await connections.decide(visit.session, id, is_allowed=answer == "allow")
    response = visit.render("consent_given.html", back=back)
    response.headers["Cache-Control"] = "no-store"
    return response


@router.post("/sign-out")
async def leave(visit: SignedIn) -> Response:
    await sign_out(visit.session.core, visit.session.caller, visit.request.cookies.get(COOKIE, ""))
    response = see_other("/sign-in")
    response.delete_cookie(COOKIE)
    response.headers["Clear-Site-Data"] = '"cache"'
    return response


def _ours(path: str) -> str:
    return path if _OUR_PATH.fullmatch(path) else "/"


def _signed_in(secret: str, wanted: str, site: str) -> Response:
    response = see_other(wanted)
    # Lax, so that a link from a chat or a pull request opens signed in.
    is_https = site.startswith("https")
    response.set_cookie(COOKIE, secret, BROWSER_SECONDS, secure=is_https, httponly=True, samesite="lax")
    return response


def _sent_away(departure: Departure, site: str) -> Response:
    response, is_https = see_other(departure.url), site.startswith("https")
    response.set_cookie(
        TICKET_COOKIE, departure.ticket, AWAY_SECONDS, path=CALLBACK_PATH, secure=is_https, httponly=True
    )
    return response
