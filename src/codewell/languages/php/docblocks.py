"""The types in PHP's docblocks, as PHPStan and Psalm write them."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from codewell.graph import ir
from codewell.graph.ir import UNKNOWN
from codewell.graph.resolve.rules import by_word
from codewell.languages.extractor import Extractor

_TAG = re.compile(
    r"@(?:(?:phpstan|psalm)-)?(?:template-(?=ext|imp|use))?"
    r"(?!(?:param|var)\s+(?:\$|(?:string|int|bool|mixed|callable|array)(?:\|null)?\s))"  # no class in these
    r"(param|return|var|template|extends|implements|use|mixin|method|property)"
    r"(?:-read|-covariant|-contravariant)?[ \t]+"
)
_TOKEN = re.compile(r"""(?:\s+\*(?!/)|\s)*([$\w\\-]+|'[^'\n]*'|"[^"\n]*"|\.\.\.|\[\]|::|\S|\Z)""")
_PLAIN = re.compile(r"([$\w\\|?\[\]-]+)(?=\s|\*/)(?!\s*[|&][ \w\\])")
_VARIABLE = re.compile(r"[ \t]*&?(\.\.\.)?(\$\w+)")
_METHOD = re.compile(r"[ \t]+(\w+)[ \t]*\(")
_TEMPLATE = re.compile(r"(\w+)(?:[ \t]+(?:of|as)[ \t]+(\S))?")
_MAX_DEPTH = 12

SCALARS = {
    word: ir.PRIMITIVES.index(meaning)
    for word, meaning in by_word(
        unknown="mixed object callable",
        null="null void never false",
        string="string array-key scalar numeric resource",
        number="int integer float double",
        boolean="bool boolean true",
    ).items()
}
_LISTS = frozenset({"array", "iterable", "list", "non-empty-array", "non-empty-list"})
_ITERATORS = frozenset(
    {
        "Generator",
        "Traversable",
        "Iterator",
        "IteratorAggregate",
        "ArrayIterator",
        "ArrayAccess",
        "ArrayObject",
    }
)


class Tag(NamedTuple):
    kind: str
    name: str  # of a variable with its `$`, or of a method; else empty
    type: int


