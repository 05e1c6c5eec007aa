"""Whether a name means nothing after a change, and how sure that is.

The graph also fails to resolve names that work. So a name is surely missing only if every place where its
language would look is the repository's own, is known whole, and lacks it.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from codewell.graph import ir
from codewell.graph.files import File, Symbol, nearest
from codewell.graph.resolve.values import Entity, Outside, Package, Slot, Value, parts_of
from codewell.graph.review.sides import Sides
from codewell.graph.review.syntax import Habits, about

_MAX_ALIASES = 12  # followed from one name
_MAX_FILES = 200  # searched for an assignment or a subclass's member
_TYPES = (ir.Kind.CLASS, ir.Kind.INTERFACE, ir.Kind.EXTENSION)

FOREIGN_BASE = "a base or an import from outside the repository may have it"
UNKNOWN_TYPE = "the type of its object is unknown"


class Missing(NamedTuple):
    doubt: str | None = None  # None if it is sure
    is_inherited: bool = False  # it is missing because what it is a member of is
    owners: frozenset[str] = frozenset()  # what lacks it: types by their qualified names, files and packages
    is_module: bool = False  # then it is its own owner


def missing(sides: Sides, file: File, index: int, aliases: int = _MAX_ALIASES) -> Missing | None:
    """None if the expression, which is of the new side, still means something."""
    resolver, site = sides.graph_of(file).resolver, file.expressions[index]
    if isinstance(site, ir.Derived) and site.step == ir.Step.REQUIRE:
        return missing(sides, file, site.of, aliases)
    if not isinstance(site, ir.Site) or not aliases:
        return None
    if not file.is_deep:
        return None if resolver.targets(file, index) else Missing("its language is followed by name alone")
    found = parts_of(resolver.ask(lambda: resolver.locate(file, index)))
    if isinstance(site, ir.Member) and _stands_for_its_default(sides, file, site, found):
        return _lacking(sides, file, found, site)
    # Where packages are namespaces, any name that is not found may be taken for one.
    is_a_guess = resolver.rules_of(file).packages_span_repositories and not isinstance(site, ir.Import)
    if not all(
        part is None or isinstance(part, Outside) or (is_a_guess and type(part) is Package) for part in found
    ):
        return None
    if isinstance(site, ir.Import):
        return _module(sides, file, site)
    if isinstance(site, ir.Member):
        return _member(sides, file, site, aliases)
    return _name(sides, file, site, aliases, is_unknown=found == [None])


def _stands_for_its_default(sides: Sides, file: File, site: ir.Member, found: list[Value]) -> bool:
    """The graph takes a module for the default export that it lacks, as is right only for some."""
    resolver, module = sides.graph_of(file).resolver, found[0]
    if site.name != ir.DEFAULT_EXPORT or not isinstance(module, Entity) or module.file.language.is_component:
        return False
    is_itself = resolver.ask(lambda: resolver.evaluate(file, site.of)) == module
    return is_itself and module.scope.names.keys().isdisjoint(ir.MODULE_NAMES)


def _module(sides: Sides, file: File, site: ir.Import) -> Missing | None:
    resolver = sides.old.resolver

    def formerly() -> Value:
        found = resolver.rules_of(file).module(file, site)
        is_library = isinstance(found, Outside) and found.package
        return resolver.of(file).provided(file.language.name, site.name) if is_library else found

    owners = _owners(parts_of(resolver.ask(formerly)))
    if not owners:
        return None
    parts = re.findall(r"[\w-]+", re.sub(r"(?<=/)([\w-]+)\.\w+$", r"\1", site.name))
    names = parts[-1:] if "/" in site.name or site.name.startswith(".") else [parts[0], parts[-1]]
    return Missing(
        next(filter(None, (supplied(sides, file, name) for name in names)), None),
        owners=owners,
        is_module=True,
    )


def supplied(sides: Sides, user: File, name: str) -> str | None:
    """How the change may provide a name without code that we read: as a dependency, or by generating it."""
    word, family = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])"), sides.new.files.table.family
    foreign = [file for file in sides.edited if file.language.name not in family(user.language)]
    for path in [*sides.unread, *(file.path for file in foreign)]:
        if path.rpartition("/")[2].partition(".")[0] == name:
            return f"{path} may provide it"
    for file in foreign:
        is_prose = file.language.content in ("documentation", "prose", "page")
        if not is_prose or file.path.endswith(".txt"):  # which may list requirements
            for number, line in enumerate(sides.lines(file), 1):
                if word.search(line) and sides.is_written_anew(file, number, number):
                    return f"{file.path} now names it, and may provide it"
    return None


def _name(sides: Sides, file: File, site: ir.Name, aliases: int, *, is_unknown: bool) -> Missing | None:
    rules, habits = sides.graph_of(file).resolver.rules_of(file), sides.habits(file) or Habits()
    number, holders = site.scope, list[Value]()
    sees_members = rules.sees_members or ir.Name in rules.locates
    while number >= 0:
        scope = file.scopes[number]
        is_type = scope.kind in _TYPES
        if scope.kind != ir.Kind.OBJECT and not is_type and site.name in scope.names:
            bindings = [one for one in scope.names[site.name] if one.space & site.space]
            if bindings:
                return _through(sides, file, bindings, aliases)
        if sees_members if is_type else scope.kind != ir.Kind.OBJECT and (scope.bases or not number):
            holders.append(Entity(file, number, is_instance=is_type))
        number = scope.parent
    if site.name in habits.built_in or is_standard_member(sides, file, holders, site.name):
        return None
    if is_unknown or (habits.has_hidden_globals and site.name in sides.added):
        return Missing("it may be defined for this file elsewhere")
    found = _lacking(sides, file, holders, site)
    may_be_imported = site.space != ir.METHOD or habits.overloads_anywhere  # functions are of packages too
    if not found.doubt and may_be_imported and _imports_more_wholesale(sides, file):
        return found._replace(doubt="a new import may bring it")
    return found._replace(
        owners=found.owners | {file.folder if rules.imports_folders else file.facts.package or file.path}
    )


def _imports_more_wholesale(sides: Sides, file: File) -> bool:
    """Whether the change gave the file a wildcard import of a package, which may be a library's."""
    resolver = sides.new.resolver
    for other in (one for one in sides.edited if one.language is file.language):
        if shared_imports(sides, other) - shared_imports(sides, sides.formerly(other)):
            return True
    for base in (base for scope in file.scopes if scope.kind == ir.Kind.MODULE for base in scope.bases):
        site = file.expressions[base]
        if (
            isinstance(site, ir.Site)
            and type(resolver.ask(partial(resolver.evaluate, file, base))) is Package
        ):
            line = file.line_at(site.at)
            if sides.is_written_anew(file, line, line):
                return True
    return False


