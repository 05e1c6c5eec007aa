"""The records that hold the others together: projects, links and anchors. They too have a history."""

# ruff: noqa: RUF012 (msgspec copies a default for each instance)

from typing import Literal

from codewell.features.memory.model import labels
from codewell.features.memory.model.records import Body
from codewell.model.index import Repo

Visibility = Literal["private", "shared"]
AnchorStatus = Literal["current", "changed", "gone"]


class Project(Body, frozen=True):
    kind, writers, anchorable, internal = "project", "keeper", False, True
    facets = {"subject": "owner", "status": "visibility"}

    name: str
    owner: str
    visibility: Visibility = "shared"
    description: str = ""

    def labels(self) -> set[str]:
        return {labels.project(self.name)}

    def keeper(self) -> str:
        return self.owner


class Link(Body, frozen=True):
    """From its parent."""

    kind, anchorable, internal = "link", False, True
    facets = {"type": "relation", "subject": "target"}

    relation: str
    target: str


class AnchoredRepo(Body, frozen=True):
    """Lets anchors find their repository again when it is added anew, here or in another database."""

    kind, writers, anchorable, internal = "anchored_repo", "codewell", False, True

    repo_id: str
    name: str
    source: str
    registered: bool
    followed: bool = False
    host_id: int | None = None

    @classmethod
    def of(cls, repo_id: str, repo: Repo) -> "AnchoredRepo":
        return cls(repo_id, repo.name, repo.source, repo.registered, repo.followed, repo.host_id)

    def lives_on_in(self, repo: Repo) -> bool:
        """For one at the same source. An organisation's listing also brings whatever takes a freed name."""
        return self.host_id == repo.host_id or not (self.followed or repo.followed)

    def labels(self) -> set[str]:
        return {labels.OWNERS, labels.repo(self.repo_id)}


class Anchor(Body, frozen=True):
    """Ties its parent to code. Each move, rename and flag is a new version."""

    kind, anchorable, internal = "anchor", False, True
    facets = {"type": "repo_id", "subject": "path", "status": "status"}

    repo_id: str
    path: str
    symbol: str | None
    commit: str | None  # at which it was made
    status: AnchorStatus
    # What `codewell.features.memory.model.tracking` knows the code by.
    file_key: str
    digest: str
    sketch: list[int]
    clues: list[str]
    twins: list[str] = []


class Failure(Body, frozen=True):
    """Of work that nobody was waiting for."""

    kind, writers, anchorable, internal = "failure", "codewell", False, True

    job: str
    error: str
