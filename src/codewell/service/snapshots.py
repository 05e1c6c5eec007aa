"""Whether a snapshot id from an earlier answer is one of this index's."""

from codewell.service import repos
from codewell.service.core import Session
from codewell.store import snapshots


async def holds_snapshot(session: Session, snapshot_id: str) -> bool:
    snapshot = await session.core.database.read(snapshots.get, snapshot_id)
    return snapshot is not None and any(repo.id == snapshot.repo_id for repo in await repos.readable(session))
