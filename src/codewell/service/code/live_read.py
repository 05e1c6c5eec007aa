"""Reading a file as GitHub has it now, whether or not it is indexed."""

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
from codewell.settings import comma_list
from codewell.sources.decoding import decode
from codewell.sources.git import Git, checked_ref
from codewell.sources.github import GITHUB_NAME, name_on_host
from codewell.sources.github_api import MAX_FOLDER_ENTRIES, Content, GitHub
from codewell.sources.ignore_files import IGNORE_FILE, IgnoreFile, todays_ignore_files
from codewell.sources.locations import is_url

_COMMIT_ID = re.compile(r"[0-9a-fA-F]{4,64}($|[~^])")


@dataclass(frozen=True)
class LiveFile:
    repo: str  # on GitHub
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


async def read_live(
    session: Session, path: str, repo: str | None, ref: str | None, start: int | None, end: int | None
) -> LiveFile:
    """The server's token is used for an owner, and for a repository that the caller may read here."""
    core = session.core
    if not path.isprintable():
        raise InvalidInput("the path has a control character in it")
    path, ref = normal_path(path.lstrip("/")), checked_ref(ref) if ref else None
    known = await catalogue.readable(session)
    names = await asyncio.to_thread(lambda: {one.id: _github_name(core, one) for one in known})
    name, is_granted = await _resolve(session, repo, {one.name.lower(): names[one.id] for one in known})
    has_token = bool(core.settings.github_token) and (is_granted or session.caller.role is Role.OWNER)
    github = core.github(core.settings.github_token if has_token else None)
    here = [one for one in known if (names[one.id] or "").lower() == name.lower()]
    await _refuse_unreachable(session, here, ref)
    try:
        found, data = await github.content(name, path, ref)
    except NotFound:
        hint = "" if has_token else "; a private repository needs GITHUB_TOKEN and a grant"
        raise NotFound(f"GitHub has no {path or 'root folder'} in {name} at {ref or 'HEAD'}{hint}") from None
    if data is not None:
        rules = await _rules(core, github, name, ref, here)
        # GitHub follows a link, and then gives the path that it led to.
        if reason := rules.why_withheld(path) or rules.why_withheld(found.path or path):
            raise NotFound(f"{path} is not served: {reason}")
    live = LiveFile(name, path, ref, found.type, found.sha, found.size, found.html_url)
    if data is None:
        return _lines(*_without_bytes(live, found), start, end)
    text, doubt = await asyncio.to_thread(decode, data, comma_list(core.settings.encodings))
    if text is None:
        return replace(live, type="binary")
    return _lines(
        replace(live, warnings=[doubt] if doubt else []), split_lines(blank(text)) if text else [], start, end
    )


async def _refuse_unreachable(session: Session, known: list[Repo], ref: str | None) -> None:
    """GitHub goes on serving a commit by its id after it was force-pushed away."""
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


async def _rules(core: Core, github: GitHub, name: str, ref: str | None, known: list[Repo]) -> Rules:
    """GitHub's on its default branch and at the ref, and those of each folder or clone of it here."""
    rules = Rules(frozenset(), comma_list(core.settings.encodings))
    for where in {None, ref}:
        with suppress(NotFound):
            _, data = await github.content(name, IGNORE_FILE, where)
            if data is None:
                raise SourceError(f"{IGNORE_FILE} does not lead to a file in the repository; make it one")
            rules = rules.plus([IgnoreFile("", data)])
    for repo in known:
        source = core.source(repo)
        if not source.is_remote or source.git.folder.exists():
            rules = rules.plus(await asyncio.to_thread(todays_ignore_files, source, repo))
    return rules


def _without_bytes(live: LiveFile, found: Content) -> tuple[LiveFile, list[str]]:
    if found.submodule_git_url:
        return replace(live, type="submodule"), [found.submodule_git_url]
    if found.target:
        return live, [found.target]
    if len(found.entries) >= MAX_FOLDER_ENTRIES:
        live = replace(live, warnings=[f"GitHub lists only a folder's first {MAX_FOLDER_ENTRIES:,} entries"])
    return live, [f"{entry.name}/" if entry.type == "dir" else entry.name for entry in found.entries]


def _lines(live: LiveFile, lines: list[str], start: int | None, end: int | None) -> LiveFile:
    first, last = 1 if start is None else start, len(lines) if end is None else min(end, len(lines))
    if lines and not 1 <= first <= last:
        raise InvalidInput(f"those lines are not in {live.path}, which has 1 to {len(lines)}")
    content = "\n".join(lines[first - 1 : last])
    return replace(live, content=content, start_line=first, end_line=last, total_lines=len(lines))


async def _resolve(session: Session, given: str | None, names: dict[str, str | None]) -> tuple[str, bool]:
    """GitHub's name for it, and whether the caller may read it here."""
    api_url, folder = session.core.settings.github_api_url, next(iter(session.folders), Path.cwd())
    granted = {name.lower(): name for name in names.values() if name}
    if not given:
        here = await asyncio.to_thread(_origin_name, folder, api_url) if session.caller.is_local else None
        if not here and len(granted) != 1:
            raise InvalidInput("give repo, as owner/name on GitHub")
        return here or next(iter(granted.values())), True
    name = names.get(given.lower()) or (name_on_host(given, api_url) if is_url(given) else given)
    if not name or not GITHUB_NAME.fullmatch(name):
        raise NotFound(f"{given[:200]} is not known to be on GitHub; give repo as owner/name")
    return name, name.lower() in granted


def _github_name(core: Core, repo: Repo) -> str | None:
    """From where its code comes from. Its name here proves nothing: another host may have a namesake."""
    api_url = core.settings.github_api_url
    if is_url(repo.source):
        return name_on_host(repo.source, api_url)
    is_whole = Path(repo.source, ".git").exists() or Path(repo.source, "HEAD").exists()
    return _origin_name(Path(repo.source), api_url) if is_whole else None


def _origin_name(folder: Path, api_url: str) -> str | None:
    origin = Git(folder).line("config", "--get", "remote.origin.url")
    return name_on_host(origin, api_url) if origin else None
