"""Which repositories a caller can see and name, and how they are added and removed."""

import re
import secrets
import time
from itertools import count
from pathlib import Path

from msgspec.structs import replace
from sqlalchemy import Connection

from codewell.errors import Conflict, InvalidInput, NotFound
from codewell.model.index import Repo
from codewell.service.core import Core, Session
from codewell.settings import comma_list
from codewell.sources.locations import (
    check_network_source,
    default_name,
    is_url,
    local_path,
    normal_source,
    repository_around,
)
from codewell.store import repos

ALL = "*"
MAX_NAMED = 100
_NAME = re.compile(r"[^\x00-\x1f\x7f-\x9f,*/~][^\x00-\x1f\x7f-\x9f,*]{0,199}")

Named = str | list[str] | None


def may_read(session: Session, repo: Repo) -> bool:
    caller = session.caller
    if not repo.registered:
        return repo.id in caller.lent or (caller.is_local and repo.machine == session.core.machine)
    return caller.grants is None or repo.id in caller.grants


async def readable(session: Session) -> list[Repo]:
    return [repo for repo in await session.core.database.read(repos.list_all) if may_read(session, repo)]


async def choose(session: Session, named: Named) -> list[Repo]:
    """The repositories that `repo` means. On the user's own machine, a new source is added."""
    known = await readable(session)
    names = _names(session, named)
    if not names and session.caller.is_local:
        found = [await _around(session, known, folder) for folder in session.folders or [Path.cwd()]]
        return list({repo.id: repo for around in found for repo in around}.values())
    if not names or ALL in names:
        if not known:
            raise NotFound("there are no repositories yet; an owner adds one with `codewell reindex SOURCE`")
        return known
    chosen = [_match(session, known, name) or await _first_use(session, known, name) for name in names]
    return list({repo.id: repo for repo in chosen}.values())


async def existing(session: Session, name: str) -> Repo:
    known = await readable(session)
    if repo := _match(session, known, name):
        return repo
    raise _unknown(name, known)


async def register(session: Session, source: str, name: str | None = None) -> Repo:
    """Makes a source, or a repository already known by that name, available to `serve`."""
    session.caller.require_owner("register a repository")
    known = _match(session, await readable(session), source)
    if not known and not session.caller.is_local:
        check_network_source(source)
    location = known.source if known else normal_source(source)
    return await session.core.database.write(add, session.core, location, name, registered=True)


def _names(session: Session, named: Named) -> list[str]:
    given = [named] if isinstance(named, str) else named or []
    names = []
    for value in given:
        is_folder = "," in value and session.caller.is_local and Path(value).is_dir()
        names += [value] if is_folder else comma_list(value)
    if len(names) > MAX_NAMED:
        raise InvalidInput(f"name at most {MAX_NAMED} repositories, or {ALL} for all")
    return names


def _match(session: Session, known: list[Repo], name: str) -> Repo | None:
    if by_name := next((repo for repo in known if repo.name.lower() == name.lower()), None):
        return by_name
    if not session.caller.is_local or not name.isprintable():
        return None
    source = name.rstrip("/") if is_url(name) else str(local_path(name).resolve())
    return next((repo for repo in known if _same_source(repo.source, source)), None)


def _same_source(first: str, second: str) -> bool:
    if first.startswith("https://"):
        return first.removesuffix(".git") == second.removesuffix(".git")
    return first == second


async def _first_use(session: Session, known: list[Repo], name: str) -> Repo:
    if not session.caller.is_local or not (is_url(name) or local_path(name).is_dir()):
        raise _unknown(name, known)
    session.core.indexer.pool.warm_up()
    return await session.core.database.write(add, session.core, normal_source(name), None, registered=False)


async def _around(session: Session, known: list[Repo], folder: Path) -> list[Repo]:
    here = folder.resolve()
    root = repository_around(here)
    in_git = (root / ".git").exists()
    for above in [root] if in_git else [here, *here.parents]:
        if repo := next((repo for repo in known if repo.source == str(above)), None):
            return [repo]
    if not in_git and (registered := [repo for repo in known if repo.registered]):
        return registered
    if not in_git and here in (Path.home(), Path(here.anchor)):
        raise InvalidInput(f"{here} is not a repository; run this inside one, or name one with --repo")
    return [await _first_use(session, known, str(root))]


def _unknown(name: str, known: list[Repo]) -> NotFound:
    names = ", ".join(repo.name for repo in known[:10]) + (", …" if len(known) > 10 else "")
    return NotFound(
        f"unknown repository {name[:200]}; " + (f"there are {names}" if known else "there are none")
    )


def add(connection: Connection, core: Core, source: str, name: str | None, *, registered: bool) -> Repo:
    """Checks no permission."""
    everything = repos.list_for_change(connection)
    ours = (repo for repo in everything if repo.registered or repo.machine == core.machine)
    repo = next((repo for repo in ours if _same_source(repo.source, source)), None)
    if repo and not registered:
        return repo
    usual = default_name(source, core.settings.github_api_url)
    wanted = name or (repo.name if repo and repo.registered else usual)
    if not _NAME.fullmatch(wanted) or not wanted.isprintable() or wanted in (".", ".."):
        raise InvalidInput(f"{wanted[:80]!r} cannot be a name; give 1 to 200 characters without , or *")
    others = {other.name.lower(): other for other in everything if other is not repo}
    if holder := others.get(wanted.lower()):
        spare = next(f"{wanted}-{n}" for n in count(2) if f"{wanted}-{n}".lower() not in others)
        if not registered:
            wanted = spare
        elif holder.registered:
            raise Conflict(
                f"the name {wanted} belongs to another source; choose one with --name, or remove it"
            )
        else:  # a name that was picked automatically gives way
            repos.change(connection, holder.id, name=spare)
    if repo:
        repos.change(connection, repo.id, name=wanted, registered=True)
        return replace(repo, name=wanted, registered=True)
    repo = Repo(secrets.token_hex(8), wanted, source, core.machine, registered, None, False, time.time())
    repos.add(connection, repo)
    return repo
