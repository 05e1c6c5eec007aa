"""What a change touches and breaks. These fields are the HTTP API's, so none is ever renamed."""

from dataclasses import dataclass, field
from typing import Literal

from codewell.model.answers import SnapshotInfo
from codewell.model.graph import Confidence, SymbolInfo
from codewell.model.notes import Note

Side = Literal["old", "new"]


@dataclass(frozen=True)
class ImpactRequest:
    """Two refs, a diff or a symbol. With none of them, the uncommitted changes."""

    base: str | None = None  # may be `BASE..HEAD`, or `BASE...HEAD` to start from their common ancestor
    head: str | None = None
    diff: str | None = None
    symbol: str | None = None  # also `path`, `path:line` or `path:first-last`
    repo: str | None = None
    depth: int = 2
    limit: int = 50


@dataclass(frozen=True)
class SymbolInVersion(SymbolInfo):
    """A deleted symbol's lines, and its users' at any distance, are those of the old side."""

    side: Side
    snapshot_id: str | None  # where these lines can be read; None if only a diff has that version of the file


@dataclass(frozen=True)
class ChangedSymbol(SymbolInVersion):
    status: Literal["added", "changed", "deleted"]


@dataclass(frozen=True)
class AffectedSymbol(SymbolInVersion):
    distance: int  # 1 for a direct user
    via: str  # the symbol that it uses
    edge: str  # how: calls, references, inherits or imports
    line: int
    other_lines: list[int]  # of its other uses at that distance
    confidence: Confidence


@dataclass(frozen=True)
class AffectedTest(SymbolInVersion):
    score: float
    distance: int | None  # None if no path to the change was found
    reasons: list[str]


@dataclass(frozen=True)
class ImpactAnswer:
    changes: list[ChangedSymbol]
    users: list[AffectedSymbol]
    tests: list[AffectedTest]
    total_changes: int
    total_users: int
    total_tests: int
    snapshots: list[SnapshotInfo]  # the base's first, if there are two
    warnings: list[str]
    notes: list[Note] = field(default_factory=list)  # the team's, on the changed code
