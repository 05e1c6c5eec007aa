"""What a review needs to know and the stored facts leave out: exact signatures, and what calls pass.

It is read from the few files that a finding is about. `languages/signatures.py` does the reading.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from msgspec import Struct


class Parameter(Struct, frozen=True, array_like=True):
    name: str
    type: str = ""  # as written
    is_optional: bool = False
    by_position: bool = True
    by_keyword: bool = False
    is_rest: bool = False  # it takes any number of arguments
    takes: str = ""  # the only kind of literal that its type accepts, if it is a primitive


class Signature(Struct, frozen=True, array_like=True):
    """A class has one if its constructor is made for it."""

    parameters: tuple[Parameter, ...] = ()
    result: str = ""  # as written
    results: int | None = None  # how many values it gives, where a caller must take them all
    manner: str = ""  # what else its callers depend on, such as `async`
    has_receiver: bool = False  # called through its class, it takes the instance before `parameters`
    gathers_keywords: bool = False  # it takes none, so those that are passed make one more argument
    is_opaque: bool = False  # a decorator or a declared type may give it another


class Declaration(Struct, frozen=True, array_like=True):
    name: str
    line: int
    signature: Signature


class Call(Struct, frozen=True, array_like=True):
    arguments: tuple[str, ...] = ()  # by position: each `string`, `number` or `boolean` if it is a literal
    keywords: tuple[str, ...] = ()
    spreads: bool = False  # it passes an unknown number of others
    results: int | None = None  # how many values it takes, if that is written
    is_discarded: bool = False  # its result is not used
    last_line: int = 0
    fills_last: bool = False  # a block after its arguments goes to the last parameter


class Question(Struct, frozen=True, array_like=True):
    names: list[str]  # whose declarations are wanted
    sites: list[int]  # the byte offsets of names that are used


class Syntax(Struct, frozen=True, array_like=True):
    """The answer to a `Question`."""

    declarations: list[Declaration] = []
    calls: dict[int, Call] = {}  # by site
    guarded: set[int] = set()  # sites whose failure the code expects
    garbled: set[str] = set()  # the names that occur where the syntax could not be read


class Source(NamedTuple):
    language: str
    text: str
    question: Question


ReadSyntax = Callable[[Sequence[Source]], Sequence[Syntax | None]]  # None where the parser failed


class Habits:
    """What may make a use work although the graph sees no way. The strings are regular expressions.

    In a pattern about a missing name, `NAME` stands for that.
    """

    # Calls
    checks_calls: ClassVar[bool] = True  # else any call runs, whatever it passes
    overloads_anywhere: ClassVar[bool] = False  # an overload need not be declared beside the others
    constructs_from_fields: ClassVar[str] = (
        ""  # in the first lines of a class whose fields are its parameters
    )

    # Names
    is_dynamic: ClassVar[bool] = False  # an object has whichever members its own class and assignments give
    narrows_types: ClassVar[bool] = False  # a value may be known to be of another type than was declared
    reads_missing_members: ClassVar[bool] = False  # reading one is no failure
    reopens_types: ClassVar[bool] = False  # each part of a class may give it other bases
    marks_overrides: ClassVar[bool] = False  # a method that replaces a base's says so
    has_hidden_globals: ClassVar[bool] = False  # a file may use another's names without importing them
    built_in: ClassVar[frozenset[str]] = frozenset()  # the names that need no import
    # The members that the standard library's bases give. Under "" are those of any object, and under a kind
    # of definition, such as "enum", those that all of that kind have.
    standard_members: ClassVar[Mapping[str, frozenset[str]]] = {}
    open_types: ClassVar[str] = ""  # in the text of a type that has members which it does not declare
    open_modules: ClassVar[str] = ""  # the same, for a file
    stand_ins: ClassVar[str] = ""  # in a file that defines what a library has too, or has on some systems


def about(name: str, pattern: str) -> str:
    return pattern.replace("NAME", re.escape(name))


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def members(*groups: str) -> dict[str, frozenset[str]]:
    """`members("A B: x y")` says that the bases A and B each give x and y."""
    pairs = (group.partition(":") for group in groups)
    return {base: words(names) for bases, _, names in pairs for base in bases.split() or [""]}
