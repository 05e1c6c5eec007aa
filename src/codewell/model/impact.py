"""What a change touches and breaks. These fields are the HTTP API's, so none is ever renamed."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, get_args

from codewell.model.answers import Scope, SnapshotInfo
from codewell.model.graph import Confidence, SymbolInfo
from codewell.model.notes import Note
from codewell.model.wording import counted

Side = Literal["old", "new"]
Level = Literal["error", "warning", "note"]  # worst first
FindingKind = Literal[
    "removed_but_used", "call_no_longer_fits", "signature_changed", "untested", "note_outdated"
]
Runner = Literal["pytest", "jest", "vitest", "go", "cargo", "maven", "gradle", "paths"]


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
    scope: Scope = "all"
    tests: Runner | None = None  # asks for the `selection` of tests, as this runner takes it
    notes: bool = True  # false leaves the team's notes out, for readers who are not of the team
    only_others: bool = False  # only the users, findings and unresolved uses elsewhere, and the notes
    with_members: bool = True  # false takes a named symbol without what is defined inside it
    with_imports: bool = True  # false says that the symbol keeps its name, so an import of it is no use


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
class Use:
    """A place in the code as it is after the change."""

    repo: str
    file_path: str
    line: int
    column: int  # where `text` starts, in characters from 0
    text: str  # that line
    snapshot_id: str | None  # where it can be read; None if only a diff has that version of the file
    reason: str | None = None  # what is wrong there, or why that is not sure


@dataclass(frozen=True)
class Finding:
    kind: FindingKind
    level: Level
    symbol: str  # qualified; a file's is its path
    message: str
    uses: list[Use]  # the sure ones first
    total_uses: int
    file_path: str  # with `line`, where the symbol is; on the old side, where it was
    line: int
    side: Side
    snapshot_id: str | None
    signature: str | None = None  # the new one, if the finding is about that


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda one: (get_args(Level).index(one.level), not one.uses))


@dataclass(frozen=True)
class SelectedTests:
    runner: str
    arguments: list[str]
    files: list[str]
    total_files: int
    whole_suite: bool
    reason: str  # why the whole suite, or how many files were chosen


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
    findings: list[Finding] = field(default_factory=list)  # worst first
    total_findings: dict[Level, int] = field(default_factory=dict)  # of the levels that have any
    other_snapshots: list[SnapshotInfo] = field(default_factory=list)  # of the others in `looked_in`
    looked_in: list[str] = field(default_factory=list)  # the repositories that were searched for users
    unresolved: int = 0  # uses of the changed symbols' names that may or may not mean them
    selection: SelectedTests | None = None

    @property
    def verdict(self) -> str:
        counts = [counted(total, level) for level, total in self.total_findings.items()]
        return f"Findings: {', '.join(counts)}." if counts else "No findings."

    def has_finding(self, level: Level) -> bool:
        """Of this level or a worse one."""
        levels = get_args(Level)
        return any(self.total_findings.get(one) for one in levels[: levels.index(level) + 1])