class Docblocks:
    def __init__(self, facts: Extractor, class_named: Callable[[str, tuple[int, ...]], int]) -> None:
        self._facts, self._class_named = facts, class_named
        self._text, self._at, self._depth = "", 0, 0
        self._known: dict[str, int] = {}  # simple types, by their text
        self.templates: dict[str, int] = {}

    def forget(self) -> None:
        """For when names come to mean something else."""
        self._known.clear()

    def declare_templates(self, text: str) -> tuple[int, ...]:
        """The caller restores `templates` where they go out of scope."""
        variables = []
        for tag in _TAG.finditer(text) if "template" in text else ():
            if tag[1] == "template" and (written := _TEMPLATE.match(text, tag.end())):
                limit = self._type_at(text, written.start(2)) if written[2] else UNKNOWN
                variables.append(self._facts.add(ir.TypeVariable(written[1], limit)))
                self.templates = self.templates | {written[1]: variables[-1]}
        return tuple(variables)

    def tags(self, text: str) -> Iterator[Tag]:
        for tag in _TAG.finditer(text):
            kind, start = tag[1], tag.end()
            if kind == "method":
                yield self._method(text, start)
            elif kind != "template":
                type_ = self._type_at(text, start)
                variable = _VARIABLE.match(text, self._at) if kind != "return" else None
                yield Tag(kind, variable[2] if variable else "", type_)

    def _method(self, text: str, start: int) -> Tag:
        if text.startswith("static ", start) and not _METHOD.match(text, start + len("static")):
            start += len("static ")
        result = self._type_at(text, start)
        name = _METHOD.match(text, self._at)
        return Tag("method", name[1] if name else "", result)

    def _type_at(self, text: str, start: int) -> int:
        plain = None if self.templates else _PLAIN.match(text, start)
        if plain and plain[1] in self._known:
            self._at = plain.end()
            return self._known[plain[1]]
        self._text, self._at, self._depth = text, start, 0
        found = self._union()
        if plain and plain.end() == self._at:
            self._known[plain[1]] = found
        return found

    def _take(self, *wanted: str) -> str:
        """The next token, if it is one of these, or if none is given."""
        token = _TOKEN.match(self._text, self._at)
        if token is None or (wanted and token[1] not in wanted):
            return ""
        self._at = token.end()
        return token[1]

    def _touches(self, sign: str) -> bool:
        """Takes a sign only if no space comes before it."""
        return self._text.startswith(sign, self._at) and bool(self._take())

    def _union(self) -> int:
        options = [self._intersection()]
        while self._take("|"):
            options.append(self._intersection())
        return UNKNOWN if UNKNOWN in options else self._facts.union(options)

    def _intersection(self) -> int:
        parts = [self._listed()]
        while not _VARIABLE.match(self._text, self._at) and self._take("&"):
            parts.append(self._listed())
        return self._facts.intersection(parts)

    def _listed(self) -> int:
        if self._depth > _MAX_DEPTH:
            return UNKNOWN
        self._depth += 1
        found = self._single()
        self._depth -= 1
        while self._touches("[]"):
            found = self._facts.builtin("list", found)
        return found

    def _single(self) -> int:
        self._take("?", "covariant", "contravariant")
        word = self._take()
        if word == "(":
            found = self._conditional()
            self._take(")")
            return found
        if not word.lstrip("$\\_")[:1].isalpha():
            return ir.STRING if word[:1] in ("'", '"') or word[-1:].isdigit() else UNKNOWN
        if self._touches("::"):
            self._take()
            return UNKNOWN
        if self._touches("{"):
            self._skip_shape()
            return self._facts.builtin("list") if word in _LISTS else UNKNOWN
        if word.lstrip("\\") in ("callable", "Closure") and self._touches("("):
            parameters = self._facts.builtin("tuple", *self._items(")"))
            return self._facts.builtin("callable", parameters, self._listed() if self._take(":") else UNKNOWN)
        return self._named(word, self._items(">") if self._touches("<") else ())

    def _named(self, word: str, arguments: tuple[int, ...]) -> int:
        facts, lower = self._facts, word.lower()
        if word in self.templates:
            return facts.add(ir.Instance(self.templates[word]))
        if lower in SCALARS:
            return SCALARS[lower]
        if word in _LISTS or (arguments and word.lstrip("\\") in _ITERATORS):
            return facts.builtin("list", *arguments[:2][-1:])
        if word == "class-string" and arguments:
            return facts.builtin("class", arguments[0])
        if "-" in word:
            return ir.STRING if word.endswith(("string", "int")) else UNKNOWN
        return UNKNOWN if word.startswith("$") and word != "$this" else self._class_named(word, arguments)

    def _items(self, end: str) -> tuple[int, ...]:
        items: list[int] = []
        while not self._take(end):
            items.append(self._union())
            while self._take("...", "=", "&") or (_VARIABLE.match(self._text, self._at) and self._take()):
                pass
            if not self._take(","):
                self._take(end)
                break
        return tuple(items)

    def _skip_shape(self) -> None:
        depth = 1
        while depth and (token := self._take()):
            depth += (token == "{") - (token == "}")

    def _conditional(self) -> int:
        """`A is B ? C : D` gives either, if we know both. Else it gives `C` if that is a variable."""
        subject = self._union()
        if not self._take("is"):
            return subject
        self._take("not")
        self._union()
        self._take("?")
        first = self._union()
        self._take(":")
        second = self._union()
        if first and second:
            return self._facts.union((first, second))
        written = self._facts.expressions[first]
        is_variable = isinstance(written, ir.Instance) and written.type in self.templates.values()
        return first if is_variable else UNKNOWN
