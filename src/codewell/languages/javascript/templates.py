"""Finds the code in a Vue, Svelte or Astro file: its scripts, and the tags and expressions of its markup."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple


class Part(Enum):
    SOURCE = auto()  # the path in `<script src>`
    TAG = auto()  # a name that may be a component's
    CALLED = auto()  # a name that the framework calls, as in `use:tooltip`
    EXPRESSION = auto()
    STATEMENTS = auto()
    ITEMS = auto()  # an expression, whose elements the next `NAMES` take
    NAMES = auto()  # variables, written as parameters
    OPEN = auto()  # a scope
    CLOSE = auto()


class Piece(NamedTuple):
    part: Part
    start: int = 0
    end: int = 0


class Attribute(NamedTuple):
    name: bytes
    at: int
    start: int  # of its value
    end: int


_MARKUP = re.compile(rb"<!--.*?(?:-->|\Z)|<(/?)([A-Za-z][^\s/>{<]*)|\{", re.DOTALL)
_ATTRIBUTE = re.compile(rb"""[\s,]*(?:(/?>|\Z)|(?=\{)|([^\s=>/]+|[=/])(\s*=\s*)?)""")
_VALUE = re.compile(rb""""([^"]*)"|'([^']*)'|([^\s>]*)""")
_BRACE = re.compile(rb"""[{}]|(?<!\w)(?:"(?:[^"\\\n]|\\.){0,500}+"|'(?:[^'\\\n]|\\.){0,500}+')""")
_FRONTMATTER = re.compile(rb"\s*(?:<!--.*?-->\s*)?---(.*?)\n[ \t]*---", re.DOTALL)
_SCRIPT_TYPE = re.compile(rb"|module|ts|(?:text|application)/(?:\w+script|babel|[jt]sx)")
_VOID = frozenset(b"area base br col embed hr img input link meta source track wbr".split())
_NOT_BLANK = bytes(10 if byte == 10 else 32 for byte in range(256))


class Template:
    """What the three have in common. One pass, which takes any bytes."""

    script_language = "javascript"

    def __init__(self, source: bytes) -> None:
        self.source = source
        self.scripts: list[tuple[int, int]] = []
        self.pieces: list[Piece] = []
        self._elements: list[tuple[bytes, int]] = []  # from one that opened scopes on, each with how many
        position = self.beginning()
        while found := _MARKUP.search(source, position):
            if found[1]:
                self._close(found[2])
                position = found.end()
            elif found[2]:
                position = self._element(found)
            else:
                position = self.braces(found.start()) if found[0] == b"{" else found.end()

    def only_scripts(self) -> bytes:
        """The file with all else blanked, so that every offset and line is kept."""
        text = bytearray(self.source.translate(_NOT_BLANK))
        for start, end in self.scripts:
            text[start:end] = self.source[start:end]
            if text[end : end + 1] == b" ":
                text[end] = ord(";")
        return bytes(text)

    def beginning(self) -> int:
        return 0

    def braces(self, start: int) -> int:
        """Reads what starts with a `{` in text or in a tag. Returns where it ends."""
        end = self.closing(start)
        inner = re.compile(rb"\{\s*(?:\.\.\.)?").match(self.source, start)
        self.add(Part.EXPRESSION, inner.end() if inner else start, end)
        return end + 1

    def closing(self, start: int) -> int:
        depth = 0
        for found in _BRACE.finditer(self.source, start):
            depth += {b"{": 1, b"}": -1}.get(found[0], 0)
            if not depth:
                return found.start()
        return len(self.source)

    def value(self, start: int) -> tuple[int, int, int]:
        """Where an attribute's value starts and ends, and where the tag goes on."""
        if self.source.startswith(b"{", start):
            return start, start, self.braces(start)
        found = _VALUE.match(self.source, start)
        assert found is not None and found.lastindex
        return *found.span(found.lastindex), found.end()

    def directives(self, attributes: list[Attribute]) -> int:
        """Returns how many scopes they open."""
        return 0

    def is_component(self, tag: bytes) -> bool:
        return tag[:1].isupper() or b"." in tag

    def add(self, part: Part, start: int = 0, end: int = 0) -> None:
        self.pieces.append(Piece(part, start, end))

    def _element(self, opening: re.Match[bytes]) -> int:
        tag, position, attributes = opening[2], opening.end(), []
        while (found := _ATTRIBUTE.match(self.source, position)) and found[1] is None:
            start = end = position = found.end()
            if found[2] is None:
                position = self.value(position)[2]
                continue
            if found[3]:
                start, end, position = self.value(position)
            attributes.append(Attribute(found[2], found.start(2), start, end))
        position, is_empty = (found.end(), found[1] == b"/>") if found else (len(self.source), True)
        settings = {one.name: one for one in attributes}
        if tag in (b"script", b"style") or (
            tag == b"template" and self._setting(settings, b"lang") == b"pug"
        ):
            end = position if is_empty else self.source.find(b"</" + tag, position)
            end = len(self.source) if end < 0 else end
            self.raw(tag, settings, position, end)
            return end
        if self.is_component(tag):
            self.add(Part.TAG, *opening.span(2))
        scopes = self.directives(attributes)
        if scopes or self._elements:
            self._elements.append((tag, scopes))
            if is_empty or tag in _VOID:
                self._close(tag)
        return position

    def _close(self, tag: bytes) -> None:
        """Also the elements inside it that were left open. An end tag that fits none nearby is ignored."""
        while any(name == tag for name, _ in self._elements[-20:]):
            name, scopes = self._elements.pop()
            self.pieces += [Piece(Part.CLOSE)] * scopes
            if name == tag:
                break

    def raw(self, tag: bytes, settings: dict[bytes, Attribute], start: int, end: int) -> None:
        """An element whose content is not markup."""
        if tag != b"script" or not _SCRIPT_TYPE.fullmatch(self._setting(settings, b"type")):
            return
        language = self._setting(settings, b"lang")
        if language in (b"ts", b"typescript", b"tsx") and self.script_language != "tsx":
            self.script_language = "tsx" if language == b"tsx" else "typescript"
        if language != b"coffee":
            self.scripts.append((start, end))
        if self._setting(settings, b"src").startswith((b".", b"@", b"~")):
            self.add(Part.SOURCE, settings[b"src"].start, settings[b"src"].end)

    def _setting(self, settings: dict[bytes, Attribute], name: bytes) -> bytes:
        return self.source[settings[name].start : settings[name].end].lower() if name in settings else b""


