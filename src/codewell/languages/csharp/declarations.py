"""Where a repository declares C#'s types and extension methods."""

from collections.abc import Iterator

from codewell.graph import ir
from codewell.graph.files import File
from codewell.graph.ir import Kind
from codewell.graph.resolve.rules import Evaluator
from codewell.graph.resolve.values import Entity, Slot
from codewell.languages.csharp import marks
from codewell.languages.csharp.projects import Projects
from codewell.languages.namespaces import files_declaring, module_around, namespace_of

TYPES = (Kind.CLASS, Kind.INTERFACE)


def body_of(slot: Slot) -> Entity | None:
    """The type or the function that a name declares."""
    expression = slot.file.expressions[slot.binding.value]
    return Entity(slot.file, expression.scope, slot.bound) if isinstance(expression, ir.Body) else None


def slot_of(entity: Entity) -> Slot | None:
    number = entity.scope.definition
    declaration = entity.file.declarations.get(number) if number >= 0 else None
    return Slot(entity.file, declaration[1]) if declaration else None


def name_of(entity: Entity) -> str:
    number = entity.scope.definition
    return entity.file.definitions[number].name if number >= 0 else ""


def is_extension_property(entity: Entity) -> bool:
    number = entity.scope.definition
    return number >= 0 and entity.file.definitions[number].kind == "field"


def arity(slot: Slot) -> int:
    declared = body_of(slot)
    return len(declared.scope.type_parameters) if declared else 0


def types_around(file: File, number: int) -> Iterator[Entity]:
    """From the innermost, counting the scope itself."""
    while number >= 0:
        if file.scopes[number].kind in TYPES:
            yield Entity(file, number, is_instance=True)
        number = file.scopes[number].parent


def parts_of_type(resolver: Evaluator, entity: Entity) -> list[Entity]:
    """All declarations of a partial type. The main one, in the file of its name, comes first."""

    def prominence(part: Entity) -> tuple[bool, int, str, int]:
        path = part.file.path
        return not f"/{path}".endswith(f"/{name_of(part)}.cs"), len(path), path, part.number

    others = resolver.rules_of(entity.file).extensions(entity)
    return sorted([entity, *others], key=prominence) if others else [entity]


def main_slot(resolver: Evaluator, slot: Slot) -> Slot:
    """A partial type's main part; anything else stays as it is."""
    is_partial_type = slot.binding.space == ir.TYPE and slot.binding.modifiers & marks.PARTIAL
    part = body_of(slot) if is_partial_type else None
    main = slot_of(parts_of_type(resolver, part)[0]) if part else None
    return Slot(main.file, main.binding, slot.bound) if main else slot


def _full_name(entity: Entity) -> tuple[str, list[tuple[str, int]]]:
    nesting = [
        (name_of(each), len(each.scope.type_parameters)) for each in types_around(entity.file, entity.number)
    ]
    return namespace_of(entity.file, module_around(entity.file, entity.scope)), nesting


class Declarations:
    def __init__(self, resolver: Evaluator) -> None:
        self._resolver = resolver
        self.projects = Projects(resolver.files)

    def in_namespace(self, namespace: str, name: str, space: int) -> list[Slot]:
        """The types of that arity; or, in another space, the extension members of the namespace's classes."""
        named = self._resolver.remembered(("C# declarations", name), self._named, name) or {}
        slots = [slot for slot in named.get(namespace, ()) if slot.binding.space & space]
        return [slot for slot in slots if not space & ir.TYPE or arity(slot) == space >> marks.ARITY_SHIFT]

    def _named(self, name: str) -> dict[str, list[Slot]]:
        found: dict[str, list[Slot]] = {}
        for file in files_declaring(self._resolver.files, "csharp", name):
            for scope in file.scopes:
                for binding in scope.names.get(name, ()):
                    is_type = scope.kind == Kind.MODULE and binding.space == ir.TYPE
                    if is_type or binding.modifiers & marks.EXTENSION:
                        namespace = namespace_of(file, module_around(file, scope))
                        found.setdefault(namespace, []).append(Slot(file, binding))
        return found

    def other_parts(self, entity: Entity) -> list[Entity]:
        plain, slot = Entity(entity.file, entity.number), slot_of(entity)
        if not slot or not slot.binding.modifiers & marks.PARTIAL:
            return []
        others = self._resolver.remembered(("C# parts", plain), self._other_parts, plain) or []
        return [Entity(part.file, part.number, entity.bound, entity.is_instance) for part in others]

    def _other_parts(self, entity: Entity) -> list[Entity]:
        name, full_name, project = name_of(entity), _full_name(entity), self.projects.of(entity.file.path)
        found = []
        for file in files_declaring(self._resolver.files, "csharp", name):
            # A file outside any project may be linked into several.
            is_beside = "" in (project, self.projects.of(file.path)) or self.projects.of(file.path) == project
            for symbol in file.named.get(name, ()) if is_beside else ():
                _, binding = file.declarations.get(symbol.number, (0, None))
                part = body_of(Slot(file, binding)) if binding and binding.modifiers & marks.PARTIAL else None
                if part and part != entity and part.scope.kind in TYPES and _full_name(part) == full_name:
                    found.append(part)
        return found
