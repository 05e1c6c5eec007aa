"""The tools that are switched on. Every call, from any transport, goes through `Registry.call`."""

import importlib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from codewell.bridge import groups
from codewell.bridge.fitting import fitted
from codewell.bridge.tools import Reply, Tool
from codewell.errors import Misconfigured, NotFound
from codewell.model.discovery import module_names, modules_in
from codewell.service.callers import Caller
from codewell.service.core import Session
from codewell.settings import comma_list


def chosen_groups(toolsets: str) -> list[str]:
    available, named = module_names(groups), comma_list(toolsets.lower())
    if unknown := [name for name in named if name not in (*available, "all")]:
        raise Misconfigured(
            f"CODEWELL_TOOLSETS names {unknown[0]}; the groups are {', '.join(available)}, or all"
        )
    return available if "all" in named else named


@cache
def tools_of(group: str) -> list[Tool]:
    module = importlib.import_module(f"{groups.__name__}.{group}")
    modules = modules_in(module) if hasattr(module, "__path__") else [module]
    return [value for module in modules for value in vars(module).values() if isinstance(value, Tool)]


def _has(caller: Caller, tool: Tool) -> bool:
    return caller.role in tool.roles or tool.name in caller.powers


class Registry:
    def __init__(self, toolsets: str) -> None:
        self.tools = {tool.name: tool for group in chosen_groups(toolsets) for tool in tools_of(group)}

    def visible_to(self, caller: Caller) -> list[Tool]:
        return [tool for tool in self.tools.values() if _has(caller, tool)]

    async def call(
        self, session: Session, name: str, arguments: Mapping[str, object], *, with_data: bool = False
    ) -> Reply:
        """`with_data` says that the reply's data will be sent too, and so must fit as its text does."""
        tool = self.tools.get(name)
        if tool is None or not _has(session.caller, tool):
            raise NotFound(f"there is no tool {name[:80]}; list the tools to see those you have")
        checked = tool.checked(arguments)
        if not session.caller.is_local:
            await session.count_use()
            session = replace(session, is_counted=True)
        return await fitted(await tool.handler(session, **checked), with_data=with_data)
