"""Reading a file as its host has it now, whether or not it is indexed."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from codewell.credentials import blank
from codewell.errors import InvalidInput, NotFound, SourceError
from codewell.indexer.eligibility import Rules
from codewell.model.code import split_lines
from codewell.model.index import Repo
from codewell.model.paths import normal_path
from codewell.service.callers import Role
from codewell.service.core import Core, Session
from codewell.service.repos import catalogue
from codewell.service.repos.reach import may_reach
from codewell.service.sync import identity
from codewell.settings import comma_list
from codewell.sources.decoding import decode
from codewell.sources.git import Git, checked_ref
from codewell.sources.hosts.base import Api, Host
from codewell.sources.hosts.table import Hosts
from codewell.sources.ignore_files import IGNORE_FILE, IgnoreFile, todays_ignore_files
from codewell.sources.locations import is_url

_COMMIT_ID = re.compile(r"[0-9a-fA-F]{4,64}($|[~^])")
_FORMS = "owner/name on GitHub, or gitlab:group/name"


@dataclass(frozen=True)
class LiveFile:
    repo: str  # at its host
    path: str
    ref: str | None
    type: str  # file, binary, dir, symlink or submodule
    sha: str
    size: int
    url: str | None
    content: str = ""  # a file's lines, a folder's names, or where a link leads
    start_line: int = 1
    end_line: int = 0
    total_lines: int = 0
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Place:
    host: Host
    name: str

    @property
    def key(self) -> tuple[str, str]:
        return self.host.key, self.name.lower()


async def read_live(
    session: Session, path: str, repo: str | None, ref: str | None, start: int | None, end: int | None
) -> LiveFile:
    """The server's credentials are used for an owner, and for a repository that the caller may read here."""
    core = session.core
    if not path.isprintable():
        raise InvalidInput("the path has a control character in it")
    path, ref = normal_path(path.lstrip("/")), checked_ref(ref) if ref else None
    known = await catalogue.readable(session)
    places = await asyncio.to_thread(lambda: [(one, at) for one in known if (at := _place_of(core, one))])
    place, is_granted = await _resolve(session, repo, places)
    host, name = place.host, place.name
    is_signed_in = bool(host.credentials) and (is_granted or session.caller.role is Role.OWNER)
    api = host.api(anonymous=not is_signed_in)
    here = [one for one, at in places if at.key == place.key]
    await _refuse_unreachable(session, here, ref)
    for one in here:
        await identity.confirm(core, one)
    try:
        found = await asyncio.to_thread(api.content, name, path, ref)
    except NotFound:
        hint = "" if is_signed_in else f"; a private repository needs {host.token_variable} and a grant"
        missing = f"{path or 'root folder'} in {name} at {ref or 'HEAD'}"
        raise NotFound(f"{host.title} has no {missing}{hint}") from None
    live = LiveFile(name, path, ref, found.type, found.sha, found.size, found.url)
    if found.data is None:
        cut = [f"only the folder's first {len(found.lines):,} entries are listed"] if found.is_cut else []
        return _lines(replace(live, warnings=cut), found.lines, start, end)
    rules = await _rules(core, api, name, ref, here)
    # GitHub follows a link, and then gives the path that it led to.
    if reason := rules.why_withheld(path) or rules.why_withheld(found.path):
        raise NotFound(f"{path} is not served: {reason}")
    text, doubt = await asyncio.to_thread(decode, found.data, comma_list(core.settings.encodings))
    if text is None:
        return replace(live, type="binary")
    return _lines(
        replace(live, warnings=[doubt] if doubt else []), split_lines(blank(text)) if text else [], start, end
    )


async def _refuse_unreachable(session: Session, known: list[Repo], ref: str | None) -> None:
    """A host goes on serving a commit by its id after it was force-pushed away."""
    if not ref or not known or not _COMMIT_ID.match(ref):
        return
    for repo in known:
        source = session.core.source(repo)
        if source.is_remote:
            await asyncio.to_thread(source.fetch)
        with suppress(NotFound):
            target = await asyncio.to_thread(source.target, ref)
            if await may_reach(session, repo, target.ref, target.tree.commit):
                return
        if session.is_at_home(repo):  # its own user may ask for what they have not pulled
            return
    raise NotFound(f"unknown ref {ref}: no branch or tag of {known[0].name} leads to it")


async def _rules(core: Core, api: Api, name: str, ref: str | None, known: list[Repo]) -> Rules:
    """The host's on its default branch and at the ref, and those of each folder or clone of it here."""
    rules = Rules(frozenset(), comma_list(core.settings.encodings))
    for where in {None, ref}:
        with suppress(NotFound):
            data = (await asyncio.to_thread(api.content, name, IGNORE_FILE, where)).data
            if data is None:
                raise SourceError(f"{IGNORE_FILE} does not lead to a file in the repository; make it one")
            rules = rules.plus([IgnoreFile("", data)])
    for repo in known:
        source = core.source(repo)
        if not source.is_remote or source.git.folder.exists():
            rules = rules.plus(await asyncio.to_thread(todays_ignore_files, source, repo))
    return rules


def _lines(live: LiveFile, lines: list[str], start: int | None, end: int | None) -> LiveFile:
    first, last = 1 if start is None else start, len(lines) if end is None else min(end, len(lines))
    if lines and not 1 <= first <= last:
        raise InvalidInput(f"those lines are not in {live.path}, which has 1 to {len(lines)}")
    content = "\n".join(lines[first - 1 : last])
    return replace(live, content=content, start_line=first, end_line=last, total_lines=len(lines))


async def _resolve(
    session: Session, given: str | None, places: list[tuple[Repo, _Place]]
) -> tuple[_Place, bool]:
    """Where it is, and whether the caller may read it here."""
    hosts, folder = session.core.hosts, next(iter(session.folders), Path.cwd())
    granted = {at.key: at for _, at in places}
    if not given:
        here = await asyncio.to_thread(_origin_of, hosts, folder) if session.caller.is_local else None
        if not here and len(granted) != 1:
            raise InvalidInput(f"give repo, as {_FORMS}")
        return here or next(iter(granted.values())), True
    place = next((at for repo, at in places if repo.name.lower() == given.lower()), None)
    if not (place := place or _named(hosts, given)):
        raise NotFound(f"{given[:200]} is not known to be on GitHub or GitLab; give repo as {_FORMS}")
    return place, place.key in granted


def _named(hosts: Hosts, given: str) -> _Place | None:
    if place := _at(hosts, given):
        return place
    key, colon, name = given.rpartition(":")
    host = hosts.get(key) if colon else hosts.default
    return _Place(host, name) if host and host.repo_name.fullmatch(name) else None


def _place_of(core: Core, repo: Repo) -> _Place | None:
    """From where its code comes from. Its name here proves nothing: another host may have a namesake."""
    if is_url(repo.source):
        return _at(core.hosts, repo.source)
    is_whole = Path(repo.source, ".git").exists() or Path(repo.source, "HEAD").exists()
    return _origin_of(core.hosts, Path(repo.source)) if is_whole else None


def _origin_of(hosts: Hosts, folder: Path) -> _Place | None:
    return _at(hosts, Git(folder).line("config", "--get", "remote.origin.url") or "")


def _at(hosts: Hosts, url: str) -> _Place | None:
    located = hosts.locate(url)
    return _Place(*located) if located else None