class Astro(Template):
    script_language = "tsx"  # an expression may hold elements

    def beginning(self) -> int:
        frontmatter = _FRONTMATTER.match(self.source)
        if frontmatter:
            self.scripts.append(frontmatter.span(1))
        return frontmatter.end() if frontmatter else 0


class Svelte(Template):
    _BLOCK = re.compile(rb"\{\s*([#:/@])(else\s+if|\w+)\s*")
    _EACH = re.compile(rb"(?s)(.*)\sas\s(.*?)(?:\((.*)\)\s*)?$")
    _AWAIT = re.compile(rb"(?s)(.*)\s(?:then|catch)\b(.*)")
    _SNIPPET = re.compile(rb"(?s)([\w$]+)[^(]*\((.*)\)")

    def braces(self, start: int) -> int:
        block = self._BLOCK.match(self.source, start)
        if block is None:
            return super().braces(start)
        end = self.closing(start)
        if block[1] == b"/":
            self.add(Part.CLOSE)
        elif block[1] == b"#":
            self._open(block[2], block.end(), end)
        elif block[2] == b"const":
            self.add(Part.STATEMENTS, block.start(2), end)
        else:
            self.add(Part.NAMES if block[2] in (b"then", b"catch") else Part.EXPRESSION, block.end(), end)
        return end + 1

    def _open(self, keyword: bytes, start: int, end: int) -> None:
        pattern = {b"each": self._EACH, b"await": self._AWAIT, b"snippet": self._SNIPPET}.get(keyword)
        found = pattern.match(self.source, start, end) if pattern and end - start < 2000 else None
        if found is None:
            self.pieces += [Piece(Part.EXPRESSION, start, end), Piece(Part.OPEN)]
            return
        first = {b"each": Part.ITEMS, b"await": Part.EXPRESSION, b"snippet": Part.NAMES}[keyword]
        self.pieces += [Piece(first, *found.span(1)), Piece(Part.OPEN), Piece(Part.NAMES, *found.span(2))]
        if found.lastindex == 3:
            self.add(Part.EXPRESSION, *found.span(3))

    def value(self, start: int) -> tuple[int, int, int]:
        """Text in quotes may hold expressions, and they may hold quotes."""
        quote, position = self.source[start : start + 1], start + 1
        if quote not in (b'"', b"'"):
            return super().value(start)
        while (found := re.compile(rb"\{|" + quote).search(self.source, position)) and found[0] != quote:
            position = self.braces(found.start())
        end = found.start() if found else len(self.source)
        return start + 1, end, end + 1

    def directives(self, attributes: list[Attribute]) -> int:
        scopes = 0
        for name, at, *_ in attributes:
            keyword, _, rest = name.partition(b":")
            start = at + len(keyword) + 1
            span = start, start + len(rest.partition(b"|")[0])
            if keyword in (b"use", b"transition", b"in", b"out", b"animate"):
                self.add(Part.CALLED, *span)
            elif keyword == b"let":
                self.pieces += [Piece(Part.OPEN), Piece(Part.NAMES, *span)]
                scopes += 1
        return scopes


