"""Which repositories a caller can see and name, and how they are added and changed."""

import asyncio
import re
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from itertools import count
from pathlib import Path

from msgspec.structs import replace
from sqlalchemy import Connection

from codewell.errors import CodewellError, Conflict, InvalidInput, NotFound
from codewell.model.index import Repo
from codewell.service.core import Core, Session
from codewell.service.repos import default_ref
from codewell.service.sync.updates import forget
from codewell.settings import comma_list
from codewell.sources.git import is_bare
from codewell.sources.locations import (
    check_network_source,
    is_url,
    local_path,
    names_folder,
    normal_source,
    normal_url,
    same_source,
    spans_home,
)
from codewell.sources.repository import Source, default_name
from codewell.sources.workspace import checkout_around, sources_in
from codewell.store import repos, snapshots

ALL = "*"
MAX_NAMED = 100
_NAME = re.compile(r"[^\x00-\x1f\x7f-\x9f,*/~][^\x00-\x1f\x7f-\x9f,*]{0,199}")

Named = str | list[str] | None


def may_read(session: Session, repo: Repo) -> bool:
    caller = session.caller
    if not repo.registered:
        return repo.id in caller.lent or (caller.is_local and repo.machine == session.core.machine)
    if caller.grants is None:  # an organisation may be followed while a request is under way
        return not (caller.has_no_list and repo.is_restricted)
    return repo.id in caller.grants


async def readable(session: Session) -> list[Repo]:
    return [repo for repo in await session.core.cache.inventory.repos() if may_read(session, repo)]


async def choose(session: Session, named: Named) -> list[Repo]:
    """The repositories that `repo` means. On the user's own machine, a new source is added."""
    known = await _without_deleted(session.core, await readable(session))
    names = _names(session, named)
    if not names and session.caller.is_local:
        found = [await _around(session, known, folder) for folder in session.folders or [Path.cwd()]]
    elif not names or ALL in names:
        if not known and session.caller.grants is not None:
            raise NotFound("there are no repositories that you may read; ask an owner")
        if not known:
            raise NotFound("there are no repositories yet; an owner adds one with `codewell reindex SOURCE`")
        return known
    else:
        found = [await _meant_by(session, known, name) for name in names]
    return list({repo.id: repo for some in found for repo in some}.values())


async def existing(session: Session, name: str) -> Repo:
    known = await readable(session)
    if repo := _match(session, known, name):
        return repo
    raise _unknown(name, known)


async def folder_to_register(session: Session, folder: Path) -> str:
    """What an owner who is in that folder, and names no source, may be taken to mean."""
    here = folder.resolve()
    if root := checkout_around(here):
        return str(root)
    repo = with_source(await readable(session), str(here))
    if not spans_home(here) and (is_bare(here) or (repo and repo.registered)):
        return str(here)
    what = "holds more than a project" if spans_home(here) else "is not in a project's repository"
    raise InvalidInput(f"{here} {what}; run this inside one, or name the folder that `serve` should offer")


async def identify(session: Session, source: str) -> Repo:
    """The repository that an owner means to register or change. A new one is not stored yet."""
    session.caller.require_owner("register a repository")
    known = await readable(session)
    if repo := _with_name(known, source):
        return repo
    with about("source"):
        if not session.caller.is_local:
            check_network_source(source)
        location = normal_source(source) if session.caller.is_local else normal_url(source)
        repo = with_source(known, location)
        if repo and repo.registered:
            return repo
        if not is_url(location) and Path(location) not in await _sources_in(session.core, location):
            raise InvalidInput(f"{location} holds only repositories; register each of them")
    return replace(repo, source=location) if repo else draft(session.core, location)


