"""The state of the index. It reports, and never indexes."""

from codewell.errors import NotFound, SourceError
from codewell.indexer.build import index_lock
from codewell.model.answers import timestamp
from codewell.model.index import WORKING_TREE, FileNote, Ref, Repo, Run, Snapshot
from codewell.model.server import Sync
from codewell.model.status import RepoStatus, RunInfo, StatusAnswer, StatusRequest
from codewell.service.callers import Role
from codewell.service.core import Core, Session
from codewell.service.repos import catalogue
from codewell.service.repos.deliveries import delivery_info, webhook_state
from codewell.service.repos.reach import may_see
from codewell.service.repos.snapshots import describe
from codewell.service.sync import freshness
from codewell.store import deliveries, runs, snapshots, syncs

LISTED_FOR_ALL, LISTED_FOR_ONE = 200, 20_000  # files left out, for each repository
LISTED_DELIVERIES = 10


async def status(session: Session, request: StatusRequest) -> StatusAnswer:
    core = session.core
    chosen = (
        [await catalogue.existing(session, request.repo)]
        if request.repo
        else await catalogue.readable(session)
    )
    listed = LISTED_FOR_ONE if request.repo else LISTED_FOR_ALL
    states = await core.database.read(syncs.of, chosen)
    return StatusAnswer(
        core.database.kind,
        core.embedder.identity.partition("#")[0] if core.embedder else None,
        [await _repo_status(session, repo, states[repo.id], listed) for repo in chosen],
        await webhook_state(core),
    )


async def _repo_status(session: Session, repo: Repo, sync: Sync, listed: int) -> RepoStatus:
    core = session.core
    stored = await core.database.read(snapshots.refs_of, [repo.id])
    held = [(ref, snapshot) for ref, snapshot in stored if await may_see(session, repo, ref.name, snapshot)]
    held.sort(key=lambda pair: (pair[0].name != WORKING_TREE, pair[0].name != repo.default_ref))
    recent = await _runs(core, repo)
    if held and not core.source(repo).is_remote and not session.is_at_home(repo):
        recent = [run for run in recent if run.ref in {ref.label for ref, _ in held}]
    delivered = await core.database.read(deliveries.recent, LISTED_DELIVERIES, repo.id)
    view = await core.cache.view(held[0][1]) if held else None
    notes = [FileNote(f.path, f.note) for f in view.files.values() if f.note] if view else []
    warnings = list(dict.fromkeys(f"embedding failed: {s.embed_error}" for _, s in held if s.embed_error))
    if recent and recent[0].state in ("failed", "unfinished"):
        warnings.append(f"the last run did not finish: {recent[0].error or 'it was interrupted'}")
    return RepoStatus(
        name=repo.name,
        source=repo.source if session.caller.role is Role.OWNER else None,
        registered=repo.registered,
        snapshots=[
            describe(session, repo, r.label, s, await _behind(core, repo, sync, r, s)) for r, s in held
        ],
        files=held[0][1].files if held else 0,
        chunks=held[0][1].chunks if held else 0,
        left_out_total=len(view.left_out) if view else 0,
        left_out=view.left_out[:listed] if view else [],
        notes=notes[:listed],
        runs=recent,
        warnings=warnings,
        sync=freshness.sync_info(core, repo, sync) if repo.registered else None,
        deliveries=[delivery_info(one) for one in delivered],
    )


async def _behind(core: Core, repo: Repo, sync: Sync, ref: Ref, snapshot: Snapshot) -> str | None:
    source = core.source(repo)
    if snapshot.analyser != core.indexer.analyser:
        return freshness.OTHER_ANALYSER
    if (source.is_remote or repo.machine != core.machine) and freshness.is_tracked(
        core, repo, sync, ref.name
    ):
        is_polled = core.jobs is not None and source.is_remote
        return freshness.why_behind(core, sync, ref, snapshot, is_polled=is_polled)
    if source.is_remote or repo.machine != core.machine:
        return None
    try:
        plan = await core.indexer.plan(repo, source, ref.name)
    except (NotFound, SourceError) as error:
        return str(error)
    return (
        None if plan.snapshot_id == snapshot.id else "the source has changed; the next search will index it"
    )


async def _runs(core: Core, repo: Repo) -> list[RunInfo]:
    recent = await core.database.read(runs.recent, repo.id)
    is_indexing = False
    if recent and recent[0].finished_at is None:
        async with core.database.try_lock(index_lock(repo.id)) as free:
            is_indexing = not free
            recent = await core.database.read(runs.recent, repo.id)  # it may have just finished
    return [_run_info(run, is_indexing and run is recent[0]) for run in recent]


def _run_info(run: Run, is_running: bool) -> RunInfo:
    is_open = run.finished_at is None
    return RunInfo(
        ref=run.ref,
        commit=run.commit_id,
        state=("running" if is_running else "unfinished") if is_open else "failed" if run.error else "done",
        started_at=timestamp(run.started_at),
        seconds=None if run.finished_at is None else round(run.finished_at - run.started_at, 2),
        analysed=run.done,
        to_analyse=run.total,
        error=run.error,
    )
