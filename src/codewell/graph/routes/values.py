"""What the terms of a sketch stand for while it runs."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeAlias

from codewell.graph.files import File, Symbol
from codewell.graph.routes import paths, sketch
from codewell.model.code import CALLABLE_KINDS, TYPE_KINDS


@dataclass(eq=False)
class Router:
    """Anything that routes are added to: an application, a blueprint, a group, or one path with its verbs."""

    prefix: str = ""
    parent: Router | None = None
    is_root: bool | None = False  # None if it can serve by itself as well as be mounted
    is_shared: bool = False  # code that was not followed may have got hold of it
    name: str = "its router"  # for a note that says it was not seen mounted
    methods: list[str] = field(default_factory=list)  # for the routes that name none
    settings: dict[str, Value] = field(default_factory=dict)  # what a framework wants to remember

    def child(self, prefix: str = "", /, **settings: Value) -> Router:
        return Router(prefix, self, methods=self.methods, settings=self.settings | settings)


@dataclass(eq=False)
class Frame:
    file: File
    router: Router  # where a call without a receiver adds its routes
    parent: Frame | None = None
    holder: Code | None = None  # the function or class; None in a module
    names: dict[str, Value] = field(default_factory=dict)
    results: list[Value] = field(default_factory=list)

    def holding(self, name: str) -> Frame | None:
        frame: Frame | None = self
        while frame and name not in frame.names:
            frame = frame.parent
        return frame


@dataclass(eq=False)
class Code:
    """A function, class or module of the repository."""

    symbol: Symbol  # for a function with no name, what it is written in
    lines: tuple[int, int] | None = None  # of a function with no name
    term: sketch.Function | None = None
    frame: Frame | None = None  # where it was defined
    marks: list[Call] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.symbol.definition.name

    @property
    def is_class(self) -> bool:
        return not self.lines and self.symbol.definition.kind in TYPE_KINDS

    @property
    def is_function(self) -> bool:
        return bool(self.lines) or self.symbol.definition.kind in CALLABLE_KINDS

    def marked(self, *names: str) -> list[Call]:
        return [mark for mark in self.marks if mark.name in names]


@dataclass(eq=False)
class Unknown:
    name: str
    code: Code | None = None  # what would run if it were called: the function that it wraps, or that made it
    package: str = ""  # the library that it comes from
    declaration: str = ""  # of a parameter or a field; else its whole dotted name


Value: TypeAlias = str | list["Value"] | dict[str, "Value"] | Router | Code | Unknown | None


@dataclass
class Call:
    """Or an annotation."""

    name: str
    callee: Value
    receiver: Value
    arguments: list[Value]
    keywords: dict[str, Value]
    frame: Frame
    line: int

    def get(self, position: int | None, *names: str) -> Value:
        """An argument, by one of its names or else by its position."""
        for name in names:
            if name in self.keywords:
                return self.keywords[name]
        is_given = position is not None and -len(self.arguments) <= position < len(self.arguments)
        return self.arguments[position or 0] if is_given else None

    def text(self, position: int | None, *names: str) -> str:
        return text_of(self.get(position, *names))

    def texts(self, position: int | None, *names: str) -> list[str]:
        """For an argument that may be a list. One that is missing is an empty string."""
        return [text_of(one) for one in each(self.get(position, *names))] or [""]


def each(value: Value) -> list[Value]:
    if isinstance(value, list):
        return [one for part in value for one in each(part)]
    return [] if value is None else [value]


def name_of(value: Value) -> str:
    if isinstance(value, Code | Unknown):
        return value.name
    return value if isinstance(value, str) else ""


def written(value: Value) -> str:
    return (value.declaration if isinstance(value, Unknown) else "") or name_of(value)


def text_of(value: Value) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return paths.gap(name_of(value) or "a value")


def entry(value: Value, key: str) -> Value:
    return value.get(key) if isinstance(value, dict) else None


def code_of(value: Value) -> Code | None:
    if isinstance(value, Unknown):
        return value.code
    return value if isinstance(value, Code) else None


def verbs_of(value: Value) -> list[str]:
    """From `"get"`, `["GET", "POST"]`, `http.MethodGet` or `RequestMethod.GET`."""
    words = (word for one in each(value) for word in name_of(one).upper().replace("|", ",").split(","))
    return [verb for word in words if (verb := word.strip().removeprefix("METHOD")) in paths.VERBS]