async def register(session: Session, source: str, name: str | None = None, ref: str | None = None) -> Repo:
    """Makes a source available to `serve`, or changes a registered one. `ref` becomes its default."""
    core, repo = session.core, await identify(session, source)
    if repo.registered and is_url(repo.source) and repo.name.lower() != source.lower():
        return _unchanged(repo, name, ref)
    if ref is not None and (repo.pinned or ref == default_ref.FOLLOW) and default_ref.is_default(repo, ref):
        ref = None  # so that a remote which is down does not hold up other changes
    ours = Source(repo, core.settings, core.hosts)
    try:
        if ref is not None:
            with about("ref"):
                ref = await asyncio.to_thread(
                    default_ref.resolve, ours, ref, is_local=session.caller.is_local
                )
        return await core.database.write(add, core, repo, name, ref, registered=True)
    except CodewellError:
        if not await core.database.read(repos.get, repo.id):  # looking for a commit makes a clone
            await asyncio.to_thread(ours.discard_caches)
        raise


@contextmanager
def about(field: str) -> Iterator[None]:
    """Says which field of the request a failure is about, so that a form can point to its own."""
    try:
        yield
    except CodewellError as error:
        error.details.setdefault("field", field)
        raise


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
    if by_name := _with_name(known, name):
        return by_name
    if not session.caller.is_local or not name.isprintable():
        return None
    is_remote = is_url(name) and not names_folder(name)
    return with_source(known, name.rstrip("/") if is_remote else str(local_path(name).resolve()))


def _with_name(known: list[Repo], name: str) -> Repo | None:
    return next((repo for repo in known if repo.name.lower() == name.lower()), None)


def with_source(known: Iterable[Repo], source: str) -> Repo | None:
    same = (repo for repo in known if same_source(repo.source, source))
    return min(same, key=lambda repo: (not repo.registered, repo.source != source), default=None)


async def _without_deleted(core: Core, known: list[Repo]) -> list[Repo]:
    """Forgets the folders that were only searched and are gone. A registered one waits for its owner."""
    ours = (repo for repo in known if not repo.registered and repo.machine == core.machine)
    deleted = [repo for repo in ours if not is_url(repo.source) and _is_deleted(Path(repo.source))]
    for repo in deleted:
        await forget(core, repo)
    return [repo for repo in known if repo not in deleted] if deleted else known


def _is_deleted(folder: Path) -> bool:
    try:
        return not folder.is_dir()
    except OSError:  # out of reach for now
        return False


async def _meant_by(session: Session, known: list[Repo], name: str) -> list[Repo]:
    repo = _match(session, known, name)
    if repo and (repo.registered or not session.caller.is_local):
        return [repo]
    if not repo and not (session.caller.is_local and (is_url(name) or names_folder(name))):
        raise _unknown(name, known)
    return await _used(session.core, known, repo.source if repo else normal_source(name))


async def _around(session: Session, known: list[Repo], folder: Path) -> list[Repo]:
    here = folder.resolve()
    root = checkout_around(here)
    for above in [root] if root else [here, *here.parents]:
        repo = with_source(known, str(above))
        if repo and repo.registered:
            return [repo]
        if repo and not spans_home(above):
            return await _used(session.core, known, repo.source)
    if not root and (registered := [repo for repo in known if repo.registered]):
        return registered
    if not root and spans_home(here):
        raise InvalidInput(f"{here} is not a repository; run this inside one, or name one with --repo")
    return await _used(session.core, known, str(root or here))


async def _used(core: Core, known: list[Repo], location: str) -> list[Repo]:
    """The repositories at a location, each added privately at its first use."""
    sources = [location] if is_url(location) else list(map(str, await _sources_in(core, location)))
    if len(sources) > MAX_NAMED:
        raise InvalidInput(f"{location} holds more than {MAX_NAMED} repositories; name some with --repo")
    found = []
    for source in sources:
        if (repo := with_source(known, source)) is None:
            core.indexer.pool.warm_up()
            repo = await core.database.write(add, core, draft(core, source), None, None, registered=False)
        found.append(repo)
    return found


async def _sources_in(core: Core, folder: str) -> list[Path]:
    return await asyncio.to_thread(sources_in, Path(folder), core.settings)


