"""The instructions for each phase of work."""

from dataclasses import asdict
from typing import Annotated

from pydantic import Field

from codewell.features.memory.model.kinds.projects import Skill
from codewell.features.memory.service import records, skills
from codewell.features.memory.tools import replies
from codewell.features.memory.tools.arguments import Expected, Offset
from codewell.service.core import Session
from codewell.tools.declaration import Reply, tool

Slug = Annotated[str, Field(description="The skill's name, which is that of its SKILL.md's folder.")]


@tool(read_only=True)
async def get_skill(session: Session, phase_slug: Slug, offset: Offset = 0) -> Reply:
    """Read the team's instructions for a phase of work, as you enter it."""
    return await replies.one(session, await skills.get(session, phase_slug), offset)


@tool(read_only=False)
async def write_skill(
    session: Session,
    phase_slug: Slug,
    content: Annotated[str, Field(description="The whole text; 50 characters or more.")],
    layer: Annotated[str, Field(description="When it applies.")] = skills.USUAL_LAYER,
    expected_version: Expected = None,
) -> Reply:
    """Write or replace a skill. The earlier text stays in its history."""
    return await replies.saved(
        session, await skills.write(session, phase_slug, content, layer, expected_version)
    )


@tool(read_only=True)
async def list_skills(session: Session) -> Reply:
    """List the stored skills, with the layer, length and SHA-256 of each."""
    rows = [
        {
            "phase_slug": one.row.key,
            "layer": one.body.layer,
            "version": one.row.version,
            "author": one.row.author,
        }
        | {"length": len(one.body.content), "sha256": skills.digest(one.body.content)}
        for one in await records.select(session, Skill, order="key")
    ]
    return replies.table("skills", rows)


@tool(read_only=True)
async def verify_skills_sync(
    session: Session,
    hashes: Annotated[
        dict[str, str] | None,
        Field(description="The SHA-256 of each SKILL.md by skill name, in place of repo."),
    ] = None,
    repo: Annotated[str | None, Field(description="The indexed repository that has the files.")] = None,
    path: Annotated[str | None, Field(description="Only the files in this folder.")] = None,
) -> Reply:
    """Compare the stored skills with SKILL.md files. It changes nothing; `codewell skills sync` does."""
    return replies.facts(**asdict(await skills.verify(session, hashes, repo, path)))
