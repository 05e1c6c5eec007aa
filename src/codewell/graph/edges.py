"""An edge, and the order in which edges are shown."""

from typing import NamedTuple

from codewell.graph import ir
from codewell.graph.files import File, Symbol

KINDS = ("calls", "inherits", "references", "imports", "contains")
KIND_OF_ROLE = {ir.CALL: "calls", ir.READ: "references", ir.INHERIT: "inherits", ir.IMPORT: "imports"}

# Why an edge is only possible.
ONE_OF_SEVERAL = "one of several definitions fits"
BY_NAME = "matched by name alone"
BY_TEXT = "the name appears in the text"
DISPATCH = "through {}, which this overrides"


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

    @property
    def notes(self) -> list[str]:
        return self.limits + self.remarks


def in_order(edges: list[Edge]) -> list[Edge]:
    """Each once: the resolved by kind and place, then the possible, and guesses last as they were ranked."""

    def place(edge: Edge) -> tuple[bool, int, str, int, tuple[str, int]]:
        return bool(edge.doubt), KINDS.index(edge.kind), edge.file.path, edge.line, edge.target.order

    sure = sorted((edge for edge in edges if not edge.is_guess), key=place)
    distinct: dict[tuple[object, ...], Edge] = {}
    for edge in sure + [edge for edge in edges if edge.is_guess]:
        distinct.setdefault(edge[:4], edge)
    return list(distinct.values())
