"""Pages from templates. Every value is escaped, unless it is `Markup` that this package built."""

import hashlib
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse
from markupsafe import Markup

from codewell.errors import CodewellError, InvalidInput
from codewell.model.wording import counted
from codewell.web import links
from codewell.web.highlighting import visible

Labels = Mapping[str, str]  # by parameter

# A parameter can be a plain word, so it is taken for one only where prose would not put it.
_PARAMETER = re.compile(
    r"`(?P<quoted>\w+)`|(?:^|(?<=; ))(?P<opening>\w+)(?=[: ])"
    r"|(?<![\w'\"/.])(?P<joined>[a-z]+(?:_[a-z]+)+)(?![\w/.])"
)
# Any other first word may be a name or a path, whose case matters.
_ORDINARY_OPENING = re.compile(
    r"(an?|bad|give|it|no|nothing|only|over|paste|that|the|there|this|too|unknown|updating|you) "
)

_loader = jinja2.FileSystemLoader([])
static_files: dict[str, bytes] = {}  # by name
_UNITS = (("year", 365 * 86400), ("month", 30 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))


def fragment(template: str, **values: object) -> Markup:
    return Markup(_templates.get_template(template).render(values))


def html_response(
    request: Request, template: str, failure: CodewellError | None = None, **values: object
) -> HTMLResponse:
    failure = _labelled(failure, request) if failure else None
    page = fragment(template, **{"request": request, "failure": failure, "visit": None, **values})
    response = HTMLResponse(page.encode(errors="replace"), failure.status if failure else 200)
    if failure and "retry_after" in failure.details:
        response.headers["Retry-After"] = str(failure.details["retry_after"])
    return response


def _labelled(failure: CodewellError, request: Request) -> CodewellError:
    """In the form's words: the service names parameters, and a person sees labels."""
    labels: Labels = getattr(request.state, "labels", {})
    if not isinstance(failure, InvalidInput) or "field" in failure.details:  # the form points to that one
        return failure

    def label(found: re.Match[str]) -> str:
        name = found["quoted"] or found["opening"] or found["joined"]
        return f"\u201c{labels[name]}\u201d" if name in labels else found[0]

    return InvalidInput(_PARAMETER.sub(label, str(failure)), failure.details)


@cache
def use_folder(folder: Path) -> None:
    """Adds the `templates` and `static` files that are in it."""
    _loader.searchpath.append(str(folder / "templates"))
    static_files.update({path.name: path.read_bytes() for path in (folder / "static").iterdir()})


@cache
def static_url(name: str) -> str:
    """It changes with the file, so a browser may keep the file for ever."""
    return links.url(f"/static/{name}", v=hashlib.sha256(static_files[name]).hexdigest()[:10])


def duration(seconds: float) -> str:
    long = (counted(int(seconds // size), unit) for unit, size in _UNITS if seconds >= size)
    return next(long, f"{seconds:.2g} s")


def ago(timestamp: str) -> Markup:
    seconds = (datetime.now(UTC) - datetime.fromisoformat(timestamp)).total_seconds()
    age = f"{duration(seconds)} ago" if seconds >= 60 else "just now"
    return Markup('<time datetime="{0}" title="{0}">{1}</time>').format(timestamp, age)


def sentence(message: object) -> Markup:
    """An error's message as prose, with what it quotes in backticks as code."""
    text = str(message)
    if _ORDINARY_OPENING.match(text):
        text = text[0].upper() + text[1:]
    parts = f"{text}{'' if text.endswith(('.', '?', '…')) else '.'}".split("`")
    if len(parts) % 2 == 0:
        return visible("`".join(parts))
    return Markup().join(
        Markup("<code>{}</code>").format(visible(part)) if n % 2 else visible(part)
        for n, part in enumerate(parts)
    )


_templates = jinja2.Environment(
    loader=_loader,
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals |= {"links": links, "url": links.url, "static_url": static_url}
_templates.filters |= {one.__name__: one for one in (ago, counted, duration, sentence, visible)}
use_folder(Path(__file__).parent)
