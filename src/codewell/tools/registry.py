"""The tools that are switched on. Every call, from any transport, goes through `Registry.call`."""

from collections.abc import Mapping
from dataclasses import replace
from types import ModuleType

from codewell.errors import NotFound
from codewell.service.callers import Caller
from codewell.service.core import Session
from codewell.tools.budget import fitted
from codewell.tools.declaration import Reply, Tool


def tools_in(module: ModuleType) -> list[Tool]:
    return [value for value in vars(module).values() if isinstance(value, Tool)]


def _has(caller: Caller, tool: Tool) -> bool:
    return caller.role in tool.roles or tool.name in caller.powers


class Registry:
    def __init__(self, groups: Mapping[str, list[Tool]]) -> None:
        self.groups = groups
        self.tools = {tool.name: tool for tools in groups.values() for tool in tools}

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
