"""Which method a C# call means, and what its type variables are.

We may know only some of the arguments' types. A method is ruled out only if that holds whatever the rest are.
"""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from codewell.graph import ir
from codewell.graph.files import File
from codewell.graph.resolve.overloads import Placement, place
from codewell.graph.resolve.values import Bound, Entity, Fit, Hole, Outside, Slot, Value, parts_of, rebind
from codewell.languages.csharp import library, marks
from codewell.languages.csharp.conversions import UNBOUND, Conversions, Signature, is_span
from codewell.languages.csharp.declarations import body_of

TypeOf = Callable[[File, int, Bound], Value]


class Match(NamedTuple):
    slot: Slot
    function: Entity  # with its type variables bound
    formals: list[Value]  # for each argument
    fits: list[Fit]
    plainness: tuple[bool, bool, bool, int]  # breaks a tie, the least first

    @property
    def is_sure(self) -> bool:
        return Fit.MAYBE not in self.fits


def lambda_key(number: int) -> str:
    """Under this, a `Bound` holds the types of a lambda's parameters while a call tries it."""
    return f"({number})"


def functions_in(value: Value) -> list[Entity]:
    """A lambda, or the overloads of a method that is passed by its name."""
    return [
        part
        for part in parts_of(value)
        if isinstance(part, Entity) and part.scope.kind == ir.Kind.FUNCTION and not part.is_instance
    ]


def _is_lambda(function: Entity) -> bool:
    return function.scope.definition < 0


