"""C and C++: from the declarations of a name to the definitions that one use of it means."""

from collections.abc import Collection
from functools import cached_property

from codewell.graph import ir
from codewell.graph.files import File, Symbol
from codewell.graph.ir import Kind, Step
from codewell.graph.resolve import calls
from codewell.graph.resolve.rules import Rules, by_word, methods_of
from codewell.graph.resolve.values import (
    OPAQUE,
    Bound,
    Entity,
    Outside,
    Package,
    Slot,
    Value,
    either,
    parts_of,
)
from codewell.languages.c import marks, overloads
from codewell.languages.c.includes import included, is_header
from codewell.languages.c.linker import (
    Linker,
    Place,
    built_with,
    definition_of,
    has,
    namespace_of,
    place_of,
    preferring,
)
from codewell.languages.c.macros import Macros
from codewell.languages.c.names import Names, namespace

_NESTED_TYPES = ("iterator", "value_type", "reference")  # of a container
_OPERATORS = {Step.ENTER: ("operator->", "operator*"), Step.INDEX: ("operator[]",), Step.ELEMENT: ("begin",)}


class CRules(Rules):
    locates = (ir.Name, ir.Member)
    constructor, call_operator = marks.CONSTRUCTOR, "operator()"
    overloads = True
    packages_span_repositories = False
    shapes = by_word(
        list="vector deque list forward_list array span set multiset unordered_set queue stack priority_queue"
        " initializer_list",
        map="map multimap unordered_map flat_hash_map",
        tuple="pair tuple",
        option="unique_ptr shared_ptr weak_ptr auto_ptr scoped_ptr intrusive_ptr optional",
        transparent="atomic reference_wrapper",
    )
    methods = (
        methods_of("", same="move forward ref cref")
        | methods_of("list", element="at front back top emplace_back")
        | methods_of("list", option="begin end cbegin cend rbegin rend find lower_bound upper_bound data")
        | methods_of("map", element="at", pairs="begin end cbegin cend rbegin find lower_bound upper_bound")
        | methods_of("option", same="get release lock", element="value value_or")
    )

    @cached_property
    def _linker(self) -> Linker:
        return Linker(self.files)

    @cached_property
    def _names(self) -> Names:
        return Names(self.resolver, self._linker)

    @cached_property
    def _macros(self) -> Macros:
        return Macros(self._linker)

    # Names

    def module(self, file: File, site: ir.Import) -> Value:
        if site.name == marks.GLOBAL_NAMESPACE:
            return namespace("", file)
        if site.name.startswith(marks.NESTED_CLASS):
            return either(self._written_outside(Entity(file, site.scope), site.name.partition(" ")[2]))
        if paths := included(self.files, file.path, site.name):
            return either(Entity(header, 0) for header in self.files.load(paths))
        return None if site.name.startswith('"') else Outside(site.name)

    def package_member(self, package: Package, name: str, space: int) -> Value:
        file = self.files[package.name]
        found = self._names.visible(file, package.place, name, space)
        return found or self._names.unseen(file, package.place, name, space) or self._unknown(name)

    def _unknown(self, name: str) -> Value:
        return None if name not in self.shapes and self.files.reader.files_defining(name) else Outside(name)

    def locate(self, file: File, index: int, bound: Bound) -> Value:
        site = file.expressions[index]
        assert isinstance(site, ir.Name | ir.Member)
        call = file.calls.get(index) if site.role == ir.CALL else None
        if isinstance(site, ir.Name):
            found = self._names.unqualified(file, site, bound, call)
        else:
            found = self._member(file, site, bound)
        slots = [part for part in parts_of(found) if isinstance(part, Slot)]
        if site.space & marks.BUILT:
            found, slots = OPAQUE, [slot for slot in slots if definition_of(slot).kind in ("class", "struct")]
        if not slots or (site.role == ir.SILENT and site.space & ir.VALUE):
            return found  # `using Base::save` brings every overload as it was declared
        place = Place(file, file.line_at(site.at))
        slots = built_with(slots, place) or slots
        if isinstance(site, ir.Name) and self._macros.replace_library(slots, place, site):
            return None
        if not (slots := self._macros.applied(slots, place, site)):
            return Outside(site.name)
        slots = preferring(slots, lambda slot: not slot.binding.space & marks.TAG)
        if call and len(slots) > 1 and not _is_c(file):
            slots = self._overloads_for(slots, file, call, bound)
        definitions = [one for slot in slots for one in self._definitions(slot, file)]
        return either(built_with(definitions, place) or definitions)

    def _member(self, file: File, site: ir.Member, bound: Bound) -> Value:
        owner = self.resolver.evaluate(file, site.of, bound)
        if isinstance(owner, Package) and owner.place == "std":
            return Outside(site.name)  # a repository opens it only to specialise a template
        if isinstance(owner, Outside) and owner.name in ("list", "map") and site.name.endswith(_NESTED_TYPES):
            held = Outside("tuple", owner.arguments) if owner.name == "map" else owner.argument(0)
            return Outside(marks.POINTER, (held,)) if site.name.endswith("iterator") else held
        return self.resolver.member(owner, site.name, site.space & ~marks.BUILT)

    def _overloads_for(self, slots: list[Slot], file: File, call: ir.Call, bound: Bound) -> list[Slot]:
        functions = [slot for slot in slots if overloads.function_of(slot)]
        if len(functions) < 2:
            return slots
        arguments = [self.resolver.evaluate(file, index, bound) for index in call.arguments]
        return overloads.chosen(self.resolver, functions, arguments) + [
            s for s in slots if s not in functions
        ]

    # From declarations to definitions

    def _definitions(self, slot: Slot, user: File) -> list[Slot]:
        """A declaration that nothing here defines stands for itself."""
        if not has(slot, marks.DECLARED_ONLY) or slot.binding.definition not in slot.file.declarations:
            return [slot]
        found = self._linker.linked(slot, self._namesakes(slot), user)
        if not found and not self.definitions(Symbol(slot.file, slot.binding.definition)):
            return [slot]
        return [Slot(one.file, one.binding, slot.bound) for one in found]

    def _namesakes(self, declaration: Slot) -> list[Slot]:
        bare = Slot(declaration.file, declaration.binding)
        return self.resolver.remembered(("defining", bare), self._defining, bare) or []

    def _defining(self, declaration: Slot) -> list[Slot]:
        file, name = declaration.file, definition_of(declaration).name
        holder = Entity(file, file.declarations[declaration.binding.definition][0])
        if holder.scope.kind == Kind.CLASS:
            key = next(key for key, bindings in holder.scope.names.items() if declaration.binding in bindings)
            found = self._written_outside(holder, key)
        else:
            place = namespace_of(file, holder.number)
            found = self._linker.anywhere(place, name) + self._qualified_in(place, name)
        found = [
            slot
            for slot in found
            if not has(slot, marks.DECLARED_ONLY | marks.IS_MACRO) and not slot.binding.space & ir.TYPE
        ]
        plain = [slot for slot in found if _is_c(slot.file)]  # C has no overloads
        return plain + overloads.with_signature(
            self.resolver, declaration, [s for s in found if s not in plain]
        )

    def _qualified_in(self, place: str, name: str) -> list[Slot]:
        """As in `void shop::open() {}`."""
        blocks = (
            self._blocks(self.files.reader.files_defining(name), place.rpartition(".")[2]) if place else []
        )
        return [
            Slot(block.file, binding)
            for block in blocks
            for binding in block.scope.names.get(name, ())
            if isinstance(owner := self.resolver.evaluate(block.file, block.scope.result), Package)
            if owner.place == place
        ]

    def _written_outside(self, owner: Entity, name: str) -> list[Slot]:
        inside = [Slot(owner.file, one) for one in owner.scope.names[name] if one.space & marks.TAG]
        if completed := [slot for slot in inside if not slot.binding.is_alias]:
            return completed
        blocks = self.extensions(owner)
        return [Slot(block.file, binding) for block in blocks for binding in block.scope.names.get(name, ())]

    def extensions(self, entity: Entity) -> list[Entity]:
        if entity.scope.kind != Kind.CLASS or entity.scope.definition < 0:
            return []
        bare = Entity(entity.file, entity.number)
        return self.resolver.remembered(("outside", bare), self._extensions, bare) or []

    def _extensions(self, entity: Entity) -> list[Entity]:
        """The definitions of its members that are written outside it."""
        reader = self.files.reader
        name = entity.file.definitions[entity.scope.definition].name.partition("<")[0]
        wanted = {
            name if key == marks.CONSTRUCTOR else key
            for key, bindings in entity.scope.names.items()
            if any(binding.modifiers & marks.DECLARED_ONLY for binding in bindings)
        }
        if not wanted:
            return []
        paths = {path for key in wanted for path in reader.files_defining(key)}
        if not is_header(entity.file.path):
            paths &= {entity.file.path}
        found = []
        for block in self._blocks(paths.intersection(reader.files_mentioning(name)), name):
            owners = parts_of(self.resolver.evaluate(block.file, block.scope.result))
            if any(isinstance(one, Entity) and Entity(one.file, one.number) == entity for one in owners):
                found.append(block)
        return found

    def _blocks(self, paths: Collection[str], owner: str) -> list[Entity]:
        """What these files define after `owner::`."""
        found = []
        for file in self.files.load(
            sorted(path for path in paths if self.files.languages[path] in ("c", "cpp"))
        ):
            for number, scope in enumerate(file.scopes):
                written = file.expressions[scope.result] if scope.kind == Kind.EXTENSION else None
                site = file.expressions[written.type] if isinstance(written, ir.Instance) else None
                if scope.names and isinstance(site, ir.Site) and site.name == owner:
                    found.append(Entity(file, number))
        return found

    def definitions(self, symbol: Symbol) -> list[Symbol]:
        """A prototype's uses are its definitions', and a stub's are those of what it stands in for."""
        slot = _slot_of(symbol)
        if slot is None or not has(slot, marks.DECLARED_ONLY | marks.IS_STUB):
            return []
        if has(slot, marks.IS_STUB):
            twins = (Slot(slot.file, one) for one in slot.file.scopes[0].names[symbol.definition.name])
            found = [
                one
                for twin in twins
                if not has(twin, marks.IS_STUB)
                for one in self._definitions(twin, slot.file)
            ]
        else:
            namesakes = built_with(self._namesakes(slot), place_of(slot))
            found = [one for one in namesakes if one.file is slot.file or not has(one, marks.INTERNAL)]
        others = (Symbol(one.file, one.binding.definition) for one in found if one.binding.definition >= 0)
        return [other for other in dict.fromkeys(others) if other != symbol]

    # Calls and classes

    def constructors_called(self, file: File, call: ir.Call) -> list[Value] | None:
        built = self.resolver.evaluate(file, call.callee)
        found = parts_of(self.resolver.member(built, marks.CONSTRUCTOR))
        slots = self._overloads_for([slot for slot in found if isinstance(slot, Slot)], file, call, ())
        return [one for slot in slots for one in self._definitions(slot, file)]

    def foreign_result(self, callee: Outside, constructs: bool) -> Value:
        if callee.name == "c_str":
            return Outside(marks.POINTER, (Outside("char"),))
        return Outside("string") if callee.name in ("string", "to_string") else None

    def derived(self, file: File, value: Entity, step: Step) -> Value:
        methods = (self.resolver.member(value, name) for name in _OPERATORS.get(step, ()))
        for name, found in zip(_OPERATORS.get(step, ()), methods, strict=True):
            function = parts_of(self.resolver.force(found))[0]
            if isinstance(function, Entity):
                result = self.resolver.evaluate(function.file, function.scope.result, function.bound)
                if name in ("operator*", "operator[]"):
                    return result or OPAQUE
                if isinstance(result, Entity) and result != value:
                    return self.resolver.remembered(("->", result), self.derived, file, result, Step.ENTER)
                return calls.element(result) or OPAQUE
        return None

    def overrides(self, member: Symbol, base: Symbol) -> bool:
        """Between the symbols that calls lead to, and only where the method is virtual."""
        slots = _slot_of(member), _slot_of(base)
        if not slots[0] or not slots[1] or self.definitions(member) or self.definitions(base):
            return False
        owner: Value = Entity(member.file, member.file.declarations[member.number][0], is_instance=True)
        if isinstance(owner, Entity) and owner.scope.kind == Kind.EXTENSION:
            owner = self.resolver.evaluate(member.file, owner.scope.result)
        is_virtual = isinstance(owner, Entity) and any(
            binding.modifiers & marks.VIRTUAL
            for ancestor in self.resolver.ancestors(owner)
            if isinstance(ancestor, Entity)
            for binding in ancestor.scope.names.get(member.definition.name, ())
        )
        return is_virtual and bool(overloads.with_signature(self.resolver, slots[0], [slots[1]]))

    def is_called_implicitly(self, name: str) -> bool:
        return name == "main" or name.startswith(("~", "operator"))

    def may_import(self, site: ir.Site, file: File) -> bool:
        return isinstance(site, ir.Import) and site.name[:-1].endswith(file.path.rpartition("/")[2])


def _is_c(file: File) -> bool:
    return file.language.name == "c" and not is_header(file.path)


def _slot_of(symbol: Symbol) -> Slot | None:
    declared = symbol.file.declarations.get(symbol.number) if symbol.number >= 0 else None
    return Slot(symbol.file, declared[1]) if declared else None
