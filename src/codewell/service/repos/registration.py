"""Adding, listing and removing a server's repositories. Indexing is left to a job."""

from msgspec.structs import replace
from sqlalchemy import Connection

from codewell.errors import CodewellError, InvalidInput
from codewell.model.index import Repo
from codewell.model.status import AddRepoRequest, Removed, RemoveRepoRequest, RepoInfo, RepoList
from codewell.service.callers import Role
from codewell.service.core import Session
from codewell.service.repos import catalogue
from codewell.service.repos.catalogue import existing
from codewell.service.repos.default_ref import FOLLOW
from codewell.service.sync import identity
from codewell.service.sync.freshness import sync_info
from codewell.service.sync.updates import Indexed, forget, forget_if_never_read, update
from codewell.sources.git import checked_ref
from codewell.sources.locations import is_url
from codewell.sources.repository import short_ref
from codewell.store import repos, runs, snapshots, syncs

MAX_PATTERNS = 50


async def add_repo(session: Session, request: AddRepoRequest) -> RepoInfo:
    """Registers a source, or changes one that is registered, and asks for it to be brought up to date."""
    session.caller.require_owner("register a repository")
    changes: dict[str, object] = {"host_id": None}  # learned again, in case it was deleted and made anew
    if request.track is not None:
        changes["track"] = checked_patterns(request.track)
    if request.full:
        changes["rebuild"] = True
    ref = FOLLOW if request.ref == "HEAD" else request.ref or None
    repo = await catalogue.register(session, request.source.strip(), request.name, ref)
    await _note_added_by_hand(session, repo, request.source.strip())
    await session.core.database.write(syncs.request, repo.id, **changes)
    session.core.wake_jobs()
    return (await _describe(session, [repo]))[0]


async def _note_added_by_hand(session: Session, repo: Repo, source: str) -> Repo:
    """To give the URL of one that a listing has is to want whatever is there, with or without the listing."""
    if not repo.host or not is_url(source) or repo.name.lower() == source.lower():
        return repo
    changes = {"kept": True} if repo.followed else dict.fromkeys(("host", "host_id", "visibility"))
    await session.core.database.write_durably(repos.change, repo.id, **changes)
    return replace(repo, **changes)


async def choices_of(session: Session, name: str) -> AddRepoRequest:
    """What owners have chosen for a repository, as the request that would change nothing."""
    repo = await catalogue.existing(session, name)
    session.caller.require_owner("change a repository")
    sync = (await session.core.database.read(syncs.of, [repo]))[repo.id]
    ref = short_ref(repo.default_ref) if repo.pinned and repo.default_ref else None
    return AddRepoRequest(repo.name, repo.name, ref, sync.track)


async def reindex(
    session: Session,
    source: str,
    name: str | None,
    ref: str | None,
    *,
    full: bool,
    default: str | None = None,
) -> Indexed:
    """Registers a source and returns when `ref` is searchable by words. The first time, it is the default."""
    core = session.core
    before = await catalogue.identify(session, source)
    if default is None and ref and not before.registered:
        default = ref
    repo = await catalogue.register(session, source, name, default)
    repo = await _note_added_by_hand(session, repo, source)
    await identity.confirm(core, repo)
    earlier = {run.id for run in await core.database.read(runs.recent, repo.id)}
    try:
        held, snapshot = await update(core, repo, ref, full=full, fetch=True)
    except CodewellError:
        if not before.registered:
            await forget_if_never_read(core, repo)
        raise
    if ref and default is None and repo.default_ref is None:  # registered, but never read
        await core.database.write(repos.change, repo.id, default_ref=held.name, pinned=True)
    made = [run for run in await core.database.read(runs.recent, repo.id) if run.id not in earlier]
    return Indexed(repo, held, snapshot, sum(run.done for run in made))


async def note_reindexed(session: Session, repo: Repo, track: list[str] | None) -> None:
    """After `reindex` on the server's own machine: the jobs should look again, with any new patterns."""
    session.caller.require_owner("register a repository")
    changes = {} if track is None else {"track": checked_patterns(track), "polled_at": 0}
    await session.core.database.write(syncs.change, repo.id, host_id=None, retry_at=0, **changes)


async def list_repos(session: Session, _request: None = None) -> RepoList:
    return RepoList(await _describe(session, [r for r in await catalogue.readable(session) if r.registered]))


async def remove_repo(session: Session, request: RemoveRepoRequest) -> Removed:
    return Removed((await remove(session, request.name)).name)


def checked_patterns(track: list[str]) -> list[str]:
    with catalogue.about("track"):
        if len(track) > MAX_PATTERNS:
            raise InvalidInput(f"give at most {MAX_PATTERNS} patterns of refs to track")
        return [_checked_pattern(pattern) for pattern in track if pattern]


def _checked_pattern(pattern: str) -> str:
    try:
        return checked_ref(pattern)
    except InvalidInput:
        raise InvalidInput(
            f"{pattern[:80]!r} is not a pattern of refs, such as `release/*` or `v*`"
        ) from None


async def _describe(session: Session, chosen: list[Repo]) -> list[RepoInfo]:
    core = session.core
    states = await core.database.read(syncs.of, chosen)
    # Read again after the states, or a run that ended in between would look current with no default ref.
    chosen = [repo for repo in await catalogue.readable(session) if repo.id in states]
    held = await core.database.read(snapshots.refs_of, states)
    by_name = {(ref.repo_id, ref.name): (ref, snapshot) for ref, snapshot in held}
    infos = []
    for repo in chosen:
        ref, snapshot = by_name.get((repo.id, repo.default_ref or ""), (None, None))
        infos.append(
            RepoInfo(
                name=repo.name,
                source=repo.source if session.caller.role is Role.OWNER else None,
                ref=ref.label if ref else None,
                commit=snapshot.commit_id if snapshot else None,
                files=snapshot.files if snapshot else 0,
                sync=sync_info(core, repo, states[repo.id]),
            )
        )
    return infos


async def remove(session: Session, name: str) -> Repo:
    """Forgets a repository and its index. The source is not touched."""
    repo = await existing(session, name)
    session.caller.require_owner("remove a repository")
    if repo.followed and (located := session.core.hosts.locate(repo.source)):
        await session.core.database.write_durably(_exclude, repo, located[1])
    await forget(session.core, repo)
    return repo


def _exclude(connection: Connection, repo: Repo, hosted_name: str) -> None:
    """Or the next listing would bring it back."""
    from codewell.store import orgs

    repos.lock(connection)
    for org in orgs.list_all(connection):
        if org.host == repo.host and org.wants_name(hosted_name):
            orgs.change(connection, org.id, exclude=[*org.exclude, hosted_name])
