"""Evaluates expressions to what they stand for, on demand, remembering the answers.

`locate` finds declarations and `evaluate` finds values; the two differ only for names. The work is in
`names` (scopes and members), `calls`, `generics` and `steps`, which call back into this as an `Evaluator`.
"""

from collections.abc import Callable, Hashable
from typing import Any

from codewell.graph import ir
from codewell.graph.files import File, Files, Symbol
from codewell.graph.resolve import calls, generics, names, shallow, steps
from codewell.graph.resolve.rules import Answer, Rules
from codewell.graph.resolve.values import (
    SELF,
    Both,
    Bound,
    Either,
    Entity,
    Outside,
    Package,
    Slot,
    Value,
    Variable,
    both,
    either,
)

MAX_DEPTH = 70  # questions open at once
MAX_STEPS = 20_000  # new questions for one site

_NO_CYCLE = MAX_DEPTH + 1


class Resolver:
    def __init__(self, files: Files) -> None:
        self.files = files
        makers = {row.name: row.rules for row in files.table if row.rules}
        made = {maker: maker(self) for maker in set(makers.values())}  # some languages share theirs
        self.rules: dict[str, Rules] = {language: made[maker] for language, maker in makers.items()}
        self._answers: dict[Hashable, Any] = {}
        self._open: dict[Hashable, int] = {}
        self._cycle_depth = _NO_CYCLE
        self._steps = 0

    @property
    def weight(self) -> int:
        return len(self._answers)

    def rules_of(self, file: File) -> Rules:
        return self.rules[file.language.name]

    def targets(self, file: File, index: int) -> tuple[Symbol, ...] | None:
        """The definitions that a site means: none if it is a local or a library's name, None if unknown."""
        site = file.expressions[index]
        assert isinstance(site, ir.Site)
        if not file.is_deep:
            return shallow.targets(self.files, file, site)
        found = self.ask(lambda: self._targets(self._chosen(file, index), site.role, hops=8))
        return found and tuple(dict.fromkeys(found))

    def meaning(self, file: File, binding: ir.Binding) -> tuple[Symbol, ...]:
        """The definitions that an import or export stands for."""
        found = self.ask(lambda: names.declared(self, Entity(file, 0), [binding], ir.ANY))
        parts = found.parts if isinstance(found, Both) else (found,)
        return tuple(symbol for part in parts for symbol in self._targets(part, ir.READ, hops=0) or ())

    def ask(self, question: Callable[[], Answer]) -> Answer | None:
        """Starts a question from outside, with a fresh allowance of work."""
        self._steps, self._cycle_depth = 0, _NO_CYCLE
        try:
            return question()
        except RecursionError:
            return None

    def _chosen(self, file: File, index: int) -> Value:
        found = self.locate(file, index)
        if isinstance(found, Both) and self.rules_of(file).overloads_are_distinct:
            call = file.calls.get(index)
            return either(calls.fitting(self, found.parts, file, call, ()) if call else found.parts)
        return found

    def _targets(self, found: Value, role: int, hops: int) -> tuple[Symbol, ...] | None:
        match found:
            case Slot(file, binding, bound):
                if binding.definition >= 0:
                    return (Symbol(file, binding.definition),)
                return (
                    self._called_through(file, binding.value, bound, hops) if role == ir.CALL and hops else ()
                )
            case Either(parts):
                return tuple(symbol for part in parts for symbol in self._targets(part, role, hops) or ())
            case Both(parts):
                return next(filter(None, (self._targets(part, role, hops) for part in parts)), ())
            case Entity(file, number) if role == ir.IMPORT and number in (0, file.facts.exports):
                return (Symbol(file, -1),)
            case Package(language, folder) if role == ir.IMPORT and self.rules[language].imports_folders:
                return (Symbol(self.files.package(folder), -1),)
        return None if found is None else ()

    def _called_through(self, file: File, index: int, bound: Bound, hops: int) -> tuple[Symbol, ...] | None:
        """Calling a local that only renames a definition calls that definition."""
        expression = file.expressions[index]
        if isinstance(expression, ir.Name | ir.Member):
            return self._targets(self.locate(file, index, bound), ir.CALL, hops - 1) or ()
        if isinstance(expression, ir.Derived) and expression.step == ir.Step.CLASS:
            expression = file.expressions[expression.of]
        if isinstance(expression, ir.Body | ir.Receiver) and file.scopes[expression.scope].definition >= 0:
            return (Symbol(file, file.scopes[expression.scope].definition),)
        return ()

    def remembered(self, key: Hashable, work: Callable[..., Answer], *arguments: object) -> Answer | None:
        """A question that depends on itself gets None. Answers that rest on such a None are not kept."""
        if key in self._answers:
            return self._answers[key]  # type: ignore[no-any-return]
        depth = len(self._open)
        self._steps += 1
        if key in self._open or depth > MAX_DEPTH or self._steps > MAX_STEPS:
            self._cycle_depth = min(self._cycle_depth, self._open.get(key, -1))
            return None
        outer_cycle, self._cycle_depth = self._cycle_depth, _NO_CYCLE
        self._open[key] = depth
        try:
            answer = work(*arguments)
        finally:
            del self._open[key]
        if self._cycle_depth >= depth:
            self._answers[key], self._cycle_depth = answer, _NO_CYCLE
        self._cycle_depth = min(outer_cycle, self._cycle_depth)
        return answer

    def evaluate(self, file: File, index: int, bound: Bound = ()) -> Value:
        return self.force(self.locate(file, index, bound))

    def force(self, value: Value) -> Value:
        if type(value) is Slot:
            return self.remembered(value, self.evaluate, value.file, value.binding.value, value.bound)
        if type(value) is Either:
            return either([self.force(part) for part in value.parts])
        if type(value) is Both:
            return both([self.force(part) for part in value.parts])
        return value

    def locate(self, file: File, index: int, bound: Bound = (), space: int = ir.ANY) -> Value:
        """`space` narrows what an imported name may be."""
        if index == ir.UNKNOWN:
            return None
        return self.remembered((file, index, bound, space), self._locate, file, index, bound, space)

    def member(self, value: Value, name: str, space: int = ir.VALUE) -> Value:
        return self.remembered((value, name, space), names.member, self, value, name, space)

    def ancestors(self, entity: Entity) -> list[Value]:
        return self.remembered(("ancestors", entity), names.ancestors, self, entity) or [entity]

    def _locate(self, file: File, index: int, bound: Bound, space: int) -> Value:
        match expression := file.expressions[index]:
            case ir.Name():
                return names.lookup(
                    self, file, expression, index, bound, expression.space & space or expression.space
                )
            case ir.Member(name, _, of, own_space):
                return self.member(self.evaluate(file, of, bound), name, own_space & space or own_space)
            case ir.Import():
                return self.rules_of(file).module(file, expression)
            case ir.Call(callee):
                given = calls.result(self, self.evaluate(file, callee, bound), file, expression, bound)
                return given or self.rules_of(file).call_result(file, expression, bound)
            case ir.Instance(generic, arguments):
                values = tuple([self.evaluate(file, argument, bound) for argument in arguments])
                return generics.instance(self, self.evaluate(file, generic, bound), values, file, bound)
            case ir.Builtin(name, arguments):
                return Outside(name, tuple([self.evaluate(file, argument, bound) for argument in arguments]))
            case ir.Union(parts):
                return either([self.evaluate(file, part, bound) for part in parts])
            case ir.Intersection(parts):
                return both([self.evaluate(file, part, bound) for part in parts])
            case ir.Body(scope):
                return Entity(file, scope, bound)
            case ir.Receiver(scope):
                return self.receiver(file, scope, bound)
            case ir.TypeVariable():
                return Variable(file, index)
            case ir.Derived():
                return steps.derive(self, file, expression, bound)

    def receiver(self, file: File, number: int, bound: Bound) -> Value:
        if actual := dict(bound).get(SELF):
            return actual
        scope = file.scopes[number]
        if scope.kind == ir.Kind.EXTENSION:
            return both((self.evaluate(file, scope.result, bound), Entity(file, number, bound)))
        return Entity(file, number, bound, is_instance=True)
