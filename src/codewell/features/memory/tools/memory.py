"""Core blocks, passages, notes on code, and what can be done to any record."""

from dataclasses import asdict
from typing import Annotated

from pydantic import Field

from codewell.errors import NotFound
from codewell.features.memory.model.kinds.core_memory import Block, Passage
from codewell.features.memory.model.records import Body, Record, Selection, Version
from codewell.features.memory.service import anchors, blocks, code_notes, records, search
from codewell.features.memory.service.anchors import optional_pin
from codewell.features.memory.service.names import agent_of, reach
from codewell.features.memory.service.notes import note_at, preview, shown_versions
from codewell.features.memory.service.records import Found
from codewell.features.memory.service.search import search_records
from codewell.features.memory.tools import replies
from codewell.features.memory.tools.arguments import (
    Agent,
    AnchorTo,
    ChangeNote,
    Confirmed,
    Expected,
    InRepo,
    Limit,
    Offset,
    Project,
    Query,
    Relation,
    Within,
)
from codewell.service.callers import Role
from codewell.service.core import Session
from codewell.tools.declaration import Reply, tool

Label = Annotated[
    str,
    Field(description="Such as always_loaded_core, project_state or pending_thoughts, or one of your own."),
]

RecordId = Annotated[str, Field(description="The id of a record of any kind, such as lesson-3f9a2c1b7e04.")]


@tool(read_only=True)
async def read_core_memory(
    session: Session, block_label: Label, agent: Agent = None, offset: Offset = 0
) -> Reply:
    """Read one of an agent's core memory blocks, with its version and author."""
    if block := await blocks.read(session, block_label, agent):
        return await replies.one(session, block, offset)
    label = blocks.checked_label(block_label)
    return Reply(f"{label} is empty (version 0).", {"label": label, "value": "", "version": 0})


@tool(read_only=False)
async def write_core_memory(
    session: Session,
    block_label: Label,
    value: Annotated[str, Field(description="The block's whole new text.")],
    agent: Agent = None,
    expected_version: Expected = None,
    change_note: ChangeNote = None,
) -> Reply:
    """Replace a core memory block, or make one. The earlier text stays in its history. always_loaded_core
    and project_state hold 10,000 characters, pending_thoughts 8,000 and others 20,000; more is refused."""
    block = await blocks.write(session, block_label, value, agent, expected_version, change_note)
    return await replies.saved(session, block, pct_full=blocks.capacity_of(block.body).pct_full)


@tool(read_only=True)
async def list_core_memory_blocks(session: Session, agent: Agent = None) -> Reply:
    """List an agent's core memory blocks: label, length and the first 100 characters."""
    rows = [
        {
            "label": block.body.label,
            "length": len(block.body.value),
            "author": block.row.author,
            "preview": None if block.body.is_protected else preview(block.body.value, 100),
        }
        for block in await blocks.list_blocks(session, agent)
    ]
    return replies.table("blocks", rows)


@tool(read_only=True)
async def check_memory_capacity(
    session: Session,
    block_label: Annotated[str | None, Field(description="Default: every block, the fullest first.")] = None,
    agent: Agent = None,
) -> Reply:
    """See how full core memory blocks are. The status is warning from 80% and critical from 95%: then
    shorten the block, and move the detail to passages."""
    if block_label:
        block = await blocks.read(session, block_label, agent)
        found = [block.body if block else Block(blocks.checked_label(block_label), "")]
    else:
        found = [block.body for block in await blocks.list_blocks(session, agent)]
    every = sorted(map(blocks.capacity_of, found), key=lambda one: -one.pct_full)
    fullest = every[0] if every else blocks.capacity_of(Block("always_loaded_core", ""))
    return replies.table("blocks", [asdict(one) for one in every], **asdict(fullest))


@tool(read_only=True)
async def list_block_versions(session: Session, block_label: Label, agent: Agent = None) -> Reply:
    """List a block's versions, the newest first: who wrote each, why, and when it was valid."""
    _, versions = await _history(session, block_label, agent)
    shown = reversed(shown_versions(versions))
    return replies.table("versions", [one.summary() | {"length": len(one.body["value"])} for one in shown])


