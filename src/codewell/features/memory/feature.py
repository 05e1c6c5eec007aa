"""What memory adds to Codewell. Each part is imported only when a process needs it."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from codewell.app import Feature, modules
from codewell.features.memory.settings import MEMORY_GROUPS, MemorySettings, groups_on
from codewell.settings import Settings

if TYPE_CHECKING:
    from codewell.service.core import Core, NotesOnCode
    from codewell.service.sync.chores import Chore
    from codewell.web.site import Site


class Memory(Feature):
    settings = (MemorySettings,)
    commands = modules(f"{__package__}.commands", "brief", "memory", "skills", "transcripts")
    tools = modules(f"{__package__}.tools", *sorted(MEMORY_GROUPS - {"agents"}))

    def declare_tables(self) -> None:
        import_module(".store.tables", __package__)

    def state(self, core: "Core") -> object:
        from codewell.features.memory.service.state import MemoryState

        return MemoryState(core)

    def notes_on_code(self, settings: Settings) -> "NotesOnCode | None":
        if not groups_on(settings):
            return None
        return lambda *question: import_module(".service.code_notes", __package__).touched_by(*question)

    def extend(self, site: "Site", core: "Core") -> None:
        from codewell.web.site import NavigationEntry

        site.folders.append(Path(__file__).with_name("pages"))  # the agents' pages use some of them
        if not (groups := groups_on(core.settings)):
            return
        from codewell.features.memory import routes
        from codewell.features.memory.pages import jottings, records

        site.routers.extend([routes.records_router, records.router])
        site.file_panels.append(records.notes_panel)
        site.navigation.append(NavigationEntry("Memory", "/memory", 40))
        if "sessions" in groups or "signals" in groups:
            site.routers.append(routes.sessions_router)
        if "skills" in groups:
            site.routers.append(routes.skills_router)
        if "builds" in groups:
            site.routers.append(routes.gates_router)
        if "jottings" in groups:
            site.routers.extend([routes.jottings_router, jottings.router])
            site.navigation.append(NavigationEntry("Jottings", "/jottings", 41))

    def chores(self, core: "Core") -> list["Chore"]:
        if not groups_on(core.settings):
            return []
        from codewell.features.memory.service.upkeep import chores

        return chores(core)


FEATURE = Memory()
