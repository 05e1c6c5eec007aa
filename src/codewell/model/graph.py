"""The requests and answers of the code graph. Their fields are the HTTP API's, so none is ever renamed."""

from dataclasses import dataclass, field
from typing import Literal

from codewell.model.answers import Scope, SnapshotInfo

MAX_SYMBOL_CHARS = 1000
MAX_TEXT_CHARS = 160  # of a line that an answer quotes
MAX_LIMIT = 1000  # rows in one answer

Direction = Literal["in", "out", "both"]
EdgeKind = Literal["calls", "references", "imports", "inherits", "contains"]
Confidence = Literal["resolved", "possible"]


@dataclass(frozen=True)
class SymbolInfo:
    repo: str
    name: str  # qualified; a file's is its path
    kind: str
    file_path: str
    start_line: int
    end_line: int
    signature: str


@dataclass(frozen=True)
class GraphRequest:
    symbol: str = ""
    repo: str | None = None
    ref: str | None = None
    direction: Direction = "both"
    kind: EdgeKind | None = None
    limit: int = 50
    offset: int = 0
    scope: Scope = "all"
    to: str | None = None  # asks for the chains of calls to this symbol, in place of edges
    only_others: bool = False  # only what concerns other repositories; outgoing edges have their whole lines


@dataclass(frozen=True)
class EdgeInfo:
    direction: Literal["in", "out"]
    kind: str
    confidence: Confidence
    file_path: str  # with `line`, where the reference is written
    line: int
    text: str  # that line
    other: SymbolInfo
    reason: str | None = None  # why it is only possible
    repo: str = ""  # of `file_path`


@dataclass(frozen=True)
class GraphAnswer:
    symbol: SymbolInfo
    edges: list[EdgeInfo]
    total: int  # on all pages
    snapshots: list[SnapshotInfo]  # the symbol's first
    warnings: list[str]
    kind: EdgeKind | None = None  # the only one that was asked for
    looked_in: list[str] = field(default_factory=list)  # repositories
    unresolved: int = 0  # uses of its name, and calls that it makes, whose target is not known
    to: SymbolInfo | None = None
    paths: list[list[EdgeInfo]] = field(default_factory=list)


@dataclass(frozen=True)
class DefinitionRequest:
    path: str
    line: int
    name: str
    repo: str | None = None
    ref: str | None = None


@dataclass(frozen=True)
class DefinitionAnswer:
    definitions: list[SymbolInfo]  # empty for a local variable or a library's name
    confidence: Confidence
    snapshots: list[SnapshotInfo]
    warnings: list[str]


@dataclass(frozen=True)
class Link:
    """A name in a file that leads to a definition."""

    line: int
    column: int  # in characters, from 0
    name: str  # as written
    kind: str
    confidence: Confidence
    target: SymbolInfo


@dataclass(frozen=True)
class HistoryRequest:
    path: str | None = None
    symbol: str | None = None
    start_line: int | None = None
    end_line: int | None = None
    repo: str | None = None
    ref: str | None = None
    limit: int = 10


@dataclass(frozen=True)
class CommitInfo:
    commit: str
    author: str
    date: str
    subject: str
    body: str


@dataclass(frozen=True)
class HistoryAnswer:
    repo: str
    file_path: str
    symbol: str | None
    start_line: int | None  # None for a whole file
    end_line: int | None
    commits: list[CommitInfo]  # newest first
    snapshots: list[SnapshotInfo]
    warnings: list[str]


@dataclass(frozen=True)
class OutlineRequest:
    path: str = ""
    repo: str | None = None
    ref: str | None = None
    tokens: int = 2000  # for a folder's map


@dataclass(frozen=True)
class OutlineSymbol:
    file_path: str
    name: str
    kind: str
    signature: str
    start_line: int
    end_line: int
    depth: int
    users: int | None = None  # on a folder's map, how many other files use it


@dataclass(frozen=True)
class OutlineAnswer:
    repo: str
    path: str
    symbols: list[OutlineSymbol]
    snapshots: list[SnapshotInfo]
    warnings: list[str]