def shared_imports(sides: Sides, file: File | None) -> set[str]:
    """The namespaces that it imports for other files too, as `global using` does."""
    if not file or not file.facts.exports:
        return set()
    resolver, bases = sides.graph_of(file).resolver, file.scopes[file.facts.exports].bases
    meant = (resolver.ask(partial(resolver.evaluate, file, base)) for base in bases)
    return {one.place for one in meant if type(one) is Package}


def _through(sides: Sides, file: File, bindings: list[ir.Binding], aliases: int) -> Missing | None:
    """A name that is bound is missing if all that it stands for is."""
    found = [missing(sides, file, one.value, aliases - 1) if one.is_alias else None for one in bindings]
    return found[0] if all(found) else None


def _member(sides: Sides, file: File, site: ir.Member, aliases: int) -> Missing | None:
    resolver = sides.graph_of(file).resolver
    holders = list(_unaliased(sides, file, resolver.ask(lambda: resolver.evaluate(file, site.of))))
    if not any(isinstance(holder, Entity | Package) for holder in holders):
        if whole := missing(sides, file, site.of, aliases - 1):
            return Missing(
                whole.doubt, is_inherited=True, owners=whole.owners if whole.is_module else frozenset()
            )
        is_unknown = holders == [None] and not is_defined(sides, file, site.name)
        return Missing(UNKNOWN_TYPE) if is_unknown else None
    if all(type(holder) is Package for holder in holders) and not _had(sides, holders, site):
        return None  # a library's
    for holder in _with_ancestors(sides, file, holders):
        if isinstance(holder, Entity):
            bindings = [one for one in holder.scope.names.get(site.name, ()) if one.space & site.space]
            if bindings:
                return _through(sides, holder.file, bindings, aliases)
    habits = sides.habits(file) or Habits()
    is_object = any(isinstance(holder, Entity) and not _is_module(holder) for holder in holders)
    if is_standard_member(sides, file, holders, site.name):
        return None
    found = _lacking(sides, file, holders, site)
    if is_object and not found.doubt:
        return found._replace(doubt=_acquired(sides, file, holders, site, habits))
    return found


