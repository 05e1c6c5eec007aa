"""How Rust's paths, macros and method calls find what they name."""

import re
from functools import cached_property

from codewell.graph import ir
from codewell.graph.files import File
from codewell.graph.ir import Step
from codewell.graph.resolve import calls, generics
from codewell.graph.resolve.rules import Rules
from codewell.graph.resolve.values import (
    Bound,
    Either,
    Entity,
    Hole,
    Outside,
    Package,
    Slot,
    Value,
    either,
    parts_of,
)
from codewell.languages.rust import library
from codewell.languages.rust.crates import CargoPackage
from codewell.languages.rust.impls import Impls
from codewell.languages.rust.modules import CRATE_ROOTS, MACRO_USE, Modules, around, bindings_of

_NOT_CRATES = re.compile(r"[iuf](?:\d+|size)|str|char|bool")


class RustRules(Rules):
    sees_outer_modules = packages_span_repositories = False
    declares_modules = extends_foreign_types = overrides_by_block = True
    shapes, methods = library.SHAPES, library.METHODS

    @cached_property
    def modules(self) -> Modules:
        return Modules(self.files)

    @cached_property
    def _impls(self) -> Impls:
        return Impls(self.resolver)

    # Paths

    def module(self, file: File, site: ir.Import) -> Value:
        word, _, rest = site.name.partition(" ")
        if word in ("mod", "path"):
            return self.modules.declared(file, site)
        if word == "either":
            return Package("rust", rest, file.path)
        if word.startswith("::"):
            return self.global_name(file, word[2:], ir.TYPE)
        if word == "self":
            return around(file, site.scope)
        lineage = self.modules.lineage(around(file, site.scope))
        steps = -1 if word == "crate" else word.count("super")
        return lineage[steps] if steps < len(lineage) else None

    def package_member(self, package: Package, name: str, space: int) -> Value:
        """Of wildcard imports that are under `cfg`, any may be the one."""
        file, resolver = self.files[package.name], self.resolver
        modules = (resolver.evaluate(file, int(index)) for index in package.place.split())
        found = [resolver.member(module, name, space) for module in modules]
        return either(one for one in found if not isinstance(one, Outside))

    def provided(self, folder: str, package: str) -> Value:
        provider = self.modules.crates.packages.get(folder)
        return self.modules.at(provider.library) if provider else None

    def global_name(self, file: File, name: str, space: int) -> Value:
        if space == ir.MACRO:
            return self._macro(file, name)
        if space & ir.TYPE and (crate := self._crate(file, name)):
            return crate
        if space & ir.MACRO and (macros := either(self.modules.macros(file, name))):
            return macros  # `pub(crate) use name;`
        is_crate = space & ir.TYPE and name.islower() and not _NOT_CRATES.fullmatch(name)
        return Outside(name, package=name if is_crate else "")

    def _crate(self, file: File, name: str) -> Value:
        found = self.modules.crates.named(name, file.path)
        if isinstance(found, CargoPackage):
            return self.modules.at(found.library)
        if found:
            return Outside(name, package=found)
        return self._by_library_name(file, name) if name.islower() else None

    def _by_library_name(self, file: File, name: str) -> Value:
        """Only another repository's own manifest says that its library is not named like its package."""
        own = self.modules.crates.package_of(file.path)
        for dependency in own.dependencies if own else ():
            root = self.resolver.provided("rust", dependency.package)
            if isinstance(root, Entity) and isinstance(rules := self.resolver.rules_of(root.file), RustRules):
                provider = rules.modules.crates.package_of(root.file.path)
                if provider and provider.library_name == name:
                    return root
        return None

    def _macro(self, file: File, name: str) -> Value:
        if found := either(self.modules.macros(file, name)):
            return found
        root = self.modules.lineage(Entity(file, 0))[-1]
        for binding in bindings_of(root):
            if binding.modifiers & MACRO_USE and binding.is_alias:
                crate = self.resolver.evaluate(root.file, binding.value)
                if isinstance(found := self.resolver.member(crate, name, ir.MACRO), Slot | Either):
                    return found
        return either(self.modules.exported_macros(root, name))

    def module_member(self, module: Entity, name: str, space: int) -> Value:
        if space & ir.MACRO and self.modules.parent(module) is None:
            return either(self.modules.exported_macros(module, name))
        return None

    # Methods

    def extensions(self, entity: Entity) -> list[Entity]:
        is_type = entity.scope.kind == ir.Kind.CLASS and entity.scope.definition >= 0
        return self._impls.of_type(entity) if is_type else []

    def member_meant(self, file: File, index: int, owner: Value, found: Value) -> Value:
        site = file.expressions[index]
        if not isinstance(site, ir.Member) or site.role != ir.CALL or not site.space & ir.METHOD:
            return found
        if isinstance(found, Either) and isinstance(owner, Entity) and index in file.calls:
            return self._by_argument(found, file, file.calls[index])
        if found is not None and not isinstance(found, Outside):
            return found
        owner = owner.limit if isinstance(owner, Hole) else owner
        is_adaptor = site.name in library.ADAPTORS
        if is_adaptor and isinstance(owner, Entity) and (item := self.derived(file, owner, Step.ELEMENT)):
            return self.resolver.member(Outside("list", (item,)), site.name)
        if isinstance(owner, Entity | Outside) and site.name not in library.OWN_METHODS:
            return self._impls.from_traits(file, owner, site.name) or found
        return found

    def _by_argument(self, found: Either, file: File, call: ir.Call) -> Value:
        """Of `From<A>` and `From<B>`, the one whose parameter has the argument's very type."""
        given = _erased(self.resolver.evaluate(file, call.arguments[-1])) if call.arguments else None
        wanted = {}
        for part in found.parts:
            function = self.resolver.force(part)
            if not isinstance(function, Entity) or not function.scope.parameters:
                return found
            wanted[part] = _erased(self.resolver.evaluate(function.file, function.scope.parameters[-1]))
        return either(part for part in wanted if given and wanted[part] == given) or found

    def derived(self, file: File, value: Entity, step: Step) -> Value:
        name = {Step.ELEMENT: "Item", Step.INDEX: "Output"}.get(step)
        return (
            either(self._impls.associated(block, name) for block in self.extensions(value)) if name else None
        )

    def call_result(self, file: File, call: ir.Call, bound: Bound) -> Value:
        """What the library gives where no table can say. A smart pointer is taken for what it holds."""
        method, resolver = file.expressions[call.callee], self.resolver
        if not isinstance(method, ir.Member):
            return None
        owner, name = resolver.evaluate(file, method.of, bound), method.name
        argument = call.arguments[-1] if call.arguments else ir.UNKNOWN
        if isinstance(owner, Outside) and self.shapes.get(owner.name) == "transparent" and argument:
            return resolver.evaluate(file, argument, bound)
        if isinstance(owner, Entity | Hole) and name in library.MAKERS:
            return generics.instance(resolver, owner, (), file, bound)
        if isinstance(called := resolver.evaluate(file, call.callee, bound), Outside) and called.arguments:
            owner = called.argument(0)
        if isinstance(owner, Outside) and (outcome := self._outcome(owner, name, file, argument, bound)):
            return outcome
        return owner if name in library.POINTER_METHODS else None

    def _outcome(self, owner: Outside, name: str, file: File, argument: int, bound: Bound) -> Value:
        resolver = self.resolver
        if owner.name not in ("list", "option"):
            return None
        if name == "zip":
            pair = calls.element(owner), calls.element(resolver.evaluate(file, argument, bound))
            return Outside(owner.name, (Outside("tuple", pair),))
        if shape := library.FLATTENING.get(name):
            function = resolver.evaluate(file, argument, bound)
            given = calls.result(resolver, function, file, calls.NO_ARGUMENTS, bound)
            return Outside(shape, (either(map(calls.element, parts_of(given))),))
        return None

    def likely_importers(self, file: File) -> set[str]:
        is_folder = file.path.endswith(("mod.rs", *CRATE_ROOTS))
        return self.importers_of_folder(file) if is_folder else super().likely_importers(file)


def _erased(value: Value) -> Value:
    """Nothing for a shape, as it stands for many types."""
    if isinstance(value, Entity):
        return Entity(value.file, value.number)
    return (
        Outside(value.name)
        if isinstance(value, Outside) and value.name not in library.SHAPES.values()
        else None
    )
