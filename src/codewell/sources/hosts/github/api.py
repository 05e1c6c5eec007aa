"""GitHub's REST API, as an App's installations, with a token, or with neither."""

import base64
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Annotated, TypeVar
from urllib.parse import quote

from msgspec import Meta, Struct

from codewell.errors import NotFound, TooLarge
from codewell.model.hosts import Allowance, Content, HostedRepo, Owner, PullRequest
from codewell.model.index import Visibility
from codewell.sources.hosts.base import MAX_FILE_BYTES, MAX_FOLDER_ENTRIES
from codewell.sources.hosts.github.app import HEADERS, App
from codewell.sources.hosts.github.names import OWNER_NAME, REPO_NAME
from codewell.sources.hosts.payloads import CommitId, Id, RefName
from codewell.sources.hosts.rest import Refused, Rest

T = TypeVar("T")

_OBJECT, _RAW = "application/vnd.github.object+json", "application/vnd.github.raw+json"
_OLDEST_FIRST = "sort=created&direction=asc"  # so that a push or a rename moves nothing to another page


class _Content(Struct):
    type: str
    name: str = ""
    path: str = ""
    sha: str = ""
    size: int = 0
    html_url: str | None = None
    encoding: str | None = None
    content: str | None = None
    entries: list["_Content"] = []
    target: str | None = None
    submodule_git_url: str | None = None


class _Repository(Struct):
    id: Id
    full_name: Annotated[str, Meta(pattern=rf"^{REPO_NAME.pattern}\Z")]
    private: bool = True
    visibility: str = ""
    fork: bool = False
    archived: bool = False
    disabled: bool = False
    pushed_at: datetime | None = None

    def as_hosted(self) -> HostedRepo:
        visibility: Visibility = "private" if self.private else "public"
        if self.visibility == "internal":
            visibility = "internal"
        pushed_at = self.pushed_at.timestamp() if self.pushed_at else None
        return HostedRepo(
            self.id, self.full_name, visibility, self.fork, self.archived, not self.disabled, pushed_at
        )


class _Account(Struct):
    id: Id
    login: Annotated[str, Meta(pattern=rf"^{OWNER_NAME.pattern}\Z")]
    type: str = "User"


class _End(Struct):
    ref: RefName
    sha: CommitId


class _PullRequest(Struct):
    state: str
    base: _End
    head: _End


class _Author(Struct):
    login: str


class _Comment(Struct):
    id: int
    body: str = ""
    user: _Author | None = None


class _RateLimits(Struct):
    resources: dict[str, Allowance]


