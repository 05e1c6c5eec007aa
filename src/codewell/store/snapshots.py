"""Snapshots and the refs that point at them. Manifests and histories are deflated MessagePack."""

import time
import zlib
from collections.abc import Collection, Iterable

import msgspec
from msgspec.structs import asdict
from sqlalchemy import Connection, bindparam, delete, exists, select, update

from codewell.errors import Conflict, NotFound
from codewell.model.index import Commit, Manifest, Ref, Snapshot
from codewell.store import blobs, changes, repos
from codewell.store.sql import hold, slices, upsert
from codewell.store.tables import histories, manifests, refs, snapshots

# Shared by all who publish; the collector takes it alone.
SWEEP_LOCK = "sweep"

_SNAPSHOTS = select(*snapshots.c[Snapshot.__struct_fields__])
_REFS = select(*refs.c[Ref.__struct_fields__], *snapshots.c[Snapshot.__struct_fields__]).join_from(
    refs, snapshots
)
_REFS_OF = _REFS.where(refs.c.repo_id.in_(bindparam("ids", expanding=True))).order_by(refs.c.name)
_SAME_COMMIT = (snapshots.c.repo_id == histories.c.repo_id) & (snapshots.c.commit_id == histories.c.commit_id)
_PACKED = (
    select(snapshots.c.id, manifests.c.packed, histories.c.packed)
    .join_from(snapshots, manifests)
    .outerjoin(histories, _SAME_COMMIT)
    .where(snapshots.c.id.in_(bindparam("ids", expanding=True)))
)
_HELD = exists().where(refs.c.snapshot_id == snapshots.c.id)


class Overtaken(Conflict):
    """Another writer moved the ref."""


class Swept(Conflict):
    """The collector took something that the snapshot needs."""


def pack(value: Manifest | list[Commit]) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(value), 1)


def unpack_manifest(packed: bytes) -> Manifest:
    return msgspec.msgpack.decode(zlib.decompress(packed), type=Manifest)


def unpack_history(packed: bytes | None) -> list[Commit]:
    return msgspec.msgpack.decode(zlib.decompress(packed), type=list[Commit]) if packed else []


def get(connection: Connection, snapshot_id: str) -> Snapshot | None:
    row = connection.execute(_SNAPSHOTS.where(snapshots.c.id == snapshot_id)).first()
    return Snapshot(*row) if row else None


def list_of(connection: Connection, repo_id: str) -> list[Snapshot]:
    """Newest first."""
    query = _SNAPSHOTS.where(snapshots.c.repo_id == repo_id).order_by(snapshots.c.indexed_at.desc())
    return [Snapshot(*row) for row in connection.execute(query)]


def all_ids(connection: Connection) -> set[str]:
    return set(connection.scalars(select(snapshots.c.id)))


def any_failed_to_embed(connection: Connection) -> bool:
    return bool(connection.scalar(select(exists().where(snapshots.c.embed_error.is_not(None)))))


def refs_of(connection: Connection, repo_ids: Iterable[str]) -> list[tuple[Ref, Snapshot]]:
    split = len(Ref.__struct_fields__)
    rows = [row for part in slices(repo_ids) for row in connection.execute(_REFS_OF, {"ids": part})]
    return [(Ref(*row[:split]), Snapshot(*row[split:])) for row in rows]


def projects(connection: Connection, ids: Collection[str]) -> dict[str, bytes | None]:
    query = select(snapshots.c.id, snapshots.c.projects)
    return {
        row.id: row.projects
        for part in slices(ids)
        for row in connection.execute(query.where(snapshots.c.id.in_(part)))
    }


def manifest(connection: Connection, snapshot_id: str) -> bytes | None:
    packed: bytes | None = connection.scalar(
        select(manifests.c.packed).where(manifests.c.snapshot_id == snapshot_id)
    )
    return packed


def manifests_and_histories(
    connection: Connection, ids: Iterable[str]
) -> dict[str, tuple[bytes, bytes | None]]:
    """Of those snapshots that are still there."""
    rows = (row for part in slices(ids) for row in connection.execute(_PACKED, {"ids": part}))
    return {snapshot_id: (manifest, history) for snapshot_id, manifest, history in rows}


