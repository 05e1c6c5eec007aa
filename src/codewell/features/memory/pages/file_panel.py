"""The notes on a file, beside its code."""

from markupsafe import Markup

from codewell.features.memory.service.code_notes import on_file
from codewell.service.code.files import Browsed
from codewell.service.core import Session
from codewell.web.html import fragment


async def notes_panel(session: Session, browsed: Browsed) -> Markup | None:
    found = await on_file(session, browsed.snapshot.repo, browsed.snapshot.snapshot_id, browsed.path)
    return fragment("memory_panel.html", found=found, browsed=browsed) if found.notes else None