class Vue(Template):
    _LOOP = re.compile(rb"(?s)\s*+\(?(.{0,500}?)\)?\s(?:in|of)\s(.*)")
    _PUG = re.compile(
        rb"""(?m)^[ \t]*([A-Za-z][\w-]*)(?![\w:=-])"""
        rb"""|(?<=[\s(,])([:@#v][\w:.-]*)=(?:"([^"]*)"|'([^']*)')|\{\{"""
    )
    _NATIVE = frozenset(
        b"a abbr address article aside audio b blockquote body button canvas caption circle code"
        b" component data dd details dialog div dl dt em fieldset figure filter footer form g header i"
        b" iframe image label legend li line main map mark marker mask menu meter nav object ol option"
        b" output p path pattern picture polygon pre progress rect search section select slot small span"
        b" stop strong summary svg switch symbol table tbody td template text textarea tfoot th thead"
        b" time title tr ul use video view h1 h2 h3 h4 h5 h6".split()
    )

    def braces(self, start: int) -> int:
        if not self.source.startswith(b"{{", start):
            return start + 1
        end = self.source.find(b"}}", start)
        if end < 0:
            return len(self.source)
        self.add(Part.EXPRESSION, start + 2, end)
        return end + 2

    def is_component(self, tag: bytes) -> bool:
        return tag not in self._NATIVE and tag not in _VOID

    def directives(self, attributes: list[Attribute]) -> int:
        """A loop's variables are seen by the element's other attributes, and a slot's only inside it."""
        slots, scopes = [], 0
        for name, _, start, end in sorted(attributes, key=lambda attribute: attribute.name != b"v-for"):
            if name == b"v-for" and (loop := self._LOOP.match(self.source, start, end)):
                self.add(Part.ITEMS, *loop.span(2))
                self.pieces += [Piece(Part.OPEN), Piece(Part.NAMES, *loop.span(1))]
                scopes += 1
            elif name.startswith((b"#", b"v-slot", b"slot-scope")):
                slots += [Piece(Part.OPEN), Piece(Part.NAMES, start, end)]
                scopes += 1
            elif name.startswith((b"@", b"v-on:")):
                self.add(Part.STATEMENTS, start, end)
            elif name.startswith((b":", b"v-")):
                self.add(Part.EXPRESSION, start, end)
        self.pieces += slots
        return scopes

    def raw(self, tag: bytes, settings: dict[bytes, Attribute], start: int, end: int) -> None:
        """In Pug, a loop's variables are taken to last to the end."""
        super().raw(tag, settings, start, end)
        while tag == b"template" and (found := self._PUG.search(self.source, start, end)):
            start = self.braces(found.start()) if found[0] == b"{{" else found.end()
            if found[1] and self.is_component(found[1]):
                self.add(Part.TAG, *found.span(1))
            elif found[2] and found.lastindex:
                self.directives([Attribute(found[2], found.start(2), *found.span(found.lastindex))])


@lru_cache(maxsize=1)  # the parser and the extractor ask in turn
def template_of(language: str, source: bytes) -> Template:
    return {"vue": Vue, "svelte": Svelte, "astro": Astro}[language](source)


def only_scripts(language: str, source: bytes) -> bytes:
    return template_of(language, source).only_scripts()


def script_language(language: str, source: bytes) -> str:
    return template_of(language, source).script_language
