"""Stored text in a browser: as HTML, as the difference between two versions, and as a form sends it back."""

import re
from typing import Any

import msgspec
from markdown_it import MarkdownIt
from markupsafe import Markup

from codewell.errors import InvalidInput
from codewell.features.memory.model.edits import differences
from codewell.features.memory.model.text import fields_text

MAX_DIFF_LINES = 5000
MAX_MARKED_CHARS = 4000

_WORD = re.compile(r"\w+|\W")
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
    shown: list[tuple[str, Markup]] = []
    done = 0
    for gone, come in differences(old, new):
        between, after_last = old[done : gone.start], context if shown else 0
        if len(between) > after_last + context:
            shown += [*_same(between[:after_last]), ("gap", Markup("⋯"))]
            between = between[-context:]
        shown += _same(between)
        removed, added = "\n".join(old[gone]), "\n".join(new[come])
        if old[gone]:
            shown.append(("removed", _marked(removed, added)))
        if new[come]:
            shown.append(("added", _marked(added, removed)))
        done = gone.stop
    return shown + _same(old[done : done + context]) if shown else []


def _same(lines: list[str]) -> list[tuple[str, Markup]]:
    return [("same", Markup.escape("\n".join(lines)))] if lines else []


def _marked(text: str, other: str) -> Markup:
    if not other or len(text) + len(other) > MAX_MARKED_CHARS:
        return Markup.escape(text)
    words, marked, done = _WORD.findall(text), Markup(), 0
    for own, _ in differences(words, _WORD.findall(other)):
        if words[own]:
            marked += Markup("{}<mark>{}</mark>").format(
                "".join(words[done : own.start]), "".join(words[own])
            )
            done = own.stop
    return marked + "".join(words[done:])


def typed_text(sent: str) -> str:
    """Every browser sends a line end as CRLF."""
    return sent.replace("\r\n", "\n")


def base_of(sent: str) -> dict[str, str]:
    """The fields as they were when the editor opened, which travel with the edit so that it can be merged."""
    try:
        return msgspec.json.decode(sent, type=dict[str, str])
    except msgspec.DecodeError:
        raise InvalidInput("that form is damaged; copy your text, and reload the page") from None
