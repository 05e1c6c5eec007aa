"""What every page gets: security headers, and failures shown as pages."""

import logging
from collections.abc import Callable, Coroutine
from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException

from codewell.errors import CodewellError, InvalidInput, Unauthenticated, explain
from codewell.web.html import Labels, html_response
from codewell.web.visits import COOKIE, Visit, sign_in_page


def policy(forms_to: str = "") -> str:
    """`forms_to` is another site to which this page's forms may be sent."""
    return (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        f"base-uri 'none'; frame-ancestors 'none'; form-action 'self' {forms_to}".rstrip()
    )


_HEADERS = {
    "Content-Security-Policy": policy(),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}

Field = Annotated[str, Form()]

log = logging.getLogger("codewell")


def page_router(fields: Labels | None = None) -> APIRouter:
    """`fields` has the labels of these pages' forms, for failures to use."""

    async def use_labels(request: Request) -> None:
        request.state.labels = fields or {}

    return APIRouter(route_class=_PageRoute, include_in_schema=False, dependencies=[Depends(use_labels)])


def see_other(url: str) -> RedirectResponse:
    return RedirectResponse(url, status_code=303)


class _PageRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_page(request: Request) -> Response:
            try:
                response = await handle(request)
            except RequestValidationError as error:
                problems = (f"{e['loc'][-1]}: {e['msg']}" for e in error.errors()[:5])
                response = _failure_page(request, InvalidInput("; ".join(problems)))
            except HTTPException as error:
                if error.status_code != HTTPStatus.BAD_REQUEST:
                    raise
                response = _failure_page(request, InvalidInput(f"the form could not be read: {error.detail}"))
            except Exception as error:
                if not isinstance(error, CodewellError):
                    log.exception("the page %s failed", self.path)
                response = _failure_page(request, explain(error))
            for name, value in _HEADERS.items():
                response.headers.setdefault(name, value)
            return response

        return handle_page


def _failure_page(request: Request, failure: CodewellError) -> Response:
    if isinstance(failure, Unauthenticated):
        wanted = f"{request.url.path}?{request.url.query}".rstrip("?") if request.method == "GET" else "/"
        is_news = COOKIE in request.cookies
        response = sign_in_page(request, wanted, failure, is_news=is_news)
        if is_news:
            response.delete_cookie(COOKIE)
        return response
    visit: Visit | None = getattr(request.state, "visit", None)
    if visit:
        return visit.render("failure.html", failure=failure)
    return html_response(request, "failure.html", failure)
