"""Followed organisations: what is stored of one, and the requests and answers about them."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Literal

import msgspec
from msgspec import Struct


class Org(Struct, frozen=True):
    """A GitHub organisation or user, or a GitLab group. `requested` and `done` count as a `Sync`'s do."""

    id: str
    host: str
    host_id: int
    name: str
    include: list[str]
    exclude: list[str]
    forks: bool
    archived: bool
    created_at: float
    requested: int = 0
    done: int = 0
    listed: int = 0  # how many the host had at the last whole listing, or has given so far of the first
    listed_at: float | None = None  # when the last whole listing began
    failures: int = 0  # in a row
    retry_at: float = 0
    error: str | None = None
    warnings: list[str] = msgspec.field(default_factory=list)

    @property
    def label(self) -> str:
        return f"{self.host}:{self.name}"

    def holds(self, repo_name: str) -> bool:
        return repo_name.lower().startswith(f"{self.name.lower()}/")

    def wants_name(self, repo_name: str) -> bool:
        """A pattern may leave out the organisation's name."""
        names = repo_name.lower(), repo_name[len(self.name) + 1 :].lower()

        def is_among(patterns: list[str]) -> bool:
            return any(fnmatchcase(name, pattern.lower()) for pattern in patterns for name in names)

        return self.holds(repo_name) and is_among(self.include or ["*"]) and not is_among(self.exclude)


@dataclass(frozen=True)
class AddOrgRequest:
    org: str  # github:OWNER or gitlab:GROUP
    include: list[str] = field(default_factory=list)  # patterns of names; none is all
    exclude: list[str] = field(default_factory=list)
    forks: bool = False
    archived: bool = False


@dataclass(frozen=True)
class SyncOrgsRequest:
    org: str | None = None  # None is all
    prune: bool = False  # remove what the host no longer shows, however much that is


@dataclass(frozen=True)
class RemoveOrgRequest:
    org: str
    keep: bool = False  # leave its repositories registered


@dataclass(frozen=True)
class OrgInfo:
    org: str
    url: str
    include: list[str]
    exclude: list[str]
    forks: bool
    archived: bool
    state: Literal["listing", "importing", "current", "failing"]
    listed: int  # at the host
    repos: int  # registered by following it
    indexed: int  # of those, how many have been read
    failing: int  # and how many cannot be updated
    listed_at: str | None
    error: str | None  # why the last listing failed
    warnings: list[str]


@dataclass(frozen=True)
class OrgList:
    orgs: list[OrgInfo]


@dataclass(frozen=True)
class RemovedOrg:
    removed: str
    repos: list[str]  # that went with it
