"""The requests and answers about repositories and the state of their index."""

from dataclasses import dataclass, field
from typing import Literal

from codewell.model.answers import SnapshotInfo
from codewell.model.index import FileNote

DeliveryState = Literal["queued", "failing", "done", "skipped", "rejected"]


@dataclass(frozen=True)
class StatusRequest:
    repo: str | None = None


@dataclass(frozen=True)
class RunInfo:
    ref: str
    commit: str | None
    state: Literal["running", "done", "failed", "unfinished"]
    started_at: str
    seconds: float | None
    analysed: int  # of the `to_analyse` files whose content had not been seen
    to_analyse: int
    error: str | None


@dataclass(frozen=True)
class SyncInfo:
    state: Literal["current", "waiting", "failing", "overdue"]
    reason: str | None  # why it is not current
    lag_seconds: float  # how long a known change has waited
    synced_at: str | None
    failures: int  # in a row
    retry_at: str | None
    track: list[str]  # patterns of refs kept indexed beside the default


@dataclass(frozen=True)
class DeliveryInfo:
    id: str  # the host's
    event: str
    repo: str | None  # as its host names it
    ref: str | None
    commit: str | None
    skipped: str | None  # why nothing was queued
    received_at: str
    state: DeliveryState = "queued"
    error: str | None = None  # why its pull request has no comment yet


@dataclass(frozen=True)
class WebhookState:
    configured: bool
    rejected: int  # deliveries with a missing or wrong signature, ever
    last_rejected_at: str | None
    last_accepted_at: str | None
    warning: str | None


@dataclass(frozen=True)
class RepoStatus:
    name: str
    source: str | None  # shown to owners
    registered: bool
    snapshots: list[SnapshotInfo]  # the default ref's first; the counts and lists below are of that one
    files: int
    chunks: int
    left_out_total: int
    left_out: list[FileNote]
    notes: list[FileNote]  # files that are indexed less well than usual
    runs: list[RunInfo]
    warnings: list[str]
    sync: SyncInfo | None = None  # of a registered repository
    deliveries: list[DeliveryInfo] = field(default_factory=list)  # the latest first


@dataclass(frozen=True)
class StatusAnswer:
    database: str
    embedder: str | None
    repos: list[RepoStatus]
    webhook: WebhookState


@dataclass(frozen=True)
class AddRepoRequest:
    source: str  # an https or ssh URL, or the name of a registered repository
    name: str | None = None
    ref: str | None = None  # makes it the default, in place of the source's own; HEAD undoes that
    track: list[str] | None = None  # None leaves the patterns as they are
    full: bool = False


@dataclass(frozen=True)
class RemoveRepoRequest:
    name: str


@dataclass(frozen=True)
class RepoInfo:
    name: str
    source: str | None  # shown to owners
    ref: str | None  # the default ref, and what it is indexed at
    commit: str | None
    files: int
    sync: SyncInfo


@dataclass(frozen=True)
class RepoList:
    repos: list[RepoInfo]


@dataclass(frozen=True)
class Removed:
    removed: str


@dataclass(frozen=True)
class WebhookSetup:
    """What to enter in a host's form, but for the secret, and what has arrived."""

    payload_url: str
    content_type: str
    events: list[str]
    auto_register: list[str]
    state: WebhookState
    deliveries: list[DeliveryInfo]  # of every repository, registered or not
