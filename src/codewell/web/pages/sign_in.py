"""Signing in by token or by link, and signing out."""

import re

from fastapi import Request, Response

from codewell.errors import RateLimited, Unauthenticated
from codewell.service.auth.access import BROWSER_SECONDS, sign_in_by_link, sign_in_by_token, sign_out
from codewell.web.html import html_response
from codewell.web.router import Field, page_router, see_other
from codewell.web.visits import COOKIE, SignedIn, address_of, core_of, require_same_origin

router = page_router()


_OUR_PATH = re.compile(r"/(?![/\\])[!-~]*")


@router.get("/sign-in")
async def sign_in_form(request: Request, code: str = "") -> Response:
    """Opening a link does not use it up, since chat programs open links to preview them."""
    return html_response(request, "sign_in.html", next="/", code=code)


@router.post("/sign-in")
async def sign_in(request: Request, token: Field = "", code: Field = "", next: Field = "/") -> Response:
    require_same_origin(request)
    core, wanted = core_of(request), next if _OUR_PATH.fullmatch(next) else "/"
    try:
        await core.limiter().count_sign_in(address_of(request))
        secret = await (sign_in_by_link(core, code) if code else sign_in_by_token(core, token.strip()))
    except (Unauthenticated, RateLimited) as failure:
        return html_response(request, "sign_in.html", failure, next=wanted, is_news=True)
    response = see_other(wanted)
    is_https = request.headers.get("Origin", request.url.scheme).startswith("https")
    # Lax, so that a link from a chat or a pull request opens signed in.
    response.set_cookie(COOKIE, secret, BROWSER_SECONDS, secure=is_https, httponly=True, samesite="lax")
    return response


@router.post("/sign-out")
async def leave(visit: SignedIn) -> Response:
    await sign_out(visit.session.core, visit.request.cookies.get(COOKIE, ""))
    response = see_other("/sign-in")
    response.delete_cookie(COOKIE)
    response.headers["Clear-Site-Data"] = '"cache"'
    return response
