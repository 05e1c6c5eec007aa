"""Records as they are shown. Their fields are those of the tools and routes, so none is ever renamed."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class NoteAnchor:
    id: str  # it is a record too, whose history tells of each move
    repo: str
    path: str
    symbol: str | None
    commit: str | None
    status: str  # current, changed or gone; unchecked if the repository is no longer indexed
    news: str | None
    start_line: int | None = None  # in the snapshot that was asked about
    end_line: int | None = None

    @property
    def address(self) -> str:
        return f"{self.path}:{self.symbol}" if self.symbol else self.path


@dataclass(frozen=True)
class NoteLink:
    relation: str
    direction: str  # out or in
    id: str
    title: str


@dataclass(frozen=True)
class Note:
    id: str
    kind: str
    scope: str
    key: str
    parent: str | None
    version: int
    state: str
    created_by: str
    created_at: str
    author: str  # of this version
    updated_at: str
    title: str
    gist: str  # the start of its text, on one line
    body: dict[str, Any]
    anchors: list[NoteAnchor] = field(default_factory=list)
    links: list[NoteLink] = field(default_factory=list)

    @property
    def possibly_outdated(self) -> bool:
        return any(anchor.status in ("changed", "gone") for anchor in self.anchors)

    @property
    def byline(self) -> str:
        edited = f", edited by {self.author}" if self.author != self.created_by else ""
        return f"by {self.created_by}{edited}, {self.updated_at[:10]}"

    @property
    def caption(self) -> str:
        caption = f"[{self.id} {self.byline}] {self.gist}"
        return f"{caption} (possibly outdated)" if self.possibly_outdated else caption

    def flat(self) -> dict[str, Any]:
        """As it is sent: the body's fields beside the record's."""
        own = {name: value for name, value in vars(self).items() if name not in ("title", "gist", "body")}
        return {**self.body, **own, "possibly_outdated": self.possibly_outdated}


@dataclass(frozen=True)
class Notes:
    notes: list[Note]
    warnings: list[str]


@dataclass(frozen=True)
class NoteVersion:
    version: int
    state: str
    author: str
    valid_from: str
    valid_to: str | None
    supersedes: int | None
    change_note: str | None
    body: dict[str, Any]

    def summary(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "body"}
