"""The agents' part of the `health` group."""

from typing import Annotated

from pydantic import Field

from codewell.features.agents.service.agent_tools import verify_tools
from codewell.service.core import Session
from codewell.tools.declaration import Reply, tool


@tool(read_only=True, open_world=True)
async def verify_agent_tools(
    session: Session, agent: Annotated[str | None, Field(description="Default: the default agent.")] = None
) -> Reply:
    """Compare the tools that a resident agent has with those that its role names. It repairs nothing."""

    report = await verify_tools(session, agent)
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
