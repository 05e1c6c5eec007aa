"""A repository's HTTP routes, as they are asked for and listed. The fields are the HTTP API's."""

import re
from dataclasses import dataclass

from codewell.model.answers import SnapshotInfo
from codewell.model.graph import SymbolInfo

_REQUEST = re.compile(
    r"(?i)(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|TRACE|CONNECT|ANY) +((?:[/…]|https?://).*)"
)


def as_request(text: str) -> tuple[str, str] | None:
    """The method and the path of `GET /orders/7`."""
    match = _REQUEST.fullmatch(text.strip())
    return (match[1].upper(), match[2]) if match else None


@dataclass(frozen=True)
class RoutesRequest:
    match: str = ""  # a request such as `GET /orders/7`, or part of a path, a handler's name or its file's
    repo: str | None = None
    ref: str | None = None
    tests: bool = False  # whether to list those that test files declare too
    limit: int = 200
    offset: int = 0


@dataclass(frozen=True)
class RouteInfo:
    method: str  # `ANY` if it takes all, or does not say
    path: str  # as its framework spells it; `…` stands for a part that could not be worked out
    symbol: (
        SymbolInfo | None
    )  # None if the handler is not in the repository; one with no name has the route's
    repo: str
    file_path: str  # with `line`, where it is declared
    line: int
    note: str | None = None  # what is not known of it


@dataclass(frozen=True)
class RoutesAnswer:
    routes: list[RouteInfo]
    total: int  # on all pages
    snapshots: list[SnapshotInfo]
    warnings: list[str]
