"""The members that Lombok's annotations add. An accessor's definition is its field."""

import re
from typing import NamedTuple

from codewell.graph import ir
from codewell.graph.ir import METHOD, TYPE, UNKNOWN, Binding, Body, Kind
from codewell.languages.jvm.extractor import JvmExtractor
from codewell.languages.jvm.marks import CONSTRUCTOR, STATIC

_BUILDER = "<builder>"
_PLURALS = (
    ("ies", "y"),
    ("sses", "ss"),
    ("uses", "us"),
    ("xes", "x"),
    ("ches", "ch"),
    ("shes", "sh"),
    ("s", ""),
)

Annotations = dict[str, str]  # by name, the text of their arguments


class Field(NamedTuple):
    name: str
    binding: Binding
    annotations: Annotations
    is_boolean: bool
    is_final: bool
    is_initialised: bool


def add_members(extractor: JvmExtractor, name: str, annotations: Annotations, fields: list[Field]) -> None:
    """To the class whose scope is open."""
    members = _Members(extractor, annotations)
    for field in fields:
        members.add_accessors(field)
    own = [field for field in fields if not field.binding.modifiers & STATIC]
    members.add_constructors(own)
    if "Builder" in annotations or "SuperBuilder" in annotations:
        members.add_builder(name, own)


class _Members:
    def __init__(self, extractor: JvmExtractor, annotations: Annotations) -> None:
        self._extractor, self._annotations = extractor, annotations
        self._class = extractor.scopes[extractor.scope]

    def add_accessors(self, field: Field) -> None:
        style = self._annotations.get("Accessors", "") + field.annotations.get("Accessors", "")
        is_fluent, type_, own = _option(style, "fluent") == "true", field.binding.value, self._class.result
        name = _without_prefix(field.name, re.findall(r'"(\w*)"', style))
        has_is = field.is_boolean and re.match("is[A-Z]", name)
        capital = name[2:] if has_is else name[:1].upper() + name[1:]
        if self._wants(field, "Getter", "Data", "Value"):
            getter = name if is_fluent else ("is" if field.is_boolean else "get") + capital
            self._add(getter, (), type_, field.binding)
        if self._wants(field, "Setter", "Data") and not field.is_final:
            chains = (_option(style, "chain") or str(is_fluent).lower()) == "true"
            self._add(
                name if is_fluent else f"set{capital}", (type_,), own if chains else ir.NULL, field.binding
            )
        if self._wants(field, "With", "Wither"):
            self._add(f"with{capital}", (type_,), own, field.binding)

    def _wants(self, field: Field, *names: str) -> bool:
        inherited = {} if field.binding.modifiers & STATIC else self._annotations
        given = [field.annotations.get(name) for name in names if name != "Value"]  # that one is Spring's
        given += [inherited.get(name) for name in names]
        arguments = next((text for text in given if text is not None), None)
        return arguments is not None and "NONE" not in arguments

    def add_constructors(self, fields: list[Field]) -> None:
        unset = [field for field in fields if not (field.is_final and field.is_initialised)]
        required = [f for f in fields if (f.is_final or "NonNull" in f.annotations) and not f.is_initialised]
        kinds = {"NoArgsConstructor": [], "AllArgsConstructor": unset, "RequiredArgsConstructor": required}
        if kinds.keys().isdisjoint(self._annotations) and CONSTRUCTOR not in self._class.names:
            kinds = {"Data": required, "Value": [field for field in fields if not field.is_initialised]}
        for kind in sorted(kinds.keys() & self._annotations.keys()):
            arguments, types = self._annotations[kind], tuple(field.binding.value for field in kinds[kind])
            self._extractor.bind_as(
                CONSTRUCTOR, Binding(self._extractor.implied_function(types, UNKNOWN), METHOD)
            )
            if factory := _option(arguments, "staticName") or _option(arguments, "staticConstructor"):
                self._add(factory, types, self._class.result, self._static_part_of_class())

    def add_builder(self, class_name: str, fields: list[Field]) -> None:
        extractor, outer = self._extractor, self._extractor.scope
        options = self._annotations.get("Builder") or self._annotations.get("SuperBuilder", "")
        builder = self._open_builder(_option(options, "builderClassName") or f"{class_name}Builder")
        itself = extractor.add(ir.Receiver(extractor.scope))
        if "SuperBuilder" in self._annotations and self._class.bases:
            builder.bases += (extractor.silent_member(self._class.bases[0], _BUILDER),)
        prefix = _option(options, "setterPrefix")
        for field in fields:
            for name, parameters in _builder_methods(field):
                self._add(
                    prefix + name[:1].upper() + name[1:] if prefix else name,
                    parameters,
                    itself,
                    field.binding,
                )
            if "Singular" in field.annotations:
                self._add(f"clear{field.name[:1].upper()}{field.name[1:]}", (), itself, field.binding)
        self._add(
            _option(options, "buildMethodName") or "build",
            (),
            self._class.result,
            self._static_part_of_class(),
        )
        extractor.scope = outer
        extractor.bind_as(_BUILDER, Binding(builder.result))
        self._add(
            _option(options, "builderMethodName") or "builder",
            (),
            builder.result,
            Binding(UNKNOWN, modifiers=STATIC),
        )
        if _option(options, "toBuilder") == "true":
            self._add("toBuilder", (), builder.result, Binding(UNKNOWN))

    def _open_builder(self, name: str) -> ir.Scope:
        """Lombok fills in a builder that is partly written."""
        extractor = self._extractor
        for binding in self._class.names.get(name, ()):
            if isinstance(body := extractor.expressions[binding.value], Body):
                extractor.scope = body.scope
                return extractor.scopes[body.scope]
        outer, builder = extractor.scope, extractor.open_class(Kind.CLASS, None, ())
        extractor.bind_as(name, Binding(extractor.add(Body(extractor.scope)), TYPE), outer)
        return builder

    def _static_part_of_class(self) -> Binding:
        return Binding(UNKNOWN, definition=self._class.definition, modifiers=STATIC)

    def _add(self, name: str, parameters: tuple[int, ...], result: int, source: Binding) -> None:
        """Unless the class has a method of that name and number of parameters."""
        extractor = self._extractor
        for binding in extractor.scopes[extractor.scope].names.get(name, ()):
            body = extractor.expressions[binding.value]
            if isinstance(body, Body) and len(extractor.scopes[body.scope].parameters) == len(parameters):
                return
        function = extractor.implied_function(parameters, result)
        binding = Binding(function, METHOD, definition=source.definition, modifiers=source.modifiers & STATIC)
        extractor.bind_as(name, binding)


def _builder_methods(field: Field) -> list[tuple[str, tuple[int, ...]]]:
    methods: list[tuple[str, tuple[int, ...]]] = [(field.name, (UNKNOWN,))]
    if (arguments := field.annotations.get("Singular")) is not None:
        guesses = (field.name.removesuffix(many) + one for many, one in _PLURALS if field.name.endswith(many))
        if singular := next(iter(re.findall(r'"(\w+)"', arguments)), None) or next(guesses, None):
            methods += [(singular, (UNKNOWN,)), (singular, (UNKNOWN, UNKNOWN))]  # a map's takes two
    return methods


def _option(arguments: str, name: str) -> str:
    found = re.search(rf'\b{name}\s*=\s*"?(\w*)', arguments)
    return found[1] if found else ""


def _without_prefix(name: str, prefixes: list[str]) -> str:
    for prefix in filter(name.startswith, prefixes):
        rest = name.removeprefix(prefix)
        if rest and (not prefix[-1:].isalpha() or not rest[0].islower()):
            return rest[0].lower() + rest[1:]
    return name
