"""What the whole team may read."""

from codewell.model.index import Repo
from codewell.service.auth.access import caller_of
from codewell.service.callers import Caller, Role
from codewell.service.core import Core, Session
from codewell.service.repos.catalogue import may_read
from codewell.store import tokens


async def everyone(core: Core) -> list[Caller]:
    """A caller for each token that works, with its role and repositories."""
    stored = await core.database.read(tokens.list_active)
    return [
        *[await caller_of(core, digest) for digest in core.environment_users],
        *(Caller(t.user_id, Role(t.role), None if t.grants is None else frozenset(t.grants)) for t in stored),
    ]


async def open_to_all(core: Core, repos: list[Repo]) -> list[Repo]:
    team = [Session(core, caller) for caller in await everyone(core)]
    return [repo for repo in repos if all(may_read(member, repo) for member in team)]
