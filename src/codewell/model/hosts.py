"""What code hosts say, in one form for all of them. Ids and names are the host's own."""

from dataclasses import dataclass, field

from codewell.model.index import Visibility


@dataclass(frozen=True)
class Owner:
    """An organisation, a group or a user."""

    id: int
    name: str
    is_user: bool = False


@dataclass(frozen=True)
class HostedRepo:
    id: int  # it outlasts a rename or a move
    name: str  # with its owner's
    visibility: Visibility  # of its code
    is_fork: bool = False
    is_archived: bool = False
    has_code: bool = True  # not if it is disabled, or waits to be deleted
    pushed_at: float | None = None


@dataclass(frozen=True)
class Content:
    """What is at a path."""

    type: str  # file, dir, symlink or submodule
    path: str  # where a link led, if the host followed one
    sha: str = ""
    size: int = 0
    url: str | None = None
    data: bytes | None = None  # a file's
    lines: list[str] = field(default_factory=list)  # a folder's names, or where a link or submodule leads
    is_cut: bool = False  # the folder has more


@dataclass(frozen=True)
class PullRequest:
    is_open: bool
    base_branch: str
    head: str  # a commit
    head_ref: str  # where the base repository serves that commit, even if it is a fork's


@dataclass(frozen=True)
class Allowance:
    limit: int
    remaining: int
    reset: int


@dataclass(frozen=True)
class Push:
    repo_id: int | None
    repo_name: str
    default_ref: str | None
    ref: str
    commit: str
    withdraws: bool = False  # it may have been forced, or deleted its ref


@dataclass(frozen=True)
class PullRequestChange:
    repo_id: int | None
    repo_name: str
    number: int


@dataclass(frozen=True)
class ListingChange:
    """An owner's repositories are not as they were. With no repository named, it may be any of them."""

    repo_id: int | None = None
    repo_name: str | None = None
    is_private: bool = False


Hint = Push | PullRequestChange | ListingChange  # what a delivery comes to
