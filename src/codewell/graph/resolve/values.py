"""What an expression can stand for. None means that we cannot tell."""

from collections.abc import Iterable
from enum import IntEnum
from typing import TypeAlias

from msgspec import Struct

from codewell.graph import ir
from codewell.graph.files import File

Value: TypeAlias = "Entity | Slot | Package | Outside | Variable | Hole | Either | Both | None"
Bound: TypeAlias = "tuple[tuple[str, Value], ...]"  # type variables, by name

SELF = "Self"  # the variable that stands for the receiver
RECEIVER = "this"  # the same for an extension function
MAX_ALTERNATIVES = 8


class Fit(IntEnum):
    """How well an argument fits a parameter."""

    NO = 0
    MAYBE = 1  # a type is not known well enough to tell
    CONVERTED = 2
    SUBTYPE = 3
    EXACT = 4


class Entity(Struct, frozen=True, cache_hash=True):
    """A module, class, function or object literal of the repository, or an instance of such a class."""

    file: File
    number: int
    bound: Bound = ()
    is_instance: bool = False

    @property
    def scope(self) -> ir.Scope:
        return self.file.scopes[self.number]


class Slot(Struct, frozen=True, cache_hash=True):
    """A declared name, whose value is worked out only if it is needed."""

    file: File
    binding: ir.Binding
    bound: Bound = ()


class Package(Struct, frozen=True, cache_hash=True):
    language: str
    place: str  # a folder or a dotted name, as its language has it
    name: str = ""
    repo: str | None = None  # where its members are looked for first; the resolver fills this in


class Outside(Struct, frozen=True, cache_hash=True):
    """Something known not to be the repository's: a primitive, a container, a library's name."""

    name: str
    arguments: "tuple[Value, ...]" = ()
    # Where a library's name came from, which is where an edge to another repository starts.
    package: str = ""  # as it was imported: `requests.adapters`
    qualified: str = ""  # within that: `HTTPAdapter.send`, or nothing for the package itself

    def member(self, name: str) -> "Outside":
        if not self.package:
            return Outside(name)
        return Outside(name, (), self.package, f"{self.qualified}.{name}" if self.qualified else name)

    def argument(self, position: int) -> Value:
        return self.arguments[position] if -len(self.arguments) <= position < len(self.arguments) else None


class Variable(Struct, frozen=True, cache_hash=True):
    """A type variable, as its name denotes it."""

    file: File
    number: int


class Hole(Struct, frozen=True, cache_hash=True):
    """A value whose type is a variable that nothing has bound."""

    name: str
    limit: Value


class Either(Struct, frozen=True, cache_hash=True):
    parts: "tuple[Value, ...]"


class Both(Struct, frozen=True, cache_hash=True):
    """An intersection, or several declarations of one name. Earlier parts come first."""

    parts: "tuple[Value, ...]"


NULL = Outside("null")
OPAQUE = Outside("opaque")


def either(values: Iterable[Value]) -> Value:
    """Null and the unknown add nothing to a choice that has a known part."""
    given = dict.fromkeys(
        part for value in values for part in (value.parts if type(value) is Either else (value,))
    )
    parts: tuple[Value, ...] = tuple(part for part in given if part is not None and part != NULL)
    if len(parts) > 1:
        parts = _without_twins(parts)
    if len(parts) > 1:
        return Either(parts) if len(parts) <= MAX_ALTERNATIVES else None
    return parts[0] if parts else NULL if given and None not in given else None


def _without_twins(parts: tuple[Value, ...]) -> tuple[Value, ...]:
    """One name from either of two libraries, as under a build flag, is one thing of unknown origin."""
    kept: dict[Value, Value] = {}
    for part in parts:
        plain = Outside(part.name, part.arguments) if type(part) is Outside else part
        kept[plain] = plain if plain in kept else part
    return tuple(kept.values())


def both(values: Iterable[Value]) -> Value:
    given = dict.fromkeys(
        part for value in values for part in (value.parts if type(value) is Both else (value,))
    )
    parts = tuple(part for part in given if part is not None and part != NULL)
    return Both(parts) if len(parts) > 1 else parts[0] if parts else None


def parts_of(value: Value) -> list[Value]:
    if isinstance(value, Either | Both):
        return [leaf for part in value.parts for leaf in parts_of(part)]
    return parts_of(value.limit) if isinstance(value, Hole) else [value]


def rebind(bound: Bound, changes: dict[str, Value]) -> Bound:
    return tuple((dict(bound) | changes).items()) if changes else bound
