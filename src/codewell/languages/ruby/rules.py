"""How Ruby finds a constant, a method and a required file."""

import posixpath
import re

from codewell.graph import ir
from codewell.graph.files import File, Symbol, closeness, join
from codewell.graph.ir import Kind, Step
from codewell.graph.resolve import steps
from codewell.graph.resolve.rules import Evaluator, Rules, by_word, methods_of
from codewell.graph.resolve.values import (
    NULL,
    OPAQUE,
    SELF,
    Both,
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
)
from codewell.languages.ruby.classes import Ancestor, Classes, dotted
from codewell.languages.ruby.spaces import CONSTANT, INSTANCE, OWN_CLASS, SINGLETON

_LOAD_PATH = re.compile(r"(?:^|(?:^|/)(?:lib|test|spec|app/\w+)/)$")
_SHARED_SCRIPT = re.compile(r"helper|support|(?:^|/)lib/")
_CORE_CLASSES = {"string": "String", "list": "Array", "map": "Hash", "number": "Integer"}
_OF_CORE_CLASSES = by_word(
    common="each map size length empty? first last include? fetch delete clear to_s to_a to_h inspect"
    " hash dup [] []= << + == <=>"
)
_OF_EVERY_OBJECT = by_word(
    same="dup clone freeze itself extend",
    other="puts print p pp warn raise fail format sprintf require lambda proc loop catch throw block_given?"
    " respond_to? is_a? kind_of? instance_of? nil? frozen? to_s inspect hash eql? equal? object_id send"
    " public_send method instance_variable_get instance_variable_set sleep rand Array String Integer Float",
)
_OF_EVERY_CLASS = by_word(
    instance="new allocate",
    other="name private public protected module_function attr_reader attr_writer attr_accessor alias_method"
    " define_method private_constant private_class_method const_get class_eval superclass",
)
_OF_A_MODEL = by_word(
    instance="find find_by find_by! first first! last take create create! build find_or_create_by"
    " find_or_create_by! find_or_initialize_by",
    same="all where order limit includes joins left_joins preload distinct unscoped or none reload",
)


