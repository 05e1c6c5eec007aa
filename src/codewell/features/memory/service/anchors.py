"""Anchors follow their code. Whatever shows one first brings it up to date, so a flag is never late."""

import asyncio
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from msgspec.structs import replace
from sqlalchemy import Connection

from codewell.errors import Gone, InvalidInput, NotFound, SourceError, StillIndexing
from codewell.features.memory.model import tracking
from codewell.features.memory.model.kinds import opened
from codewell.features.memory.model.kinds.bookkeeping import Anchor, AnchoredRepo, AnchorStatus
from codewell.features.memory.model.records import Record, Row, decode
from codewell.features.memory.model.tracking import Code
from codewell.features.memory.service.clearance import anchored_repos
from codewell.features.memory.service.ledger import Pin
from codewell.features.memory.service.rows import CODEWELL, add_version, keep
from codewell.features.memory.service.state import state_of
from codewell.features.memory.store import records
from codewell.model.code import split_lines
from codewell.model.index import File, Repo, Snapshot
from codewell.service.code.places import Place, find_target
from codewell.service.core import Core, Session
from codewell.service.repos.catalogue import choose, may_read
from codewell.service.repos.snapshots import open_snapshots
from codewell.snapshots.cache import View
from codewell.store import repos, snapshots

MAX_FILES = 40  # looked through for one anchor


async def pin(session: Session, target: str, repo: str | None) -> Pin:
    """`target` is a file, a symbol, `path:symbol` or `path:line`, in the current code."""
    opening = await open_snapshots(session, repo, None, as_served=True)
    return await pin_at(await find_target(opening.opened, target.strip()))


async def pin_at(place: Place) -> Pin:
    return Pin(await anchor_for(place), AnchoredRepo.of(place.opened.repo.id, place.opened.repo))


async def optional_pin(session: Session, target: str | None, repo: str | None) -> Pin | None:
    if target:
        return await pin(session, target, repo)
    if not repo:
        return None
    chosen, *others = await choose(session, repo)
    if others:
        raise InvalidInput("a record is about one repository; name one")
    return Pin(None, AnchoredRepo.of(chosen.id, chosen))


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
    keep(connection, AnchoredRepo.of(repo_id, repo), repo_id)
    latest = {row.id: row for row in records.by_ids(connection, [row.id for row, _ in moves])}
    for row, followed in moves:
        if latest.get(row.id) == row:
            record: Record[Anchor] = opened(row)
            add_version(connection, record, followed, CODEWELL, _news(record.body, followed, snapshot), None)
    return True


def _news(before: Anchor, after: Anchor, snapshot: Snapshot) -> str:
    news = []
    if (before.path, before.symbol) != (after.path, after.symbol):
        news.append(
            f"moved from {before.path}:{before.symbol}" if before.symbol else f"moved from {before.path}"
        )
    if before.status != after.status:
        news.append("as it was again" if after.status == "current" else after.status)
    where = (
        f"at {snapshot.commit_id[:10]}"
        if snapshot.commit_id and not snapshot.dirty
        else "in the working tree"
    )
    return f"{' and '.join(news)} {where}"


@dataclass(frozen=True)
class Location:
    code: Code | None
    status: AnchorStatus


async def anchor_for(place: Place) -> Anchor:
    view = place.opened.view
    [text] = await view.contents.texts([place.file])
    code = Code(place.file, split_lines(text.decode()), place.definition)
    known_by = place.file.key, code.digest, code.sketch, code.clues
    anchor = Anchor(
        view.repo_id, place.file.path, code.symbol, place.opened.info.commit, "current", *known_by
    )
    return replace(anchor, twins=[twin.address for twin in await _lookalikes(view, anchor)])


async def locate(view: View, anchor: Anchor) -> Location:
    file = view.files.get(anchor.path)
    code = tracking.in_place(anchor, await _codes(view, [file], anchor)) if file else None
    if code is None:
        code = next(iter(await _lookalikes(view, anchor)), None)
    elif tracking.is_rewritten(anchor, code):
        # It may have moved whole, and left a wrapper or a re-export under its old name.
        moved = (other for other in await _lookalikes(view, anchor) if other.digest == anchor.digest)
        code = next(moved, code)
    return Location(code, tracking.status_of(anchor, code))


async def follow(view: View, anchor: Anchor) -> Anchor:
    """The anchor as it should be in this snapshot. Its digest stays that of the code it was made for."""
    file = view.files.get(anchor.path)
    if file and file.key == anchor.file_key:
        return replace(anchor, status="current")
    found = await locate(view, anchor)
    code = found.code
    if code is None or (code.file.path, code.symbol) == (anchor.path, anchor.symbol):
        return replace(anchor, status=found.status)
    file_key = code.file.key if found.status == "current" else ""
    moved = replace(anchor, path=code.file.path, symbol=code.symbol, status=found.status, file_key=file_key)
    return replace(moved, sketch=code.sketch, clues=code.clues)


async def _lookalikes(view: View, anchor: Anchor) -> list[Code]:
    if not view.files:
        return []
    corpus = await view.corpus()
    if anchor.symbol:
        named = corpus.files_defining(anchor.symbol.rpartition(".")[2])
    else:
        name = anchor.path.rpartition("/")[2]
        same = (
            f for f in view.files.values() if f.key == anchor.file_key or f.path.rpartition("/")[2] == name
        )
        named = sorted(same, key=lambda file: file.key != anchor.file_key)
    mentions = Counter(file for clue in anchor.clues for file in corpus.files_mentioning(clue))
    hinted = [file for file, count in mentions.most_common(MAX_FILES // 2) if 2 * count >= len(anchor.clues)]
    if anchor.symbol:
        named.sort(key=lambda file: -mentions[file])
    own = [view.files[anchor.path]] if anchor.path in view.files else []
    codes = await _codes(view, list(dict.fromkeys([*own, *hinted, *named]))[:MAX_FILES], anchor)
    return await asyncio.to_thread(tracking.lookalikes, anchor, codes)


async def _codes(view: View, files: Sequence[File], anchor: Anchor) -> list[Code]:
    """The files, or their definitions if that is what the anchor is to."""
    texts = [split_lines(text.decode()) for text in await view.contents.texts(files)]
    if not anchor.symbol:
        return [Code(file, lines, None) for file, lines in zip(files, texts, strict=True)]
    laid_out = zip(files, texts, await view.contents.layouts(files), strict=True)
    return [Code(file, lines, one) for file, lines, layout in laid_out for one in layout.definitions]
