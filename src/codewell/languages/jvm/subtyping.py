"""What type a value has, and whether it may be passed for another."""

from functools import reduce

from codewell.graph import ir
from codewell.graph.resolve import calls
from codewell.graph.resolve.overloads import erased
from codewell.graph.resolve.rules import Evaluator
from codewell.graph.resolve.values import (
    NULL,
    RECEIVER,
    Both,
    Bound,
    Either,
    Entity,
    Fit,
    Hole,
    Outside,
    Value,
    both,
)
from codewell.languages.jvm.declarations import is_function, traits
from codewell.languages.jvm.library import Library
from codewell.languages.jvm.marks import ARITHMETIC, COMPANION, ELEMENT, EXPECT, OBJECT

FOREIGN = Outside("")  # a library's member, whose type we do not know
LIKE = "Like"
INTEGER_LITERAL = Outside("number")

_NUMBERS = ("Byte", "Short", "Char", "Int", "Long", "Float", "Double")  # each widens to the later ones
_PRIMITIVES = (*_NUMBERS, "Boolean")
_LITERALS = {"number": "Int", "string": "String", "boolean": "Boolean"}
_FINAL = frozenset({"String", "StringBuilder", "Class", "KClass", "Array", "Optional", "Pair"})
_MARKERS = ("Listed", "Unlisted")


def is_foreign(value: Value) -> bool:
    return isinstance(value, Outside) and value.name == FOREIGN.name


