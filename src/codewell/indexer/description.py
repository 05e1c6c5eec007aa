"""Describes a chunked file for search: its summary and its packed terms."""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby

import msgspec
import numpy as np

from codewell.graph.routes.sketch import SKETCHED
from codewell.languages.facts import route_syntax
from codewell.languages.table import LANGUAGES
from codewell.model.code import Chunk, Definition, Layout
from codewell.model.language import Naming
from codewell.search.postings import SYMBOL, BlobTerms, Field, PostingsBuilder, Role, chunk_text, vector_key
from codewell.search.terms import exact_term, name_term, packed_names
from codewell.search.traits import traits_of_content

MAX_SUMMARY_NAMES, MAX_LEAD_CHARS = 24, 300

_BOILERPLATE = re.compile(
    r"(?i)copyright|licen[cs]e|spdx|^\W*!/|-\*-|frozen_string|eslint|go:build|\bpragma\b"
)
_TYPES = {"class", "interface", "struct", "enum", "trait", "type", "module", "object"}
_CALLABLE = {"function", "method", "macro"}
_NOT_NAMES = {"heading", "cell", "test"}  # these have titles
# Each begins with a literal, which `re` skips to. So calls are looked for in reversed text.
_CALLED_BACKWARDS = re.compile(rb"\((\w+)")
_QUOTED = re.compile(rb""""[^"\n]{2,200}+"|'(?<!\w\w')[^'\n]{2,200}+'""")

Ranges = Sequence[tuple[int, int]]


def summarise(source: bytes, definitions: Sequence[Definition], comments: Ranges) -> str:
    """The first comment that is not boilerplate, and the most prominent names."""
    main = sorted(definitions, key=lambda d: -_prominence(d, definitions))[:MAX_SUMMARY_NAMES]
    names = list(dict.fromkeys(definition.name for definition in main))
    blocks = (source[start:end].decode(errors="ignore") for start, end in _joined(source, comments[:80]))
    lead = next((block for block in blocks if len(block) > 20 and not _BOILERPLATE.search(block[:400])), "")
    if not comments and all(definition.kind in _NOT_NAMES for definition in definitions):
        lead = source[: MAX_LEAD_CHARS * 2].decode(errors="ignore")
    prose = " ".join(re.findall(r"\w[\w'-]*", lead[: MAX_LEAD_CHARS * 3]))[:MAX_LEAD_CHARS]
    return f"{' '.join(names[:4])}\n{prose}\n{' '.join(names[4:])}"


def pack_terms(source: bytes, language: str, layout: Layout, comments: Ranges) -> bytes:
    line_ends = np.flatnonzero(np.frombuffer(source, np.uint8) == ord("\n"))
    line_starts = [0, *(line_ends + 1).tolist(), len(source) + 1]
    first_lines = [chunk.start_line for chunk in layout.chunks]
    first_bytes = [line_starts[line - 1] for line in first_lines]
    postings = PostingsBuilder()
    vector_keys = []
    for number, chunk in enumerate(layout.chunks):
        content = source[first_bytes[number] : line_starts[chunk.end_line] - 1]
        postings.add_text(Field.WORD, number, _with_owner(chunk, content))
        postings.add_terms(Field.CALLS, number, packed_names(_called(content)))
        if (b'"' in content or b"'" in content) and (quoted := _QUOTED.findall(content)):
            postings.add_text(Field.STRING, number, b" ".join(quoted))
        if chunk.symbol:
            postings.add_words(Field.OWN_NAME, number, chunk.symbol.rpartition(".")[2].encode())
        vector_keys.append(vector_key(chunk_text(chunk.symbol, content.decode())))
    for start, end in _joined(source, comments):
        postings.add_text(Field.COMMENT, max(bisect_right(first_bytes, start) - 1, 0), source[start:end])
    for number, held in groupby(layout.definitions, lambda one: bisect_right(first_lines, one.start_line)):
        _post_definitions(postings, max(number - 1, 0), list(held), layout)
    if route_syntax(source, language):
        postings.add_term(Field.DEFINES, 0, name_term(SKETCHED), 1)
    names = dict.fromkeys(d.name.replace("\0", "") for d in layout.definitions if d.kind not in _NOT_NAMES)
    terms = BlobTerms(
        postings=memoryview(postings.build().tobytes()),
        lines=np.array([(chunk.start_line, chunk.end_line) for chunk in layout.chunks], "<u4").tobytes(),
        vector_keys=np.array(vector_keys, "<i8").tobytes(),
        summary=layout.summary,
        names="\n".join(names),
        traits=traits_of_content(source, LANGUAGES[language], layout.definitions),
        symbols=np.array(list(_symbols(layout, LANGUAGES[language].naming)), SYMBOL).tobytes(),
    )
    return msgspec.msgpack.encode(terms)


