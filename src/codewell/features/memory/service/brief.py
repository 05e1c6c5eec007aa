"""What an agent should know as a session starts."""

from dataclasses import dataclass, field

from codewell.features.memory.model.kinds.core_memory import Signal
from codewell.features.memory.model.kinds.projects import Entry
from codewell.features.memory.model.kinds.sessions import Item
from codewell.features.memory.model.records import Body, Record, Selection
from codewell.features.memory.model.text import indented
from codewell.features.memory.service import anchors
from codewell.features.memory.service.blocks import OPEN_THREADS, blocks_of, open_lines, thread_text
from codewell.features.memory.service.code_notes import outdated
from codewell.features.memory.service.ledger import Ledger, reads
from codewell.features.memory.service.names import agent_of, local_now, project_of, reach
from codewell.features.memory.service.notes import note_of, notes_of
from codewell.model.notes import Note
from codewell.service.core import Session

LATEST_SIGNALS, LATEST_ITEMS = 5, 15
BYTES_PER_TOKEN = 3  # prose takes about four, and code under three
MIN_TOKENS, USUAL_TOKENS, MAX_TOKENS = 200, 3000, 7500
_BRIEF_BLOCKS = {"always_loaded_core": "core", "pending_thoughts": "pending_thoughts"}
_BUNDLE_BLOCKS = {"identity_and_role": "identity", **_BRIEF_BLOCKS}


@dataclass(frozen=True)
class BriefRequest:
    agent: str | None = None
    project: str | None = None
    bundle: bool = False
    max_tokens: int | None = None


@dataclass(frozen=True)
class Brief:
    agent: str
    project: str | None
    now: str
    sections: dict[str, list[str]]  # each entry starts with its author
    text: str
    warnings: list[str] = field(default_factory=list)


async def brief(session: Session, request: BriefRequest) -> Brief:
    warnings = await anchors.refresh(session) if request.bundle else []
    whole = await _gather(session, request)
    tokens = request.max_tokens or (USUAL_TOKENS if request.bundle else MAX_TOKENS)
    sections = _fit(whole, min(max(tokens, MIN_TOKENS), MAX_TOKENS) * BYTES_PER_TOKEN - 400)
    if cut := [name for name in whole if sections[name] != whole[name]]:
        warnings.append(f"cut to fit: {', '.join(cut)}; raise max_tokens, or read them with their own tools")
    agent, project = agent_of(session, request.agent), project_of(session, request.project)
    now = local_now(session.core)
    top = f"Brief for {agent}{f' on {project}' if project else ''}. It is {now:%A %Y-%m-%d, %H:%M %Z}."
    parts = [
        f"## {name.replace('_', ' ').capitalize()}\n" + "\n".join(s) for name, s in sections.items() if s
    ]
    text = "\n\n".join([top, *(parts or ["Nothing has been written yet."])])
    return Brief(agent, project, now.isoformat(timespec="seconds"), sections, text, warnings)


@reads
def _gather(ledger: Ledger, request: BriefRequest) -> dict[str, list[str]]:
    named = _BUNDLE_BLOCKS if request.bundle else _BRIEF_BLOCKS
    blocks = {one.body.label: one for one in blocks_of(ledger, request.agent, (*named, OPEN_THREADS))}
    sections: dict[str, list[str]] = {name: [] for name in named.values()}
    for label, name in named.items():
        if label in blocks and blocks[label].body.value.strip():
            sections[name] = [f"[{note_of(blocks[label]).byline}]\n  {indented(blocks[label].body.value)}"]
    scope = reach(ledger.session, request.project)
    signals = ledger.select(Signal, Selection(scope=scope), limit=LATEST_SIGNALS)
    sections["signals"] = [_entry(one, f"{one.body.signal_type}, on {one.body.subject}: ") for one in signals]
    if not request.bundle:
        return sections

    def items(item_type: str, status: str | None) -> list[Record[Body]]:
        return [
            *ledger.select(Item, Selection(scope=scope, type=item_type, status=status), limit=LATEST_ITEMS)
        ]

    listed = blocks.get(OPEN_THREADS)
    threads = (
        [f"- [{note_of(listed).byline}] {thread_text(x)}" for x in open_lines(listed.body.value)]
        if listed
        else []
    )
    logged = ledger.select(Entry, Selection(scope=scope, type="decisions_log"), limit=LATEST_ITEMS)
    decisions = sorted([*items("decision", None), *logged], key=lambda one: -one.row.created_at)
    return sections | {
        "open_threads": threads + [_entry(one) for one in items("open_thread", "open")],
        "next_steps": [_entry(one) for one in items("next_step", "pending")],
        "recent_decisions": [_entry(one) for one in decisions[:LATEST_ITEMS]],
        "notes_whose_code_changed": [
            _flagged(note) for note in notes_of(ledger, outdated(ledger, scope, LATEST_ITEMS))
        ],
    }


def _entry(record: Record[Body], lead: str = "") -> str:
    note = note_of(record)
    return f"- [{note.id} {note.byline}] {lead}{note.gist}"


def _flagged(note: Note) -> str:
    places = (f"{anchor.address} is {anchor.status}" for anchor in note.anchors if anchor.status != "current")
    return f"- [{note.id} {note.byline}] {note.gist} ({', '.join(places)})"


def _fit(sections: dict[str, list[str]], budget: int) -> dict[str, list[str]]:
    """Each section gets an equal share, and what the short ones leave goes to the long ones."""
    kept: dict[str, list[str]] = {name: [] for name in sections}
    by_size = sorted(filter(sections.get, sections), key=lambda name: len("".join(sections[name]).encode()))
    for position, name in enumerate(by_size):
        share = left = budget // (len(by_size) - position)
        left -= len(name) + 5
        for entry in sections[name]:
            if len(entry.encode()) >= left:
                if kept[name] or left < 40:
                    break
                entry = f"{entry.encode()[: left - 5].decode(errors='ignore')}…"
            kept[name].append(entry)
            left -= len(entry.encode()) + 1
        budget -= share - left
    return kept
