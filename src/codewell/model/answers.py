"""The requests and answers of code search. Their fields are the HTTP API's, so none is ever renamed."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal

Mode = Literal["auto", "exact", "regex"]
Group = Literal["function", "file"]
Detail = Literal["full", "brief"]
Scope = Literal["all", "repo"]  # where the graph looks for users

LEAST_LISTED = 10  # of the snapshots that were searched


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


@dataclass(frozen=True)
class SnapshotInfo:
    repo: str
    snapshot_id: str
    ref: str
    commit: str | None
    dirty: bool
    indexed_at: str
    stale: bool
    embedded: float
    stale_reason: str | None = None
    browse_url: str | None = None  # a file's path goes after it


@dataclass(frozen=True)
class SearchRequest:
    q: str
    repo: str | list[str] | None = None
    ref: str | None = None
    path: str | None = None
    lang: str | None = None
    mode: Mode = "auto"
    limit: int = 5
    cursor: str | None = None
    explain: bool = False
    group: Group = "function"
    detail: Detail = "full"
    without: str | None = None  # repositories to leave out, by comma


@dataclass(frozen=True)
class Span:
    start_line: int
    end_line: int
    symbol: str | None


@dataclass(frozen=True)
class StackFrame:
    line: int
    symbol: str | None
    text: str | None  # None if this version of the file has no such line


@dataclass(frozen=True)
class SignalValue:
    name: str
    value: float
    weight: float


@dataclass(frozen=True)
class SearchResult:
    repo: str
    file_path: str
    file_type: str
    language: str
    chunk_index: int
    start_line: int
    end_line: int
    symbol: str | None
    signature: str | None
    score: float
    content: str
    other_spans: list[Span] = field(default_factory=list)
    reason: str | None = None  # why it stands above the results that are ranked by score
    explanation: list[SignalValue] | None = None
    frames: list[StackFrame] = field(default_factory=list)  # a pasted trace's in this file, innermost first
    matched_lines: list[int] = field(default_factory=list)  # the best first


@dataclass(frozen=True)
class SearchAnswer:
    query: str
    results: list[SearchResult]
    snapshots: list[SnapshotInfo]
    warnings: list[str]
    total: int | None = None  # these two are for `exact` and `regex`
    cursor: str | None = None
    detail: Detail = "full"  # `brief` leaves each `content` empty
    more_snapshots: int = 0  # searched too, but not listed; no result is from them

    def abridged(self, beyond: int) -> "SearchAnswer":
        """With more snapshots than that, it lists those of its results and a few others, stale ones first."""
        if len(self.snapshots) <= beyond:
            return self
        with_results = {result.repo for result in self.results}
        listed = [info for info in self.snapshots if info.repo in with_results]
        others = [info for info in self.snapshots if info.repo not in with_results]
        others.sort(key=lambda info: not info.stale)
        listed += others[: max(LEAST_LISTED - len(listed), 0)]
        more = self.more_snapshots + len(self.snapshots) - len(listed)
        return replace(self, snapshots=listed, more_snapshots=more)


@dataclass(frozen=True)
class RelatedRequest:
    path: str
    line: int | None = None
    repo: str | None = None
    ref: str | None = None
    limit: int = 5


@dataclass(frozen=True)
class FileRequest:
    path: str | None = None
    symbol: str | None = None
    start_line: int | None = None
    end_line: int | None = None
    repo: str | None = None
    ref: str | None = None


@dataclass(frozen=True)
class FileAnswer:
    repo: str
    file_path: str
    language: str
    symbol: str | None
    start_line: int
    end_line: int
    total_lines: int
    content: str
    snapshots: list[SnapshotInfo]
    warnings: list[str]
