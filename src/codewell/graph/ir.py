"""What one file says about names, in a form that all languages share.

Stored per blob as MessagePack, deflated. It never depends on the file's path or on another file.

`Facts.expressions` is a flat table in evaluation order, and expressions refer to one another by index.
So an index is also a position: a local variable is visible from `Binding.start` on. A type is written as
the expression for "a value of that type". Every `Name`, `Member` and `Import` whose role is not `SILENT`
is a site: a place where an edge may start.
"""

import zlib
from enum import IntEnum
from typing import Final

from msgspec import Struct, msgpack

from codewell.model.code import Definition

# Roles of a site.
READ: Final = 0
CALL: Final = 1
INHERIT: Final = 2
IMPORT: Final = 3
SILENT: Final = 4

# Namespaces, as bits: one word may name both a type and a value.
VALUE: Final = 1
TYPE: Final = 2
METHOD: Final = 4  # where fields do not hide methods
MACRO: Final = 8
FIXTURE: Final = 16  # what a test runner passes to a test, by the name of its parameter
ANY: Final = VALUE | TYPE | METHOD | MACRO


class Expression(Struct, array_like=True, tag_field="op", omit_defaults=True, gc=False):
    pass


class Name(Expression, tag=0):
    name: str
    at: int  # byte offset
    scope: int
    space: int = VALUE
    role: int = READ


class Member(Expression, tag=1):
    name: str
    at: int
    of: int
    space: int = VALUE
    role: int = READ
    scope: int = 0  # where it is written, if what is in scope there may extend `of`


class Import(Expression, tag=2):
    name: str  # the module, as written
    at: int
    scope: int = 0
    role: int = IMPORT


class Call(Expression, tag=3):
    callee: int
    arguments: tuple[int, ...] = ()
    type_arguments: tuple[int, ...] = ()
    constructs: bool = False
    labels: tuple[str, ...] = ()  # each argument's name or "", if any is passed by name


class Instance(Expression, tag=4):
    type: int
    arguments: tuple[int, ...] = ()


class Builtin(Expression, tag=5):
    name: str  # a primitive, or a shape: list, map, tuple, promise, option
    arguments: tuple[int, ...] = ()


class Union(Expression, tag=6):
    parts: tuple[int, ...]


class Intersection(Expression, tag=7):
    parts: tuple[int, ...]  # the first that has a member gives it


class Body(Expression, tag=8):
    scope: int  # the function, class, object literal or namespace itself


class Receiver(Expression, tag=9):
    scope: int  # `self` or `this`, in this class


class TypeVariable(Expression, tag=10):
    name: str
    bound: int = 0
    default: int = 0


class Step(IntEnum):
    AWAIT = 0
    ELEMENT = 1  # what iterating gives
    INDEX = 2  # what `of[key]` gives; `key` is -1 unless it is a small literal
    KEY = 3
    ENTER = 4  # what `with` gives
    UNWRAP = 5  # what `?` gives
    SUPER = 6
    CLASS = 7  # the class of an instance
    REQUIRE = 8  # what `require` gives: the module, or what it exports as a whole
    EXPECTED = 9  # the type that its context expects of a function or object literal
    ARGUMENT = 10  # the type that a call expects of its argument number `key`
    PARAMETER = 11  # parameter number `key` of a function literal, typed by its context


class Derived(Expression, tag=11):
    step: Step
    of: int
    key: int = -1


Site = Name | Member | Import
AnyExpression = (
    Site | Call | Instance | Builtin | Union | Intersection | Body | Receiver | TypeVariable | Derived
)

# Every table starts with these.
PRIMITIVES: Final = ("unknown", "null", "string", "number", "boolean", "opaque")
UNKNOWN, NULL, STRING, NUMBER, BOOLEAN, OPAQUE = range(len(PRIMITIVES))

WHOLE_MODULE: Final = "="  # the export that `module.exports = …` makes
DEFAULT_EXPORT: Final = "default"
MODULE_NAMES: Final = (DEFAULT_EXPORT, WHOLE_MODULE)  # exports that each importer names as it likes
SPREAD: Final = "*"  # the label of an argument that holds a variadic parameter's values
TRAILING: Final = "{}"  # the label of one that goes to the last parameter
END: Final = 2**31  # a position after every other


class Binding(Struct, array_like=True, omit_defaults=True, gc=False, eq=False):
    value: int
    space: int = VALUE
    start: int = 0
    definition: int = -1  # index in the file's definitions
    is_alias: bool = False  # an import or export: another name for what `value` names
    is_declared: bool = False  # its type is written, so assignments do not change it
    end: int = 0  # where the branch that made it ends; negated if it means nothing after that
    is_implied: bool = False  # a field made by `self.x = …`, which a base class's `x` comes before
    modifiers: int = 0  # bits such as static or private, which its language defines


class Kind(IntEnum):
    BLOCK = 0
    FUNCTION = 1
    OBJECT = 2  # an object literal or an anonymous type
    CLASS = 3
    INTERFACE = 4
    EXTENSION = 5  # members written apart from their type, as in an `impl` block
    ALIAS = 6
    MODULE = 7


class Parameter(Struct, array_like=True, omit_defaults=True, gc=False):
    name: str
    is_optional: bool = False
    is_variadic: bool = False  # its type in `Scope.parameters` is then that of one argument


class Scope(Struct, array_like=True, omit_defaults=True, gc=False):
    kind: Kind
    parent: int
    names: dict[str, list[Binding]]
    result: int = UNKNOWN  # what a function returns, an alias stands for, or an extension extends
    parameters: tuple[int, ...] = ()
    required: int = 0
    expected: int = UNKNOWN
    definition: int = -1
    bases: tuple[int, ...] = ()  # supertypes, spreads or wildcard imports
    type_parameters: tuple[int, ...] = ()
    is_variadic: bool = False
    signature: tuple[Parameter, ...] = ()  # for calls that name or omit arguments; else `required` serves
    receiver: int = UNKNOWN  # the type that a function extends


class Facts(Struct, array_like=True, omit_defaults=True, gc=False):
    line_lengths: list[int]
    expressions: list[AnyExpression]
    scopes: list[Scope]  # the first is the file's
    exports: int = 0  # the scope that importers see
    package: str = ""
    public: tuple[str, ...] | None = None  # the names that a wildcard import brings, if the file lists them
    is_complete: bool = True  # false if the code nests too deeply to follow
    conditions: tuple[tuple[int, int, str], ...] = ()  # lines first to last need this build flag
    routes: bytes = b""  # a `routes.sketch.Sketch`, if it may declare any
    definitions: list[Definition] | None = None  # those that it numbers, if an older analyser stored others


_DECODER = msgpack.Decoder(Facts)


def encode(facts: Facts) -> bytes:
    return zlib.compress(msgpack.encode(facts), 1)


def decode(stored: bytes) -> Facts:
    return _DECODER.decode(zlib.decompress(stored)) if stored else Facts([], [], [Scope(Kind.MODULE, -1, {})])
