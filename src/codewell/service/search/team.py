"""One answer from a search of this machine's checkouts and a search of the team's server."""

import asyncio
from collections.abc import Awaitable
from dataclasses import replace

from codewell.model.answers import SearchAnswer, SearchRequest
from codewell.search.doubts import is_doubt
from codewell.service.core import TeamServer
from codewell.service.search.grep import joined


async def with_team(team: TeamServer, request: SearchRequest, here: Awaitable[SearchAnswer]) -> SearchAnswer:
    """The server's failure is the search's, since its repositories were asked for."""
    assert team.rest
    asked = replace(request, **team.rest)
    ours, theirs = await asyncio.gather(
        here, asyncio.to_thread(team.ask, "POST /api/code/search", asked, SearchAnswer)
    )
    if ours.total is not None:
        return replace(joined([ours, theirs], request), more_snapshots=theirs.more_snapshots)
    # Scores are relative to what was searched, so the best of a poor side must not pass for good.
    sure = [side for side in (ours, theirs) if side.results and not any(map(is_doubt, side.warnings))]
    ranked = sorted(
        ((side, result) for side in (ours, theirs) for result in side.results),
        key=lambda entry: (not entry[1].reason, entry[0] not in sure, -entry[1].score),
    )
    warnings = [one for one in ours.warnings + theirs.warnings if not (sure and is_doubt(one))]
    return replace(
        ours,
        results=[result for _, result in ranked[: request.limit]],
        snapshots=ours.snapshots + theirs.snapshots,
        more_snapshots=theirs.more_snapshots,
        warnings=list(dict.fromkeys(warnings)),
    )
