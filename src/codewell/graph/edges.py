"""An edge, and the order in which edges are shown."""

from collections.abc import Sequence
from typing import NamedTuple

from codewell.graph import ir
from codewell.graph.dependencies import Link
from codewell.graph.files import File, Symbol
from codewell.model.wording import counted

KINDS = ("calls", "inherits", "references", "imports", "contains")
KIND_OF_ROLE = {ir.CALL: "calls", ir.READ: "references", ir.INHERIT: "inherits", ir.IMPORT: "imports"}

# Why an edge is only possible.
ONE_OF_SEVERAL = "one of several definitions fits"
BY_NAME = "matched by name alone"
BY_TEXT = "the name appears in the text"
DISPATCH = "through {}, which this overrides"
PASSED = "it is passed as a value, and may be called"
RIVALS = "{} is also provided by {}"

NOT_FOLLOWED = "{} nests too deeply, or is too hard to parse, to be followed to its end"


class Edge(NamedTuple):
    kind: str
    source: Symbol
    target: Symbol
    line: int
    doubt: str | None = None  # None if it is resolved

    @property
    def file(self) -> File:
        """Where it is written."""
        return self.target.file if self.kind == "contains" else self.source.file

    @property
    def is_guess(self) -> bool:
        return self.doubt in (BY_NAME, BY_TEXT)


class Unknown(NamedTuple):
    """A site whose target is not known."""

    file: File
    site: ir.Site

    @property
    def line(self) -> int:
        return self.file.line_at(self.site.at)


class Hop(NamedTuple):
    edges: list[Edge]
    limits: list[str]  # those that it met, which left edges out
    remarks: list[str]  # what the graph cannot see
    unknown: Sequence[Unknown] = ()  # uses of the name that may or may not mean it; going out, calls
    looked_in: tuple[str, ...] = ()  # the repositories that were searched for users
    why_unused: str | None = None  # how it may be reached, if no use was resolved

    @property
    def unresolved(self) -> int:
        return len(self.unknown)

    @property
    def notes(self) -> list[str]:
        return self.limits + self.remarks + ([self.why_unused] if self.why_unused else [])

    def beyond(self, repo: str) -> "Hop":
        """What a checkout of that repository cannot find out by itself."""
        edges = [edge for edge in self.edges if {edge.source.file.repo, edge.target.file.repo} != {repo}]
        unknown = [one for one in self.unknown if one.file.repo != repo]
        return Hop(edges, self.limits, lost_imports(unknown), unknown, self.looked_in)


def lost_imports(uses: Sequence[Unknown]) -> list[str]:
    """A remark, if any of these uses of one name are imports."""
    if not (lost := [one for one in uses if one.site.role == ir.IMPORT]):
        return []
    name, place = lost[0].site.name, f"{lost[0].file.path}:{lost[0].line}"
    return [f"{counted(len(lost), 'import')} of {name} could not be followed, such as {place}"]


def doubt_of(target: Symbol, among: int, links: Sequence[Link]) -> str | None:
    """Why a site may not mean this one of its targets. `links` are those of the site's repository."""
    file = target.file
    holders = [
        link
        for link in links
        if link.provider == file.repo and f"{file.path}/".startswith(f"{link.folder}/".lstrip("/"))
    ]
    if (link := max(holders, key=lambda link: len(link.folder), default=None)) and link.rivals:
        return RIVALS.format(link.name, ", ".join(link.rivals))
    return ONE_OF_SEVERAL if among > 1 else None


def in_order(edges: list[Edge]) -> list[Edge]:
    """Each once: the resolved by kind and place, then the possible, and guesses last as they were ranked."""

    def place(edge: Edge) -> tuple[object, ...]:
        elsewhere = edge.file.repo if edge.file.repo != edge.target.file.repo else ""
        kind = KINDS.index(edge.kind)
        return bool(edge.doubt), kind, elsewhere, edge.file.path, edge.line, edge.target.order

    sure = sorted((edge for edge in edges if not edge.is_guess), key=place)
    distinct: dict[tuple[object, ...], Edge] = {}
    for edge in sure + [edge for edge in edges if edge.is_guess]:
        distinct.setdefault(edge[:4], edge)
    return list(distinct.values())
