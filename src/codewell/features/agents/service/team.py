"""What the whole team may read."""

from codewell.model.index import Repo
from codewell.service.auth.access import everyone
from codewell.service.core import Core, Session
from codewell.service.repos.catalogue import may_read


async def open_to_all(core: Core, repos: list[Repo]) -> list[Repo]:
    """Never a restricted one, since whoever signs in next may be unable to read it."""
    team = [Session(core, caller) for caller in await everyone(core)]
    unrestricted = (repo for repo in repos if not repo.is_restricted)
    return [repo for repo in unrestricted if all(may_read(member, repo) for member in team)]
