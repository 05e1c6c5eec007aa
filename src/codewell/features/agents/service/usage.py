"""The tokens that turns have used."""

import time
from collections import defaultdict
from datetime import datetime

from sqlalchemy import Connection

from codewell.errors import InvalidInput
from codewell.features.agents.model import Spent, UsageRequest, UsageStats
from codewell.features.agents.service.roster import Agent
from codewell.features.memory.model.kinds.residents import Spending, Usage
from codewell.features.memory.model.records import TEAM, Selection, decode
from codewell.features.memory.service.ledger import Ledger, reads
from codewell.features.memory.service.names import local_now
from codewell.features.memory.service.rows import CODEWELL, first_row
from codewell.features.memory.store import records
from codewell.model.answers import timestamp
from codewell.service.callers import Role
from codewell.service.core import Core, Session

MAX_DAYS = 3660


async def record(core: Core, agent: Agent, person: str, channel: str, usage: Usage, *, failed: bool) -> None:
    profile = agent.profile
    model = ":".join(filter(None, (profile.provider, profile.model))) or "none"
    body = Spending(agent.name, person, channel, model, usage, failed)

    def add(connection: Connection) -> None:
        records.lock(connection)
        records.save(connection, [first_row(body, TEAM, None, None, body.labels(), CODEWELL)])

    await core.database.write(add)


async def usage_stats(session: Session, request: UsageRequest) -> UsageStats:
    """Owners see everyone's, and others their own."""
    if not 0 < request.days <= MAX_DAYS:
        raise InvalidInput(f"days must be above 0 and at most {MAX_DAYS:,}")
    return await _add_up(session, time.time() - request.days * 86400, request.agent)


@reads
def _add_up(ledger: Ledger, since: float, agent: str | None) -> UsageStats:
    person = None if ledger.session.caller.role is Role.OWNER else ledger.author
    selection = Selection(type=agent.strip().lower() if agent else None, subject=person, since=since)
    zone, total = local_now(ledger.core).tzinfo, Spent()
    tables: list[dict[str, Spent]] = [defaultdict(Spent) for _ in range(5)]
    for row in records.matching(ledger.connection, [Spending.kind], selection, "oldest"):
        one, day = decode(Spending, row.body), datetime.fromtimestamp(row.created_at, zone).date().isoformat()
        spent = Spent(**vars(one.usage), turns=1, failures=int(one.failed))
        total.add(spent)
        keys = one.agent, one.model, one.person or "(background)", one.channel, day
        for table, key in zip(tables, keys, strict=True):
            table[key].add(spent)
    return UsageStats(timestamp(since), total, *map(dict, tables))
