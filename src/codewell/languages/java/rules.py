"""What Java adds to the JVM's rules: it calls Kotlin's properties, and Kotlin reads its getters."""

from codewell.graph import ir
from codewell.graph.files import File, Symbol
from codewell.graph.resolve.values import Bound, Slot
from codewell.languages.jvm.rules import Chosen, JvmRules
from codewell.languages.jvm.scopes import extended_type, property_names


class JavaRules(JvmRules):
    def invoked(self, slots: list[Slot], file: File, call: ir.Call, bound: Bound) -> Chosen:
        site = file.expressions[call.callee]
        is_setter = isinstance(site, ir.Site) and site.name.startswith("set")
        return [slot for slot in slots if len(call.arguments) == is_setter + bool(extended_type(slot))][
            :1
        ], True

    def names_by_language(self, symbol: Symbol) -> dict[str, set[str]]:
        accessors = {symbol.definition.name, *self.other_names(symbol)}
        return {"kotlin": {name for accessor in accessors for name in property_names(accessor)}}
