"""With CODEWELL_URL set: asks the team's server, and decides which questions this machine answers instead.

A question about a checkout means the code that is in it, so the server answers only if it has that code.
Otherwise this machine does, and asks the server for the rest.
"""

import asyncio
import hashlib
import os
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from cachetools import TTLCache

from codewell.app import open_core
from codewell.errors import CodewellError, InvalidInput, Misconfigured, NotFound, StillIndexing, Unavailable
from codewell.indexer.eligibility import Rules
from codewell.model.index import SNAPSHOT_PREFIX
from codewell.model.status import RepoInfo, RepoList, StatusAnswer, StatusRequest
from codewell.service.callers import LOCAL_USER
from codewell.service.core import Session
from codewell.service.repos.catalogue import ALL, Named, holds_snapshot
from codewell.service.search.filters import no_repo_matches
from codewell.service.search.query_filters import FilteredQuery, read_filters
from codewell.settings import Settings, comma_list
from codewell.sources.folder import Folder
from codewell.sources.git import Git, checked_ref
from codewell.sources.ignore_files import IGNORE_FILE, IgnoreFile
from codewell.sources.locations import local_path, repository_around

Answer = TypeVar("Answer")

REQUEST_SECONDS = 60
NAMES_SECONDS = 2  # for which the server's list of repositories is kept: about one question
INDEXING_SECONDS = 600  # how long a command waits for a first index, as it would on this machine

_REFUSALS = {400: InvalidInput, 404: NotFound}


def address_of(settings: Settings) -> tuple[str, dict[str, str]]:
    """The server's URL, and the headers that sign us in."""
    url, token = (settings.url or "").rstrip("/").removesuffix("/mcp"), settings.token
    if not url.startswith(("http://", "https://")):
        raise Misconfigured("CODEWELL_URL must start with https:// or http://")
    if not token or not token.isascii() or not token.isprintable():
        raise Misconfigured(
            f"CODEWELL_URL needs a token in CODEWELL_TOKEN, or else run `codewell login {url}`"
        )
    return url, {"Authorization": f"Bearer {token}"}


def ask_server(settings: Settings, route: str, request: object, answer_type: type[Answer]) -> Answer:
    """`route` is as in `GET /api/code/file`."""
    import httpx2  # slow to load, and most commands are answered on this machine

    method, path = route.split()
    url, headers = address_of(settings)
    fields = {
        name: value for name, value in (msgspec.to_builtins(request) or {}).items() if value is not None
    }
    body: dict[str, Any] = {"json": fields} if method in ("POST", "PUT") else {"params": fields}
    deadline = time.monotonic() + INDEXING_SECONDS
    try:
        while True:
            response = httpx2.request(method, url + path, headers=headers, timeout=REQUEST_SECONDS, **body)
            if not response.is_error:
                return msgspec.json.decode(response.content, type=answer_type)
            refusal = response.json()
            if refusal["code"] != StillIndexing.code or time.monotonic() > deadline:
                raise _REFUSALS.get(response.status_code, CodewellError)(refusal["error"])
            time.sleep(refusal["retry_after"])
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise Unavailable(f"cannot reach the server ({error}); check CODEWELL_URL") from error
    except (ValueError, KeyError, TypeError, msgspec.DecodeError) as error:
        reason = f"the answer (status {response.status_code}) was not Codewell's; check CODEWELL_URL"
        raise Unavailable(reason) from error


def status_on_server(settings: Settings, repo: str) -> StatusAnswer:
    return ask_server(settings, "GET /api/code/status", StatusRequest(repo), StatusAnswer)


def repos_on_server(settings: Settings) -> list[RepoInfo]:
    return ask_server(settings, "GET /api/code/repos", None, RepoList).repos


@dataclass(frozen=True)
class Destination:
    is_here: bool
    repo: Named  # as whoever answers knows it
    reworded: dict[str, str] = field(default_factory=dict)  # other fields of the request, to go with `repo`
    rest: dict[str, Any] = field(default_factory=dict)  # the server's share of a search that spans both

    @property
    def fields(self) -> dict[str, Any]:
        return {"repo": self.repo, **self.reworded}


@dataclass(frozen=True)
class Beside:
    """The server, as a use case on this machine sees it: a `service.core.TeamServer`."""

    settings: Settings
    checkouts: "Checkouts"
    rest: Mapping[str, Any]

    def name_of(self, folder: str) -> str | None:
        return self.checkouts.name_of(Git(Path(folder)))

    def ask(self, route: str, request: object, answer_type: type[Answer]) -> Answer:
        return ask_server(self.settings, route, request, answer_type)


