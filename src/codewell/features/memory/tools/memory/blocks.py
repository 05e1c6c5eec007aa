from dataclasses import asdict
from typing import Annotated

from pydantic import Field

from codewell.errors import NotFound
from codewell.features.memory.model.kinds.core_memory import Block
from codewell.features.memory.model.records import Body, Record
from codewell.features.memory.service import blocks, records
from codewell.features.memory.service.notes import note_at, preview, shown_versions
from codewell.features.memory.store.rows import Version
from codewell.features.memory.tools import replies
from codewell.features.memory.tools.replies import Agent, ChangeNote, Expected, Offset
from codewell.service.core import Session
from codewell.tools.declaration import Reply, tool

Label = Annotated[
    str,
    Field(description="Such as always_loaded_core, project_state or pending_thoughts, or one of your own."),
]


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
