"""Records as replies to a model, within the budget."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from codewell.errors import InvalidInput
from codewell.features.memory.model.ranking import excerpt
from codewell.features.memory.model.records import Body, Record
from codewell.features.memory.model.text import fields_text, note_text, with_warnings
from codewell.features.memory.service import deletion, records
from codewell.features.memory.service.notes import present
from codewell.features.memory.service.records import Found
from codewell.model.notes import Note, Notes
from codewell.service.core import Session
from codewell.tools.budget import adjustable, asked
from codewell.tools.declaration import MAX_REPLY_BYTES, Reply

BUDGET = MAX_REPLY_BYTES - 1500  # the rest is for warnings


async def saved(session: Session, record: Record[Body], verb: str = "Saved", **facts: object) -> Reply:
    """It does not repeat what the model has just written."""
    shown = await present(session, [record])
    [note] = shown.notes
    name = note.id if note.key == note.id else f"{note.key} ({note.id})"
    lines = [f"{verb} {name}, version {note.version}."]
    lines += [f"anchored to {anchor.address} in {anchor.repo}" for anchor in note.anchors]
    lines += [fields_text(facts)] if facts else []
    data = {**_shortened(note, "", 1000).flat(), **facts, "warnings": shown.warnings}
    return Reply(with_warnings("\n".join(lines), shown.warnings), data)


async def delete(
    session: Session, kind: type[Body], record_id: str, *, confirmed: bool, **changes: Any
) -> Reply:
    """Either step of a delete. `changes` are made to the body as it is flagged."""
    if confirmed:
        await deletion.confirm(session, kind, record_id)
        return Reply(f"Deleted {record_id} for good, with its history.", {"id": record_id, "deleted": True})
    reply = await one(
        session, await deletion.flag_for_deletion(session, kind, record_id, **changes), budget=BUDGET - 200
    )
    advice = "Flagged for deletion. An owner deletes it for good by calling again with confirmed=true."
    if also := (await deletion.loss(session, record_id.strip())).summary:
        advice += f" That also deletes {also}."
    return Reply(f"{advice}\n{reply.text}", reply.data)


async def link(
    session: Session, kind: type[Body], record_id: str, target_kind: type[Body], target_id: str, relation: str
) -> Reply:
    record = await records.link(session, kind, record_id, target_kind, target_id, relation)
    return await saved(session, record, "Linked", linked_to=target_id)


async def one(session: Session, record: Record[Body], offset: int = 0, *, budget: int = BUDGET) -> Reply:
    shown = await present(session, [record])
    return whole(shown.notes[0], offset, shown.warnings, budget)


def whole(note: Note, offset: int, warnings: Sequence[str] = (), budget: int = BUDGET) -> Reply:
    """Its longest text comes last and as it is, so that a model can edit it and write it back."""
    texts = {name: value for name, value in note.body.items() if isinstance(value, str)}
    longest = max(texts, key=lambda name: len(texts[name]), default=None)
    if longest is None or (len(texts[longest]) < 200 and "\n" not in texts[longest] and not offset):
        return Reply(with_warnings(note_text(note), warnings), {**note.flat(), "warnings": warnings})
    top = note_text(replace(note, body={**note.body, longest: None}))

    def within(room: int) -> Reply:
        part, more = window(texts[longest], offset, max(room, 2000))
        data = {**note.flat(), longest: part, "warnings": [*warnings, *more]}
        return Reply(with_warnings(f"{top}\n{longest}:\n{part}", [*warnings, *more]), data)

    return adjustable(within, budget - len(top.encode()))


def window(text: str, offset: int, budget: int = BUDGET) -> tuple[str, list[str]]:
    """What fits from `offset` on, and a warning if there is more."""
    if offset > len(text):
        raise InvalidInput(
            f"offset {offset:,} is past the end of the text, which has {len(text):,} characters"
        )
    part = text[offset : offset + budget].encode()[:budget].decode(errors="ignore")
    end = offset + len(part)
    if end == len(text):
        return part, []
    return part, [f"cut at character {end:,} of {len(text):,}; call again with offset={end}"]


async def many(session: Session, found: Found, *, size: int | None = 600, budget: int = BUDGET) -> Reply:
    """`size` is the characters kept of each text; None keeps all that fit."""
    return listed(await present(session, found.records), found, size, budget)


def listed(shown: Notes, found: Found, size: int | None = 600, budget: int = BUDGET) -> Reply:
    return adjustable(lambda room: _listed(shown, found, size, room), budget)


def _listed(shown: Notes, found: Found, size: int | None, budget: int) -> Reply:
    blocks: list[str] = []
    results: list[dict[str, Any]] = []
    for note in shown.notes:
        short = _shortened(note, found.query, size or max(budget // 4, 200))
        budget -= len((block := note_text(short)).encode()) + 2
        if budget < 0 and blocks:
            break
        blocks.append(block)
        results.append(short.flat() | ({"score": found.scores[note.id]} if found.scores else {}))
    warnings = [*found.warnings, *shown.warnings]
    if len(results) < len(shown.notes) or found.has_more:
        how = (
            "narrow the query"
            if found.offset is None
            else f"call again with skip={found.offset + len(results)}"
        )
        warnings.append(f"there are more; {how}")
    text = with_warnings("\n\n".join(blocks) or "None found.", warnings)
    return Reply(text, {"results": results, "count": len(results), "warnings": warnings})


async def with_children(
    session: Session, record: Record[Body], children: Found, name: str, offset: int = 0
) -> Reply:
    async def within(budget: int) -> Reply:
        top = await one(session, record, offset, budget=budget * 2 // 3)
        rest = await many(session, children, size=None, budget=budget - len(top.text.encode()))
        assert isinstance(top.data, dict) and isinstance(rest.data, dict)
        warnings = top.data["warnings"] + rest.data["warnings"]
        data = {**top.data, name: rest.data["results"], "warnings": warnings}
        return Reply(f"{top.text}\n\n{name}:\n{rest.text}", data)

    return await asked(within, BUDGET)


def table(name: str, rows: Sequence[dict[str, Any]], **facts: object) -> Reply:
    """A line for each row."""

    def first(count: int) -> Reply:
        lines = [
            "; ".join(f"{key}: {value}" for key, value in row.items() if value not in (None, "", []))
            for row in rows[:count]
        ]
        warnings = [f"only {count} of the {len(rows)} fit"] if count < len(rows) else []
        text = "\n".join([*([fields_text(facts)] if facts else []), *(lines or [f"No {name} yet."])])
        return Reply(with_warnings(text, warnings), {**facts, name: rows[:count], "warnings": warnings})

    return adjustable(first, len(rows))


def facts(**values: object) -> Reply:
    return Reply(fields_text(values, keep_empty=True), values)


def _shortened(note: Note, query: str, size: int) -> Note:
    def short(value: object) -> object:
        if isinstance(value, str) and len(value) > size:
            return excerpt(value, query, size) if query else f"{value[: size - 1]}…"
        return value

    return replace(note, body={name: short(value) for name, value in note.body.items()})