def history(connection: Connection, repo_id: str, commit_id: str | None) -> bytes | None:
    packed: bytes | None = connection.scalar(
        select(histories.c.packed).where(histories.c.repo_id == repo_id, histories.c.commit_id == commit_id)
    )
    return packed


def publish(
    connection: Connection,
    snapshot: Snapshot,
    packed_manifest: bytes,
    packed_history: bytes | None,
    *,
    ref: Ref,
    replacing: str | None,
    blob_keys: Collection[str],
) -> None:
    """Stores a snapshot and moves a ref to it. `blob_keys` are those that `replacing` does not hold."""
    hold(connection, SWEEP_LOCK, shared=True)
    if repos.get(connection, snapshot.repo_id) is None:
        raise NotFound("the repository was removed while it was being indexed")
    if len(blobs.describe(connection, blob_keys)) < len(blob_keys):
        raise Swept("some of the snapshot's files were collected before it was published")
    row = {**asdict(snapshot), "released_at": snapshot.indexed_at}
    upsert(connection, snapshots, [row], replace=row.keys() - {"id"})
    upsert(connection, manifests, [{"snapshot_id": snapshot.id, "packed": packed_manifest}], ["packed"])
    if packed_history:
        row = {"repo_id": snapshot.repo_id, "commit_id": snapshot.commit_id, "packed": packed_history}
        upsert(connection, histories, [row], ["packed"])
    move_ref(connection, ref, replacing)


def move_ref(connection: Connection, ref: Ref, replacing: str | None) -> None:
    """Compare and swap: a writer whose lock was lost in an outage cannot put back an older snapshot."""
    hold(connection, SWEEP_LOCK, shared=True)
    hold(connection, f"refs:{ref.repo_id}")
    this_ref = (refs.c.repo_id == ref.repo_id, refs.c.name == ref.name)
    current = connection.scalar(select(refs.c.snapshot_id).where(*this_ref))
    if current != replacing or get(connection, ref.snapshot_id) is None:
        raise Overtaken(f"{ref.label} was indexed by another process at the same time; try again")
    upsert(connection, refs, [asdict(ref)], replace=["label", "snapshot_id", "checked_at"])
    changes.note(connection, ref.repo_id)
    if replacing:
        change(connection, replacing, released_at=time.time())


def note_checked(connection: Connection, repo_id: str, names: Collection[str], moment: float) -> None:
    if names:
        chosen = refs.c.repo_id == repo_id, refs.c.name.in_(names)
        connection.execute(update(refs).where(*chosen).values(checked_at=moment))
        changes.note(connection, repo_id)


def drop_ref(connection: Connection, ref: Ref) -> None:
    connection.execute(delete(refs).where(refs.c.repo_id == ref.repo_id, refs.c.name == ref.name))
    changes.note(connection, ref.repo_id)
    change(connection, ref.snapshot_id, released_at=time.time())


def change(connection: Connection, snapshot_id: str, /, **values: object) -> bool:
    """False if it is gone."""
    changed = update(snapshots).where(snapshots.c.id == snapshot_id).values(values)
    repo_ids = connection.scalars(changed.returning(snapshots.c.repo_id)).all()
    changes.note(connection, *repo_ids)
    return bool(repo_ids)


def is_held(connection: Connection, snapshot_id: str) -> bool:
    return bool(connection.scalar(select(exists().where(refs.c.snapshot_id == snapshot_id))))


def withdraw(connection: Connection, ids: Collection[str]) -> list[bytes]:
    """Deletes snapshots at once, with the refs that hold them. Returns their manifests."""
    gone = [packed for snapshot_id in ids if (packed := manifest(connection, snapshot_id))]
    for part in slices(ids):
        deleted = delete(snapshots).where(snapshots.c.id.in_(part))
        changes.note(connection, *connection.scalars(deleted.returning(snapshots.c.repo_id)))
    return gone


def has_released(connection: Connection, before: float) -> bool:
    return bool(connection.scalar(select(exists().where(snapshots.c.released_at < before, ~_HELD))))


def remove_released(connection: Connection, before: float) -> int:
    """Deletes the snapshots that no ref has held since `before`, and the histories that only they had."""
    hold(connection, SWEEP_LOCK)
    removed = connection.execute(delete(snapshots).where(snapshots.c.released_at < before, ~_HELD)).rowcount
    connection.execute(delete(histories).where(~exists().where(_SAME_COMMIT)))
    return removed
