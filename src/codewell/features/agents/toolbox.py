"""Hands the registry down to resident agents. Their roles choose their tools, whatever MCP is offering."""

from functools import cache

from codewell.bridge.registry import Registry, chosen_groups, tools_of
from codewell.service.agents.toolbox import Toolbox, ToolSpec


@cache
def toolbox() -> Toolbox:
    specs = {
        tool.name: ToolSpec(tool.name, tool.description, tool.schema, group, tool.read_only, tool.roles)
        for group in chosen_groups("all")
        for tool in tools_of(group)
    }
    return Toolbox(specs, Registry("all").call)
