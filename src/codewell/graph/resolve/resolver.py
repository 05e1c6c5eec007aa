"""Evaluates expressions to what they stand for, on demand, remembering the answers.

`locate` finds declarations and `evaluate` finds values; the two differ only for names. The work is in
`names` (scopes and members), `calls`, `generics` and `steps`, which call back into this as an `Evaluator`.

Each repository has a resolver. Those of one graph know each other, and share what they remember.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from codewell.graph import ir
from codewell.graph.dependencies import Link
from codewell.graph.files import File, Files, Symbol
from codewell.graph.resolve import calls, generics, names, shallow, steps
from codewell.graph.resolve.questions import Answer, Questions
from codewell.graph.resolve.rules import Rules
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
    parts_of,
)


class Resolver:
    def __init__(
        self, files: Files, links: Sequence[Link], by_repo: Mapping[str, "Resolver"], questions: Questions
    ) -> None:
        self.files, self.links = files, links
        self._by_repo = by_repo
        self._questions = questions
        self._remembered = questions.remembered

    @cached_property
    def rules(self) -> dict[str, Rules]:
        """By language."""
        makers = {row.name: row.rules for row in self.files.table if row.rules}
        made = {maker: maker(self) for maker in set(makers.values())}  # some languages share theirs
        return {language: made[maker] for language, maker in makers.items()}

    def of(self, file: File) -> "Resolver":
        return self._by_repo[file.repo]

    def rules_of(self, file: File) -> Rules:
        return self._by_repo[file.repo].rules[file.language.name]

    def common_rules(self, language: str) -> Rules:
        """The same for all of a graph's repositories, to hold what they must share."""
        return next(iter(self._by_repo.values())).rules[language]

    def targets(self, file: File, index: int) -> tuple[Symbol, ...] | None:
        """The definitions that a site means: none if it is a local or a library's name, None if unknown."""
        site = file.expressions[index]
        assert isinstance(site, ir.Site)
        if not file.is_deep:
            return shallow.targets(self.of(file).files, file, site)
        found = self.ask(lambda: self._targets(self._chosen(file, index), site.role, hops=8))
        return found and tuple(dict.fromkeys(found))

    def meaning(self, file: File, binding: ir.Binding) -> tuple[Symbol, ...]:
        """The definitions that an import or export stands for."""
        found = self.ask(lambda: names.declared(self, Entity(file, 0), [binding], ir.ANY))
        parts = found.parts if isinstance(found, Both) else (found,)
        return tuple(symbol for part in parts for symbol in self._targets(part, ir.READ, hops=0) or ())

    def ask(self, question: Callable[[], Answer]) -> Answer | None:
        """Starts a question from outside, with a fresh allowance of work."""
        return self._questions.ask(question)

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
            case Entity(file, number) if number in (0, file.facts.exports):
                return (Symbol(file, -1),) if role == ir.IMPORT or file.language.is_component else ()
            case Package(language, folder) if role == ir.IMPORT and self.rules[language].imports_folders:
                return (Symbol(self._home_of(found).files.package(folder), -1),)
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
        """For the rules, whose keys need not say which repository they are about."""
        return self._remembered((self, key), work, *arguments)

    def evaluate(self, file: File, index: int, bound: Bound = ()) -> Value:
        return self.force(self.locate(file, index, bound))

    def force(self, value: Value) -> Value:
        if type(value) is Slot:
            return self._remembered(value, self.evaluate, value.file, value.binding.value, value.bound)
        if type(value) is Either:
            return either([self.force(part) for part in value.parts])
        if type(value) is Both:
            return both([self.force(part) for part in value.parts])
        return value

    def locate(self, file: File, index: int, bound: Bound = (), space: int = ir.ANY) -> Value:
        """`space` narrows what an imported name may be."""
        if index == ir.UNKNOWN:
            return None
        home = self._by_repo[file.repo]
        return self._remembered((file, index, bound, space), home._locate, file, index, bound, space)

    def member(self, value: Value, name: str, space: int = ir.VALUE) -> Value:
        if type(value) is Entity:
            home = self._by_repo[value.file.repo]
            return self._remembered((value, name, space), home._member, value, name, space)
        value = self._placed(value)
        return self._remembered((value, name, space), self._member, value, name, space)

    def _member(self, value: Value, name: str, space: int) -> Value:
        return self._placed(names.member(self, value, name, space))

    def ancestors(self, entity: Entity) -> list[Value]:
        return self._remembered(("ancestors", entity), names.ancestors, self, entity) or [entity]

    def expanded(self, alias: Entity, bound: Bound) -> Value:
        """Within itself an alias is unknown. One that holds itself in several places would multiply."""
        key = "alias", alias.file, alias.number
        return self._questions.not_within_itself(key, self.evaluate, alias.file, alias.scope.result, bound)

    def _locate(self, file: File, index: int, bound: Bound, space: int) -> Value:
        expression, rules = file.expressions[index], self.rules_of(file)
        if type(expression) in rules.locates:
            return self._followed(file, rules.locate(file, index, bound))
        match expression:
            case ir.Name():
                space = expression.space & space or expression.space
                return self._followed(file, names.lookup(self, file, expression, index, bound, space))
            case ir.Member(name, _, of, own_space):
                owner = self.evaluate(file, of, bound)
                found = self.member(owner, name, own_space & space or own_space)
                return rules.member_meant(file, index, owner, found)
            case ir.Import():
                return self._followed(file, rules.module(file, expression))
            case ir.Call(callee):
                given = calls.result(self, self.evaluate(file, callee, bound), file, expression, bound)
                return given or rules.call_result(file, expression, bound)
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

    # Between repositories

    def provided(self, language: str, package: str) -> Value:
        """What an import means in the repositories that this one requires."""
        found = []
        for link, rules in self._providers(language):
            if not rules.imports_name_projects:
                imported = package
            elif (rest := _after(link.alias, package)) is None:
                continue
            else:
                imported = link.name + rest
            home = self._by_repo[link.provider]
            value = self._remembered((rules, link.folder, imported), rules.provided, link.folder, imported)
            found.append(home._placed(value))
        return either(found)

    def in_package(self, package: Package, name: str, space: int) -> Value:
        """A namespace has the members that our own code gives it, and else those that our providers do."""
        home = self._home_of(package)
        rules = home.rules[package.language]
        own = home._placed(rules.package_member(package, name, space))
        if not home.links or not rules.packages_span_repositories or _is_declared(own):
            return own
        found = [
            other.package_member(replace(package, repo=other.files.repo), name, space)
            for other in dict.fromkeys(other for _, other in home._providers(package.language))
        ]
        if declared := either(filter(_is_declared, found)):
            return declared
        inner = next((one for one in (own, *found) if isinstance(one, Package)), None)
        return replace(inner, repo=home.files.repo) if inner else own

    def _providers(self, language: str) -> list[tuple[Link, Rules]]:
        family = self.files.table[language].family or language
        links = (link for link in self.links if link.family == family)
        return [(link, self._by_repo[link.provider].rules[language]) for link in links]

    def _followed(self, file: File, value: Value) -> Value:
        """Into the source of a library, if a provider has it."""
        if self.links and type(value) is Outside and value.package and not value.qualified:
            return self.provided(file.language.name, value.package) or value
        return self._placed(value)

    def _placed(self, value: Value) -> Value:
        """A package that our rules name is ours."""
        if type(value) is Package and value.repo is None:
            return replace(value, repo=self.files.repo)
        if isinstance(value, Either | Both) and any(type(part) is Package for part in value.parts):
            return type(value)(tuple(map(self._placed, value.parts)))
        return value

    def _home_of(self, package: Package) -> "Resolver":
        return self if package.repo is None else self._by_repo[package.repo]


def _is_declared(value: Value) -> bool:
    return any(isinstance(part, Slot | Entity) for part in parts_of(value))


def _after(project: str, package: str) -> str | None:
    """What follows the project's name in an import of it or of a part of it. `-` and `_` are alike."""
    start, rest = package[: len(project)], package[len(project) :]
    is_same = start.replace("_", "-") == project.replace("_", "-")
    return rest if is_same and rest[:1] in ("", "/") else None
