import time

from codewell.model.answers import timestamp
from codewell.service.checks import Finding
from codewell.service.core import Core
from codewell.service.tracking import server_settings
from codewell.store import syncs


async def check(core: Core) -> Finding | None:
    """Whether work is taken up. Whether it succeeds is the index's check."""
    if not core.is_serving:
        return None
    late = time.time() - server_settings(core).max_lag_seconds
    return Finding(
        "in this process" if core.database.kind == "sqlite" else "PgQueuer",
        {
            repo.id: f"no worker has taken up {repo.name} since {timestamp(sync.waiting_since)}; "
            "start `codewell worker`, or one more"
            for repo, sync in await core.database.read(syncs.registered)
            if sync.waiting_since and sync.tried_at < sync.waiting_since < late
        },
    )