class Checkouts:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folders: dict[Path, Folder] = {}
        self._names: TTLCache[None, dict[str, str]] = TTLCache(1, NAMES_SECONDS)

    def destination(self, request: Mapping[str, Any], folders: Sequence[Path] = ()) -> Destination:
        """`request` has the fields of a question. `folders` are where the user works, if not right here."""
        name = "q" if "q" in request else "query"
        query = read_filters(request.get(name) or "", request.get("mode") or "auto")
        repo = self._kept_by(query, request["repo"], folders) if query.of_kind("repo") else request["repo"]
        if request.get(name) and not request.get("ref") and (both := self._spanning(query, repo, folders)):
            found = replace(both, rest=both.rest and {**both.rest, "q": request[name]})
        else:
            found = self._by_checkouts({**request, "repo": repo}, folders)
        if not found.is_here and request.get("diff") is not None:
            return replace(found, reworded={"diff": self._sendable(request["diff"], repo, folders)})
        if not found.is_here or not query.of_kind("repo"):
            return found
        # This machine has other names for them, which `repo:` might not match.
        return replace(found, reworded={name: query.without_repos()})

    def _sendable(self, diff: str, repo: Named, folders: Sequence[Path]) -> str:
        """By the ignore files of the checkouts that are meant, and of the folders that we are in."""
        from codewell.service.graph.given_diff import sendable  # slow to load, and few questions have a diff

        roots = [one for one in _meant(repo, folders) if isinstance(one, Path)]
        roots += [repository_around(folder.resolve()) for folder in folders or [Path.cwd()]]
        paths = filter(os.path.lexists, (root / IGNORE_FILE for root in roots))
        ignored = frozenset(IgnoreFile("", path.read_bytes()) for path in paths)
        return sendable(diff, Rules(ignored, comma_list(self._settings.encodings)), self._settings)

    def _spanning(self, query: FilteredQuery, repo: Named, folders: Sequence[Path]) -> Destination | None:
        """For a search of checkouts that differ from the server's, and of the server's other repositories."""
        meant = _meant(repo, folders)
        names = [one for one in meant if isinstance(one, str)]
        if not names:
            return None
        here = _meant(None, folders) if ALL in names else []
        roots = [one for one in dict.fromkeys(meant + here) if isinstance(one, Path)]
        differing, twins = [], []
        for root in roots:
            twin = self.name_of(Git(root))
            if root not in meant and not query.keeps_repo(twin or root.name):
                continue
            if same := self._same_on_server(root, [None]):
                names.append(same)
            else:
                differing.append(str(root))
                twins += [twin] if twin else []
        if not differing:
            return None
        if ALL not in names:
            return Destination(True, differing, rest={"repo": names})
        has_others = any(query.keeps_repo(name) for name in self._served().values() if name not in twins)
        return Destination(
            True, differing, rest={"repo": ALL, "without": ",".join(twins)} if has_others else {}
        )

    def _kept_by(self, query: FilteredQuery, repo: Named, folders: Sequence[Path]) -> Named:
        """The checkouts and the server's repositories that `repo:` leaves. The server applies it again."""
        meant = _meant(repo, folders)
        if not any(isinstance(one, Path) for one in meant):
            return repo
        by_name = {
            (self.name_of(Git(one)) or one.name) if isinstance(one, Path) else one: one for one in meant
        }
        if query.names_repos and not repo:
            by_name = {name: name for name in self._served().values()} | by_name
        kept = [one for name, one in by_name.items() if name == ALL or query.keeps_repo(name)]
        if not kept:
            raise no_repo_matches(query, list(by_name))
        return list(map(str, kept)) if repo or all(isinstance(one, Path) for one in kept) else ALL

    def _by_checkouts(self, request: Mapping[str, Any], folders: Sequence[Path]) -> Destination:
        repo, refs = request["repo"], _refs_of(request)
        if any(ref.startswith(SNAPSHOT_PREFIX) and asyncio.run(self._holds(ref)) for ref in refs if ref):
            return Destination(True, repo)
        for root in _meant(None, folders):
            # An answer from here names the checkout by its folder, and an agent may hand that name back.
            if isinstance(root, Path) and repo == root.name and root.name.lower() not in self._served():
                repo = str(root)
        meant = _meant(repo, folders)
        is_checkout = bool(meant) and all(isinstance(one, Path) for one in meant)
        if is_checkout and request.get("diff") is not None and None in refs:
            return Destination(True, repo)  # only whole files show all that is secret in a diff
        names = [self._same_on_server(one, refs) if isinstance(one, Path) else one for one in meant]
        if None not in names:
            return Destination(False, _as_given([name for name in names if name]))
        if served := [one for one in meant if isinstance(one, str)]:
            raise InvalidInput(
                f"the server lacks the code in {meant[names.index(None)]}, so this machine answers for it; "
                f"ask about it and about {served[0]} separately"
            )
        return Destination(True, repo)

    def name_on_server(self, repo: Named, folders: Sequence[Path] = ()) -> Named:
        """For what only the server can do. A checkout that was not named and is unknown there is left out."""
        names = []
        for one in _meant(repo, folders):
            if name := self.name_of(Git(one)) if isinstance(one, Path) else one:
                names.append(name)
            elif repo:
                raise NotFound(
                    f"no remote of {one} is among the repositories at CODEWELL_URL; "
                    "give one of the names that `codewell status` lists"
                )
        return _as_given(names)

    def _same_on_server(self, folder: Path, refs: list[str | None]) -> str | None:
        """The server's name for the checkout, if it has the code that each of the refs means here."""
        git = Git(folder)
        if not (folder / ".git").exists() or any(_is_local_ref(git, ref) for ref in refs if ref):
            return None
        if None not in refs:
            return self.name_of(git)
        tree = self._folder(git).scan()
        if tree.dirty or not tree.commit or not (name := self.name_of(git)):
            return None
        [served] = status_on_server(self._settings, name).repos
        has_it = any(
            default.commit == tree.commit and not default.dirty and not default.stale
            for default in served.snapshots[:1]
        )
        return name if has_it else None

    def name_of(self, git: Git) -> str | None:
        if not (usual := _usual_names(git)):
            return None
        served = self._served()
        return next((served[one] for one in usual if one in served), None)

    def _served(self) -> dict[str, str]:
        if (names := self._names.get(None)) is None:
            names = self._names[None] = {
                one.name.lower(): one.name for one in repos_on_server(self._settings)
            }
        return names

    def _folder(self, git: Git) -> Folder:
        if git.folder not in self._folders:
            key = hashlib.sha256(os.fsencode(git.folder)).hexdigest()
            hashes = self._settings.home / "cache" / "checkouts" / key
            self._folders[git.folder] = Folder(git, hashes, self._settings.max_file_kb * 1024)
        return self._folders[git.folder]

    async def _holds(self, snapshot_id: str) -> bool:
        async with open_core(self._settings) as core:
            return await holds_snapshot(Session(core, LOCAL_USER), snapshot_id)


