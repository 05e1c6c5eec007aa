"""Export and import: JSON Lines, with a header, a line for each record and its history, and a count."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

import msgspec
from sqlalchemy import Connection

from codewell.errors import Conflict, Forbidden, NotFound
from codewell.features.memory.model import labels
from codewell.features.memory.model.export_format import End, Exported, Header, exported, imported, read_lines
from codewell.features.memory.model.kinds.bookkeeping import AnchoredRepo
from codewell.features.memory.model.kinds.jottings import Image
from codewell.features.memory.model.records import Row, Selection, Version
from codewell.features.memory.service.clearance import anchored_repos
from codewell.features.memory.service.rows import keep
from codewell.features.memory.service.state import state_of
from codewell.features.memory.store import records
from codewell.service.core import Core, Session
from codewell.service.repos import catalogue

BATCH = 1000
_ADVICE = "nothing was imported. Delete it here, or import into an empty database"


@dataclass
class Transferred:
    added: int = 0
    updated: int = 0
    unchanged: int = 0


def _require_local(session: Session) -> None:
    if not session.caller.is_local:  # it covers everyone's private records
        raise Forbidden("only a command on a machine with the database may export or import memory")


async def export(session: Session, write: Callable[[bytes], object]) -> tuple[int, list[str]]:
    """Returns the number of records, and warnings. Writers wait meanwhile, so it is of one moment."""
    _require_local(session)
    warnings: list[str] = []

    def image_of(row: Row) -> bytes | None:
        try:
            return state_of(session.core).uploads.get(row.id) if row.kind == Image.kind else None
        except NotFound as error:
            warnings.append(f"an image's bytes were left out: {error}")
            return None

    def dump(connection: Connection) -> int:
        records.lock(connection)
        write(msgspec.json.encode(Header()) + b"\n")
        count, after = 0, ""
        while rows := records.page_by_id(connection, after, BATCH):
            earlier = records.earlier_versions(connection, [row.id for row in rows])
            for row in rows:
                write(msgspec.json.encode(exported(row, earlier[row.id], image_of(row))) + b"\n")
            count, after = count + len(rows), rows[-1].id
        write(msgspec.json.encode(End(count)) + b"\n")
        return count

    return await session.core.database.write_durably(dump), warnings


async def import_(session: Session, lines: Iterable[str]) -> Transferred:
    """All or nothing, and repeatable. Of a record that is here already, the longer history is kept."""
    _require_local(session)

    def load(connection: Connection) -> Transferred:
        records.lock(connection)
        done, given = Transferred(), read_lines(lines)
        while batch := list(islice(given, BATCH)):
            _merge(connection, session.core, batch, done)
        return done

    return await session.core.database.write_durably(load)


def _merge(connection: Connection, core: Core, batch: list[Exported], done: Transferred) -> None:
    incoming = [imported(one) for one in batch]
    here = {row.id: row for row in records.by_ids(connection, [one.id for one in batch])}
    histories = records.earlier_versions(connection, here)
    new = [row for row, _ in incoming if row.id not in here]
    taken = records.matching(
        connection, {row.kind for row in new}, Selection(key=[r.key for r in new], state=None)
    )
    holders = {(row.kind, row.scope, row.key): row for row in taken}
    rows: list[Row] = []
    versions: list[tuple[str, Version]] = []
    for one, (row, earlier) in zip(batch, incoming, strict=True):
        if holder := holders.get((row.kind, row.scope, row.key)):
            if holder.body != row.body:
                raise Conflict(f"this database has another {row.kind} {row.key} in {row.scope}; {_ADVICE}")
            done.unchanged += 1
            continue
        ours = [*histories[row.id], here[row.id].latest] if row.id in here else []
        theirs = [*earlier, row.latest]
        if ours[: len(theirs)] != theirs[: len(ours)]:
            raise Conflict(f"{row.id} has been changed both here and in the file; {_ADVICE}")
        if one.image is not None:
            state_of(core).uploads.put(
                row.id, one.image, msgspec.json.decode(row.body, type=Image).media_type
            )
        if ours:
            row = _merged(here[row.id], row)
            if row == here[row.id]:
                done.unchanged += 1
                continue
            records.drop_vectors(connection, row.id)
            done.updated += 1
        else:
            done.added += 1
        rows.append(row)
        versions += [(row.id, version) for version in earlier[len(histories.get(row.id, [])) :]]
    records.save(connection, rows)
    records.keep_versions(connection, versions)


def _merged(ours: Row, theirs: Row) -> Row:
    """An anchor narrows an audience without adding a version, so the readers are those of both."""
    audience = labels.pack(labels.unpack(ours.audience) | labels.unpack(theirs.audience))
    return msgspec.structs.replace(theirs if theirs.version > ours.version else ours, audience=audience)


async def reattach(session: Session, old_name: str, new_name: str) -> None:
    """Points the anchors of a repository that is no longer indexed at one that is."""
    session.caller.require_owner("reattach anchors")
    repo, core = await catalogue.existing(session, new_name), session.core
    loose = [known for known, now in (await core.database.read(anchored_repos, core)).values() if now is None]
    if not (chosen := [known for known in loose if known.name.lower() == old_name.lower()]):
        names = ", ".join(sorted({known.name for known in loose})) or "none"
        raise NotFound(f"no anchors have lost a repository named {old_name}; those lost are: {names}")
    for known in chosen:
        await core.database.write_durably(keep, AnchoredRepo.of(known.repo_id, repo), known.repo_id)
