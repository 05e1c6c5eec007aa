"""Numbers for monitoring, about the repositories that the caller may read."""

from dataclasses import dataclass
from typing import get_args

from codewell.service.core import Session
from codewell.service.repos import catalogue as repos
from codewell.service.sync import freshness
from codewell.store import deliveries, snapshots, syncs


@dataclass(frozen=True)
class RepoMeasures:
    name: str
    behind: bool
    lag_seconds: float
    failures: int
    synced_timestamp_seconds: float
    files: int
    chunks: int
    embedded_ratio: float


@dataclass(frozen=True)
class Measures:
    repos: list[RepoMeasures]
    deliveries: dict[str, int]


async def measure(session: Session) -> Measures:
    core, database = session.core, session.core.database
    chosen = await repos.readable(session)
    states = await database.read(syncs.of, chosen)
    held = {(ref.repo_id, ref.name): one for ref, one in await database.read(snapshots.refs_of, states)}
    measured = []
    for repo in chosen:
        sync, snapshot = states[repo.id], held.get((repo.id, repo.default_ref or ""))
        info = freshness.sync_info(core, repo, sync)
        measured.append(
            RepoMeasures(
                name=repo.name,
                behind=info.state != "current",
                lag_seconds=info.lag_seconds,
                failures=info.failures,
                synced_timestamp_seconds=sync.synced_at or (snapshot.indexed_at if snapshot else 0),
                files=snapshot.files if snapshot else 0,
                chunks=snapshot.chunks if snapshot else 0,
                embedded_ratio=snapshot.embedded_share(core.embedder.identity)
                if snapshot and core.embedder
                else 0,
            )
        )
    outcomes = get_args(deliveries.Outcome)
    return Measures(measured, {one: (await database.read(deliveries.tally, one))[0] for one in outcomes})