class Arguments:
    """Those of one call. An extension method's first is its receiver."""

    def __init__(self, types: Conversions, type_of: TypeOf, file: File, call: ir.Call, bound: Bound) -> None:
        self._types, self._type_of = types, type_of
        self._file, self._call, self._bound = file, call, bound

    @cached_property
    def actuals(self) -> list[Value]:
        return [self._actual(index) for index in self._call.arguments]

    def _actual(self, index: int) -> Value:
        expression = self._file.expressions[index]
        callee = self._file.expressions[expression.callee] if isinstance(expression, ir.Call) else None
        if isinstance(callee, ir.Member) and callee.name == marks.UNNAMED_TYPE:
            return None  # it takes its type from the method that is chosen
        return self._type_of(self._file, index, self._bound)

    def best(self, slots: Iterable[Slot]) -> list[Match]:
        """Of methods that are equally near, those that no other is known to beat."""
        placed = []
        for slot in slots:
            function, written = body_of(slot), len(self._call.type_arguments)
            takes_types = function and written in (0, len(function.scope.type_parameters))
            if function and takes_types and (placement := place(function, self._call)):
                placed.append((slot, function, placement))
        matches = [match for each in placed if (match := self._match(*each))]
        return [one for one in matches if not any(self._beats(other, one) for other in matches)] or matches

    def _match(self, slot: Slot, function: Entity, placement: Placement) -> Match | None:
        if placement.gathered == 1 and (whole := self._as_one_collection(function, placement)):
            match = self._applied(slot, function, whole)
            if match and (match.is_sure or self._call.labels):
                return match
            return self._applied(slot, function, placement) or match
        return self._applied(slot, function, placement)

    def _as_one_collection(self, function: Entity, placement: Placement) -> Placement | None:
        """With the argument of a `params` parameter taken as all of its values."""
        rest = function.scope.parameters[-1]
        element = function.file.expressions[rest]
        if not isinstance(element, ir.Derived):
            return None
        types = tuple(element.of if index == rest else index for index in placement.types)
        return Placement(types, -1, placement.omitted)

    def _applied(self, slot: Slot, function: Entity, placement: Placement) -> Match | None:
        file, variables = function.file, self._types.variables(function)
        unbound = {variable.name: Hole(UNBOUND + variable.name, None) for variable in variables}
        declared = [
            self._type_of(file, index, rebind(function.bound, dict(unbound))) for index in placement.types
        ]
        inferred = self._inferred(function, placement, declared) if variables else {}
        if inferred is None or any(map(is_span, inferred.values())):
            return None
        bound = rebind(function.bound, inferred)
        if not all(
            self._is_allowed(inferred[each.name], self._type_of(file, each.bound, bound))
            for each in variables
        ):
            return None
        formals = [self._type_of(file, index, bound) for index in placement.types]
        fits = []
        for actual, formal, written in zip(self.actuals, formals, declared, strict=True):
            is_free = isinstance(written, Hole) and written.name.startswith(UNBOUND) and formal == actual
            fits.append(Fit.EXACT if is_free else self._fit(actual, formal))
            if fits[-1] == Fit.NO:
                return None
        size = sum(map(self._types.size, declared)) if variables else 0
        plainness = bool(variables), placement.gathered >= 0, placement.omitted > 0, -size
        return Match(slot, Entity(file, function.number, bound), formals, fits, plainness)

    def _is_allowed(self, argument: Value, constraint: Value) -> bool:
        for limit in parts_of(constraint) if argument is not None else ():
            if limit == Outside(marks.STRUCT):
                is_unsure = isinstance(argument, Outside) and argument.name not in library.KNOWN
                is_nullable = isinstance(argument, Outside) and argument.name == marks.NULLABLE
                is_met = is_unsure or (self._types.is_value_type(argument) and not is_nullable)
            elif limit == Outside(marks.REFERENCE):
                is_met = not self._types.is_value_type(argument)
            else:
                is_met = self._types.fit(argument, limit) != Fit.NO
            if not is_met:
                return False
        return True

    def _inferred(
        self, function: Entity, placement: Placement, declared: list[Value]
    ) -> dict[str, Value] | None:
        """None if nothing says what a variable is."""
        names = [variable.name for variable in self._types.variables(function)]
        if self._call.type_arguments:
            types = (self._type_of(self._file, index, self._bound) for index in self._call.type_arguments)
            return dict(zip(names, types, strict=True))
        found: dict[str, list[Value]] = {}
        callbacks = []
        for index, formal, actual in zip(placement.types, declared, self.actuals, strict=True):
            if functions_in(actual):
                callbacks.append((index, formal, actual))
            else:
                self._types.infer(formal, actual, found)

        def known() -> dict[str, Value]:
            return {name: self._types.common(found.get(UNBOUND + name, ())) for name in names}

        for index, formal, actual in callbacks:
            wanted = self._types.signature(formal)
            if wanted is None:
                self._types.infer(formal, None, found)
                continue
            given = self._written_parameters(actual, len(wanted[0]))
            for parameter, written in zip(wanted[0], given, strict=False):
                if written:
                    self._types.infer(parameter, written, found)
            typed = self._types.signature(
                self._type_of(function.file, index, rebind(function.bound, known()))
            )
            self._types.infer(wanted[1], self.returned(actual, typed) if typed else None, found)
        return known() if all(UNBOUND + name in found for name in names) else None

    def _written_parameters(self, callback: Value, count: int) -> tuple[Value, ...]:
        lambdas = [
            each
            for each in functions_in(callback)
            if _is_lambda(each) and len(each.scope.parameters) == count
        ]
        return tuple(
            self._type_of(each.file, index, ()) for each in lambdas for index in each.scope.parameters
        )

    def returned(self, callback: Value, wanted: Signature) -> Value:
        """What a lambda or a named method gives, when it is passed as a delegate of this signature."""
        parameters, result = wanted
        fitting = [each for each in functions_in(callback) if self._takes(each, len(parameters))]
        if len(fitting) != 1 or fitting[0].scope.type_parameters:
            return None
        [function] = fitting
        if not _is_lambda(function):
            return self._type_of(function.file, function.scope.result, function.bound)
        bound = rebind(function.bound, {lambda_key(function.number): Outside("", parameters)})
        given = self._type_of(function.file, function.scope.result, bound)
        if not _is_async(function) or not isinstance(given, Outside):
            return given
        name = "ValueTask" if isinstance(result, Outside) and result.name == "ValueTask" else "Task"
        is_empty = given.arguments == (library.VOID,) or (
            result == Outside(name) and not _must_return(function)
        )
        return Outside(name, () if is_empty else given.arguments)

    @staticmethod
    def _takes(function: Entity, count: int) -> bool:
        return function.scope.is_variadic or len(function.scope.parameters) == count

    def _fit(self, actual: Value, formal: Value) -> Fit:
        functions = functions_in(actual)
        if not functions:
            return self._types.fit(actual, formal)
        wanted = self._types.signature(formal)
        if wanted is None:
            if formal in (library.OBJECT, Outside("Delegate")):
                return Fit.NO if ir.UNKNOWN in functions[0].scope.parameters else Fit.CONVERTED
            is_unknown = formal is None or (isinstance(formal, Outside) and formal.name not in library.KNOWN)
            return Fit.MAYBE if is_unknown else Fit.NO
        parameters, result = wanted
        functions = [each for each in functions if self._takes(each, len(parameters))]
        if (
            not functions
            or self._types.all_same(self._written_parameters(actual, len(parameters)), parameters) is False
        ):
            return Fit.NO
        if result == library.VOID and _must_return(functions[0]):
            return Fit.NO
        given = self.returned(actual, wanted)
        if result == library.VOID:
            return Fit.EXACT if given == library.VOID else Fit.CONVERTED
        if given == library.VOID:
            return Fit.NO
        found = self._fit(given, result)
        return Fit.SUBTYPE if found == Fit.CONVERTED else found  # which is better than dropping the result

    def is_hidden_by(self, one: Match, nearer: Match) -> bool:
        """Whether a method of a nearer tier fits whenever this one does."""
        pairs = zip(nearer.formals, one.formals, nearer.fits, strict=True)
        return all(
            fit > Fit.MAYBE or own == other or self._types.same(own, other) for own, other, fit in pairs
        )

    def _beats(self, one: Match, other: Match) -> bool:
        if one is other:
            return False
        orders = [
            self._order(*each)
            for each in zip(self.actuals, one.formals, other.formals, one.fits, other.fits, strict=True)
        ]
        if None in orders or -1 in orders:
            return False
        return 1 in orders or one.plainness < other.plainness

    def _order(self, actual: Value, formal: Value, rival: Value, fit: Fit, rival_fit: Fit) -> int | None:
        """1 if a parameter suits its argument better than its rival, -1 if worse, 0 if alike; else None."""
        if (
            (formal == rival and fit >= rival_fit)
            or self._types.same(formal, rival)
            or fit == rival_fit == Fit.EXACT
        ):
            return 0
        if fit == Fit.MAYBE or (actual is None and fit != Fit.EXACT):
            return None
        if Fit.EXACT in (fit, rival_fit):
            is_open = rival_fit == Fit.MAYBE and (actual is None or not self._types.same(actual, actual))
            return None if is_open and not functions_in(actual) else 1 if fit == Fit.EXACT else -1
        if functions_in(actual) and rival_fit != Fit.MAYBE and fit != rival_fit:
            return 1 if fit > rival_fit else -1
        is_narrower = self._types.fit(formal, rival) > Fit.MAYBE
        if is_narrower != (self._types.fit(rival, formal) > Fit.MAYBE):
            return 1 if is_narrower else -1
        if isinstance(formal, Outside) and formal.name in library.WIDER and rival_fit == Fit.MAYBE:
            return 1 if isinstance(rival, Outside) and rival.name in ("uint", "ulong") else None
        return None if rival_fit == Fit.MAYBE else 0


def _is_async(function: Entity) -> bool:
    result = function.file.expressions[function.scope.result]
    return isinstance(result, ir.Builtin) and result.name == "Task"


def _must_return(function: Entity) -> bool:
    """Whether a lambda cannot be taken for one that returns nothing."""
    result = function.file.expressions[function.scope.result]
    if isinstance(result, ir.Builtin) and result.name == "Task":
        result = function.file.expressions[result.arguments[0]]
    return isinstance(result, ir.Union)
