"""Runs sketches, so that routers are followed through variables, parameters, results and files.

Every branch is taken, and nothing of the repository is really run. Each module runs once. A function that
none of them calls then runs by itself, with unknown arguments; what it declared that way is forgotten if a
later function turns out to call it. What a call means to a framework is for its `Frameworks` to say.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Protocol

from codewell.graph import ir
from codewell.graph.files import PACKAGE, File, Symbol
from codewell.graph.resolve.resolver import Resolver
from codewell.graph.resolve.values import Outside
from codewell.graph.routes import paths, sketch
from codewell.graph.routes.declarations import Declarations
from codewell.graph.routes.lookup import Lookup, constant_text
from codewell.graph.routes.values import (
    Call,
    Code,
    Frame,
    Router,
    Unknown,
    Value,
    code_of,
    each,
    text_of,
    written,
)
from codewell.model.code import VALUE_KINDS

MAX_STEPS = 1_000_000
MAX_CALL_DEPTH = 20
MAX_ITEMS = 10_000  # in a list that is built by joining


class Listener(Protocol):
    def called(self, call: Call) -> Value: ...
    def defined(self, code: Code) -> None: ...
    def is_application(self, declaration: str) -> bool: ...


@dataclass(eq=False)
class _Attempt:
    """The modules, or one function that runs by itself."""

    term: sketch.Function | None = None
    parent: "_Attempt | None" = None  # in which that function was defined
    declared: Declarations = field(default_factory=Declarations)
    fields: dict[Symbol, Value] = field(default_factory=dict)


class _TooLongError(Exception):
    pass


class Interpreter:
    def __init__(self, resolver: Resolver) -> None:
        self.files, self.lookup = resolver.files, Lookup(resolver)
        self.listeners: dict[str, Listener] = {}  # by language
        self.declaring_lines: set[tuple[File, int]] = set()
        self._modules: dict[File, Frame] = {}
        self._values: dict[Symbol, Value] = {}
        self._code: dict[Symbol, Code] = {}
        self._routers: dict[object, Router] = {}
        self._attempts = [_Attempt()]
        self._attempt = self._attempts[0]
        self._waiting: deque[tuple[Code, _Attempt]] = deque()
        self._called: set[int] = set()  # the ids of terms
        self._running: list[int] = []
        self._steps = 0

    @property
    def declared(self) -> Declarations:
        return self._attempt.declared

    def run(self, files: Sequence[File]) -> None:
        for file in files:
            self.module(file)
        while self._waiting:
            code, parent = self._waiting.popleft()
            if code.frame and id(code.term) not in self._called:
                self._attempts.append(attempt := _Attempt(code.term, parent))
                around = code.frame.router if code.lines else Router(name=code.name)
                with self._within(attempt, code.symbol.file):
                    result = self._enter(code, [], {}, around)
                    if "Router" in code.symbol.definition.signature:  # it may give one with no `return`
                        _share(result)

    def outcome(self) -> Declarations:
        whole, forgotten = Declarations(), set[_Attempt]()
        for attempt in self._attempts:
            if attempt.parent in forgotten or id(attempt.term) in self._called:
                forgotten.add(attempt)
            else:
                whole.extend(attempt.declared)
        return whole

    @contextmanager
    def _within(self, attempt: _Attempt, file: File) -> Iterator[None]:
        outer, self._attempt = self._attempt, attempt
        try:
            yield
        except RecursionError:
            self.declared.warnings.append(f"{file.path} nests too deeply for all its routes to be read")
        except _TooLongError:
            self.declared.warnings.append(
                f"routes were followed for only {MAX_STEPS:,} steps; some are missing"
            )
        finally:
            self._attempt = outer

    # What frameworks ask for

    def module(self, file: File) -> Frame:
        if file not in self._modules:
            frame = self._modules[file] = Frame(file, Router(name=file.path, is_shared=True))
            with self._within(self._attempts[0], file):
                is_ours = file.repo == self.files.repo and file.language.name in self.listeners
                own = sketch.decode(file.facts.routes if is_ours else b"")
                for statement in own.statements:
                    self._evaluate(statement, frame)
                if not own.is_complete:
                    raise RecursionError
        return self._modules[file]

    def include(self, file: File, router: Router) -> None:
        """Runs a module again, as if it were written where this router is."""
        if id(file) not in self._running:
            self._running.append(id(file))
            try:
                self._evaluate(
                    sketch.Block([None, *sketch.decode(file.facts.routes).statements]), Frame(file, router)
                )
            finally:
                self._running.pop()

    def exported(self, file: File) -> Value:
        """What importing a module as a whole gives."""
        names = self.module(file).names
        return next((names[name] for name in ir.MODULE_NAMES if name in names), self.code(Symbol(file, -1)))

    def code(self, symbol: Symbol) -> Code:
        self.module(symbol.file)
        return self._code.setdefault(symbol, Code(symbol))

    def value(self, symbol: Symbol) -> Value:
        code, found = self.code(symbol), symbol.definition
        if symbol in self._attempt.fields:
            return self._attempt.fields[symbol]
        if symbol not in self._values and found.kind in VALUE_KINDS:
            text = constant_text(symbol)
            self._values[symbol] = Unknown(found.name, code, "", found.signature) if text is None else text
        return self._values.get(symbol, code)

    def router(self, value: Value) -> Router:
        """Whatever is used as a router is one."""
        if isinstance(value, Router):
            return value
        if not isinstance(value, Code | Unknown):
            return Router()
        if value not in self._routers:
            declaration = value.declaration if isinstance(value, Unknown) else ""
            is_root = any(listener.is_application(declaration) for listener in self.listeners.values())
            self._routers[value] = Router(name=value.name, is_root=None if is_root else False)
        return self._routers[value]

    def invoke(self, value: Value, arguments: Sequence[Value] = (), router: Router | None = None) -> Value:
        code = code_of(value)
        if code is None or code.frame is None:
            return None
        return self._call_code(code, arguments, {}, router or code.frame.router)

    # Terms

    def _evaluate(self, term: sketch.Term, frame: Frame) -> Value:
        if (steps := self._steps + 1) > MAX_STEPS:
            raise _TooLongError
        self._steps = steps
        match term:
            case sketch.Chain(links, start):
                value = self._evaluate(start, frame) if start is not None else None
                for step in links:
                    value = self._step(step, value, frame)
                return value
            case sketch.Join(parts):
                return _joined([self._operand(part, frame) for part in parts])
            case sketch.Items(parts):
                listed, keyed = self._arguments(parts, frame)
                return keyed if keyed and not listed else [*listed, *keyed.values()]
            case sketch.Choice(parts):
                return _one_of([self._evaluate(part, frame) for part in parts])
            case sketch.Block(parts):
                return [self._evaluate(part, frame) for part in parts][-1]
            case sketch.Assign():
                return self._assign(term, frame)
            case sketch.Return(result):
                frame.results.append(_share(self._evaluate(result, frame)))
            case sketch.Loop(variable, over, body):
                for element in _elements(self._evaluate(over, frame), variable):
                    frame.names[variable] = element
                    self._evaluate(body, frame)
            case sketch.Function():
                return self._define(term, frame)
            case sketch.Pair(_, given):
                return self._evaluate(given, frame)
            case str():
                return term
        return None

    def _operand(self, term: sketch.Term, frame: Frame) -> Value:
        value = self._evaluate(term, frame)
        return Unknown("a value") if value is None else value

    def _arguments(self, terms: list[sketch.Term], frame: Frame) -> tuple[list[Value], dict[str, Value]]:
        listed, keyed = [], {}
        for term in terms:
            if isinstance(term, sketch.Pair):
                value = keyed[text_of(self._evaluate(term.key, frame))] = self._evaluate(term.value, frame)
                if isinstance(value, Router):  # the key may name a field
                    self._set_field(frame.file, term.at, value)
            else:
                listed.append(self._evaluate(term, frame))
        return listed, keyed

    def _assign(self, term: sketch.Assign, frame: Frame) -> Value:
        value, last = self._evaluate(term.value, frame), term.target.steps[-1]
        if len(term.target.steps) > 1 or term.target.start is not None:
            self._set_field(frame.file, last.at, value)
            return value
        if isinstance(value, Router) and value.name == Router.name and last.name not in ir.MODULE_NAMES:
            value.name = last.name
        if value is None:
            value = Unknown(last.name)
        frame.names[last.name] = value if frame.holder else _share(value)
        if term.definition >= 0 and (frame.holder is None or frame.holder.is_class):
            self._values[Symbol(frame.file, term.definition)] = value
        elif frame.holder:
            self._set_field(frame.file, last.at, value)
        return value

    def _set_field(self, file: File, at: int, value: Value) -> None:
        """All instances share a field. Other attempts learn of a router in it at the end."""
        symbol = self.lookup.meaning(file, at)
        if isinstance(symbol, Symbol) and symbol.definition.kind in VALUE_KINDS and value is not None:
            self._attempt.fields.pop(symbol, None)
            if isinstance(shared := self.value(symbol), Unknown) and isinstance(value, Router | Unknown):
                self.declared.aliases[self.router(shared)] = self.router(value)
            self._attempt.fields[symbol] = value

    def _define(self, term: sketch.Function, frame: Frame) -> Code:
        file = frame.file
        if term.definition >= 0:
            symbol = Symbol(file, term.definition)
            is_local = frame.holder is not None and not frame.holder.is_class
            code = Code(symbol) if is_local else self.code(symbol)
            self._code.setdefault(symbol, code)
        else:
            first = file.line_at(term.start)
            code = Code(file.symbol_at(first), (first, file.line_at(term.end - 1)))
        code.term, code.frame = term, frame
        code.marks = [self._mark(mark, frame) for mark in term.marks]
        self.declaring_lines.update((file, mark.line) for mark in code.marks)
        if term.name and not (frame.holder and frame.holder.is_class):
            frame.names[term.name] = code
        if term.is_class:
            self._evaluate(term.body, Frame(file, frame.router, frame, code))
        elif term.body is not None:
            self._waiting.append((code, self._attempt))
        self.listeners[file.language.name].defined(code)
        return code

    def _mark(self, chain: sketch.Chain, frame: Frame) -> Call:
        receiver = self._evaluate(sketch.Chain(chain.steps[:-1], chain.start), frame)
        return self._prepared(chain.steps[-1], receiver, frame)

    # Names and calls

    def _step(self, step: sketch.Step, of: Value, frame: Frame) -> Value:
        if step.arguments is None:
            return self._named(step, of, frame)
        call = self._prepared(step, of, frame)
        if (result := self.listeners[frame.file.language.name].called(call)) is not None:
            self.declaring_lines.add((frame.file, call.line))
            return result
        return self._ordinary(call)

    def _named(self, step: sketch.Step, of: Value, frame: Frame) -> Value:
        file, name = frame.file, step.name
        if of is None and (holding := frame.holding(name)):
            return holding.names[name]
        source = self.lookup.default_import(file, name) if of is None else None
        if source and (exported := self.module(source).names.get(ir.DEFAULT_EXPORT)):
            return exported
        if isinstance(of, Code) and of.symbol.number < 0 and not of.lines:
            of = self.module(of.symbol.file).names
        if isinstance(of, dict) and name in of:
            return of[name]
        meaning = self.lookup.meaning(file, step.at)
        if isinstance(meaning, Symbol) and meaning.file.repo != file.repo:  # a framework may be indexed too
            meaning = Outside(name, (), meaning.file.path)
        if isinstance(meaning, Symbol) and meaning.file.language is PACKAGE:
            return Unknown(name)
        if isinstance(meaning, Symbol) and not (isinstance(of, Router) and step.arguments is None):
            return self.value(meaning)
        if isinstance(of, Router | str) and step.arguments is None:
            return of  # `router.urls`, `Prefix.USERS.value`
        dotted = name if of is None else f"{written(of)}.{name}"
        if isinstance(meaning, Outside):
            original = meaning.qualified.rpartition(".")[2]
            name = name if original in ("", *ir.MODULE_NAMES) else original
            return Unknown(name, code_of(of), meaning.package, dotted)
        package = of.package if isinstance(of, Unknown) else ""
        return Unknown(name, code_of(of), package, dotted)

    def _prepared(self, step: sketch.Step, of: Value, frame: Frame) -> Call:
        callee = self._named(step, of, frame) if step.name else of
        name = callee.name if isinstance(callee, Unknown) and callee.package else step.name
        listed, keyed = self._arguments(step.arguments or [], frame)
        return Call(name, callee, of, listed, keyed, frame, frame.file.line_at(step.at))

    def _ordinary(self, call: Call) -> Value:
        callee, result = call.callee, None
        if isinstance(callee, Code) and callee.is_class:
            result = self._construct(callee, call)
        elif code := code_of(callee) if isinstance(callee, Code) or call.receiver is None else None:
            arguments = [call.receiver, *call.arguments] if _extends_receiver(code, call) else call.arguments
            result = self._call_code(code, arguments, call.keywords, call.frame.router)
        elif isinstance(call.receiver, list):
            result = self._on_list(call.receiver, call)
        return _guessed_result(call) if result is None or isinstance(result, Unknown) else result

    def _construct(self, built: Code, call: Call) -> Value:
        """A subclass of a framework's router is one."""
        file = built.symbol.file
        for name in file.language.naming.constructors:
            for constructor in file.qualified.get(f"{built.symbol.definition.qualified}.{name}", ()):
                self._call_code(self.code(constructor), call.arguments, call.keywords, call.frame.router)
        listener = self.listeners[call.frame.file.language.name]
        bases = (base for base in self.lookup.ancestors(built.symbol) if isinstance(base, str))
        made = (listener.called(replace(call, name=base)) for base in bases)
        return next((one for one in made if isinstance(one, Router)), None)

    def _on_list(self, items: list[Value], call: Call) -> Value:
        if call.name in ("append", "push", "extend") and len(items) < MAX_ITEMS:
            items += each(call.arguments)
        elif call.name in ("forEach", "each", "map") and isinstance(function := call.get(0), Code):
            return [self.invoke(function, [item], call.frame.router) for item in list(items)]
        return None

    def _call_code(
        self, code: Code, arguments: Sequence[Value], keywords: dict[str, Value], router: Router
    ) -> Value:
        term = code.term
        if term is None or term.body is None or term.is_class:
            return None
        if id(term) in self._running or len(self._running) >= MAX_CALL_DEPTH:
            return None  # if nothing else calls it, it runs by itself
        self._called.add(id(term))
        return self._enter(code, arguments, keywords, router)

    def _enter(
        self, code: Code, arguments: Sequence[Value], keywords: dict[str, Value], router: Router
    ) -> Value:
        assert code.term is not None
        frame = Frame(code.symbol.file, router, code.frame, code)
        for position, (name, declaration) in enumerate(code.term.parameters):
            given = arguments[position] if position < len(arguments) else keywords.get(name)
            frame.names[name] = Unknown(name, declaration=declaration) if given is None else given
        self._running.append(id(code.term))
        try:
            last = self._evaluate(code.term.body, frame)
        finally:
            self._running.pop()
        return _one_of(frame.results or [last])


