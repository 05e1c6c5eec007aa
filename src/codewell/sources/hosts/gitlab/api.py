"""GitLab's REST API, with a token or without."""

import base64
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import islice
from posixpath import dirname
from typing import Annotated, Any
from urllib.parse import quote, urlencode

from msgspec import Meta, Struct

from codewell.errors import NotFound, TooLarge
from codewell.model.hosts import Allowance, Content, HostedRepo, Owner, PullRequest
from codewell.model.index import Visibility
from codewell.sources.hosts.base import MAX_FILE_BYTES, MAX_FOLDER_ENTRIES
from codewell.sources.hosts.gitlab.names import OWNER_NAME, REPO_NAME
from codewell.sources.hosts.payloads import CommitId, Id, RefName
from codewell.sources.hosts.rest import Rest

_MAX_LINK_BYTES = 4096
_LINK_MODE, _SUBMODULE_MODE = "120000", "160000"


class _File(Struct):
    blob_id: str
    size: int
    content: str


class _Entry(Struct):
    id: str
    name: str
    type: str
    path: str
    mode: str


class _Project(Struct):
    id: Id
    path_with_namespace: Annotated[str, Meta(pattern=rf"^{REPO_NAME.pattern}\Z")]
    visibility: Visibility = "private"
    repository_access_level: str = "enabled"
    archived: bool = False
    forked_from_project: dict[str, Any] | None = None
    marked_for_deletion_at: str | None = None
    marked_for_deletion_on: str | None = None
    last_activity_at: datetime | None = None

    def as_hosted(self) -> HostedRepo:
        is_doomed = self.marked_for_deletion_at or self.marked_for_deletion_on
        return HostedRepo(
            self.id,
            self.path_with_namespace,
            # A public project may keep its code for its members.
            "private" if self.repository_access_level == "private" else self.visibility,
            is_fork=self.forked_from_project is not None,
            is_archived=self.archived,
            has_code=self.repository_access_level != "disabled" and not is_doomed,
            pushed_at=self.last_activity_at.timestamp() if self.last_activity_at else None,
        )


class _Group(Struct):
    id: Id
    full_path: Annotated[str, Meta(pattern=rf"^{OWNER_NAME.pattern}\Z")]


class _MergeRequest(Struct):
    state: str
    target_branch: RefName
    sha: CommitId | None = None  # None until GitLab has prepared it


class _User(Struct):
    id: int


class _Note(Struct):
    id: int
    body: str
    author: _User


class GitLabApi:
    def __init__(self, site: str, api_url: str, token: str | None) -> None:
        self._site, self._rest = site, Rest("GitLab", api_url, token, "GITLAB_TOKEN")
        self._has_token = token is not None

    def content(self, name: str, path: str, ref: str | None) -> Content:
        url = f"{self._site}/{name}/-/blob/{quote(ref or 'HEAD')}/{quote(path)}"
        if not path or not (file := self._file(name, path, ref)):
            return self._folder(name, path, ref, url.replace("/-/blob/", "/-/tree/", 1))
        if file.size > MAX_FILE_BYTES:
            raise TooLarge(f"{path} has {file.size:,} bytes; the limit is {MAX_FILE_BYTES >> 20} MiB")
        facts, data = (path, file.blob_id, file.size, url), base64.b64decode(file.content)
        # A link comes as a file with its target, and a submodule as an empty one. Only the folder tells.
        if len(data) <= _MAX_LINK_BYTES and b"\n" not in data:
            mode = next((one.mode for one in self._entries(name, dirname(path), ref) if one.path == path), "")
            if mode == _LINK_MODE:
                return Content("symlink", *facts, lines=[data.decode(errors="replace")])
            if mode == _SUBMODULE_MODE:
                return Content("submodule", *facts, lines=[file.blob_id])
        return Content("file", *facts, data)

    def repository(self, name: str, known_id: int | None = None) -> HostedRepo:
        found = self._rest.get(_project(name if known_id is None else str(known_id)), _Project).as_hosted()
        return found if self._has_token else replace(found, visibility="public")

    def owner(self, name: str, known_id: int | None = None) -> Owner:
        group = quote(name, safe="") if known_id is None else known_id
        try:
            found = self._rest.get(f"/groups/{group}?with_projects=false", _Group)
        except NotFound:
            raise NotFound(f"GitLab has no group {name}; a private one needs GITLAB_TOKEN") from None
        return Owner(found.id, found.full_path)

    def repositories(self, owner: Owner) -> Iterator[list[HostedRepo]]:
        # By id, so that a push or a rename moves nothing to another page.
        route = f"/groups/{owner.id}/projects?include_subgroups=true&with_shared=false&order_by=id&sort=asc"
        if self._has_token:
            for page in self._rest.pages(route, _Project):
                yield [one.as_hosted() for one in page]
            return
        for archived in (False, True):  # without a token, GitLab gives few fields
            for page in self._rest.pages(f"{route}&archived={str(archived).lower()}", _Project):
                yield [replace(one.as_hosted(), visibility="public", is_archived=archived) for one in page]

    def pull_request(self, name: str, number: int) -> PullRequest:
        found = self._rest.get(f"{_project(name)}/merge_requests/{number}", _MergeRequest)
        head_ref = f"refs/merge-requests/{number}/head"
        return PullRequest(found.state == "opened", found.target_branch, found.sha or "", head_ref)

    def keep_comment(self, name: str, number: int, marker: str, text: str) -> None:
        us, route = self._rest.get("/user", _User), f"{_project(name)}/merge_requests/{number}/notes"
        notes = (one for page in self._rest.pages(f"{route}?sort=asc", _Note) for one in page)
        note = next((one for one in notes if one.author == us and one.body.startswith(marker)), None)
        if note is None:
            self._rest.send("POST", route, _Note, {"body": text})
        elif note.body.strip() != text.strip():
            self._rest.send("PUT", f"{route}/{note.id}", _Note, {"body": text})

    def allowance(self) -> Allowance | None:
        self._rest.get("/user", _User)
        return None

    def _file(self, name: str, path: str, ref: str | None) -> _File | None:
        query = urlencode({"ref": ref or "HEAD"})
        try:
            return self._rest.get(f"{_project(name)}/repository/files/{quote(path, safe='')}?{query}", _File)
        except NotFound:
            return None

    def _folder(self, name: str, path: str, ref: str | None, url: str) -> Content:
        entries = list(islice(self._entries(name, path, ref), MAX_FOLDER_ENTRIES + 1))
        if not entries:  # what GitLab answers for a missing path before 17.7
            raise NotFound("GitLab has no such repository, ref or path")
        names = [f"{one.name}/" if one.type == "tree" else one.name for one in entries[:MAX_FOLDER_ENTRIES]]
        return Content("dir", path, url=url, lines=names, is_cut=len(entries) > MAX_FOLDER_ENTRIES)

    def _entries(self, name: str, folder: str, ref: str | None) -> Iterator[_Entry]:
        query = urlencode({"path": folder, **({"ref": ref} if ref else {})})
        for page in self._rest.pages(f"{_project(name)}/repository/tree?{query}", _Entry):
            yield from page


def _project(name: str) -> str:
    return f"/projects/{quote(name, safe='')}"