def _had(sides: Sides, packages: list[Value], site: ir.Member) -> bool:
    resolver = sides.old.resolver
    members = (resolver.ask(partial(resolver.member, one, site.name, site.space)) for one in packages)
    return any(isinstance(part, Slot | Entity) for member in members for part in parts_of(member))


def _unaliased(sides: Sides, file: File, value: Value, depth: int = _MAX_ALIASES) -> Iterator[Value]:
    resolver = sides.graph_of(file).resolver
    for part in parts_of(value):
        if isinstance(part, Entity) and part.scope.kind == ir.Kind.ALIAS:
            meant = resolver.ask(partial(resolver.evaluate, part.file, part.scope.result, part.bound))
            yield from _unaliased(sides, file, meant if depth else None, depth - 1)
        else:
            yield part


def _with_ancestors(sides: Sides, file: File, holders: Sequence[Value]) -> list[Value]:
    resolver = sides.graph_of(file).resolver

    def ancestors(entity: Entity) -> list[Value]:
        return resolver.ask(lambda: resolver.ancestors(entity)) or [None]

    found = [
        one for holder in holders for one in (ancestors(holder) if isinstance(holder, Entity) else [holder])
    ]
    aliases = [one for one in found if isinstance(one, Entity) and one.scope.kind == ir.Kind.ALIAS]
    return [*found, None] if aliases else found  # what an inherited alias brings is not followed


def _is_module(entity: Entity) -> bool:
    return entity.number in (0, entity.file.facts.exports)


def _symbol(entity: Entity) -> Symbol:
    return Symbol(entity.file, entity.scope.definition)


def _owners(values: list[Value]) -> frozenset[str]:
    names = [_symbol(one).definition.qualified for one in values if isinstance(one, Entity)]
    return frozenset([*names, *(one.place for one in values if isinstance(one, Package))])


def _lacking(sides: Sides, file: File, holders: Sequence[Value], site: ir.Name | ir.Member) -> Missing:
    owners = _owners(_with_ancestors(sides, file, holders))
    is_free = all(not isinstance(holder, Entity) or _is_module(holder) for holder in holders)
    doubt = why_open(sides, file, holders, site.name) or (
        supplied(sides, file, site.name) if is_free else None
    )
    return Missing(doubt, owners=owners)


def is_standard_member(sides: Sides, file: File, holders: Sequence[Value], name: str) -> bool:
    given, bases = (sides.habits(file) or Habits()).standard_members, list[str]()
    for one in _with_ancestors(sides, file, holders):
        if isinstance(one, Outside):
            bases.append(one.name)
        elif isinstance(one, Entity) and not _is_module(one):
            bases += ["", _symbol(one).definition.kind]
    return any(name in given.get(base, ()) for base in bases)


def instance_of(symbol: Symbol) -> Entity | None:
    numbers = (n for n, scope in enumerate(symbol.file.scopes) if scope.definition == symbol.number >= 0)
    return next((Entity(symbol.file, number, is_instance=True) for number in numbers), None)


def why_open(
    sides: Sides, file: File, holders: Sequence[Value], name: str, *, inherits: bool = True
) -> str | None:
    """Why these types or modules may have a member of this name that the graph does not see."""
    habits, rules = sides.habits(file), sides.graph_of(file).resolver.rules_of(file)
    if habits is None:
        return f"what else {file.language.name} may supply is not known"
    for one in _with_ancestors(sides, file, holders) if inherits else holders:
        if isinstance(one, Outside):
            if one.name not in habits.standard_members and one.name not in rules.empty_bases:
                return FOREIGN_BASE
        elif isinstance(one, Entity):
            if doubt := _why_entity_is_open(sides, one, name, habits):
                return doubt
        elif not isinstance(one, Package):
            return "it may be inherited from something that could not be resolved"
    return None


