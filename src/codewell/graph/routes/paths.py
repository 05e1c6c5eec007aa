"""Joining the parts of a route's path, and matching a request with it, in any framework's spelling."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache
from glob import escape
from typing import Final

VERBS: Final = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "CONNECT")
ANY: Final = "ANY"
GAP: Final = "…"  # stands for a part that could not be worked out
ABSORBING: Final = "\4"  # ends a prefix under which `/` is the prefix itself
MAX_CHARS: Final = 2000

_GAPS = re.compile("\0([^\0]*)\0")
_REST, _ONE, _OPTIONAL = "\1", "\2", "\3"  # any segments, some characters, a segment that may be missing
_BRACES, _GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}", r"\((?:[^()]|\([^()]*\))*\)"
_PARAMETER = re.compile(
    rf"(?P<rest>{GAP}|<path:\w+>|<\w+\.\.>|\{{(?:\*[^}}]*|\w*\.\.\.|\w+:(?:path|\.[*+]))\}}|\[+\.\.\.\w+\]+"
    r"|\((?:\?P<\w+>)?\.[*+]\)|:\w+[*+]|\.?\*+\w*)"
    r"|(?P<ignored>\{\$\}|\(\.:?\w+\)|(?<=/)\?$)"
    r"|(?P<optional>\{\w+(?::\w+)?(?:\?|=[^}]*)\}|:\w+\?|\[\[[^\]]*\]\])"
    rf"|{_BRACES}|{_GROUP}|<[^>]*>|(?<!\w):\w+(?:{_GROUP}|{_BRACES})?|\[[^\]]*\][+*]?"
)
_OPTIONAL_PART = re.compile(rf"(?=\((?:/|:\w)){_GROUP}")  # as in `/posts(/:page)`
_PLACEHOLDER = re.compile(rf"[$#]?{_BRACES}|%(?:\(\w+\))?[sdvq]|\$\w+|<%.*?%>|(?<=/):\w+|<[\w:]+>")


def gap(what: str) -> str:
    """Text that stands for something unknown, and says what."""
    return f"\0{what}\0"


def gaps_in(path: str) -> list[str]:
    return _GAPS.findall(path)


def shown(path: str) -> str:
    plain = _GAPS.sub(GAP, path).replace("\0", "").replace(ABSORBING, "")
    return plain if plain.startswith(("/", GAP)) else f"/{plain}"


def join(prefix: str, rest: str) -> str:
    if not prefix or not rest:
        return prefix or rest
    if rest == "/" and prefix.endswith(ABSORBING):
        return prefix
    return f"{prefix.rstrip(ABSORBING + '/')}/{rest.lstrip('/')}"


@lru_cache(8192)
def _segments(route: str) -> tuple[str, ...]:
    def sign(match: re.Match[str]) -> str:
        return {"rest": _REST, "ignored": "", "optional": _OPTIONAL, "": _ONE}[match.lastgroup or ""]

    def optional(match: re.Match[str]) -> str:
        return f"/{_OPTIONAL}" * len(re.findall(r"[^/()]+", match[0])) + "/"

    route = _OPTIONAL_PART.sub(optional, route)
    signs = _PARAMETER.sub(sign, route).replace("\\", "")
    if route.startswith(GAP) and not re.search(r"\w", signs):
        signs = signs[1:]  # else `…/` would be every request's route
    return tuple(filter(None, signs.split("/")))


def requested(address: str) -> tuple[str, ...]:
    """The segments of a path or URL, as code writes it. One that a variable fills is `_ONE`."""
    path = re.sub(r"^\w+://[^/]*", "", _PLACEHOLDER.sub(_ONE, address))
    return tuple(filter(None, re.split("[?#]", path)[0].removeprefix(_ONE).split("/")))


def matches(route: str, request: tuple[str, ...], *, as_ending: bool = False) -> bool:
    """`as_ending` is for a request whose start is set elsewhere, as a client's base address is."""
    segments = _segments(route)
    reached = {0}  # how many of the request's segments the route may have used so far
    for segment in segments:
        if _REST in segment and reached:
            start = segment.partition(_REST)[0]
            fitting = [n for n in reached if not start or "/".join(request[n : n + 1]).startswith(start)]
            following = set(range(min(fitting), len(request) + 1)) if fitting else set()
        else:
            following = {n + 1 for n in reached if n < len(request) and _fits(segment, request[n])}
        if segment == _OPTIONAL:
            following |= reached
        reached = following | {0} if as_ending else following
    return len(request) in reached and not (as_ending and set(request) <= {_ONE})


def _fits(segment: str, given: str) -> bool:
    if _ONE not in segment and _OPTIONAL not in segment:
        return segment.lower() == given.removesuffix(_ONE).lower()
    return given == _ONE or fnmatchcase(given, escape(segment).replace(_ONE, "?*").replace(_OPTIONAL, "*"))


def precision(route: str) -> tuple[int, int, int]:
    """Of the routes that match a request, frameworks mostly choose the one with the most of this."""
    segments = _segments(route)
    literal = sum(len(re.sub("[\1-\3]", "", segment)) for segment in segments)
    return literal, -sum(_REST in segment for segment in segments), -segments.count(_OPTIONAL)


def last_word(route: str) -> str:
    """A word that every request for it holds, if there is one."""
    return next(reversed(re.findall(r"[A-Za-z]\w*", "/".join(_segments(route)))), "")
