"""What a language knows of its web frameworks. Each that has any subclasses `Frameworks`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import ClassVar

from codewell.graph.files import File, Symbol, folders_above, join
from codewell.graph.routes import paths
from codewell.graph.routes.declarations import Endpoint, Mount
from codewell.graph.routes.interpreter import Interpreter
from codewell.graph.routes.values import Call, Code, Router, Unknown, Value, code_of, each, name_of, written
from codewell.model.code import CALLABLE_KINDS


class Frameworks:
    keeps_last_slash: ClassVar[bool] = False  # `/users` and `/users/` are different routes
    # Regular expressions
    applications: ClassVar[str] = ""  # in the declaration of a parameter or field that is no sub-router
    conventional_paths: ClassVar[str] = ""  # of files whose handlers are found by their place
    named_request: ClassVar[str] = ""  # code that asks for the path of the route called `NAME`

    run: Interpreter  # set before any of the methods is called

    def called(self, call: Call) -> Value:
        """What a framework's function gives. None if it is not one."""
        return None

    def defined(self, code: Code) -> None:
        """A function or a class has been defined, with its marks."""

    def finish(self, files: Sequence[File]) -> None:
        """All code has run. `files` are those of the language that have a sketch."""

    def is_application(self, declaration: str) -> bool:
        return bool(self.applications and re.search(self.applications, declaration))

    # For the subclasses

    def add(
        self, call: Call, router: Value, methods: Sequence[str], path: str, handler: Value, name: str = ""
    ) -> Router:
        """With no methods, it takes its router's, or any."""
        owner = self.run.router(router)
        endpoint = Endpoint(owner, list(methods), path, code_of(handler), call.frame.file, call.line, name)
        self.run.declared.endpoints.append(endpoint)
        return owner

    def mount(
        self, call: Call, parent: Value, prefix: str, children: Value, *, replaces: bool = False
    ) -> Router:
        owner = self.run.router(parent)
        for child in each(children):
            stranger = "" if isinstance(child, Router) else written(child) or "something"
            is_library = isinstance(child, Unknown) and bool(child.package)
            place = call.frame.file, call.line
            self.run.declared.mounts.append(
                Mount(
                    owner,
                    prefix,
                    self.run.router(child),
                    *place,
                    replaces,
                    stranger,
                    code_of(child),
                    is_library,
                )
            )
        return owner

    def extension(self, call: Call, arguments: Sequence[Value]) -> Value:
        """Calls a function that extends a library's router. The resolver cannot tell the receiver's type."""
        symbol = self.run.lookup.defined(call.frame.file, call.name) if call.name else None
        return symbol and self.run.invoke(self.run.code(symbol), arguments, call.frame.router)

    def rename(self, router: Router, name: str) -> None:
        """Of the route that was just added to it."""
        endpoints = self.run.declared.endpoints
        if endpoints and endpoints[-1].router is router:
            endpoints[-1] = endpoints[-1]._replace(name=name)

    def at(self, symbol: Symbol, line: int | None = None) -> Call:
        """A place to declare a route, where no call does."""
        return Call(
            "", None, None, [], {}, self.run.module(symbol.file), line or symbol.definition.start_line
        )

    def texts(self, wanted: Iterable[str]) -> list[str]:
        """Of those of these files that there are."""
        present = [path for path in wanted if path in self.run.files]
        if unread := [path for path in present if path not in self._texts]:
            self._texts |= self.run.files.reader.texts(unread)
        return [self._texts[path] for path in present]

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {}

    def warn(self, call: Call, message: str) -> None:
        self.run.declared.warnings.append(f"{call.frame.file.path}:{call.line}: {message}")

    def lineage(self, code: Code) -> list[Code]:
        """A class, and its bases in the repository."""
        return [
            self.run.code(one) for one in self.run.lookup.ancestors(code.symbol) if isinstance(one, Symbol)
        ]

    def base_names(self, code: Code) -> list[str]:
        """Of its bases in libraries."""
        return [one for one in self.run.lookup.ancestors(code.symbol) if isinstance(one, str)]

    def methods(self, code: Code) -> Iterator[Code]:
        """Its own, then those that it inherits or overrides."""
        for owner in self.lineage(code):
            for symbol in owner.symbol.file.symbols():
                found = symbol.definition
                if found.parent == owner.symbol.number and found.kind in CALLABLE_KINDS:
                    yield self.run.code(symbol)

    def method(self, code: Code, name: str) -> Code | None:
        return next((one for one in self.methods(code) if one.name == name), None)

    def project_of(self, path: str, *manifests: str) -> str:
        """The nearest folder above it that has one of these files."""
        files = self.run.files
        above = (one for one in folders_above(path) if any(join(one, name) in files for name in manifests))
        return next(above, "")

    def is_route(self, call: Call, path: Value) -> bool:
        """`cache.get("/a", b)` is none. A receiver that is not known to be a router needs a handler too."""
        if len(call.arguments) < 2 or not (handler := each(call.arguments[-1])):
            return False
        if isinstance(call.receiver, Router):
            return True
        is_own_method = isinstance(call.callee, Code) and call.callee.term and call.callee.term.body
        is_path = all(isinstance(one, str) and _is_path(one) for one in each(path) or [None])
        code = code_of(handler[-1])
        is_handler = code is not None and (code.is_function or self.is_router_name(name_of(call.receiver)))
        return is_path and is_handler and call.receiver is not None and not is_own_method

    def is_router_name(self, name: str) -> bool:
        return bool(re.search(r"(?i)(?:^app|rout(?:er|es?)|mux|group|server)$", name))


def _is_path(text: str) -> bool:
    return text in ("", "*") or paths.shown(f"\0\0{text}").lstrip(paths.GAP).startswith("/")
