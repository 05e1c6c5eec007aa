"""PHP's namespaces. The names of classes, functions and methods ignore letter case."""

import posixpath
import re
from functools import cached_property

from codewell.graph import ir
from codewell.graph.files import File, Symbol, join
from codewell.graph.ir import METHOD, TYPE, VALUE, Kind
from codewell.graph.resolve import calls, generics
from codewell.graph.resolve.rules import Rules, methods_of
from codewell.graph.resolve.values import (
    SELF,
    Bound,
    Either,
    Entity,
    Outside,
    Package,
    Slot,
    Value,
    both,
    either,
    parts_of,
    rebind,
)
from codewell.languages.namespaces import files_declaring, namespace_of, nearest_slots
from codewell.languages.php.annotations import RELATIVE_NAMES
from codewell.languages.php.extractor import CONSTRUCTOR, INVOKE, MAGIC, PRIVATE

# Given `Cart::class`, containers and test doubles give a cart.
_MAKERS = re.compile("app|resolve|make|makeWith|get|create(?:Partial)?Mock|createStub|mock|spy")
_SEPARATOR = re.compile(r"[.\\]")
_WITHOUT_METHODS = (*ir.PRIMITIVES, "list", "tuple")  # a call on one shows that we inferred too little


class PhpRules(Rules):
    locates = (ir.Name, ir.Member)
    constructor, call_operator = CONSTRUCTOR, INVOKE
    empty_bases = (
        *("object", "list", "Countable", "Stringable", "JsonSerializable", "Serializable"),
        *("ArrayAccess", "Iterator", "IteratorAggregate", "Traversable"),
    )
    methods = methods_of(
        "",
        same="array_filter array_merge array_reverse array_slice array_unique",
        values="array_values iterator_to_array",
        element="array_pop array_shift current end next reset array_find array_first array_last",
        class_of="get_class",
    )

    def locate(self, file: File, index: int, bound: Bound) -> Value:
        site = file.expressions[index]
        if isinstance(site, ir.Name):
            return self.resolver.locate(file, index) if bound else self._name(file, site)
        assert isinstance(site, ir.Member)
        owner = self.resolver.evaluate(file, site.of, bound)
        if isinstance(owner, Package):
            return self._in_namespace(owner.place, site.name, site.space, file)
        if site.space == TYPE:  # `new self`
            return _declaration(owner)
        return self._member(owner, site.name, site.space)

    # Namespaces

    def _name(self, file: File, site: ir.Name) -> Value:
        module = file.scopes[site.scope]
        alias = self._as_declared(file, site.scope, site.name, site.space)
        for binding in module.names.get(alias or "", ()):
            if binding.is_alias and binding.space == site.space:
                return self.resolver.locate(file, binding.value)
        found = self._in_namespace(namespace_of(file, module), site.name, site.space, file)
        if isinstance(found, Outside) and site.space != TYPE:
            return self._in_namespace("", site.name, site.space, file)  # functions and constants fall back
        return found

    def _in_namespace(self, namespace: str, name: str, space: int, user: File) -> Value:
        found = self.resolver.member(Package("php", namespace), name, space)
        slots = [part for part in parts_of(found) if isinstance(part, Slot)]
        if slots:
            return either(nearest_slots(slots, user))
        is_missing = space == TYPE and isinstance(found, Outside) and self._is_ours(namespace)
        return None if is_missing else found

    def _is_ours(self, namespace: str) -> bool:
        """Whether a folder of PHP files is named after it. One word, such as `Monolog`, may be by chance."""
        return "/" in (ending := _SEPARATOR.sub("/", namespace.lower())) and ending in self._folder_endings

    @cached_property
    def _folder_endings(self) -> set[str]:
        paths = (path for path, language in self.files.languages.items() if language == "php")
        folders = {tuple(path.lower().split("/")[:-1]) for path in paths}
        return {"/".join(folder[start:]) for folder in folders for start in range(len(folder))}

    def package_member(self, package: Package, name: str, space: int) -> Value:
        declared = (
            self.resolver.remembered(("PHP declarations", name, space), self._declared, name, space) or {}
        )
        return both(declared.get(package.place.lower(), ())) or Outside(name, (), package.place, name)

    def _declared(self, name: str, space: int) -> dict[str, list[Slot]]:
        """By folded namespace."""
        found: dict[str, list[Slot]] = {}
        for file in files_declaring(self.files, "php", name):
            for number, module in enumerate(file.scopes):
                if module.kind != Kind.MODULE:
                    continue
                for binding in module.names.get(self._as_declared(file, number, name, space) or "", ()):
                    if binding.space == space and not binding.is_alias:
                        found.setdefault(namespace_of(file, module).lower(), []).append(Slot(file, binding))
        return found

    def _as_declared(self, file: File, number: int, name: str, space: int) -> str | None:
        """How a scope spells a name, if it has it."""
        if space == VALUE:
            return name if name in file.scopes[number].names else None
        folded = self.resolver.remembered(("PHP names", file, number), _folded, file.scopes[number]) or {}
        return folded.get((name.lower(), space))

    def module(self, file: File, site: ir.Import) -> Value:
        if site.role == ir.SILENT:
            return Package("php", site.name)
        beside = posixpath.normpath(join(file.folder, site.name))
        named = self.files.by_file_name.get(posixpath.basename(beside), ())
        ending = [path for path in named if f"/{path}".endswith(f"/{site.name}")]
        if paths := [beside] if beside in self.files else ending:
            return either(Entity(found, 0) for found in self.files.load(paths))
        return None if site.name.startswith(".") and "vendor/" not in site.name else Outside(site.name)

    # Members

    def _classes(self, owner: Value) -> list[Entity]:
        """Those that a value takes members from, in order."""
        instances = (
            Entity(part.file, part.number, part.bound, is_instance=True)
            for part in parts_of(owner)
            if isinstance(part, Entity) and part.scope.kind != Kind.FUNCTION
        )
        return [
            above
            for each in instances
            for above in self.resolver.ancestors(each)
            if isinstance(above, Entity)
        ]

    def _member(self, owner: Value, name: str, space: int) -> Value:
        if isinstance(owner, Outside) and owner.name == "class":
            owner = owner.argument(0)
        owner = self._widest(owner)
        classes = self._classes(owner)
        spellings = (self._as_declared(each.file, each.number, name, space) for each in classes)
        if spelling := next(filter(None, spellings), None):
            return self.resolver.member(owner, spelling, space)
        if self._documented(classes, name, owner):
            return None  # `__call` passes it on, to we know not where
        mixins = self._documented(classes, "", owner)
        forwarded = (self.resolver.member(self.resolver.force(mixin), name, space) for mixin in mixins)
        found = next((each for each in forwarded if isinstance(each, Slot)), None)
        return found or self._foreign(owner, name, space)

    def _widest(self, owner: Value) -> Value:
        """Of a choice between a type and its heirs, that type."""
        if not isinstance(owner, Either):
            return owner
        options = [part for part in owner.parts if isinstance(part, Entity)]
        lines = [{(above.file, above.number) for above in self._classes(option)} for option in options]
        widest = (each for each in options if all((each.file, each.number) in line for line in lines))
        return next(widest, owner) if len(options) > 1 else owner

    def _foreign(self, owner: Value, name: str, space: int) -> Value:
        """A library's member, unless a type is ours, and so may have heirs that declare it."""
        found = [self.resolver.member(part, name, space) for part in parts_of(owner)]
        is_scalar = all(
            isinstance(part, Outside) and part.name in _WITHOUT_METHODS for part in parts_of(owner)
        )
        return None if None in found or is_scalar else either(found)

    def _documented(self, classes: list[Entity], method: str, receiver: Value) -> list[Slot]:
        """What a `@method` gives; or, without a name, the `@mixin`s."""
        instance = generics.instance(self.resolver, receiver, (), classes[0].file, ()) if classes else None
        return [
            Slot(each.file, binding, rebind(each.bound, {SELF: instance}))
            for each in classes
            for binding in each.scope.names.get(MAGIC + method.lower(), ())
        ]

    def call_result(self, file: File, call: ir.Call, bound: Bound) -> Value:
        site = file.expressions[call.callee]
        if not isinstance(site, ir.Name | ir.Member):
            return None
        if _MAKERS.fullmatch(site.name) and call.arguments and _is_class_name(file, call.arguments[0]):
            made = self.resolver.evaluate(file, call.arguments[0], bound)
            return generics.instance(self.resolver, made, (), file, ())
        owner = self.resolver.evaluate(file, site.of, bound) if isinstance(site, ir.Member) else None
        classes = self._classes(owner)
        if documented := self._documented(classes, site.name, owner):
            return self.resolver.force(documented[0])
        if classes and site.name in ("from", "tryFrom", "cases") and _kind(classes[0]) == "enum":
            return Outside("list", (classes[0],)) if site.name == "cases" else classes[0]
        # A method without a type of its own has that of the method that it overrides.
        inherited = (
            self.resolver.force(Slot(each.file, binding, rebind(each.bound, {SELF: classes[0]})))
            for each in classes[1:]
            for binding in each.scope.names.get(site.name, ())
            if binding.space == METHOD
        )
        results = (calls.result(self.resolver, method, file, call, bound) for method in inherited)
        return next(filter(None, results), None)

    def derived(self, file: File, value: Entity, step: ir.Step) -> Value:
        def call(name: str) -> Value:
            method = self.resolver.force(self.resolver.member(value, name, METHOD))
            if not isinstance(method, Entity):
                return None
            return calls.result(self.resolver, method, file, calls.NO_ARGUMENTS, ())

        if step == ir.Step.ELEMENT:
            return calls.element(next(iter(parts_of(call("getIterator"))))) or call("current")
        return call("offsetGet") if step == ir.Step.INDEX else None

    # Users

    def spellings(self, file: File, name: str) -> list[str]:
        folded = name.lower()
        return [other for other in file.sites_named if other.lower() == folded or other in RELATIVE_NAMES]

    def other_names(self, symbol: Symbol) -> set[str]:
        """What the classes that use a trait rename its method to."""
        if symbol.definition.kind != "method":
            return set()
        holder = symbol.parent.definition
        paths = self.files.reader.files_mentioning(holder.name) if holder.kind == "trait" else ()
        users = self.files.load(path for path in paths if self.files.languages[path] == "php")
        return {
            renaming.name for file in users for renaming in file.renamings.get(symbol.definition.name, ())
        }

    def overrides(self, member: Symbol, base: Symbol) -> bool:
        return not base.file.declarations[base.number][1].modifiers & PRIVATE

    def needs_its_class(self, member: Symbol) -> bool:
        """An instance reaches static methods too, but a class that has no others has no use for instances."""
        if member.definition.kind != "method" or member.parent.definition.kind != "class":
            return False
        methods = (each for each in member.file.definitions if each.parent == member.definition.parent)
        return all("static " in each.signature.partition("(")[0] for each in methods if each.kind == "method")

    def is_called_implicitly(self, name: str) -> bool:
        return name.startswith(("__", "offset")) or name in ("getIterator", "jsonSerialize", "count")

    def may_import(self, site: ir.Site, file: File) -> bool:
        return isinstance(site, ir.Import)


def _folded(scope: ir.Scope) -> dict[tuple[str, int], str]:
    return {(name.lower(), each.space): name for name, bindings in scope.names.items() for each in bindings}


def _kind(entity: Entity) -> str:
    return Symbol(entity.file, entity.scope.definition).definition.kind


def _declaration(owner: Value) -> Value:
    """Of a class. In a trait, `new self` builds whatever uses that."""
    if not isinstance(owner, Entity) or _kind(owner) != "class":
        return Outside("self")
    return Slot(owner.file, owner.file.declarations[owner.scope.definition][1])


def _is_class_name(file: File, index: int) -> bool:
    expression = file.expressions[index]
    return isinstance(expression, ir.Derived) and expression.step == ir.Step.CLASS
