"""What memory adds to Codewell. With none of its groups switched on, none of the rest is imported."""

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

_TOOLS = f"{__package__}.tools"
# Each module of routes, with the groups that switch it on.
_ROUTERS = {
    "routes.records": MEMORY_GROUPS,
    "routes.sessions": {"sessions", "signals"},
    "routes.skills": {"skills"},
    "routes.gates": {"builds"},
    "routes.jottings": {"jottings"},
    "pages.records": MEMORY_GROUPS,
    "pages.jottings": {"jottings"},
}


class Memory(Feature):
    settings = (MemorySettings,)
    commands = modules(f"{__package__}.commands", "brief", "memory", "skills", "transcripts")
    tools = (
        *modules(_TOOLS, *sorted(MEMORY_GROUPS - {"agents", "knowledge", "memory"})),
        *(
            ("knowledge", f"{_TOOLS}.knowledge.{name}")
            for name in ("conversations", "docs", "lessons", "touchstones")
        ),
        *(("memory", f"{_TOOLS}.memory.{name}") for name in ("blocks", "passages", "records")),
    )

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
        from codewell.features.memory.pages.file_panel import notes_panel

        wanted = (name for name, needs in _ROUTERS.items() if not groups.isdisjoint(needs))
        site.routers.extend(import_module(f".{name}", __package__).router for name in wanted)
        site.file_panels.append(notes_panel)
        site.navigation.append(NavigationEntry("Memory", "/memory", 40))
        if "jottings" in groups:
            site.navigation.append(NavigationEntry("Jottings", "/jottings", 41))

    def chores(self, core: "Core") -> list["Chore"]:
        if not groups_on(core.settings):
            return []
        from codewell.features.memory.service.upkeep import look_after

        return [look_after(core)]


FEATURE = Memory()
