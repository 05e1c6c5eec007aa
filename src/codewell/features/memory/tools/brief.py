"""What an agent reads as a session starts, and leaves for the next."""

from typing import Annotated

from pydantic import Field

from codewell.features.memory.model.text import indented, with_warnings
from codewell.features.memory.service import blocks, brief, upkeep
from codewell.features.memory.service.brief import MAX_TOKENS, MIN_TOKENS, USUAL_TOKENS, Brief, BriefRequest
from codewell.features.memory.service.notes import note_of
from codewell.features.memory.tools import replies
from codewell.features.memory.tools.arguments import Agent, Expected, Within
from codewell.service.core import Session
from codewell.tools.declaration import Reply, tool


@tool(read_only=True)
async def get_session_brief(session: Session, agent: Agent = None, project: Within = None) -> Reply:
    """Call this as a session starts: the core block, pending thoughts, the five latest signals, and the
    local date and time."""
    return _reply(await brief.brief(session, BriefRequest(agent, project)))


@tool(read_only=True)
async def get_memory_bundle(
    session: Session,
    max_tokens: Annotated[
        int, Field(description=f"The budget, {MIN_TOKENS} to {MAX_TOKENS}.")
    ] = USUAL_TOKENS,
    agent: Agent = None,
    project: Within = None,
) -> Reply:
    """The brief, with identity, open threads, next steps, recent decisions and the notes whose code has
    changed, within a token budget. Use it to take up work where the last session left it."""
    return _reply(
        await brief.brief(session, BriefRequest(agent, project, bundle=True, max_tokens=max_tokens))
    )


@tool(read_only=False)
async def write_pending_thoughts(
    session: Session,
    thoughts: Annotated[str, Field(description="Replaces what was pending. 8,000 characters at most.")],
    agent: Agent = None,
    expected_version: Expected = None,
) -> Reply:
    """Leave what you were in the middle of for the next session, which finds it in its brief."""
    block = await blocks.write(session, "pending_thoughts", thoughts, agent, expected_version, None)
    return await replies.saved(session, block)


@tool(read_only=True)
async def check_memory_health(session: Session) -> Reply:
    """See what background work has failed in the last 24 hours, and when a transcript was last captured."""
    return replies.facts(**await upkeep.health(session))


@tool(read_only=True)
async def get_claude_plus_blocks(session: Session, agent: Agent = None) -> Reply:
    """Read the ten operating blocks at once: identity_and_role, operating_contract, hub_snapshot,
    session_shape, slice_sizing_log, state_machine, session_close, pending_decisions (without the lines
    ticked off as [x]), failure_recovery and framework_state. write_core_memory writes them."""
    found = {one.body.label: one for one in await blocks.list_blocks(session, agent, blocks.OPERATING_BLOCKS)}
    values = {label: found[label].body.value if label in found else "" for label in blocks.OPERATING_BLOCKS}
    values["pending_decisions"] = "\n".join(blocks.open_lines(values["pending_decisions"]))
    warnings, left = [], replies.BUDGET - 1500
    for position, label in enumerate(sorted(values, key=lambda label: len(values[label].encode()))):
        values[label], more = replies.window(values[label], 0, left // (len(values) - position))
        left -= len(indented(values[label]).encode())
        if more:
            warnings.append(f"{label} was cut to fit; read_core_memory has all of it")
    parts = [
        f"## {label} [{note_of(found[label]).byline}]\n  {indented(value)}" if value else f"## {label}: empty"
        for label, value in values.items()
    ]
    return Reply(with_warnings("\n".join(parts), warnings), {"blocks": values, "warnings": warnings})


def _reply(answer: Brief) -> Reply:
    data = {"agent": answer.agent, "project": answer.project, "now": answer.now, **answer.sections}
    return Reply(with_warnings(answer.text, answer.warnings), {**data, "warnings": answer.warnings})