class Subtyping:
    def __init__(self, resolver: Evaluator, library: Library, *, has_primitives: bool) -> None:
        self.resolver, self.library, self._has_primitives = resolver, library, has_primitives
        self.top = library.instance("Any")

    def type_of(self, value: Value) -> Value:
        """As an instance of a class, wherever we know the class."""
        match value:
            case Entity(is_instance=False) if not is_function(value):
                return self.singleton(value)
            case Entity() if not self._has_primitives and self.library.name_of(value).startswith("Boxed"):
                return self.library.instance(self.library.name_of(value).removeprefix("Boxed"))
            case Outside(name) if name in _LITERALS:
                return self.library.instance(_LITERALS[name])
            case Outside("list"):
                return self.library.instance("Array", value.argument(0))
            case Outside(name, operands) if name == ARITHMETIC:
                return self._computed([self.type_of(operand) for operand in operands])
            case Hole(_, limit):
                return self.type_of(limit) or self.top
            case Either(parts):
                return reduce(self._common, map(self.type_of, parts))
            case Both(parts):
                return both(map(self.type_of, parts))
        return value if isinstance(value, Entity | Outside) and not is_foreign(value) else None

    def singleton(self, type_: Entity) -> Value:
        """What a class's name means as a value: the object, or the class's companion."""
        if traits(type_) & OBJECT:
            return Entity(type_.file, type_.number, is_instance=True)
        companions = type_.scope.names.get(COMPANION, ())
        return self.resolver.evaluate(type_.file, companions[0].value) if companions else None

    def _computed(self, operands: list[Value]) -> Value:
        names = [self.library.name_of(operand).removeprefix("Boxed") for operand in operands]
        if "String" in names or set(names) == {"Boolean"}:
            return self.library.instance("String" if "String" in names else "Boolean")
        if not set(names) <= set(_NUMBERS):
            return None
        return self.library.instance(max(["Int", *names], key=_NUMBERS.index))

    def _common(self, one: Value, other: Value) -> Value:
        """The nearest type that both have."""
        if one is None or other is None:
            return None
        others = set(map(erased, self.ancestors(other)))
        shared = (found for found in self.ancestors(one) if erased(found) in others and not _is_marker(found))
        return next(shared, None)

    def ancestors(self, type_: Value) -> list[Value]:
        if isinstance(type_, Both):
            return [ancestor for part in type_.parts for ancestor in self.ancestors(part)]
        return self.resolver.ancestors(type_) if isinstance(type_, Entity) else [type_]

    def is_open(self, type_: Value) -> bool:
        """Whether it may have members that we do not see."""
        return any(
            not isinstance(each, Entity) and each != Outside("Listed") for each in self.ancestors(type_)
        )

    def element_of(self, type_: Value) -> Value:
        return (
            self.resolver.force(self.resolver.member(type_, ELEMENT)) if self._has_elements(type_) else None
        )

    def as_elements(self, type_: Value) -> Bound:
        """What a function of the library's `Elements` needs to know of its receiver."""
        kinds = [
            name for name in map(self.library.name_of, self.ancestors(type_)) if name in ("Sequence", "Flow")
        ]
        seen = (
            self.library.instance("Elements", self.element_of(type_)) if self._has_elements(type_) else type_
        )
        return ((RECEIVER, seen), (LIKE, self.library.instance(kinds[0] if kinds else "List")))

    def _has_elements(self, type_: Value) -> bool:
        return any(isinstance(each, Entity) and ELEMENT in each.scope.names for each in self.ancestors(type_))

    def fit(self, formal: Value, actual: Value) -> Fit:
        if isinstance(formal, Hole):
            return (
                Fit.EXACT
                if formal == actual
                else min(self.fit(formal.limit or self.top, actual), Fit.SUBTYPE)
            )
        if isinstance(formal, Both):
            return min(self.fit(part, actual) for part in formal.parts)
        if isinstance(actual, Either):
            return min(self.fit(formal, part) for part in actual.parts)
        formal = None if isinstance(formal, Either) else self.type_of(formal)
        if actual == NULL and formal is not None:
            return Fit.NO if self._primitive(formal) else Fit.SUBTYPE
        is_flexible = actual == INTEGER_LITERAL and not self._has_primitives
        if is_flexible and self.library.name_of(formal) in ("Byte", "Short", "Long"):
            return Fit.SUBTYPE
        actual = self.type_of(actual)
        if isinstance(actual, Both):
            return max(self.fit(formal, part) for part in actual.parts)
        if self._has_primitives and (self._primitive(formal) or self._primitive(actual)):
            return self._primitive_fit(formal, actual)
        return self._reference_fit(formal, actual)

    def _primitive(self, type_: Value) -> str:
        name = self.library.name_of(type_)
        return name if self._has_primitives and name in _PRIMITIVES else ""

    def _primitive_fit(self, formal: Value, actual: Value) -> Fit:
        wanted, given = self._primitive(formal), self._primitive(actual)
        if formal is None or actual is None:
            return Fit.MAYBE
        if not wanted:
            return min(self._reference_fit(formal, self.library.instance(f"Boxed{given}")), Fit.CONVERTED)
        unboxed = self.library.name_of(actual).removeprefix("Boxed")
        widens = _widens(unboxed, wanted)
        if not widens and unboxed != wanted:
            return Fit.NO
        return Fit.CONVERTED if not given else Fit.SUBTYPE if widens else Fit.EXACT

    def _reference_fit(self, formal: Value, actual: Value) -> Fit:
        name = self.library.name_of(formal)
        if name == "Any":
            if isinstance(actual, Entity) and actual.scope.expected and self._has_primitives:
                return Fit.NO  # Java's lambdas need an interface
            return Fit.EXACT if self.library.name_of(actual) == name else Fit.SUBTYPE
        if formal is None or actual is None:
            return Fit.MAYBE
        if isinstance(actual, Entity) and is_function(actual):
            return self._function_fit(formal, actual)
        if name == "Elements" and self._has_elements(actual):
            return Fit.SUBTYPE
        ancestors = self.ancestors(actual)
        for ancestor in ancestors:
            if _is_same_class(formal, ancestor) or self._are_twins(formal, ancestor):
                return min(
                    Fit.EXACT if ancestor == actual else Fit.SUBTYPE, self._arguments_fit(formal, ancestor)
                )
        if is_function(formal) and calls.signature(self.resolver, actual):
            return Fit.MAYBE  # Java's functional interfaces stand in for the library's function types
        return Fit.MAYBE if self._may_be_hidden(formal, ancestors) else Fit.NO

    def _are_twins(self, one: Value, other: Value) -> bool:
        """An `expect` class is its `actual`, which may be an alias of a library's class."""
        if not any(isinstance(each, Entity) and traits(each) & EXPECT for each in (one, other)):
            return False
        return self.name_of(one) == self.name_of(other)

    def name_of(self, type_: Value) -> str:
        if isinstance(type_, Entity) and type_.scope.definition >= 0:
            return type_.file.definitions[type_.scope.definition].qualified
        return type_.name if isinstance(type_, Outside) else self.library.name_of(type_)

    def _may_be_hidden(self, formal: Value, ancestors: list[Value]) -> bool:
        """Whether it may be among those of a type's ancestors that we do not see."""
        if None in ancestors:
            return True
        name = self.library.name_of(formal)
        is_ours = isinstance(formal, Entity) and not name and not traits(formal) & EXPECT
        if is_ours or _is_final(name):
            return False
        if any(isinstance(each, Outside) and not _is_marker(each) for each in ancestors):
            return True
        is_standard = isinstance(formal, Outside) and formal.package.partition(".")[0] in ("", "java")
        is_outlined = Outside("Unlisted") in ancestors and not _is_final(self.library.name_of(ancestors[0]))
        return is_standard and is_outlined

    def _arguments_fit(self, formal: Value, actual: Value) -> Fit:
        """Java cannot overload by type arguments. Kotlin can, and their variance is not recorded."""
        if not isinstance(formal, Entity) or not isinstance(actual, Entity):
            return Fit.EXACT
        is_array, given = self.library.name_of(formal) == "Array", dict(actual.bound)
        if self._has_primitives and not is_array:
            return Fit.EXACT
        variables = (formal.file.expressions[index] for index in formal.scope.type_parameters)
        names = [variable.name for variable in variables if isinstance(variable, ir.TypeVariable)]
        pairs = [(wanted, given.get(name)) for name, wanted in formal.bound if name in names and wanted]
        return min((self._argument_fit(*pair) for pair in pairs), default=Fit.EXACT)

    def _argument_fit(self, formal: Value, actual: Value) -> Fit:
        found = self.fit(formal, actual)
        if self._primitive(formal) or self._primitive(actual):
            return found if found in (Fit.EXACT, Fit.MAYBE) else Fit.NO
        may_be_contravariant = not self._has_primitives and found == Fit.NO and self.fit(actual, formal)
        return Fit.MAYBE if may_be_contravariant else found

    def _function_fit(self, formal: Value, function: Entity) -> Fit:
        wanted, given = calls.signature(self.resolver, formal), function.scope
        if wanted is None:
            may_inherit_one = any(
                isinstance(each, Outside) and not _is_marker(each) for each in self.ancestors(formal)
            )
            return Fit.MAYBE if may_inherit_one else Fit.NO
        count = len(wanted.scope.parameters)
        if given.expected:
            is_alike = given.is_variadic or given.required <= count <= len(given.parameters)
        else:
            is_alike = count + bool(wanted.scope.receiver) == len(given.parameters) + bool(given.receiver)
        return Fit.NO if not is_alike else Fit.SUBTYPE if is_function(formal) else Fit.CONVERTED


def _widens(narrow: str, wide: str) -> bool:
    return narrow in _NUMBERS and wide in _NUMBERS[_NUMBERS.index(narrow) + 1 :] and wide != "Char"


def _is_marker(type_: Value) -> bool:
    return isinstance(type_, Outside) and type_.name in _MARKERS


def _is_final(name: str) -> bool:
    return name in _FINAL or name.removeprefix("Boxed") in _PRIMITIVES


def _is_same_class(one: Value, other: Value) -> bool:
    if isinstance(one, Outside) and isinstance(other, Outside):
        return one.name == other.name and (one.package == other.package or "" in (one.package, other.package))
    return erased(one) == erased(other)
