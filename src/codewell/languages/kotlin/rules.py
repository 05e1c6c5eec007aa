"""What Kotlin adds to the JVM's rules: the other names of its symbols, and `expect` with its `actual`s."""

import re

from codewell.graph.files import File, Symbol
from codewell.graph.resolve.values import Slot
from codewell.languages.jvm import marks
from codewell.languages.jvm.declarations import accessor_names
from codewell.languages.jvm.rules import JvmRules
from codewell.model.code import VALUE_KINDS

_OPERATORS = re.compile(
    r"(?:plus|minus|times|div|rem)(?:Assign)?|range(?:To|Until)|unary(?:Plus|Minus)|[gs]et(?:Value)?|component\d+"
    r"|contains|invoke|compareTo|equals|iterator|inc|dec|not|provideDelegate"
)


class KotlinRules(JvmRules):
    call_operator = marks.INVOKE
    super_sees_all_bases = True
    has_primitives = expands_variadics_last = False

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
        declared = symbol.file.declarations.get(symbol.number) if symbol.number >= 0 else None
        expected = self.packages.expected(Slot(symbol.file, declared[1])) if declared else []
        return [Symbol(slot.file, slot.binding.definition) for slot in expected]

    def is_called_implicitly(self, name: str) -> bool:
        return bool(_OPERATORS.fullmatch(name))
