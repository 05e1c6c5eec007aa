"""The little of a file that can declare routes: strings, calls, assignments and annotated definitions.

Like all facts, a sketch depends on neither the file's path nor another file.
"""

from __future__ import annotations

from typing import Final, TypeAlias

from msgspec import Struct, msgpack

# The index lists a file that has a sketch as defining this name.
SKETCHED: Final = "codewell_route_sketch"


class Part(Struct, array_like=True, tag_field="op", omit_defaults=True, gc=False):
    pass


class Step(Struct, array_like=True, omit_defaults=True, gc=False):
    name: str  # empty for a call of what the step before gave
    at: int  # byte offset, which is also that of its site
    arguments: list[Term] | None = None  # None unless it is called


class Chain(Part, tag=0):
    """`a.b(c).d`. It is flat, since a router may be built by hundreds of calls in a row."""

    steps: list[Step]
    start: Term = None  # what the first step is a member of


class Join(Part, tag=1):
    parts: list[Term]


class Items(Part, tag=2):
    parts: list[Term]  # a list, or a map if they are pairs


class Pair(Part, tag=3):
    key: Term
    value: Term
    at: int = 0


class Block(Part, tag=4):
    parts: list[Term]  # its value is the last one's


class Assign(Part, tag=5):
    target: Chain
    value: Term
    definition: int = -1


class Return(Part, tag=6):
    value: Term


class Loop(Part, tag=7):
    variable: str
    over: Term
    body: Term


class Choice(Part, tag=9):
    parts: list[Term]  # one of them, by a condition


class Function(Part, tag=8):
    """Or a class. Only a function that may touch a router has its body."""

    start: int
    end: int
    definition: int = -1
    name: str = ""
    marks: list[Chain] = []  # decorators, annotations and attributes
    parameters: list[tuple[str, str]] = []  # each name, with its whole declaration
    body: Term = None
    is_class: bool = False


# A string is itself. None is anything else: a number, a comparison, a type.
Term: TypeAlias = (
    str | Chain | Join | Items | Pair | Block | Assign | Return | Loop | Choice | Function | None
)


class Sketch(Struct, array_like=True, omit_defaults=True, gc=False):
    statements: list[Term]
    is_complete: bool = True  # false if some nest too deeply


_DECODER = msgpack.Decoder(Sketch)


def decode(stored: bytes) -> Sketch:
    return _DECODER.decode(stored) if stored else Sketch([])
