"""Finds where pasted text was written: as it stands, or as the template of a message."""

import re
from collections.abc import Mapping

import numpy as np

from codewell.search.evidence import Evidence
from codewell.search.leads import best_among
from codewell.search.postings import Field
from codewell.search.ranking import Hit
from codewell.search.traits import Trait

MAX_CANDIDATES = 16
MAX_LINE_BYTES = 2000
MIN_TEMPLATE_CHARS = 12

_STRING = re.compile(r"""("(?:[^"\\]|\\.)*"|(?<!\w\w)'(?:[^'\\]|\\.)*'|`[^`]*`)""")
_PLACEHOLDER = re.compile(
    r"[$#]?\{[^{}]*\}|%(?:\(\w+\))?[-+#0-9.$*\[\]]*l{0,2}z?[a-zA-Z@]|\$\w+(?:->\w+)*|\\\([^)]*\)|\\[nrt]"
)
_ESCAPE = re.compile(r"\\(.)")
_NOT_PROSE = re.compile(r"[^\sA-Za-z0-9,'?/-]|(?:^|\s)-")
_ASIDE = Trait.TEST | Trait.DOCS | Trait.EXAMPLE | Trait.GENERATED


def candidate_chunks(e: Evidence) -> list[int]:
    """The chunks worth reading: those that share the most word pairs with the query."""
    is_code = _NOT_PROSE.search(e.query.text)
    if e.query.identifier or not (is_code or len(e.query.text.split()) > 2):
        return []
    found = e.in_chunks(Field.PAIR if e.query.pairs.values else Field.WORD)
    shared = np.bincount(found.places)
    (chunks,) = (shared > 0).nonzero()
    files, aside = e.corpus.file_of[chunks], e.corpus.having(_ASIDE)
    merit = shared[chunks] + 4 * (e.chunk_pairs[chunks] + e.chunk_share[chunks]) - aside[files]
    best = [chunk for chunk, _ in best_among(e, chunks, merit.round(4), files, MAX_CANDIDATES)]
    # Tests and documents say all sorts of things in plain words.
    return best if is_code else [chunk for chunk in best if not aside[e.corpus.file_of[chunk]]]


def message_hits(e: Evidence, chunks: list[int], texts: Mapping[int, bytes]) -> list[Hit]:
    """`texts` are by file number. The code that writes a message comes before the tests that quote it."""
    message = " ".join(e.query.text.split())
    is_code = bool(_NOT_PROSE.search(message))
    aside = e.corpus.having(_ASIDE)
    found = []
    for chunk in chunks:
        file = int(e.corpus.file_of[chunk])
        first, last = e.corpus.lines[chunk].tolist()
        lines = texts[file].split(b"\n", last)[first - 1 : last]
        own = [line.decode().strip() for line in lines if len(line) <= MAX_LINE_BYTES]
        if is_code and message in " ".join(own):
            found.append((bool(aside[file]), -1.0, file, chunk, "holds the text as typed"))
        elif fit := _template_fit(own, message):
            found.append((bool(aside[file]), -fit, file, chunk, "holds the message's template"))
    hits: dict[int, Hit] = {}
    for _, _, file, chunk, reason in sorted(found, key=lambda match: match[:2]):
        hits.setdefault(file, Hit(file, [chunk], 1.0, reason=reason))
    return list(hits.values())


def _template_fit(lines: list[str], message: str) -> float:
    """The share of the message that these lines' strings account for, or 0 if that is too little."""
    quoting = (line for line in lines if '"' in line or "'" in line or "`" in line)
    strings = [string[1:-1] for line in quoting for string in _STRING.findall(line) if " " in string]
    if message.count(" ") >= 3 and any(message in string for string in strings):
        return 1.0
    fixed = len({at for string in strings for span in _fixed_parts(string, message) for at in range(*span)})
    enough = fixed >= MIN_TEMPLATE_CHARS and (fixed >= 30 or fixed >= 0.5 * len(message))
    looks_pasted = _NOT_PROSE.search(message) or fixed >= 0.7 * len(message)
    return fixed / len(message) if looks_pasted and (enough or fixed >= 18) else 0.0


def _fixed_parts(template: str, message: str) -> list[tuple[int, int]]:
    """Where the text between the placeholders stands in the message: all of it in order, or nothing."""
    spans, position = [], 0
    for part in _PLACEHOLDER.split(template):
        if fixed := " ".join((_ESCAPE.sub(r"\1", part) if "\\" in part else part).replace("%%", "%").split()):
            start = message.find(fixed, position)
            if start < 0:
                return []
            position = start + len(fixed)
            spans.append((start, position))
    return spans
