"""Core memory: an agent's labelled blocks of text, and its passages."""

import re
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from codewell.errors import Ambiguous, Forbidden, InvalidInput, NotFound
from codewell.features.memory.model import labels
from codewell.features.memory.model.kinds.core_memory import (
    BLOCK_LIMITS,
    PROTECTED_BLOCKS,
    Access,
    Block,
    Passage,
    block_limit,
)
from codewell.features.memory.model.records import Record, Selection
from codewell.features.memory.service.ledger import Ledger, reads, writes
from codewell.features.memory.service.names import agent_scope, checked_name, local_day, name_in
from codewell.features.memory.service.records import remark

OPEN_THREADS = "open_threads"
OPERATING_BLOCKS = (
    *("identity_and_role", "operating_contract", "hub_snapshot", "session_shape", "slice_sizing_log"),
    *("state_machine", "session_close", "pending_decisions", "failure_recovery", "framework_state"),
)
USUAL_LABELS = (*BLOCK_LIMITS, OPEN_THREADS, *OPERATING_BLOCKS)  # these are empty until they are written
WARNING_PERCENT, CRITICAL_PERCENT = 80, 95

ThreadAction = Literal["add", "close", "remove"]

_BULLET = re.compile(r"\s*(?:[-*]\s+)?(?:\[ \]\s*)?")
_CLOSED = re.compile(r"\s*(?:[-*]\s+)?\[(?:x|closed|resolved|decided|done)\]", re.IGNORECASE)


@dataclass(frozen=True)
class Capacity:
    block_label: str
    current_chars: int
    block_limit: int
    pct_full: float
    status: str


def capacity_of(block: Block) -> Capacity:
    percent = 100 * len(block.value) / block_limit(block.label)
    status = "critical" if percent >= CRITICAL_PERCENT else "warning" if percent >= WARNING_PERCENT else "ok"
    return Capacity(block.label, len(block.value), block_limit(block.label), round(percent, 1), status)


def checked_label(label: str) -> str:
    return checked_name(label, "a block's label")


def blocks_of(ledger: Ledger, agent: str | None, only: tuple[str, ...] | None = None) -> list[Record[Block]]:
    return ledger.select(Block, Selection(scope=agent_scope(ledger.session, agent), key=only), "key")


list_blocks = reads(blocks_of)


@reads
def read(ledger: Ledger, label: str, agent: str | None) -> Record[Block] | None:
    """None for a usual block that nobody has written yet."""
    label, scope = checked_label(label), agent_scope(ledger.session, agent)
    if label in PROTECTED_BLOCKS and not ledger.clearance.admits(labels.OWNERS):
        raise Forbidden(f"only an owner may read {label}, which is protected")
    if (block := ledger.find(Block, scope, label)) or label in (*USUAL_LABELS, *PROTECTED_BLOCKS):
        return block
    known = sorted({*USUAL_LABELS, *(one.body.label for one in blocks_of(ledger, agent))})
    raise NotFound(f"{name_in(scope)} has no block {label}; the labels are {', '.join(known)}")


@writes
def write(
    ledger: Ledger, label: str, value: str, agent: str | None, expected: int | None, note: str | None
) -> Record[Block]:
    block = Block(checked_label(label), value)
    if block.is_protected and not ledger.clearance.admits(labels.OWNERS):
        raise Forbidden(f"only an owner may write {block.label}, which is protected")
    scope = agent_scope(ledger.session, agent)
    return ledger.put(block, scope, block.label, expected_version=expected, change_note=note)


def open_lines(value: str) -> list[str]:
    return [line for line in value.splitlines() if line.strip() and not _CLOSED.match(line)]


def thread_text(line: str) -> str:
    return _BULLET.sub("", line, count=1)


@writes
def update_threads(ledger: Ledger, action: ThreadAction, thread: str, agent: str | None) -> Record[Block]:
    """The block `open_threads` is a checklist, with a line for each."""
    if not (thread := " ".join(thread.split())):
        raise InvalidInput("give the thread's text")
    scope = agent_scope(ledger.session, agent)
    block = ledger.find(Block, scope, OPEN_THREADS)
    value = block.body.value if block else ""
    lines = value.splitlines()
    if action == "close":
        line = _matching_line(open_lines(value), thread)
        lines[lines.index(line)] = f"- [x] {thread_text(line)} (closed {local_day(ledger.core)})"
    elif action == "remove":
        lines.remove(_matching_line(lines, thread))
    elif thread.casefold() not in (thread_text(line).casefold() for line in open_lines(value)):
        lines.append(f"- [ ] {thread}")
    note = f"{action}: {thread[:200]}"
    return ledger.put(Block(OPEN_THREADS, "\n".join(lines)), scope, OPEN_THREADS, change_note=note)


def _matching_line(lines: list[str], thread: str) -> str:
    found = [line for line in lines if thread.casefold() in line.casefold()]
    found = [line for line in found if thread_text(line).casefold() == thread.casefold()][:1] or found
    listed = "; ".join(thread_text(line)[:100] for line in (found or lines)[:20])
    if not found:
        raise NotFound(f"no thread has the words {thread[:80]!r}; the threads are: {listed or 'none'}")
    if len(found) > 1:
        raise Ambiguous(f"{len(found)} threads have those words; give more of one: {listed}")
    return found[0]


@writes
def enrich(ledger: Ledger, passage_id: str, context_note: str) -> Record[Passage]:
    passage = ledger.get(Passage, passage_id)
    notes = [*passage.body.context_notes, remark(ledger, context_note)]
    return ledger.revise(passage, replace(passage.body, context_notes=notes), change_note="enriched")


@writes
def log_access(ledger: Ledger, query: str, passage_ids: list[str], *, used: bool) -> dict[str, int]:
    """Returns how often each passage has now been used in a response."""
    access = Access(query, "used" if used else "unused")
    passages = [ledger.get(Passage, passage_id) for passage_id in dict.fromkeys(passage_ids)]
    for passage in passages:
        ledger.put(access, passage)
    if not passages:
        ledger.put(access, agent_scope(ledger.session, None))
    uses = ledger.tally(Access, Selection(parent=[one.id for one in passages], status="used"), "parent")
    return {one.id: uses.get((one.id,), 0) for one in passages}