def _share(value: Value) -> Value:
    if isinstance(value, Router):
        value.is_shared = True
    return value


def _extends_receiver(code: Code, call: Call) -> bool:
    """An extension method takes its receiver as its first argument."""
    parameters = code.term.parameters if code.term else []
    is_extension = bool(parameters) and parameters[0][1].startswith("this ")
    return is_extension and not isinstance(call.receiver, Code) and call.receiver is not None


def _guessed_result(call: Call) -> Value:
    """A router's other methods give the router. Any other function gives what it wraps."""
    if isinstance(call.receiver, Router):
        return call.receiver
    given = each([*call.arguments, *call.keywords.values()])
    if routers := [one for one in given if isinstance(one, Router)]:
        return routers[-1]
    functions = [code for one in given if (code := code_of(one)) and code.is_function]
    package = call.callee.package if isinstance(call.callee, Unknown) and not functions else ""
    return Unknown(f"{call.name}()", functions[-1] if functions else code_of(call.callee), package)


def _one_of(options: list[Value]) -> Value:
    """Lists add up, since every branch is taken. Which of two texts is meant cannot be told."""
    if any(isinstance(one, str) for one in options) and any(one != options[0] for one in options):
        return paths.gap("a value that depends on a condition")
    if len(options) > 1 and any(isinstance(one, list) for one in options):
        return _joined(options)
    return next((one for one in options if isinstance(one, Router)), options[-1] if options else None)


def _joined(parts: list[Value]) -> Value:
    if any(isinstance(part, list) for part in parts):
        return each(parts)[:MAX_ITEMS]
    text = "".join(map(text_of, parts))
    return text if len(text) <= paths.MAX_CHARS else paths.gap("a long text")


def _elements(value: Value, variable: str) -> list[Value]:
    if isinstance(value, dict):
        return list(value.values())
    return list(value) if isinstance(value, list) and value else [Unknown(variable)]