class RubyRules(Rules):
    locates = (ir.Name, ir.Member, ir.Derived)
    constructor = "initialize"
    imports_name_projects = False
    has_types_in_parts = True
    methods = (
        methods_of("list", element="first last pop shift find detect sample min max min_by max_by fetch")
        | methods_of(
            "list", same="select reject filter sort sort_by reverse compact uniq dup freeze to_a each"
        )
        | methods_of("map", element="fetch delete", values="values", same="dup freeze merge")
    )

    def __init__(self, resolver: Evaluator) -> None:
        super().__init__(resolver)
        self.classes = Classes(resolver, self._classes_of)

    def _classes_of(self, file: File) -> Classes:
        rules = self.resolver.rules_of(file)
        assert isinstance(rules, RubyRules)
        return rules.classes

    def locate(self, file: File, index: int, bound: Bound) -> Value:
        match expression := file.expressions[index]:
            case ir.Name(name, _, scope, space) if space == OWN_CLASS:
                own = Symbol(file, file.scopes[scope].definition)
                return self._slot_of(self.main_part(own)) if own.definition.kind == "class" else OPAQUE
            case ir.Name(name, _, scope):
                return self.resolver.remembered((file, scope, name), self._lexical, file, scope, name)
            case ir.Member(name, _, of, space) if space == CONSTANT:
                return either(self._nested(file, one, name) for one in parts_of(self._value(file, of, bound)))
            case ir.Member(name, _, of, space):
                receiver = file.expressions[of]
                if isinstance(receiver, ir.Derived) and receiver.step == Step.SUPER:
                    after = self.classes.place(Entity(file, receiver.key), min(space, SINGLETON))
                    return self._method(file, self._value(file, receiver.of, bound), name, after)
                return self._method(file, self._value(file, of, bound), name)
            case ir.Derived(Step.PARAMETER, of, position):
                return either(self._yielded(one, position) for one in parts_of(self._value(file, of, bound)))
        assert isinstance(expression, ir.Derived)
        return steps.derive(self.resolver, file, expression, bound)

    def _value(self, file: File, index: int, bound: Bound) -> Value:
        return self.resolver.evaluate(file, index, bound)

    def package_member(self, package: Package, name: str, space: int) -> Value:
        return self.classes.declared(package.place, name, space)

    # Constants

    def _lexical(self, file: File, number: int, name: str) -> Value:
        """In the classes around it, then in the ancestors of the innermost, then at the top level."""
        around = []
        while number > 0:
            if file.scopes[number].kind == Kind.CLASS and file.scopes[number].definition >= 0:
                around.append(Entity(file, number))
            number = file.scopes[number].parent
        for owner in filter(None, map(self.classes.name_of, around)):
            if found := self.classes.constant(file, owner, name):
                return found
        inherited = self._inherited(file, around[0], name) if around else None
        return inherited or self.classes.constant(file, "", name) or Outside(name, qualified=name)

    def _inherited(self, user: File, body: Entity, name: str) -> Value:
        owners = (ancestor.name for ancestor in self.classes.ancestry(body, INSTANCE).ours if ancestor.name)
        return next(filter(None, (self.classes.constant(user, owner, name) for owner in owners)), None)

    def _nested(self, user: File, owner: Value, name: str) -> Value:
        """`Admin::Report` may be ours though no file declares `Admin`, as Rails makes it from a folder."""
        full_name = self.classes.name_of(owner)
        if not full_name:
            return None
        found = self.classes.constant(user, full_name, name)
        if found is None and isinstance(owner, Entity):
            found = self._inherited(user, owner, name)
        return found or Outside(name, qualified=dotted(full_name, name))

    def main_part(self, symbol: Symbol) -> Symbol:
        file = symbol.file
        if symbol.definition.kind not in ("class", "module") or symbol.number not in file.declarations:
            return symbol
        owner = self.classes.full_name(file, file.declarations[symbol.number][0])
        main = None if owner is None else self.classes.constant(file, owner, symbol.definition.name)
        is_known = isinstance(main, Slot) and main.binding.definition >= 0
        return Symbol(main.file, main.binding.definition) if is_known and isinstance(main, Slot) else symbol

    def _slot_of(self, symbol: Symbol) -> Slot:
        return Slot(symbol.file, symbol.file.declarations[symbol.number][1])

    # Methods

    def _method(self, user: File, receiver: Value, name: str, after: Ancestor | None = None) -> Value:
        match receiver:
            case Either(parts):
                is_core = any(isinstance(part, Outside) and part.name in _CORE_CLASSES for part in parts)
                found = [self._method(user, part, name, after) for part in parts]
                is_mixed = is_core and name in _OF_CORE_CLASSES and any(type(one) is Slot for one in found)
                return None if is_mixed else either(found)
            case Both(parts):
                found = [self._method(user, part, name, after) for part in parts]
                return next((one for one in found if one and not isinstance(one, Outside)), None) or both(
                    found
                )
            case Entity() if receiver.scope.kind != Kind.FUNCTION:
                question = user, receiver, name, after
                return self.resolver.remembered(question, self._of_entity, *question)
            case Outside(shape) if receiver != NULL:
                owner, space = (
                    (receiver.qualified, SINGLETON)
                    if receiver.qualified
                    else (_CORE_CLASSES.get(shape), INSTANCE)
                )
                added = either(self.classes.member(user, owner, name, space)) if owner else None
                return added or self.resolver.member(Outside(shape, receiver.arguments), name)
        return None

    def _of_entity(self, user: File, receiver: Entity, name: str, after: Ancestor | None) -> Value:
        space = INSTANCE if receiver.is_instance or not receiver.number else SINGLETON
        is_variable = name.startswith("@")
        if space == SINGLETON and after is None:  # which spares reading every file that opens a namespace
            own = self._defined(user, receiver, self.classes.place(receiver, space), name)
            if own and not is_variable:
                return either(own)
        ancestry = self.classes.ancestry(receiver, space)
        ancestors, identities = ancestry.ours, [one.identity for one in ancestry.ours]
        if after is not None:
            ancestors = (
                ancestors[identities.index(after.identity) + 1 :] if after.identity in identities else []
            )
        found = (self._defined(user, receiver, ancestor, name) for ancestor in ancestors)
        if is_variable:
            return either([self.resolver.force(slot) for slots in found for slot in slots])
        if slots := next(filter(None, found), None):
            return either(slots)
        if after is not None and name != "new":
            return None if _is_module(after.body) else OPAQUE  # a module's `super` depends on its includer
        return self._built_in(receiver, name, ancestry.foreign) or self._top_level(user, name)

    def _defined(self, user: File, receiver: Entity, ancestor: Ancestor, name: str) -> list[Slot]:
        body, space = ancestor.body, ancestor.space
        slots = [Slot(body.file, one) for one in body.scope.names.get(name, ()) if one.space & space]
        if ancestor.name and (not slots or name.startswith("@")):
            nearer = self.classes.in_file(user, ancestor.name, name, space) if not slots else []
            slots = nearer or self.classes.member(body.file, ancestor.name, name, space) or slots
        # A singleton method has `self` as the class of the receiver's instances.
        this = Entity(receiver.file, receiver.number, is_instance=receiver.is_instance or space == SINGLETON)
        return [Slot(slot.file, slot.binding, ((SELF, this),) if receiver.number else ()) for slot in slots]

    def _built_in(self, receiver: Entity, name: str, foreign: list[str]) -> Value:
        outcome = _OF_EVERY_OBJECT.get(name)
        if not receiver.is_instance:
            is_model = "ActiveRecord.Base" in foreign or "ApplicationRecord" in foreign
            outcome = _OF_EVERY_CLASS.get(name) or (_OF_A_MODEL.get(name) if is_model else None) or outcome
            if name == "instance" and "Singleton" in self.classes.ancestry(receiver, INSTANCE).foreign:
                outcome = "instance"
        if outcome in (None, "other"):
            return OPAQUE if outcome else None
        is_instance = receiver.is_instance or outcome == "instance"
        return Outside("callable", (None, Entity(receiver.file, receiver.number, is_instance=is_instance)))

    def _top_level(self, user: File, name: str) -> Value:
        """Every object has these, but only where their file is loaded; and a script's are for itself."""
        own = self.classes.in_file(user, "", name, INSTANCE)
        shared = [
            slot
            for owner in (() if own else ("", "Object", "Kernel"))
            for slot in self.classes.member(user, owner, name, INSTANCE)
            if owner or _SHARED_SCRIPT.search(slot.file.path) or self._requires(user, slot.file)
        ]
        return either(own or shared)

    def _requires(self, user: File, required: File) -> bool:
        imports = (index for index, site in user.sites if isinstance(site, ir.Import))
        return any(self.resolver.locate(user, index) == Entity(required, 0) for index in imports)

    def _yielded(self, method: Value, position: int) -> Value:
        if not isinstance(method, Entity):
            return None
        yields = parts_of(self._value(method.file, method.scope.expected, method.bound))
        return either(one.argument(position) for one in yields if isinstance(one, Outside))

    def derived(self, file: File, value: Entity, step: ir.Step) -> Value:
        """The elements of a relation, for which its class stands; or what `each` yields."""
        if step != Step.ELEMENT:
            return None
        first = self._method(file, value, "first") if not value.is_instance else None
        if isinstance(first, Outside):
            return first.argument(-1)
        return self._yielded(self.resolver.force(self._method(file, value, "each")), 0)

    def foreign_result(self, callee: Outside, constructs: bool) -> Value:
        return OPAQUE if constructs else None

    # What the search for users asks

    def extensions(self, entity: Entity) -> list[Entity]:
        others = self.classes.openings(entity)[1:]
        return [Entity(one.file, one.number, is_instance=entity.is_instance) for one in others]

    def overrides(self, member: Symbol, base: Symbol) -> bool:
        """Two openings of one class may each define a method."""
        owners = {
            self.classes.full_name(one.file, one.file.declarations[one.number][0]) for one in (member, base)
        }
        return len(owners) > 1 or None in owners

    def other_names(self, symbol: Symbol) -> set[str]:
        """`total=` is called as `total = 1`."""
        name = symbol.definition.name
        return {name[:-1]} if re.fullmatch(r"\w+=", name) else set()

    def spellings(self, file: File, name: str) -> list[str]:
        return [name + "="] if name + "=" in file.sites_named else []

    def is_called_implicitly(self, name: str) -> bool:
        hooks = "to_s to_str to_ary to_proc inspect each hash eql? coerce method_missing respond_to_missing?"
        hooks += " included extended prepended inherited initialize_copy"
        return name in hooks.split() or not name[:1].isidentifier()

    # Files

    def module(self, file: File, site: ir.Import) -> Value:
        name = site.name.removesuffix(".rb") + ".rb"
        if name.startswith("."):
            return self._file_at(posixpath.normpath(join(file.folder, name)))
        named = self.files.by_file_name.get(name.rpartition("/")[2], ())
        paths = [path for path in named if path.endswith(name) and _LOAD_PATH.search(path[: -len(name)])]
        nearest = max(paths, key=lambda path: closeness(path, file.path), default="")
        return self._file_at(nearest) or Outside(site.name, package=site.name)

    def provided(self, folder: str, package: str) -> Value:
        return self._file_at(join(folder, f"lib/{package}.rb"))

    def _file_at(self, path: str) -> Value:
        return Entity(self.files[path], 0) if self.files.languages.get(path) == "ruby" else None


def _is_module(body: Entity) -> bool:
    return body.scope.definition < 0 or body.file.definitions[body.scope.definition].kind == "module"
