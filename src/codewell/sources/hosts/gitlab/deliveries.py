"""GitLab's deliveries, from a project's, a group's or the system's hooks. Their URLs are never read."""

import base64
import hmac
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any

from msgspec import Meta, Struct

from codewell.model.hosts import Hint, ListingChange, PullRequestChange, Push
from codewell.sources.hosts.gitlab.names import REPO_NAME
from codewell.sources.hosts.payloads import CommitId, Id, RefName, decode

MAX_AGE_SECONDS = 300  # of a signature, so that a delivery which was overheard cannot be sent again later

_SIGNING_PREFIX = "whsec_"
_PROJECT_EVENTS = {f"project_{what}" for what in ("create", "destroy", "rename", "transfer", "update")}
_GROUP_EVENTS = {"group_rename", "group_destroy", "subgroup_create", "subgroup_destroy"}

_Name = Annotated[str, Meta(pattern=rf"^{REPO_NAME.pattern}\Z")]


class TokenOrSignature:
    """`X-Gitlab-Token`, which is the secret itself, or `webhook-signature`, as Standard Webhooks has it."""

    def __init__(self, headers: Mapping[str, str], secrets: list[str]) -> None:
        token, signatures = headers.get("x-gitlab-token", ""), headers.get("webhook-signature", "")
        self.is_offered = bool(token or signatures)
        self._has_token = any(hmac.compare_digest(token.encode(), one.encode()) for one in secrets)
        self._claimed = [one.encode() for one in signatures.split()]
        sent_at = headers.get("webhook-timestamp", "")
        is_fresh = (
            sent_at.isdecimal() and len(sent_at) < 20 and abs(time.time() - int(sent_at)) <= MAX_AGE_SECONDS
        )
        start = f"{headers.get('webhook-id', '')}.{sent_at}.".encode()
        self._digests = [hmac.new(key, start, "sha256") for key in _signing_keys(secrets) if is_fresh]

    def update(self, chunk: bytes) -> None:
        for digest in self._digests:
            digest.update(chunk)

    def matches(self) -> bool:
        right = [b"v1," + base64.b64encode(digest.digest()) for digest in self._digests]
        return self._has_token or any(
            hmac.compare_digest(one, other) for one in right for other in self._claimed
        )


def _signing_keys(secrets: list[str]) -> list[bytes]:
    keys = []
    for secret in secrets:
        if secret.startswith(_SIGNING_PREFIX):
            with suppress(ValueError):  # then it is a token that happens to start so
                keys.append(base64.b64decode(secret.removeprefix(_SIGNING_PREFIX), validate=True))
    return [key for key in keys if key]


class _Project(Struct):
    path_with_namespace: _Name
    id: Id | None = None
    default_branch: RefName | None = None


class _Event(Struct):
    object_kind: str = ""
    event_name: str = ""


class _WithProject(Struct):
    project: _Project


class _PushEvent(_WithProject):
    ref: RefName
    before: CommitId
    after: CommitId
    project_id: Id | None = None


class _MergeRequest(Struct):
    iid: Id
    action: str = ""
    oldrev: str | None = None  # there if the update brought commits


class _MergeRequestEvent(_WithProject):
    object_attributes: _MergeRequest
    changes: dict[str, Any] = {}


class _ProjectEvent(Struct):
    project_id: Id
    path_with_namespace: _Name
    project_visibility: str = "public"


class GitLabDeliveries:
    def guid(self, headers: Mapping[str, str]) -> str:
        """Not X-Gitlab-Event-UUID, which an event shares with those that it causes."""
        return headers.get("webhook-id") or headers.get("idempotency-key", "")

    def proof(self, headers: Mapping[str, str], secrets: list[str]) -> TokenOrSignature:
        return TokenOrSignature(headers, secrets)

    def hint(self, event: str, body: bytes) -> Hint | None:  # a system hook's header says nothing
        about = decode(body, _Event, "an")
        kind = about.object_kind or about.event_name
        if kind in ("push", "tag_push"):
            return _push(decode(body, _PushEvent, "a push"))
        if kind == "merge_request":
            return _merge_request(decode(body, _MergeRequestEvent, "a merge request"))
        if kind in _PROJECT_EVENTS:
            project = decode(body, _ProjectEvent, "a project")
            is_private = project.project_visibility != "public"
            return ListingChange(project.project_id, project.path_with_namespace, is_private)
        return ListingChange() if kind in _GROUP_EVENTS else None

    def payload(self, body: bytes) -> dict[str, Any]:
        return decode(body, dict[str, Any], "an")

    def claimed_repository(self, body: bytes) -> str:
        return decode(body, _WithProject, "an").project.path_with_namespace


def _push(event: _PushEvent) -> Push:
    project = event.project
    default_ref = f"refs/heads/{project.default_branch}" if project.default_branch else None
    withdraws = bool(event.before.strip("0"))  # GitLab does not say whether a push was forced
    repo_id = project.id if event.project_id is None else event.project_id
    return Push(repo_id, project.path_with_namespace, default_ref, event.ref, event.after, withdraws)


def _merge_request(event: _MergeRequestEvent) -> PullRequestChange | None:
    request = event.object_attributes
    may_have_new_base = event.changes.keys() & {"target_branch", "merge_status"}  # older ones give the second
    has_other_code = request.action == "update" and (request.oldrev or may_have_new_base)
    if not has_other_code and request.action not in ("open", "reopen"):
        return None
    return PullRequestChange(event.project.id, event.project.path_with_namespace, request.iid)
