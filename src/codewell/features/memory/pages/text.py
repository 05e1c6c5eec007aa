"""Stored text in a browser: as HTML, as the difference between two versions, and as a form sends it back."""

import difflib
import re
from typing import Any

import msgspec
from markdown_it import MarkdownIt
from markupsafe import Markup

from codewell.errors import InvalidInput
from codewell.features.memory.model.text import fields_text

MAX_DIFF_LINES = 5000  # past it, comparing could take seconds
MAX_MARKED_CHARS = 4000

_markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])


def markdown(text: str) -> Markup:
    """HTML in the text stays text, and a link cannot be a script."""
    return Markup(_markdown.render(text))


def difference(before: dict[str, Any], after: dict[str, Any]) -> list[tuple[str, Markup]]:
    changes = text_difference(fields_text(before), fields_text(after), context=2)
    return (
        [("gap", Markup("This is too long to compare; open each version."))] if changes is None else changes
    )


def text_difference(before: str, after: str, context: int) -> list[tuple[str, Markup]] | None:
    """Stretches that are the same, removed, added or a gap, with changed words marked. None if too long."""
    old, new = before.splitlines(), after.splitlines()
    if len(old) + len(new) > MAX_DIFF_LINES:
        return None
    lines: list[tuple[str, Markup]] = []
    for hunk in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(context):
        if lines or hunk[0][1]:
            lines.append(("gap", Markup("⋯")))
        for change, first, last, new_first, new_last in hunk:
            gone, come = "\n".join(old[first:last]), "\n".join(new[new_first:new_last])
            if change == "equal":
                lines.append(("same", Markup.escape(gone)))
                continue
            if last > first:
                lines.append(("removed", _marked(gone, come)))
            if new_last > new_first:
                lines.append(("added", _marked(come, gone)))
    return lines


def _marked(text: str, other: str) -> Markup:
    if not other or len(text) + len(other) > MAX_MARKED_CHARS:
        return Markup.escape(text)
    words = re.findall(r"\w+|\W", text)
    changes = difflib.SequenceMatcher(None, words, re.findall(r"\w+|\W", other)).get_opcodes()
    parts = ((change, "".join(words[first:last])) for change, first, last, *_ in changes if last > first)
    return Markup().join(
        part if change == "equal" else Markup("<mark>{}</mark>").format(part) for change, part in parts
    )


def typed_text(sent: str) -> str:
    """Every browser sends a line end as CRLF."""
    return sent.replace("\r\n", "\n")


def base_of(sent: str) -> dict[str, str]:
    """The fields as they were when the editor opened, which travel with the edit so that it can be merged."""
    try:
        return msgspec.json.decode(sent, type=dict[str, str])
    except msgspec.DecodeError:
        raise InvalidInput("that form is damaged; copy your text, and reload the page") from None