def _refs_of(request: Mapping[str, Any]) -> list[str | None]:
    """The versions of the code that a question is about. None is the working tree."""
    if "base" not in request:
        return [request.get("ref") or None]
    if all(request[name] is None for name in ("base", "head", "diff", "symbol")):
        return ["HEAD", None]
    base, _, head = (request["base"] or "").replace("...", "..").partition("..")
    newer = head or request["head"] or None
    return [base, newer] if base else [newer]


def _meant(repo: Named, folders: Sequence[Path]) -> list[Path | str]:
    """Folders of this machine, and names for the server. Naming none means the checkouts that we are in."""
    given = [repo] if isinstance(repo, str) else repo or []
    named = [one for value in given for one in ([value] if _is_folder(value) else comma_list(value))]
    if named:
        return [local_path(one).resolve() if _is_folder(one) else one for one in named]
    roots = (repository_around(folder.resolve()) for folder in folders or [Path.cwd()])
    return list(dict.fromkeys(root for root in roots if (root / ".git").exists()))


def _is_folder(given: str) -> bool:
    """A bare word is the server's name even where a folder has it too."""
    return given.startswith((".", "/", "~")) and local_path(given).is_dir()


def _as_given(names: list[str]) -> Named:
    return names[0] if len(names) == 1 else names or None


def _is_local_ref(git: Git, ref: str) -> bool:
    """Whether it means something else here than on the server: HEAD~2, origin/main, an unpushed branch."""
    commit = git.line("rev-parse", "--verify", "--quiet", f"{checked_ref(ref)}^{{commit}}")
    if commit is None:
        return False
    name = re.split(r"[~^]", ref)[0]
    full_name = git.line("rev-parse", "--symbolic-full-name", name) or ""
    is_unpushed = bool(git.line("rev-list", "--max-count=1", commit, "--not", "--remotes"))
    return is_unpushed or name == "@" or name.endswith("HEAD") or full_name.startswith("refs/remotes/")


def _usual_names(git: Git) -> list[str]:
    """What a server calls the remotes unless it is told otherwise: `group/owner/name`, or an end of that."""
    listed = git.line("config", "--get-regexp", r"^remote\..*\.url$") or ""
    urls = sorted(listed.splitlines(), key=lambda line: not line.startswith("remote.origin."))
    paths = [re.split(r"[/: ]", url.lower().rstrip("/").removesuffix(".git")) for url in urls]
    ends = ["/".join(path[start:]) for path in paths for start in range(len(path) - 1)]
    return ends + [path[-1] for path in paths]
