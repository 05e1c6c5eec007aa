"""Hands the registry down to resident agents. Their roles choose their tools, whatever MCP is offering."""

from functools import cache

from codewell.app import offered_tools
from codewell.features.agents.service.toolbox import Toolbox, ToolSpec


@cache
def toolbox() -> Toolbox:
    registry = offered_tools("all")
    specs = {
        tool.name: ToolSpec(tool.name, tool.description, tool.schema, group, tool.read_only, tool.roles)
        for group, tools in registry.groups.items()
        for tool in tools
    }
    return Toolbox(specs, registry.call)
