"""Routes and mounts as they were declared, and the full paths that they add up to."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from codewell.graph.files import File, Symbol
from codewell.graph.routes import paths
from codewell.graph.routes.values import Code, Router
from codewell.model.code import Definition

MAX_MOUNTS = 100  # prefixes of one router


class Endpoint(NamedTuple):
    router: Router
    methods: list[str]
    path: str
    handler: Code | None
    file: File
    line: int
    name: str = ""  # by which code asks for its path


class Mount(NamedTuple):
    parent: Router
    prefix: str
    child: Router
    file: File
    line: int
    replaces: bool  # its prefix stands in place of the child's own
    stranger: str = ""  # the child's name, if that is surely a router but not one that was seen made
    handler: Code | None = None
    is_library: bool = False


@dataclass
class Declarations:
    endpoints: list[Endpoint] = field(default_factory=list)
    mounts: list[Mount] = field(default_factory=list)
    aliases: dict[Router, Router] = field(default_factory=dict)  # a field, and what it was given
    warnings: list[str] = field(default_factory=list)

    def extend(self, other: "Declarations") -> None:
        self.endpoints += other.endpoints
        self.mounts += other.mounts
        self.aliases |= other.aliases
        self.warnings += other.warnings


class Route(NamedTuple):
    method: str
    path: str
    handler: Symbol | None
    lines: tuple[int, int] | None  # of a handler with no name, inside `handler`
    file: File  # with `line`, where it is declared
    line: int
    name: str = ""
    doubt: str | None = None  # what is not known of it

    def holds(self, line: int) -> bool:
        """Whether a handler with no name has this line."""
        return self.lines is not None and self.lines[0] <= line <= self.lines[1]

    @property
    def definition(self) -> Definition | None:
        """Its handler's. One that has no name is given the route's."""
        if self.handler is None or self.lines is None:
            return self.handler.definition if self.handler else None
        title, (first, last) = f"{self.method} {self.path}", self.lines
        return Definition(title, title, "function", first, last, first, title, self.handler.number)


class Assembly:
    def __init__(self, declared: Declarations) -> None:
        self._declared = declared
        self._mounts: dict[Router, list[Mount]] = defaultdict(list)
        for mount in declared.mounts:
            if (top := self._lineage(mount.child)[-1]) not in self._lineage(mount.parent):
                self._mounts[top].append(mount)
        starts = [one.router for one in declared.endpoints] + [mount.parent for mount in declared.mounts]
        used = {router for start in starts for router in self._lineage(start)}
        self._empty = [one for one in declared.mounts if one.stranger and self._same(one.child) not in used]
        self._lost = [mount for mount in self._empty if not mount.is_library]
        self._prefixes: dict[Router, list[str]] = {}

    def routes(self) -> Iterator[Route]:
        yield from (route for one in self._declared.endpoints for route in self._routes_of(one))
        for mount in self._empty:
            path = paths.join(mount.prefix, "/*")
            whole = Endpoint(mount.parent, [], path, mount.handler, mount.file, mount.line)
            doubt = f"{mount.stranger} is mounted here, and its routes are not known"
            yield from (route._replace(doubt=doubt) for route in self._routes_of(whole))

    def _routes_of(self, endpoint: Endpoint) -> Iterator[Route]:
        router, handler = self._same(endpoint.router), endpoint.handler
        for prefix in self._prefixes_of(router):
            path = paths.join(prefix, endpoint.path)
            unknown = " and ".join(dict.fromkeys(paths.gaps_in(path)))
            for method in dict.fromkeys(endpoint.methods or router.methods or [paths.ANY]):
                yield Route(
                    method,
                    paths.shown(path)[: paths.MAX_CHARS],
                    handler.symbol if handler else None,
                    handler.lines if handler else None,
                    endpoint.file,
                    endpoint.line,
                    endpoint.name,
                    f"{unknown} could not be worked out" if unknown else None,
                )

    def _same(self, router: Router) -> Router:
        seen = set()
        while router in self._declared.aliases and router not in seen:
            seen.add(router)
            router = self._declared.aliases[router]
        return router

    def _lineage(self, router: Router) -> list[Router]:
        line = [self._same(router)]
        while line[-1].parent and (parent := self._same(line[-1].parent)) not in line:
            line.append(parent)
        return line

    def _prefixes_of(self, router: Router) -> list[str]:
        if router not in self._prefixes:
            self._prefixes[router] = [paths.gap("a mount that goes round in a circle")]
            *inner, top = self._lineage(router)
            found = self._prefixes_of(top) if inner else self._mounted_at(top)
            for child in reversed(inner):
                found = [paths.join(prefix, child.prefix) for prefix in found]
            self._prefixes[router] = found
        return self._prefixes[router]

    def _mounted_at(self, router: Router) -> list[str]:
        found = [
            paths.join(paths.join(above, mount.prefix), "" if mount.replaces else router.prefix)
            for mount in self._mounts.get(router, ())
            for above in self._prefixes_of(self._same(mount.parent))
        ]
        if len(found := list(dict.fromkeys(found))) > MAX_MOUNTS:
            return [*found[:MAX_MOUNTS], paths.gap(f"its prefixes after the first {MAX_MOUNTS}")]
        if found or router.is_root or (router.is_root is None and not self._may_be_lost(router)):
            return found or [router.prefix]
        return [paths.join(paths.gap(f"where {router.name} is mounted"), router.prefix)]

    def _may_be_lost(self, router: Router) -> bool:
        """Whether it could be what a mount that was not followed stands for."""
        above = [mount.parent for mount in self._lost]
        seen = set()
        while above:
            if (top := self._lineage(above.pop())[-1]) not in seen:
                seen.add(top)
                above += [mount.parent for mount in self._mounts.get(top, ())]
        return router.is_shared and bool(seen) and router not in seen
