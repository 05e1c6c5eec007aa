"""Where a project stands, and the gates between its phases."""

from dataclasses import asdict
from typing import Annotated

from pydantic import Field

from codewell.features.memory.service import projects
from codewell.features.memory.service.anchors import optional_pin
from codewell.features.memory.tools import replies
from codewell.features.memory.tools.arguments import AnchorTo, Expected, InRepo, Project
from codewell.service.core import Session
from codewell.tools.declaration import Reply, tool

Phase = Annotated[str, Field(description="One of the phases that get_project_state lists.")]


@tool(read_only=True)
async def get_project_state(session: Session, project: Project = None) -> Reply:
    """See a project's phase, its summary and details, and the artifacts recorded so far."""
    return replies.facts(**await projects.state(session, project))


@tool(read_only=False)
async def update_project_state(
    session: Session,
    summary: Annotated[str | None, Field(description="Where the project stands.")] = None,
    details: Annotated[
        dict[str, str | None] | None,
        Field(description="Facts by name, such as current_slice. Others are kept; null removes one."),
    ] = None,
    project: Project = None,
    expected_version: Expected = None,
) -> Reply:
    """Update a project's summary and details. Its phase changes only through advance_phase."""
    return await replies.saved(
        session, await projects.update_state(session, project, summary, details or {}, expected_version)
    )


@tool(read_only=True)
async def check_phase_gate(session: Session, target_phase: Phase, project: Project = None) -> Reply:
    """See whether a project may enter a phase, and which artifacts are missing."""
    return replies.facts(**asdict(await projects.check_gate(session, target_phase, project)))


@tool(read_only=False)
async def advance_phase(session: Session, target_phase: Phase, project: Project = None) -> Reply:
    """Move a project into a phase, recording who did and when. It is refused while an artifact is missing."""
    state = await projects.advance(session, target_phase, project)
    return await replies.saved(session, state, phase=state.body.phase)


@tool(read_only=False)
async def record_artifact(
    session: Session,
    artifact_key: Annotated[str, Field(description="As check_phase_gate names it, such as shape_document.")],
    description: Annotated[str, Field(description="What it is, and where to find it.")],
    project: Project = None,
    anchor: AnchorTo = None,
    repo: InRepo = None,
) -> Reply:
    """Record that an artifact exists, which opens the gates that need it."""
    pin = await optional_pin(session, anchor, repo)
    return await replies.saved(
        session, await projects.record_artifact(session, artifact_key, description, project, pin)
    )