@tool(read_only=True)
async def read_block_version(
    session: Session, block_label: Label, version: int, agent: Agent = None, offset: Offset = 0
) -> Reply:
    """Read a block as it was at an earlier version. To go back to it, use restore_record."""
    block, versions = await _history(session, block_label, agent)
    return replies.whole(note_at(block, records.version_of(versions, version)), offset)


@tool(read_only=False)
async def update_open_threads(
    session: Session,
    action: blocks.ThreadAction,
    thread: Annotated[
        str, Field(description="To add, its text. To close or remove, any part that only it has.")
    ],
    agent: Agent = None,
) -> Reply:
    """Add, close or remove an open thread: something unfinished that the next session should know of.
    They are kept in the block open_threads; a closed one stays there, ticked off."""
    block = await blocks.update_threads(session, action, thread, agent)
    still_open = [blocks.thread_text(line) for line in blocks.open_lines(block.body.value)]
    return await replies.saved(session, block, open_threads=still_open)


async def _history(session: Session, label: str, agent: str | None) -> tuple[Record[Body], list[Version]]:
    if block := await blocks.read(session, label, agent):
        return await records.history(session, block.id)
    raise NotFound(f"{label} has not been written yet, so it has no versions")


@tool(read_only=False, roles=[Role.OWNER, Role.COLLABORATOR])
async def archival_memory_insert(
    session: Session,
    content: Annotated[str, Field(description="One fact or finding, written to be understood on its own.")],
    tags: list[str] | None = None,
    agent: Agent = None,
    project: Project = None,
    anchor: AnchorTo = None,
    repo: InRepo = None,
) -> Reply:
    """Keep a passage in long-term memory, for what is worth finding later but not worth loading always."""
    passage = Passage(content, agent_of(session, agent), tags or [])
    pin = await optional_pin(session, anchor, repo)
    return await replies.saved(session, await records.add(session, passage, project, pin))


@tool(read_only=True)
async def archival_memory_search(
    session: Session,
    query: Query,
    limit: Limit = 10,
    agent: Annotated[
        str | None, Field(description="Only this agent's passages. Default: everyone's.")
    ] = None,
    project: Within = None,
) -> Reply:
    """Search the passages of long-term memory by words and meaning. It does not search code."""
    selection = Selection(reach(session, project), subject=agent_of(session, agent) if agent else None)
    return await replies.many(
        session, await search_records(session, [Passage], query, selection, limit), size=1500
    )


@tool(read_only=False, destructive=True)
async def delete_archival_passage(session: Session, passage_id: str, confirmed: Confirmed = False) -> Reply:
    """Delete a passage, in two steps: flag it, then an owner confirms."""
    return await replies.delete(session, Passage, passage_id, confirmed=confirmed)


@tool(read_only=False)
async def enrich_passage(
    session: Session,
    passage_id: str,
    context_note: Annotated[str, Field(description="What you now know that a later reader will need.")],
) -> Reply:
    """Add context to a passage without changing its text. The notes accumulate, and are searched with it."""
    return await replies.saved(session, await blocks.enrich(session, passage_id, context_note), "Enriched")


@tool(read_only=False)
async def log_memory_access(
    session: Session,
    search_query: str,
    passage_ids: Annotated[list[str], Field(max_length=50, description="Those that the search gave.")],
    used_in_response: bool = False,
) -> Reply:
    """Record which passages a search gave and whether they were of use. It answers with how often each
    has been used, which tells the passages worth keeping from the rest."""
    uses = await blocks.log_access(session, search_query, passage_ids, used=used_in_response)
    return replies.facts(logged=True, times_used=uses)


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
    return await replies.many(session, await search.search_all_kinds(session, query, kind, project, limit))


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
    session: Session, record_id: RecordId, target_id: RecordId, relation: Relation = "relates_to"
) -> Reply:
    """Link one record to another of any kind. Reading either then shows the other."""
    return await replies.link(session, Body, record_id, Body, target_id, relation)


@tool(read_only=False, destructive=True)
async def delete_record(session: Session, record_id: RecordId, confirmed: Confirmed = False) -> Reply:
    """Delete any record with its history, in two steps: flag it, then an owner confirms."""
    return await replies.delete(session, Body, record_id, confirmed=confirmed)
