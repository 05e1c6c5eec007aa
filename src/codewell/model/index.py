"""Repositories, their refs and the snapshots that those point at. Times are Unix seconds."""

import time
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

WORKING_TREE = ":worktree"  # a ref name that git cannot have
SNAPSHOT_PREFIX = "snap-"
HISTORY = "(commit history)"  # stands among the files left out, if it could not be read

Visibility = Literal["public", "internal", "private"]


class Repo(Struct, frozen=True):
    id: str  # fixed for life; grants and anchors use it
    name: str
    source: str  # an absolute folder or a git URL
    machine: str  # the installation that added it
    registered: bool  # False for one indexed on first use, which only that installation sees
    default_ref: str | None  # None until the source has been read
    pinned: bool  # the default ref was chosen by the user, so it does not follow the source's HEAD
    created_at: float
    host: str | None = None  # these three are set once a host's listing has vouched for it
    host_id: int | None = None
    visibility: Visibility | None = None
    followed: bool = False  # it came from following an organisation
    org_id: str | None = None  # that one, whose listing may remove it
    pushed_at: float | None = None  # as its host said when it came
    kept: bool = False  # an owner has added it by hand since, so no listing removes it

    @property
    def is_restricted(self) -> bool:
        """Nobody chose to share it: it only came with its organisation."""
        return self.followed and self.visibility != "public"


class Ref(Struct, frozen=True):
    repo_id: str
    name: str  # `refs/heads/…`, `refs/tags/…`, a commit id or WORKING_TREE
    label: str  # as shown: `main`
    snapshot_id: str
    checked_at: float  # when it was last seen to match its source


class Snapshot(Struct, frozen=True):
    id: str
    repo_id: str
    commit_id: str | None
    dirty: bool
    analyser: str
    indexed_at: float
    files: int
    chunks: int
    embedder: str | None = None  # the next three are about this embedder
    dimensions: int | None = None
    embedded: int = 0
    embed_error: str | None = None
    rules: str = ""  # a digest of the ignore rules that it was made under
    retry_at: float | None = None  # when to make it again, if something went wrong that may pass

    @property
    def is_due_again(self) -> bool:
        return self.retry_at is not None and self.retry_at <= time.time()

    @property
    def units(self) -> int:
        """Texts to embed: a summary for each file, and each chunk."""
        return self.files + self.chunks

    def embedded_share(self, embedder: str) -> float:
        if not self.units:
            return 1.0
        return self.embedded / self.units if self.embedder == embedder else 0.0


class Run(Struct, frozen=True):
    id: int
    repo_id: str
    ref: str
    commit_id: str | None
    started_at: float
    finished_at: float | None
    done: int  # files analysed so far, of the `total` not seen before
    total: int
    error: str | None


class File(Struct, frozen=True, array_like=True, gc=False):
    path: str
    key: str  # of its blob
    language: str
    chunks: int
    note: str | None
    size: int = 0
    oid: str = ""  # git's hash of the content


@dataclass(frozen=True)
class FileNote:
    path: str
    reason: str


class Manifest(Struct, frozen=True, array_like=True):
    """A snapshot's contents, by path."""

    files: list[File]
    left_out: list[FileNote]
    plain: list[File] = []  # of those left out, the ones whose text is kept for reading and for exact search
    unread: dict[str, str] = {}  # git's hashes of those left out, so that a change shows; '' if unknown


class Commit(Struct, frozen=True, array_like=True):
    id: str
    time: int
    subject: str
    paths: list[str]
