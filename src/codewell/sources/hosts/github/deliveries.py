"""GitHub's deliveries: their signature, and the few fields that we use. Their URLs are never read."""

import hmac
import re
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar
from urllib.parse import parse_qsl

from msgspec import Meta, Struct

from codewell.errors import InvalidInput
from codewell.model.hosts import Hint, ListingChange, PullRequestChange, Push
from codewell.sources.hosts.github.names import REPO_NAME
from codewell.sources.hosts.payloads import CommitId, Id, RefName, decode

T = TypeVar("T")

_SIGNATURE = re.compile(r"sha256=([0-9a-fA-F]{64})")
_ABOUT_INSTALLATIONS = ("installation", "installation_repositories", "installation_target")


class Signature:
    """`X-Hub-Signature-256`: HMAC-SHA256 of the raw body."""

    def __init__(self, header: str, secrets: list[str]) -> None:
        match = _SIGNATURE.fullmatch(header)
        self.is_offered = match is not None
        self._claimed = bytes.fromhex(match[1]) if match else b""
        self._digests = [hmac.new(secret.encode(), digestmod="sha256") for secret in secrets]

    def update(self, chunk: bytes) -> None:
        for digest in self._digests:
            digest.update(chunk)

    def matches(self) -> bool:
        return any(hmac.compare_digest(digest.digest(), self._claimed) for digest in self._digests)


class _Repository(Struct):
    full_name: Annotated[str, Meta(pattern=rf"^{REPO_NAME.pattern}\Z")]
    id: Id | None = None
    default_branch: RefName | None = None
    private: bool = False


class _Event(Struct):
    action: str = ""


class _RepositoryEvent(Struct):
    repository: _Repository


class _PushEvent(_RepositoryEvent):
    ref: RefName
    after: CommitId
    forced: bool = False
    deleted: bool = False


class _PullRequestEvent(_RepositoryEvent):
    action: str
    number: Id
    changes: dict[str, Any] = {}


class GitHubDeliveries:
    def guid(self, headers: Mapping[str, str]) -> str:
        return headers.get("x-github-delivery", "")

    def proof(self, headers: Mapping[str, str], secrets: list[str]) -> Signature:
        return Signature(headers.get("x-hub-signature-256", ""), secrets)

    def hint(self, event: str, body: bytes) -> Hint | None:
        if event == "push":
            return _push(_decode(body, _PushEvent, "a push"))
        if event == "pull_request":
            return _pull_request(_decode(body, _PullRequestEvent, "a pull request"))
        if event in ("repository", "public"):
            repository = _decode(body, _RepositoryEvent, "a repository").repository
            return ListingChange(repository.id, repository.full_name, repository.private)
        if event == "organization":
            action = _decode(body, _Event, "an organization").action
            return ListingChange() if action in ("renamed", "deleted") else None
        return ListingChange() if event in _ABOUT_INSTALLATIONS else None

    def payload(self, body: bytes) -> dict[str, Any]:
        return _decode(body, dict[str, Any], "an")

    def claimed_repository(self, body: bytes) -> str:
        return _decode(body, _RepositoryEvent, "an").repository.full_name


def _push(event: _PushEvent) -> Push:
    repository = event.repository
    default_ref = f"refs/heads/{repository.default_branch}" if repository.default_branch else None
    withdraws = event.forced or event.deleted
    return Push(repository.id, repository.full_name, default_ref, event.ref, event.after, withdraws)


def _pull_request(event: _PullRequestEvent) -> PullRequestChange | None:
    has_new_base = event.action == "edited" and "base" in event.changes
    if not has_new_base and event.action not in ("opened", "reopened", "synchronize", "ready_for_review"):
        return None
    return PullRequestChange(event.repository.id, event.repository.full_name, event.number)


def _decode(body: bytes, kind: type[T], event: str) -> T:
    """JSON, or a form whose `payload` is that JSON: GitHub offers both."""
    if body.startswith(b"payload="):
        try:
            body = dict(parse_qsl(body.decode(), max_num_fields=10)).get("payload", "").encode()
        except ValueError:
            raise InvalidInput(f"the body is not {event} event: its form cannot be read") from None
    return decode(body, kind, event)
