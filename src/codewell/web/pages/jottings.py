"""The place of Jottings among the pages. Its own pages are in `codewell.web.memory`."""

from codewell.service.core import Session
from codewell.settings.memory import groups_on
from codewell.web.routing import page_router
from codewell.web.site import NavigationEntry


async def _is_on(session: Session) -> bool:
    return "jottings" in groups_on(session.core.settings)


router = page_router()
NAVIGATION = NavigationEntry("Jottings", "/jottings", 41, _is_on)