def _post_definitions(postings: PostingsBuilder, chunk: int, held: list[Definition], layout: Layout) -> None:
    defined, spelt = [], []
    for definition in held:
        if definition.kind not in _NOT_NAMES:
            name, qualified = definition.name, definition.qualified
            prominence = _prominence(definition, layout.definitions)
            defined += [name_term(name)] * prominence
            spellings = {name, qualified, ".".join(qualified.rsplit(".", 2)[-2:])}
            spelt += list(map(exact_term, spellings)) * prominence
    postings.add_text(Field.NAME, chunk, " ".join([definition.name for definition in held]).encode())
    postings.add_terms(Field.DEFINES, chunk, struct.pack(f"<{len(defined)}I", *defined))
    postings.add_terms(Field.DEFINES_EXACTLY, chunk, struct.pack(f"<{len(spelt)}I", *spelt))


def _called(content: bytes) -> list[bytes]:
    """The names that a bracket follows."""
    return b" ".join(_CALLED_BACKWARDS.findall(content[::-1]))[::-1].split()


def _symbols(layout: Layout, naming: Naming) -> Iterator[tuple[int, int, Role, int, int]]:
    definitions = {definition.qualified: definition for definition in layout.definitions}
    for symbol, run in groupby(layout.chunks, key=lambda chunk: chunk.symbol):
        owner, _, name = (symbol or "").rpartition(".")
        owner = owner.rpartition(".")[2]
        role = _role(definitions.get(symbol or ""), owner, naming)
        terms = name_term(name) if name else 0, name_term(owner) if owner else 0
        pieces = len(list(run))
        yield from ((*terms, role, min(piece, 255), min(pieces, 255)) for piece in range(pieces))


def _role(definition: Definition | None, owner: str, naming: Naming) -> Role:
    if definition is None or definition.kind in _NOT_NAMES:
        return Role.LOOSE
    if definition.kind not in _CALLABLE:
        return Role.TYPE if definition.kind in _TYPES else Role.VALUE
    name = definition.name
    if name == owner or name in naming.constructors:
        return Role.CONSTRUCTOR
    is_private = definition.signature.startswith(naming.private_prefixes) or (name[:1] == "_" != name[-1:])
    return Role.PRIVATE_FUNCTION if is_private else Role.FUNCTION


def _with_owner(chunk: Chunk, content: bytes) -> bytes:
    """A method is also about its class, and a piece of a long function about that function."""
    return b"%b\n%b" % (chunk.symbol.encode(), content) if chunk.symbol else content


def _prominence(definition: Definition, definitions: Sequence[Definition]) -> int:
    """From 1 for a field to 8 for a top-level type."""
    is_top = definition.parent < 0 or definitions[definition.parent].kind == "module"
    if definition.kind in _TYPES:
        return 8 if is_top else 5
    if definition.kind in _CALLABLE:
        return (5 if is_top else 3) - definition.name.startswith("_")
    return 2 if is_top and definition.kind != "prototype" else 1


def _joined(source: bytes, comments: Ranges) -> list[tuple[int, int]]:
    """Line comments that follow one another are one comment."""
    blocks: list[tuple[int, int]] = []
    for start, end in comments:
        between = source[blocks[-1][1] - 1 : start] if blocks and start - blocks[-1][1] < 40 else b"\n\n"
        if between.count(b"\n") < 2 and not between[1:].strip():
            blocks[-1] = (blocks[-1][0], end)
        else:
            blocks.append((start, end))
    return blocks
