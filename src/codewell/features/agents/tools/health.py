from typing import Annotated

from pydantic import Field

from codewell.bridge.tools import Reply, tool
from codewell.service.core import Session


@tool(read_only=True, open_world=True)
async def verify_agent_tools(
    session: Session, agent: Annotated[str | None, Field(description="Default: the default agent.")] = None
) -> Reply:
    """Compare the tools that a resident agent has with those that its role names. It repairs nothing."""
    from codewell.bridge.residents import toolbox  # it imports every group
    from codewell.service.agents.inspecting import verify_tools

    report = await verify_tools(session, toolbox(), agent)
    lines = [
        f"{report.agent} has {report.attached_count} tools, and its role names {report.canonical_count}: "
        + ("they match" if report.all_match else "they DO NOT match"),
        *(
            f"{name}: {', '.join(tools) or 'none'}"
            for name, tools in vars(report).items()
            if isinstance(tools, list)
        ),
    ]
    return Reply("\n".join(lines), report)
