"""What Kotlin adds to the JVM's rules: values that are called, and `expect` with its `actual`s."""

import re

from codewell.graph import ir
from codewell.graph.files import File, Symbol
from codewell.graph.resolve import overloads
from codewell.graph.resolve.values import Bound, Slot, parts_of
from codewell.languages.jvm import marks
from codewell.languages.jvm.rules import Chosen, JvmRules
from codewell.languages.jvm.scopes import accessor_names, arity
from codewell.languages.jvm.subtyping import is_function
from codewell.model.code import VALUE_KINDS

_OPERATORS = re.compile(
    r"(?:plus|minus|times|div|rem)(?:Assign)?|range(?:To|Until)|unary(?:Plus|Minus)|[gs]et(?:Value)?|component\d+"
    r"|contains|invoke|compareTo|equals|iterator|inc|dec|not|provideDelegate"
)


class KotlinRules(JvmRules):
    call_operator = "invoke"
    super_sees_all_bases = True
    has_primitives = expands_variadics_last = False

    def invoked(self, slots: list[Slot], file: File, call: ir.Call, bound: Bound) -> Chosen:
        for slot in slots:
            type_ = self.types.type_of(self.resolver.force(slot))
            operators = parts_of(self.resolver.member(type_, self.call_operator, ir.METHOD))
            matches = overloads.best(self.resolver, operators, file, call, bound)
            if slot.binding.space == ir.TYPE:
                if found := [match.overload for match in matches if isinstance(match.overload, Slot)]:
                    return found, True
            elif matches or any(map(is_function, self.types.ancestors(type_))):
                return [slot], True
            elif type_ is None:
                return [slot], False
        return [], False

    def names_by_language(self, symbol: Symbol) -> dict[str, set[str]]:
        is_property = symbol.definition.kind in VALUE_KINDS
        return {"java": set(accessor_names(symbol.definition.name)) if is_property else set()}

    def other_names(self, symbol: Symbol) -> set[str]:
        """A class's name stands for its constructors, and for its companion's `invoke`."""
        owner, _, name = symbol.definition.qualified.rpartition(".")
        is_anonymous = owner and name in ("constructor", self.call_operator)
        return super().other_names(symbol) | ({owner.rpartition(".")[2]} if is_anonymous else set())

    def spellings(self, file: File, name: str) -> list[str]:
        return [self.constructor] if name[:1].isupper() else []

    def implemented(self, symbol: Symbol) -> list[Symbol]:
        file, outermost = symbol.file, symbol
        while outermost.number >= 0 and outermost.definition.parent >= 0:
            outermost = outermost.parent
        declared = file.declarations.get(symbol.number) if symbol.number >= 0 else None
        if not declared or not declared[1].modifiers & marks.ACTUAL:
            return []
        twins = self.packages.declarations(file.facts.package, outermost.definition.name)
        holders = dict.fromkeys(slot.file for slot in twins if slot.binding.modifiers & marks.EXPECT)
        namesakes = [
            each for holder in holders for each in holder.qualified.get(symbol.definition.qualified, ())
        ]
        return [
            each
            for each in namesakes
            if (its := each.file.declarations.get(each.number))
            if arity(Slot(each.file, its[1])) == arity(Slot(file, declared[1]))
        ]

    def is_called_implicitly(self, name: str) -> bool:
        return bool(_OPERATORS.fullmatch(name))
