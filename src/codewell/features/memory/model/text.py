"""Records as compact text, for a model or a pipe. Stored text is indented under its author's name."""

from collections.abc import Mapping, Sequence
from typing import Any

from codewell.features.memory.model.records import TEAM
from codewell.model.notes import Note, NoteAnchor


def note_text(note: Note) -> str:
    facts = [
        note.id if note.key == note.id else f"{note.key} ({note.id})",
        f"version {note.version}",
        note.byline,
    ]
    if note.scope != TEAM:
        facts.append(note.scope.replace(":", " ", 1))
    if note.parent:
        facts.append(f"under {note.parent}")
    if note.state != "live":
        facts.append("flagged for deletion" if note.state == "flagged" else "removed")
    lines = [f"[{'; '.join(facts)}]", fields_text(note.body), *map(anchor_text, note.anchors)]
    lines += [f"{'->' if x.direction == 'out' else '<-'} {x.relation} {x.id}: {x.title}" for x in note.links]
    return "\n".join(filter(None, lines))


def anchor_text(anchor: NoteAnchor) -> str:
    lines = f" (lines {anchor.start_line}-{anchor.end_line})" if anchor.start_line else ""
    verdict = {
        "current": "",
        "unchecked": "; not checked, since that repository is not indexed",
    }.get(anchor.status, f"; POSSIBLY OUTDATED, the code is {anchor.status} ({anchor.news})")
    return f"code: {anchor.address}{lines} in {anchor.repo}{verdict}"


def fields_text(fields: Mapping[str, Any], *, keep_empty: bool = False) -> str:
    given = {name: value for name, value in fields.items() if keep_empty or value not in (None, "", [], {})}
    return "\n".join(f"{name}:{_value_text(value)}" for name, value in given.items())


def with_warnings(text: str, warnings: Sequence[str]) -> str:
    return "\n".join([text, *(f"warning: {warning}" for warning in warnings)])


def indented(text: str) -> str:
    return "\n  ".join(text.splitlines())


def _value_text(value: object) -> str:
    if value in (None, [], {}):
        return " none"
    if isinstance(value, dict):
        return "".join(f"\n  {name}: {indented(str(item))}" for name, item in value.items())
    if isinstance(value, list):
        return "".join(f"\n  - {indented(_item_text(item))}" for item in value)
    return f" {str(value).lower() if isinstance(value, bool) else indented(str(value))}"


def _item_text(item: object) -> str:
    if not isinstance(item, dict):
        return str(item)
    first, *rest = (str(value) for value in item.values() if value is not None)
    return f"{first} ({', '.join(rest)})" if rest else first
