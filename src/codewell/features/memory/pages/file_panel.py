"""Memory's place among the pages. Its own pages are in `codewell.web.memory`, and loaded only if it is on."""

from markupsafe import Markup

from codewell.service.browsing import Browsed
from codewell.service.core import Session
from codewell.settings.memory import groups_on
from codewell.web.rendering import fragment
from codewell.web.routing import page_router
from codewell.web.site import NavigationEntry
from codewell.web.visits import Visit


async def _is_on(session: Session) -> bool:
    return bool(groups_on(session.core.settings))


router = page_router()
NAVIGATION = NavigationEntry("Memory", "/memory", 40, _is_on)


async def beside_file(visit: Visit, browsed: Browsed) -> Markup | None:
    if not groups_on(visit.session.core.settings):
        return None
    from codewell.service.memory.code_notes import on_file

    found = await on_file(visit.session, browsed.snapshot.repo, browsed.snapshot.snapshot_id, browsed.path)
    return fragment("memory_panel.html", found=found, browsed=browsed) if found.notes else None
