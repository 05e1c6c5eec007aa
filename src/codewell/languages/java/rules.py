"""What Java adds to the JVM's rules: Kotlin knows its getters and setters as properties."""

from codewell.graph.files import Symbol
from codewell.languages.jvm.declarations import property_names
from codewell.languages.jvm.rules import JvmRules


class JavaRules(JvmRules):
    def names_by_language(self, symbol: Symbol) -> dict[str, set[str]]:
        accessors = {symbol.definition.name, *self.other_names(symbol)}
        return {"kotlin": {name for accessor in accessors for name in property_names(accessor)}}
