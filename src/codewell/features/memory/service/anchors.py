"""Anchors follow their code. Whatever shows one first brings it up to date, so a flag is never late."""

from collections.abc import Collection

from sqlalchemy import Connection

from codewell.errors import Gone, InvalidInput, NotFound, SourceError, StillIndexing
from codewell.features.memory.model.kinds.bookkeeping import Anchor, AnchoredRepo
from codewell.features.memory.model.records import Record, decode, opened
from codewell.features.memory.service.clearance import anchored_repos
from codewell.features.memory.service.ledger import Pin
from codewell.features.memory.service.locating import anchor_for, follow
from codewell.features.memory.service.rows import CODEWELL, add_version, keep
from codewell.features.memory.service.state import state_of
from codewell.features.memory.store import records
from codewell.features.memory.store.rows import Row
from codewell.model.index import Repo, Snapshot
from codewell.service.code.places import Place, find_target
from codewell.service.core import Core, Session
from codewell.service.repos.catalogue import choose, may_read
from codewell.service.repos.snapshots import open_snapshots
from codewell.store import repos, snapshots


async def pin(session: Session, target: str, repo: str | None) -> Pin:
    """`target` is a file, a symbol, `path:symbol` or `path:line`, in the current code."""
    opening = await open_snapshots(session, repo, None, as_served=True)
    return await pin_at(await find_target(opening.opened, target.strip()))


async def pin_at(place: Place) -> Pin:
    return Pin(await anchor_for(place), _described(place.opened.repo.id, place.opened.repo))


async def optional_pin(session: Session, target: str | None, repo: str | None) -> Pin | None:
    if target:
        return await pin(session, target, repo)
    if not repo:
        return None
    chosen, *others = await choose(session, repo)
    if others:
        raise InvalidInput("a record is about one repository; name one")
    return Pin(None, _described(chosen.id, chosen))


async def refresh(session: Session, repo_ids: Collection[str] | None = None) -> list[str]:
    """Looks at the code now, for the anchors in these repositories or in all. Returns warnings."""
    warnings = []
    for repo_id, (_, repo) in (await session.core.database.read(anchored_repos, session.core)).items():
        if repo and may_read(session, repo) and (repo_ids is None or repo_id in repo_ids):
            try:
                opening = await open_snapshots(session, [repo.name], None, as_served=True)
                await _track(session.core, repo_id, repo, opening.opened[0].snapshot)
                warnings += opening.warnings
            except (Gone, NotFound, SourceError, StillIndexing) as error:
                warnings.append(f"the anchors in {repo.name} could not be checked: {error}")
    return list(dict.fromkeys(warnings))


async def follow_pushes(core: Core) -> None:
    """Follows what has been indexed, step by step: small steps are easier to follow than their sum."""
    for repo_id, (_, repo) in (await core.database.read(anchored_repos, core)).items():
        if repo and (snapshot := await core.database.read(_current, repo.id)):
            await _track(core, repo_id, repo, snapshot)


async def _track(core: Core, repo_id: str, repo: Repo, snapshot: Snapshot) -> None:
    state = state_of(core)
    async with state.following[repo_id]:
        last_snapshot, last_tick = state.followed.get(repo_id, ("", 0))
        now, rows = await core.database.read(
            _anchors, repo_id, last_tick if last_snapshot == snapshot.id else 0
        )
        moves = []
        for row in rows:
            anchor = decode(Anchor, row.body)
            if (followed := await follow(await core.cache.view(snapshot), anchor)) != anchor:
                moves.append((row, followed))
        is_news = bool(moves) or last_snapshot != snapshot.id
        if not is_news or await core.database.write(_record, repo_id, repo, snapshot, moves):
            state.followed[repo_id] = snapshot.id, now


def _anchors(connection: Connection, repo_id: str, after: int) -> tuple[int, list[Row]]:
    now = records.now(connection)
    rows = records.changed(connection, Anchor.kind, after, repo_id) if now > after else []
    return now, [row for row in rows if row.state != "removed"]


def _current(connection: Connection, repo_id: str) -> Snapshot | None:
    repo = repos.get(connection, repo_id)
    held = snapshots.refs_of(connection, [repo_id])
    return next((snapshot for ref, snapshot in held if repo and ref.name == repo.default_ref), None)


def _record(
    connection: Connection, repo_id: str, repo: Repo, snapshot: Snapshot, moves: list[tuple[Row, Anchor]]
) -> bool:
    """Unless the code has moved on, when the next look has the last word."""
    records.lock(connection)
    current = _current(connection, repo.id)
    if current is None or current.id != snapshot.id:
        return False
    keep(connection, _described(repo_id, repo), repo_id)
    latest = {row.id: row for row in records.by_ids(connection, [row.id for row, _ in moves])}
    for row, followed in moves:
        if latest.get(row.id) == row:
            record: Record[Anchor] = opened(row)
            add_version(connection, record, followed, CODEWELL, _news(record.body, followed, snapshot), None)
    return True


def _news(before: Anchor, after: Anchor, snapshot: Snapshot) -> str:
    news = []
    if (before.path, before.symbol) != (after.path, after.symbol):
        news.append(f"moved from {before.path}" + f":{before.symbol}" * bool(before.symbol))
    if before.status != after.status:
        news.append("as it was again" if after.status == "current" else after.status)
    where = (
        f"at {snapshot.commit_id[:10]}"
        if snapshot.commit_id and not snapshot.dirty
        else "in the working tree"
    )
    return f"{' and '.join(news)} {where}"


def _described(repo_id: str, repo: Repo) -> AnchoredRepo:
    return AnchoredRepo(repo_id, repo.name, repo.source, repo.registered)