def _unknown(name: str, known: list[Repo]) -> NotFound:
    names = ", ".join(repo.name for repo in known[:10]) + (", …" if len(known) > 10 else "")
    return NotFound(
        f"unknown repository {name[:200]}; " + (f"there are {names}" if known else "there are none")
    )


def draft(core: Core, source: str) -> Repo:
    name = default_name(source, core.hosts)
    return Repo(secrets.token_hex(8), name, source, core.machine, False, None, False, time.time())


def add(
    connection: Connection, core: Core, wanted: Repo, name: str | None, ref: str | None, *, registered: bool
) -> Repo:
    """Stores a draft, or changes a repository that is known. Checks neither permission nor `ref`."""
    everything = repos.list_for_change(connection)
    ours = [repo for repo in everything if repo.registered or repo.machine == core.machine]
    repo = next((repo for repo in ours if repo.id == wanted.id), None)
    if wanted.registered and not repo:
        raise NotFound(f"{wanted.name} has been removed")
    repo = repo or with_source(ours, wanted.source)
    if repo and not registered:
        return repo
    if repo and repo.registered and not wanted.registered:  # someone else was first
        return _unchanged(repo, name, ref)
    usual = repo.name if repo and repo.registered else default_name(wanted.source, core.hosts)
    others = [other for other in everything if other is not repo]
    with about("name"):
        name = _claim(connection, others, name or usual, registered=registered)
        if repo and repo.registered:
            _check_grants_follow(core, repo.name, name)
    changes: dict[str, object] = {"name": name, "registered": registered}
    if not (repo and repo.registered):
        changes["source"] = wanted.source
    if ref is not None:
        changes |= {"default_ref": ref or "HEAD", "pinned": ref != default_ref.FOLLOW}
    stored = replace(repo or wanted, **changes)
    if repo:
        repos.change(connection, repo.id, **changes)
    else:
        repos.add(connection, stored)
    return stored


def _unchanged(repo: Repo, name: str | None, ref: str | None) -> Repo:
    """Whoever adds a source may not know that it is there, and must not change it for everyone."""
    is_other_name = name and name.lower() != repo.name.lower()
    if is_other_name or (ref is not None and not default_ref.is_default(repo, ref)):
        raise Conflict(
            f"that repository is already registered as {repo.name}; change it under that name",
            {"field": "source", "repo": repo.name},
        )
    return repo


def _claim(connection: Connection, others: list[Repo], name: str, *, registered: bool) -> str:
    """A name that was picked automatically gives way, and takes a number."""
    if not _NAME.fullmatch(name) or not name.isprintable() or name in (".", ".."):
        raise InvalidInput(f"{name[:80]!r} cannot be a name; give 1 to 200 characters without , or *")
    taken = {other.name.lower(): other for other in others}
    if holder := taken.get(name.lower()):
        spare = next(f"{name}-{n}" for n in count(2) if f"{name}-{n}".lower() not in taken)
        if not registered:
            return spare
        if holder.registered:
            raise Conflict(f"the name {name} belongs to another repository; give this one a name of its own")
        repos.change(connection, holder.id, name=spare)
    return name


def _check_grants_follow(core: Core, old: str, new: str) -> None:
    """A stored token holds the repository's id, but the environment grants by name."""
    for user, granted in core.settings.prefixed("USER_REPOS_").items():
        patterns = comma_list(granted.lower())
        had, has = (any(fnmatchcase(name.lower(), one) for one in patterns) for name in (old, new))
        if had and not has:
            raise Conflict(f"USER_REPOS_{user.upper()} grants {old} by name; add {new} to it first")


async def holds_snapshot(session: Session, snapshot_id: str) -> bool:
    snapshot = await session.core.database.read(snapshots.get, snapshot_id)
    return snapshot is not None and any(repo.id == snapshot.repo_id for repo in await readable(session))
