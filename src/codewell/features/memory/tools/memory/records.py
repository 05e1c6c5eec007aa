from typing import Annotated

from pydantic import Field

from codewell.features.memory.model.records import Body
from codewell.features.memory.service import anchors, browsing, code_notes, records
from codewell.features.memory.service.notes import note_at, shown_versions
from codewell.features.memory.service.records import Found
from codewell.features.memory.tools import replies
from codewell.features.memory.tools.replies import Confirmed, Expected, InRepo, Limit, Offset, Query, Within
from codewell.service.core import Session
from codewell.tools.declaration import Reply, tool

RecordId = Annotated[str, Field(description="The id of a record of any kind, such as lesson-3f9a2c1b7e04.")]


@tool(read_only=True)
async def list_code_notes(
    session: Session,
    path: Annotated[str | None, Field(description="A file or a folder, from the repository's root.")] = None,
    symbol: Annotated[str | None, Field(description="A name such as Cart.total.")] = None,
    repo: Annotated[str | None, Field(description="The repository, if there are several.")] = None,
) -> Reply:
    """List what the team knows about some code: the decisions, lessons and notes anchored to it. Call it
    before you change unfamiliar code. A note whose code has since changed is marked POSSIBLY OUTDATED."""
    return replies.listed(await code_notes.about(session, path, symbol, repo), Found([]))


@tool(read_only=True)
async def search_memory(
    session: Session,
    query: Query,
    kind: Annotated[str | None, Field(description="Only this kind, such as lesson, doc or t4_entry.")] = None,
    limit: Limit = 10,
    project: Within = None,
) -> Reply:
    """Search every kind of memory at once, by words and meaning: use it to learn why something is as it
    is. It does not search code; search_code does."""
    return await replies.many(session, await browsing.search(session, query, kind, project, limit))


@tool(read_only=True)
async def get_record(
    session: Session,
    record_id: RecordId,
    version: Annotated[int | None, Field(description="An earlier version. Default: the latest.")] = None,
    offset: Offset = 0,
) -> Reply:
    """Read any record in full, with its links and anchors."""
    if version is None:
        return await replies.one(
            session, await records.get(session, Body, record_id, removed_too=True), offset
        )
    record, versions = await records.history(session, record_id)
    return replies.whole(note_at(record, records.version_of(versions, version)), offset)


@tool(read_only=True)
async def list_record_versions(session: Session, record_id: RecordId) -> Reply:
    """List any record's versions, the newest first: who wrote each, why, and when it was valid."""
    _, versions = await records.history(session, record_id)
    return replies.table("versions", [one.summary() for one in reversed(shown_versions(versions))])


@tool(read_only=False)
async def restore_record(
    session: Session,
    record_id: RecordId,
    version: Annotated[
        int | None, Field(description="Default: as it was before it was flagged or removed.")
    ] = None,
    expected_version: Expected = None,
) -> Reply:
    """Bring back an earlier version of any record as its newest, or undo a removal or a flag."""
    return await replies.saved(
        session, await records.restore(session, record_id, version, expected_version), "Restored"
    )


@tool(read_only=False)
async def anchor_record(
    session: Session,
    record_id: RecordId,
    anchor: Annotated[str, Field(description="A file or a symbol, as shop/cart.py or Cart.total.")],
    repo: InRepo = None,
    replace: Annotated[bool, Field(description="Let go of its other anchors.")] = False,
) -> Reply:
    """Tie a record to code as it is now. Also use it when you have checked that a POSSIBLY OUTDATED note
    still holds: anchoring it again clears the flag."""
    pin = await anchors.pin(session, anchor, repo)
    return await replies.saved(
        session, await records.anchor(session, record_id, pin, replacing=replace), "Anchored"
    )


@tool(read_only=False)
async def link_records(
    session: Session, record_id: RecordId, target_id: RecordId, relation: replies.Relation = "relates_to"
) -> Reply:
    """Link one record to another of any kind. Reading either then shows the other."""
    return await replies.link(session, Body, record_id, Body, target_id, relation)


@tool(read_only=False, destructive=True)
async def delete_record(session: Session, record_id: RecordId, confirmed: Confirmed = False) -> Reply:
    """Delete any record with its history, in two steps: flag it, then an owner confirms."""
    return await replies.delete(session, Body, record_id, confirmed=confirmed)
