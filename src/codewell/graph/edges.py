"""An edge, and the order in which edges are shown."""

from collections.abc import Sequence
from typing import NamedTuple

from codewell.graph import ir
from codewell.graph.dependencies import Link
from codewell.graph.files import File, Symbol

KINDS = ("calls", "inherits", "references", "imports", "contains")
KIND_OF_ROLE = {ir.CALL: "calls", ir.READ: "references", ir.INHERIT: "inherits", ir.IMPORT: "imports"}

# Why an edge is only possible.
ONE_OF_SEVERAL = "one of several definitions fits"
BY_NAME = "matched by name alone"
BY_TEXT = "the name appears in the text"
DISPATCH = "through {}, which this overrides"
PASSED = "it is passed as a value, and may be called"
RIVALS = "{} is also provided by {}"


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


class Hop(NamedTuple):
    edges: list[Edge]
    limits: list[str]  # those that it met, which left edges out
    remarks: list[str]  # what the graph cannot see
    unresolved: int = 0  # uses of the name that may or may not mean it; going out, calls with no known target
    looked_in: tuple[str, ...] = ()  # the repositories that were searched for users

    @property
    def notes(self) -> list[str]:
        return self.limits + self.remarks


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
