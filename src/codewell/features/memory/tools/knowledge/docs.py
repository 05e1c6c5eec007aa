from typing import Annotated

from pydantic import Field

from codewell.features.memory.model.kinds.knowledge import Doc, DocType
from codewell.features.memory.service import knowledge, records
from codewell.features.memory.service.anchors import optional_pin
from codewell.features.memory.service.names import reach
from codewell.features.memory.store.rows import Selection
from codewell.features.memory.tools import replies
from codewell.features.memory.tools.replies import (
    AnchorTo,
    ChangeNote,
    Expected,
    InRepo,
    Offset,
    Project,
    Skip,
    Within,
)
from codewell.service.core import Session
from codewell.tools.declaration import Reply, tool

Name = Annotated[str, Field(description="A short name, such as release-checklist.")]


@tool(read_only=True)
async def read_doc(session: Session, name: Name, project: Project = None, offset: Offset = 0) -> Reply:
    """Read a doc or a sketch by its name: the project's, or else the team's."""
    return await replies.one(session, await knowledge.read_doc(session, name, project), offset)


@tool(read_only=False)
async def write_doc(
    session: Session,
    name: Name,
    content: Annotated[str, Field(description="The whole text: Markdown, or Mermaid for a sketch.")],
    title: str | None = None,
    doc_type: DocType | None = None,
    project: Project = None,
    anchor: AnchorTo = None,
    repo: InRepo = None,
    expected_version: Expected = None,
    change_note: ChangeNote = None,
) -> Reply:
    """Write or replace a doc or a sketch. The earlier text stays in its history."""
    pin = await optional_pin(session, anchor, repo)
    options = {"pin": pin, "expected_version": expected_version, "change_note": change_note}
    return await replies.saved(
        session, await knowledge.write_doc(session, name, content, title, doc_type, project, **options)
    )


@tool(read_only=True)
async def list_docs(
    session: Session, doc_type: DocType | None = None, project: Within = None, skip: Skip = 0
) -> Reply:
    """List the docs and sketches by name, with the start of each."""
    found = await records.listing(
        session, Doc, Selection(reach(session, project), doc_type), "key", 100, skip
    )
    return await replies.many(session, found, size=120)
