"""Which of C#'s types convert to which, and what a type's variables must be for it to."""

from collections.abc import Iterable, Iterator

from codewell.graph import ir
from codewell.graph.resolve import generics
from codewell.graph.resolve.rules import Evaluator
from codewell.graph.resolve.values import NULL, OPAQUE, Both, Either, Entity, Fit, Hole, Outside, Slot, Value
from codewell.languages.csharp import library, marks
from codewell.languages.csharp.declarations import TYPES, body_of

Signature = tuple[tuple[Value, ...], Value]  # the parameters and the result

UNBOUND = "?"  # starts the name of a variable that a call is to infer, so that it is not the caller's own
_DEPTH = 6  # to which type arguments are compared


def unwrapped(value: Value) -> Value:
    return value.argument(0) if isinstance(value, Outside) and value.name == marks.NULLABLE else value


def is_tuple(value: Value) -> bool:
    return isinstance(value, Outside) and value.name.startswith("(")


def is_span(value: Value) -> bool:
    return isinstance(value, Outside) and value.name in library.SPANS


def _head(value: Value) -> object:
    """A type without its arguments. A library's with some and without any are two types."""
    if isinstance(value, Entity):
        return value.file, value.number
    if isinstance(value, Outside):
        return "()" if is_tuple(value) else value.name, len(value.arguments)
    return value.name if isinstance(value, Hole) else value


