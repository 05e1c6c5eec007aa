"""Copies an agent from Letta. Each thing is known by its id there, so a second run adds only what is new."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from codewell.errors import InvalidInput, TooLarge
from codewell.features.agents.model import LettaImport, LettaImportRequest
from codewell.features.agents.service.letta import connected
from codewell.features.memory.model import labels
from codewell.features.memory.model.kinds.core_memory import Block, Passage
from codewell.features.memory.model.kinds.residents import AgentMessage
from codewell.features.memory.model.records import TEAM, Body, Selection, decode
from codewell.features.memory.service.blocks import checked_label
from codewell.features.memory.service.ledger import Ledger, writes
from codewell.features.memory.service.names import agent_of
from codewell.features.memory.service.rows import first_row
from codewell.features.memory.store import records
from codewell.service.core import Session

if TYPE_CHECKING:
    from codewell.features.agents.llm.letta import Item


async def import_agent(session: Session, request: LettaImportRequest) -> LettaImport:
    """Blocks and passages become the team's to read, and messages the importer's own conversation."""
    session.caller.require_owner("import from Letta")
    report, source = LettaImport(agent_of(session, request.agent)), request.letta_agent_id.strip()
    async with connected(session.core) as letta:
        await _copy_blocks(session, await letta.blocks(source), report)
        async for page in letta.passages(source):
            report.passages += await _copy_passages(session, page, report)
        async for page in letta.messages(source):
            report.messages += await _copy_messages(session, page, report)
    return report


@writes
def _copy_blocks(ledger: Ledger, items: list["Item"], report: LettaImport) -> None:
    """A value that a block has had before is not written again, so edits made here survive."""
    scope = f"agent:{report.agent}"
    for item in items:
        try:
            block = Block(checked_label(item.label.replace("/", ".")), item.text)
            block.check()
        except InvalidInput as error:
            is_secret = Block(item.label.lower(), "").is_protected
            report.warnings.append(f"{error}; it was {'left out' if is_secret else 'copied as a passage'}")
            if not is_secret:
                report.passages += _add_new(ledger, TEAM, [(item, Passage(item.text, report.agent))], report)
            continue
        known = ledger.find(Block, scope, block.label)
        if known and any(decode(Block, one.body) == block for one in ledger.versions(known)):
            report.already_here += 1
        else:
            ledger.put(block, scope, block.label, change_note="imported from Letta")
            report.blocks += 1


@writes
def _copy_passages(ledger: Ledger, items: list["Item"], report: LettaImport) -> int:
    return _add_new(ledger, TEAM, [(one, Passage(one.text, report.agent, one.tags)) for one in items], report)


@writes
def _copy_messages(ledger: Ledger, items: list["Item"], report: LettaImport) -> int:
    bodies = [(one, AgentMessage(report.agent, one.label, one.text, "letta")) for one in items]
    return _add_new(ledger, labels.person(ledger.author), [*bodies], report)


def _add_new(ledger: Ledger, scope: str, pairs: list[tuple["Item", Body]], report: LettaImport) -> int:
    """With the dates that they had there."""
    keyed = {f"{report.agent}/{item.id}": (item, body) for item, body in pairs}
    same = Selection(scope, key=list(keyed), state=None)
    taken = {row.key for row in records.matching(ledger.connection, {body.kind for _, body in pairs}, same)}
    rows = []
    for key, (item, body) in keyed.items():
        author = ledger.author if item.label == "user" else report.agent
        try:
            if key not in taken:
                row = first_row(body, scope, key, None, {scope} - {TEAM}, author)
                rows.append(replace(row, created_at=item.at, written_at=item.at) if item.at else row)
        except (InvalidInput, TooLarge) as error:
            report.warnings.append(f"{item.id} was left out: {error}")
    records.save(ledger.connection, rows)
    report.already_here += len(taken)
    return len(rows)