class GitHubApi:
    """The App answers for the owners that have installed it, and the token for any other."""

    def __init__(self, api_url: str, token: str | None, app: App | None) -> None:
        self._rest = Rest("GitHub", api_url, token, "GITHUB_TOKEN", HEADERS)
        self._has_token, self._app = token is not None, app

    def content(self, name: str, path: str, ref: str | None) -> Content:
        route = f"/repos/{name}/contents/{quote(path)}" + (f"?ref={quote(ref, safe='')}" if ref else "")
        found = self._about(name, lambda rest: rest.get(route, _Content, _OBJECT))
        facts = found.path or path, found.sha, found.size, found.html_url
        if found.submodule_git_url:
            return Content("submodule", *facts, lines=[found.submodule_git_url])
        if found.target:
            return Content(found.type, *facts, lines=[found.target])
        if found.type != "file":
            names = [f"{entry.name}/" if entry.type == "dir" else entry.name for entry in found.entries]
            return Content(found.type, *facts, lines=names, is_cut=len(names) >= MAX_FOLDER_ENTRIES)
        if found.size > MAX_FILE_BYTES:
            raise TooLarge(f"{path} has {found.size:,} bytes; the limit is {MAX_FILE_BYTES >> 20} MiB")
        if found.encoding == "base64":
            return Content("file", *facts, base64.b64decode(found.content or ""))
        # Past 1 MB the content is left out of the JSON.
        return Content("file", *facts, self._about(name, lambda rest: rest.raw(route, _RAW)))

    def repository(self, name: str, known_id: int | None = None) -> HostedRepo:
        return self._about(name, lambda rest: rest.get(f"/repos/{name}", _Repository)).as_hosted()

    def owner(self, name: str, known_id: int | None = None) -> Owner:
        for owner in self._app.owners() if self._app else []:
            if owner.id == known_id if known_id is not None else owner.name.lower() == name.lower():
                return owner
        if self._app and not self._has_token:
            raise NotFound(f"the GitHub App is not installed on {name}; do that at {self._app.install_url()}")
        try:
            found = self._rest.get(f"/users/{name}" if known_id is None else f"/user/{known_id}", _Account)
        except NotFound:
            raise NotFound(f"GitHub has no organisation or user {name}") from None
        return Owner(found.id, found.login, found.type != "Organization")

    def repositories(self, owner: Owner) -> Iterator[list[HostedRepo]]:
        if self._app and self._app.rest_for(owner.name):
            route, within = "/installation/repositories", "repositories"
        elif not owner.is_user:
            route, within = f"/orgs/{owner.name}/repos?type=all&{_OLDEST_FIRST}", None
        elif self._has_token and self._rest.get("/user", _Account).id == owner.id:
            route, within = f"/user/repos?affiliation=owner&{_OLDEST_FIRST}", None
        else:
            route, within = f"/users/{owner.name}/repos?type=owner&{_OLDEST_FIRST}", None

        def begin(rest: Rest) -> tuple[list[_Repository], Iterator[list[_Repository]]]:
            pages = rest.pages(route, _Repository, within)
            return next(pages), pages

        first, others = self._about(owner.name, begin)
        yield [one.as_hosted() for one in first]
        for page in others:
            yield [one.as_hosted() for one in page]

    def pull_request(self, name: str, number: int) -> PullRequest:
        found = self._about(name, lambda rest: rest.get(f"/repos/{name}/pulls/{number}", _PullRequest))
        return PullRequest(found.state == "open", found.base.ref, found.head.sha, f"refs/pull/{number}/head")

    def keep_comment(self, name: str, number: int, marker: str, text: str) -> None:
        def keep(rest: Rest) -> None:
            app = None if rest is self._rest else self._app
            us = app.bot_name() if app else rest.get("/user", _Author).login
            route = f"/repos/{name}/issues/{number}/comments"
            ours = (
                one
                for page in rest.pages(route, _Comment)
                for one in page
                if one.user and one.user.login == us and one.body.startswith(marker)
            )
            if (comment := next(ours, None)) is None:
                rest.send("POST", route, _Comment, {"body": text})
            elif comment.body.strip() != text.strip():
                rest.send("PATCH", f"/repos/{name}/issues/comments/{comment.id}", _Comment, {"body": text})

        self._about(name, keep)

    def allowance(self) -> Allowance | None:
        """The least that any of the credentials has left. An Enterprise Server may have limits off."""
        owners = self._app.owners() if self._app else []
        try:
            found = [self._about(one.name, _limits) for one in owners]
            found += [_limits(self._rest)] if self._has_token else []
        except NotFound:
            return None
        return min(filter(None, found), key=lambda one: one.remaining, default=None)

    def _about(self, name: str, ask: Callable[[Rest], T]) -> T:
        """Asks with the credentials for the owner in that name."""
        owner = name.partition("/")[0]
        if not self._app or not (installed := self._app.rest_for(owner)):
            return ask(self._rest)
        try:
            return ask(installed)
        except Refused:
            self._app.forget_tokens()
            if not (installed := self._app.rest_for(owner)):
                raise
            return ask(installed)


def _limits(rest: Rest) -> Allowance | None:
    return rest.get("/rate_limit", _RateLimits).resources.get("core")