def _why_entity_is_open(sides: Sides, entity: Entity, name: str, habits: Habits) -> str | None:
    symbol = _symbol(entity)
    if entity.file.path not in sides.new.files_of(entity.file.repo):
        return None  # an outline of the standard library, whose bases say whether it is whole
    if not entity.file.facts.is_complete:
        return f"{entity.file.path} nests too deeply to be followed to its end"
    pattern = habits.open_modules if _is_module(entity) else habits.open_types
    exports_a_value = ir.WHOLE_MODULE in entity.scope.names and not _is_plain_export(entity)
    takes_any = entity.scope.kind == ir.Kind.FUNCTION or "[]" in entity.scope.names or exports_a_value
    if takes_any or (pattern and re.search(about(name, pattern), sides.text(symbol), re.MULTILINE)):
        return f"{symbol.definition.qualified} may have members that it does not declare"
    if habits.reopens_types and symbol.number >= 0 and _has_other_parts(sides, symbol):
        return f"another part of {symbol.definition.qualified} may give it a base that has it"
    return None


def _has_other_parts(sides: Sides, symbol: Symbol) -> bool:
    files, found = sides.files_beside(symbol.file), symbol.definition
    defining = nearest(files.reader.files_defining(found.name), symbol.file.path, _MAX_FILES)
    parts = (one for file in files.load(defining) for one in file.qualified.get(found.qualified, ()))
    return found.kind == "class" and any(one != symbol for one in parts)


def _is_plain_export(module: Entity) -> bool:
    """Whether all that a module exports as a whole is an object literal that spreads nothing."""
    expressions, scopes = module.file.expressions, module.file.scopes
    exported = [expressions[one.value] for one in module.scope.names.get(ir.WHOLE_MODULE, ())]
    literals = [scopes[one.scope] for one in exported if isinstance(one, ir.Body)]
    is_plain = [scope.kind == ir.Kind.OBJECT and not scope.bases for scope in literals]
    return bool(exported) and len(literals) == len(exported) and all(is_plain)


def _acquired(
    sides: Sides, file: File, holders: Sequence[Value], site: ir.Member, habits: Habits
) -> str | None:
    """How an object may have a member that its declared type lacks."""
    if habits.reads_missing_members and site.role == ir.READ:
        return "reading a missing member is no failure"
    if not habits.is_dynamic and not habits.narrows_types:
        return None
    files, name = sides.files_beside(file), site.name
    for moved in sides.added.get(name, ()):
        if "." in moved.definition.qualified:
            return f"its object may be a {moved.definition.qualified.rpartition('.')[0]}, which now has it"
    own = {(holder.file, holder.number) for holder in holders if isinstance(holder, Entity)}
    defining = nearest(files.reader.files_defining(name), file.path, _MAX_FILES)
    for other in files.load(defining):
        for number, scope in enumerate(other.scopes):
            if scope.kind in _TYPES and name in scope.names:
                heir = Entity(other, number, is_instance=True)
                ancestors = _with_ancestors(sides, file, [heir])
                if any(isinstance(one, Entity) and (one.file, one.number) in own for one in ancestors):
                    return f"its object may be a {_symbol(heir).definition.qualified}, which has it"
    return _assigned(sides, file, name) if habits.is_dynamic else None


def _assigned(sides: Sides, user: File, name: str) -> str | None:
    files = sides.files_beside(user)
    family = files.table.family(user.language)
    paths = [path for path in files.reader.files_mentioning(name) if files.languages[path] in family]
    assignment = re.compile(
        rf"(?:\.|->){re.escape(name)} *(?::[^=\n]+)?=(?!=)|[\"']{re.escape(name)}[\"'] *,"
    )
    texts = files.reader.texts(nearest(paths, user.path, _MAX_FILES))
    return next((f"{path} may set it" for path, text in texts.items() if assignment.search(text)), None)


def is_defined(sides: Sides, user: File, name: str) -> bool:
    """Whether anything that this file could name is still called so."""
    files = sides.new.files
    family = files.table.family(user.language)
    paths = [path for path in files.reader.files_defining(name) if files.languages[path] in family]
    return any(name in file.named for file in files.load(nearest(paths, user.path, _MAX_FILES)))
