"""What analysing one file's content gives. Lines count from 1 and both ends are included.

These are stored as MessagePack arrays, so a new field goes last and has a default.
"""

from msgspec import Struct

# The kinds of definition, in the groups that behave alike.
TYPE_KINDS = frozenset({"class", "interface", "struct", "enum", "trait", "impl", "object"})
CALLABLE_KINDS = frozenset({"function", "method", "macro", "test"})
VALUE_KINDS = frozenset({"variable", "constant", "field"})
KINDS = TYPE_KINDS | CALLABLE_KINDS | VALUE_KINDS | {"type", "module", "prototype"}


class Definition(Struct, frozen=True, array_like=True, gc=False):
    name: str
    qualified: str  # with its enclosing names or receiver, joined by dots: `Cart.total`
    kind: str  # class, interface, struct, enum, trait, type, module, function, method, field, constant, …
    start_line: int  # of the declaration, decorators included
    end_line: int
    doc_line: int  # where the comment above it starts; `start_line` if it has none
    signature: str
    parent: int  # index of the enclosing definition in the file's list, or -1


class Chunk(Struct, frozen=True, array_like=True, gc=False):
    start_line: int
    end_line: int
    symbol: str | None


class Layout(Struct, frozen=True, array_like=True):
    definitions: list[Definition]
    chunks: list[Chunk]
    summary: str  # the leading comment and main symbols; with the path, it is the file's embedded text

    def innermost(self, line: int) -> Definition | None:
        """The definition that a line belongs to, counting the comment above it."""
        return next((d for d in reversed(self.definitions) if d.doc_line <= line <= d.end_line), None)


class Blob(Struct, frozen=True, array_like=True):
    """One content, analysed. If it is `skipped`, it has at most its text and one chunk."""

    key: str
    language: str
    skipped: str | None = None  # why it is left out
    note: str | None = None  # why it is indexed less well than usual
    chunks: int = 0
    terms: bytes = b""  # see `codewell.search.postings`
    layout: bytes = b""
    facts: bytes = b""  # see `codewell.languages.facts`
    text: bytes = b""  # UTF-8 with LF line ends, deflated


def split_lines(text: str) -> list[str]:
    """Lines as git counts them: only LF ends one, and a final LF starts none."""
    return text.removesuffix("\n").split("\n")
