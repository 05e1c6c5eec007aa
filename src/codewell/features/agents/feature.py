"""What resident agents add to Codewell. Each part is imported only when a process needs it."""

from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from codewell.app import Feature, modules, offered_tools
from codewell.features.agents.settings import AgentSettings

if TYPE_CHECKING:
    from codewell.service.core import Core
    from codewell.service.sync.chores import Chore
    from codewell.web.site import Site

LOOK_EVERY_SECONDS = 60


class Agents(Feature):
    settings = (AgentSettings,)
    commands = modules(f"{__package__}.commands", "agent", "ask", "letta")
    tools = (("agents", f"{__package__}.tools.agents"), ("health", f"{__package__}.tools.health"))

    def state(self, core: "Core") -> object:
        from codewell.features.agents.service.state import AgentsState

        return AgentsState(cache(partial(offered_tools, "all")))

    def extend(self, site: "Site", core: "Core") -> None:
        """Always, since saving an agent switches the rest on without a restart."""

        from codewell.features.agents import routes
        from codewell.features.agents.pages import agents, chat
        from codewell.features.agents.service.roster import are_on
        from codewell.web.site import NavigationEntry

        site.routers.extend([routes.router, routes.failsafe_router, agents.router, chat.router])
        site.navigation.append(NavigationEntry("Ask", "/chat", 35, lambda session: are_on(session.core)))
        site.folders.append(Path(__file__).with_name("pages"))

    def server_chores(self, core: "Core") -> list["Chore"]:
        from codewell.features.agents.service.failsafe import remember_owners
        from codewell.service.sync.chores import every

        chores = [every(LOOK_EVERY_SECONDS, "noting the owners' tokens", partial(remember_owners, core))]
        if core.settings.section(AgentSettings).letta_base_url:
            from codewell.features.agents.service.letta import look_after

            chores.append(every(LOOK_EVERY_SECONDS, "looking after Letta", partial(look_after, core)))
        return chores


FEATURE = Agents()
