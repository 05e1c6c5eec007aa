"""A project's components, and what is risky about each."""

from typing import Annotated

from pydantic import Field

from codewell.features.memory.model.kinds.projects import Risk
from codewell.features.memory.service import projects
from codewell.features.memory.service.anchors import optional_pin
from codewell.features.memory.tools import replies
from codewell.features.memory.tools.arguments import AnchorTo, Expected, InRepo, Project
from codewell.service.core import Session
from codewell.tools.declaration import Reply, tool


@tool(read_only=True)
async def check_hub_health(session: Session, project: Project = None) -> Reply:
    """List a project's components with their risk, and the unseeded ones: those that lack vitals, danger
    zones or assumptions."""
    components = await projects.component_health(session, project)
    unseeded = [component["name"] for component in components if component["lacks"]]
    return replies.table("components", components, all_seeded=not unseeded, unseeded=unseeded)


@tool(read_only=False)
async def write_component(
    session: Session,
    name: str,
    description: str | None = None,
    vitals: Annotated[
        dict[str, str] | None, Field(description="Facts by name: owner, stack, health check.")
    ] = None,
    danger_zones: Annotated[list[str] | None, Field(description="Where a change tends to break it.")] = None,
    assumptions: Annotated[list[str] | None, Field(description="What it takes for granted.")] = None,
    incident: Annotated[
        str | None, Field(description="Something that went wrong, added to the others.")
    ] = None,
    project: Project = None,
    anchor: AnchorTo = None,
    repo: InRepo = None,
    expected_version: Expected = None,
) -> Reply:
    """Describe a component, or update one. A field that you give is replaced; the others are kept."""
    fields = {
        "description": description,
        "vitals": vitals,
        "danger_zones": danger_zones,
        "assumptions": assumptions,
    }
    options = {"pin": await optional_pin(session, anchor, repo), "expected_version": expected_version}
    return await replies.saved(
        session, await projects.write_component(session, project, name, fields, incident, **options)
    )


@tool(read_only=True)
async def get_component_risk(session: Session, name: str, project: Project = None) -> Reply:
    """Before changing a component, read its risk, danger zones, assumptions and past incidents."""
    return await replies.one(session, await projects.get_component(session, project, name))


@tool(read_only=False)
async def set_component_risk(
    session: Session, name: str, risk: Risk, reason: str, project: Project = None
) -> Reply:
    """Say how risky a component is to change, and why."""
    return await replies.saved(
        session, await projects.set_component_risk(session, project, name, risk, reason)
    )