class Conversions:
    def __init__(self, resolver: Evaluator) -> None:
        self._resolver = resolver

    def variables(self, generic: Entity) -> list[ir.TypeVariable]:
        return [generics.declaration(variable) for variable in generics.variables(self._resolver, generic)]

    def arguments(self, type_: Value) -> tuple[Value, ...]:
        if not isinstance(type_, Entity):
            return type_.arguments if isinstance(type_, Outside) else ()
        declared = generics.variables(self._resolver, type_)
        return tuple(
            generics.instance(self._resolver, each, (), type_.file, type_.bound) for each in declared
        )

    def supertypes(self, type_: Value, depth: int = _DEPTH) -> list[Value]:
        """Itself first, and each type before its bases."""
        match type_:
            case Entity() if type_.scope.kind in TYPES:
                ancestors = self._resolver.ancestors(
                    Entity(type_.file, type_.number, type_.bound, is_instance=True)
                )
                own = [each for each in ancestors if isinstance(each, Entity)]
                foreign = [each for each in ancestors if isinstance(each, Outside)]
                return [*own, *(above for each in foreign for above in library.supertypes(each))]
            case Outside():
                return [*library.supertypes(type_)]
            case Hole(_, limit) if depth:
                return [type_, *self.supertypes(limit, depth - 1)]
            case Both(parts) if depth:
                return [above for part in parts for above in self.supertypes(part, depth - 1)]
        return [] if type_ is None else [type_]

    def library_types(self, type_: Value) -> list[Outside]:
        return [each for each in self.supertypes(type_) if isinstance(each, Outside)]

    def is_value_type(self, type_: Value) -> bool:
        types = [type_] if isinstance(type_, Outside) else self.library_types(type_)
        return any(
            is_tuple(each) or each.name in library.VALUE_TYPES or each.name == marks.STRUCT for each in types
        )

    def signature(self, delegate: Value) -> Signature | None:
        if isinstance(delegate, Outside):
            is_quoted = delegate.name == "Expression"
            return self.signature(delegate.argument(0)) if is_quoted else library.signature(delegate)
        if not isinstance(delegate, Entity) or delegate.scope.kind != ir.Kind.FUNCTION:
            return None
        written = (*delegate.scope.parameters, delegate.scope.result)
        *parameters, result = (
            self._resolver.evaluate(delegate.file, index, delegate.bound) for index in written
        )
        return tuple(parameters), result

    def same(self, one: Value, other: Value, depth: int = _DEPTH) -> bool | None:
        """None if we cannot tell."""
        if any(each is None or each == OPAQUE or isinstance(each, Either) for each in (one, other)):
            return None
        if _head(one) != _head(other):
            return False
        return self.all_same(self.arguments(one), self.arguments(other), depth - 1) if depth else None

    def all_same(self, ones: Iterable[Value], others: Iterable[Value], depth: int = _DEPTH) -> bool | None:
        answers = {self.same(one, other, depth) for one, other in zip(ones, others, strict=False)}
        return False if False in answers else None if None in answers else True

    def fit(self, actual: Value, formal: Value) -> Fit:
        found = self._standard_fit(actual, formal)
        if found == Fit.NO:
            for [source], result in self._operators(actual, unwrapped(formal)):
                through = min(self._standard_fit(actual, source), self._standard_fit(result, formal))
                found = max(found, min(through, Fit.CONVERTED))
        return found

    def _operators(self, *types: Value) -> Iterator[Signature]:
        for owner in (above for type_ in types for above in self.supertypes(type_)):
            if isinstance(owner, Entity):
                for binding in owner.scope.names.get(marks.CONVERSION, ()):
                    signature = self.signature(body_of(Slot(owner.file, binding, owner.bound)))
                    if signature and len(signature[0]) == 1:
                        yield signature

    def _standard_fit(self, actual: Value, formal: Value, depth: int = _DEPTH) -> Fit:
        if self.same(actual, formal):
            return Fit.EXACT
        if formal == library.OBJECT:
            return Fit.NO if actual == library.VOID or is_span(actual) else Fit.SUBTYPE
        if (
            actual is None
            or formal is None
            or isinstance(actual, Either)
            or isinstance(formal, Either)
            or not depth
        ):
            return Fit.MAYBE
        if actual == NULL:
            return Fit.NO if self.is_value_type(formal) and unwrapped(formal) == formal else Fit.CONVERTED
        if unwrapped(formal) != formal:
            return min(self._standard_fit(unwrapped(actual), unwrapped(formal), depth - 1), Fit.CONVERTED)
        if isinstance(actual, Outside) and (special := self._library_fit(actual, formal, depth)) is not None:
            return special
        supertypes = self.supertypes(actual)
        if matching := [above for above in supertypes if _head(above) == _head(formal)]:
            return max(self._variant_fit(above, formal, depth - 1) for above in matching)
        if not isinstance(formal, Outside) or formal.name in library.SEALED or is_tuple(formal):
            return Fit.NO
        foreign = [above.name for above in supertypes if isinstance(above, Outside)]
        if formal.name == "FormattableString" or any(name not in library.KNOWN for name in foreign):
            return Fit.MAYBE
        is_unheard_of = formal.name not in library.KNOWN and (
            isinstance(actual, Outside) or (bool(foreign) and library.is_interface(formal.name))
        )
        return Fit.MAYBE if is_unheard_of and actual != library.OBJECT else Fit.NO

    def _library_fit(self, actual: Outside, formal: Value, depth: int) -> Fit | None:
        """For the values that convert otherwise than to their supertypes."""
        wanted = formal.name if isinstance(formal, Outside) else ""
        if actual == OPAQUE:
            return Fit.MAYBE if wanted else Fit.NO
        if actual.name == marks.COLLECTION:
            element = library.element(self.library_types(formal))
            if element is None or formal == library.STRING:
                return Fit.NO if not wanted or wanted in library.KNOWN else Fit.MAYBE
            return min(Fit.CONVERTED, *(self.fit(item, element) for item in (*actual.arguments, element)))
        if actual.name in library.WIDER and wanted in library.WIDER:
            if wanted in library.WIDER[actual.name]:
                return Fit.CONVERTED
            may_be_small_constant = actual == library.INT and wanted != "char"
            return Fit.MAYBE if may_be_small_constant else Fit.NO
        if is_tuple(actual) and _head(actual) == _head(formal):
            pairs = zip(actual.arguments, self.arguments(formal), strict=True)
            return min(Fit.CONVERTED, *(self._standard_fit(item, place, depth - 1) for item, place in pairs))
        return None

    def _variant_fit(self, actual: Value, formal: Value, depth: int) -> Fit:
        """Of two uses of one generic type."""
        found = Fit.SUBTYPE
        for given, wanted, variance in zip(
            self.arguments(actual), self.arguments(formal), self._variances(formal), strict=False
        ):
            if is_same := self.same(given, wanted):
                continue
            narrow, wide = (wanted, given) if variance & marks.CONTRAVARIANT else (given, wanted)
            if is_same is None:
                found = min(found, Fit.MAYBE)
            elif not variance or self.is_value_type(narrow):
                return Fit.NO
            else:
                found = min(found, self._standard_fit(narrow, wide, depth))
        return found

    def _variances(self, generic: Value) -> list[int]:
        if isinstance(generic, Entity):
            around = generic.file.scopes[generic.scope.parent]
            return [
                bindings[0].modifiers if (bindings := around.names.get(variable.name)) else 0
                for variable in self.variables(generic)
            ]
        name, count = generic.name if isinstance(generic, Outside) else "", len(self.arguments(generic))
        if name == "Func":
            return [marks.CONTRAVARIANT] * (count - 1) + [marks.COVARIANT]
        if name in ("Action", "Predicate", "IComparer", "IEqualityComparer"):
            return [marks.CONTRAVARIANT] * count
        return [marks.COVARIANT if name in library.COVARIANT else 0] * count

    def infer(self, formal: Value, actual: Value, found: dict[str, list[Value]], depth: int = _DEPTH) -> None:
        """Adds what an argument says of the unbound variables in its parameter's type."""
        if isinstance(formal, Hole):
            is_typeless = isinstance(actual, Outside) and actual.name in (NULL.name, marks.COLLECTION)
            if formal.name.startswith(UNBOUND) and not is_typeless:
                found.setdefault(formal.name, []).append(actual)
            return
        wanted = self.arguments(formal) if depth else ()
        if not wanted or actual == NULL:
            return
        given: tuple[Value, ...] = (None,) * len(wanted)
        if unwrapped(formal) != formal:
            given = (unwrapped(actual),)
        elif isinstance(actual, Outside) and actual.name == marks.COLLECTION:
            given = (self.common(actual.arguments),)
        elif match := next(
            (above for above in self.supertypes(actual) if _head(above) == _head(formal)), None
        ):
            given = self.arguments(match)
        for inner_formal, inner_actual in zip(wanted, given, strict=False):
            self.infer(inner_formal, inner_actual, found, depth - 1)

    def common(self, types: Iterable[Value]) -> Value:
        """Of those that we know, the one that the others convert to."""
        given = list(dict.fromkeys(types))
        known = [each for each in given if each is not None and each not in (NULL, OPAQUE)]
        if len(known) < 2:
            return known[0] if known else given[0] if len(given) == 1 else None
        return next((wide for wide in known if all(self.fit(each, wide) > Fit.MAYBE for each in known)), None)

    def size(self, type_: Value, depth: int = _DEPTH) -> int:
        """How much of a type is written out, and not left to a variable."""
        if isinstance(type_, Hole) or not depth:
            return 0
        return 1 + sum(self.size(argument, depth - 1) for argument in self.arguments(type_))
