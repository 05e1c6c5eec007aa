"""What a change removes while something still uses it."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from codewell.graph import ir
from codewell.graph.edges import BY_NAME, Edge
from codewell.graph.files import File, Symbol
from codewell.graph.review.absence import (
    FOREIGN_BASE,
    UNKNOWN_TYPE,
    Missing,
    instance_of,
    is_defined,
    is_standard_member,
    missing,
    supplied,
    why_open,
)
from codewell.graph.review.findings import Finding, Place, Use
from codewell.graph.review.sides import Sides, question_for
from codewell.graph.review.syntax import Question
from codewell.graph.review.withdrawn import Withdrawn, spelling
from codewell.model.code import TYPE_KINDS

MAX_REMOVED = 2000

_OF_SEVERAL_WORDS = re.compile(r"[a-z\d][A-Z]|[A-Za-z\d]_[A-Za-z]")
_SAYS_OVERRIDE = re.compile(r"@[oO]verride\b|\boverride ")


class Removals:
    def __init__(self, sides: Sides) -> None:
        self._sides = sides
        self._deleted = {change.symbol for change in sides.changes if change.status == "deleted"}
        self._withdrawn = Withdrawn(sides)
        self._broken: dict[Symbol, dict[Place, Missing]] = {}
        self._suspected: dict[Symbol, list[Use]] = {}  # with no site to judge
        self.rebound: dict[Symbol, list[Place]] = {}  # uses of a deleted symbol that now mean another

    def findings(self) -> list[Finding]:
        sides = self._sides
        deleted = [one for one in self._deleted if one.definition.kind not in ("test", "impl")]
        suspects = sorted(deleted, key=lambda one: one.order)
        suspects += sorted(self._withdrawn.symbols - self._deleted, key=lambda one: one.order)
        suspects = [one for one in suspects if one.file.language.grammar]
        if len(suspects) > MAX_REMOVED:
            sides.limits.append(f"only {MAX_REMOVED:,} of {len(suspects):,} removed symbols were checked")
        for symbol in suspects[:MAX_REMOVED]:
            self._check(symbol)
        self._drop_what_follows()
        self._doubt_by_syntax()
        return [finding for symbol in suspects[:MAX_REMOVED] for finding in self._report(symbol)]

    def _check(self, symbol: Symbol) -> None:
        sides = self._sides
        if sides.old.hierarchy.is_constructor(symbol):
            return  # its class is what calls name
        hop = sides.old.hop(symbol, "in")
        sides.limits += [limit for limit in hop.limits if "less likely" not in limit]
        resolved = self._sites_of(symbol, [edge for edge in hop.edges if not edge.is_guess])
        for place, was_resolved in self._remaining(symbol, resolved):
            if symbol not in self._deleted and (place.file.repo, place.file.path) in self._withdrawn.unbuilt:
                continue
            found = missing(sides, place.file, place.number)
            if found is None and was_resolved and symbol in self._deleted:
                self.rebound.setdefault(symbol, []).append(place)
            elif found and (was_resolved or _is_about(symbol, place, found)):
                is_own = (
                    found.doubt == FOREIGN_BASE and symbol in self._deleted and self._overrode_nothing(symbol)
                )
                doubt = (
                    (None if is_own else found.doubt)
                    or sides.why_apart(place.file, symbol)
                    or self._imported_by_settings(symbol, place.file)
                    or ("it may have stood in for a library's" if sides.may_stand_in(symbol.file) else None)
                )
                self._broken.setdefault(symbol, {})[place] = found._replace(doubt=doubt)
        if symbol in self._deleted and symbol.number >= 0:
            self._suspected[symbol] = [
                *self._by_name(symbol, hop.edges),
                *self._overriders(hop.edges),
                *self._routes_to(symbol),
            ]

    def _imported_by_settings(self, symbol: Symbol, user: File) -> str | None:
        """A project's settings may take over an import that all its files share."""
        if symbol not in self._withdrawn.unshared:
            return None
        return supplied(self._sides, user, symbol.file.facts.package)

    def _overrode_nothing(self, method: Symbol) -> bool:
        """Then no base has its name. One that only lacks a mark may have gone because a base gained it."""
        sides, found = self._sides, method.definition
        habits, now = sides.habits(method.file), sides.afterwards([method.file]).get(method.file)
        if not habits or not now or found.kind != "method" or self._says_override(method):
            return False
        holder = method.parent.definition
        kept = [
            one
            for one in now.qualified.get(holder.qualified, ())
            if one.definition.signature == holder.signature
        ]
        modifiers = found.signature.partition(found.name)[0].split()
        if not kept or "private" in modifiers:
            return bool(kept)
        added = [name for name, symbols in sides.added.items() if any(one.parent in kept for one in symbols)]
        is_renamed = method in sides.successors or bool(get_close_matches(found.name, added, cutoff=0.7))
        return habits.marks_overrides and (is_renamed or "static" in modifiers)

    def _says_override(self, method: Symbol) -> bool:
        return bool(_SAYS_OVERRIDE.search(self._sides.text(method).partition(method.definition.name)[0]))

    def _sites_of(self, symbol: Symbol, edges: list[Edge]) -> dict[File, set[int]]:
        lines: dict[File, set[int]] = {}
        for edge in edges:
            lines.setdefault(edge.file, set()).add(edge.line)

        def means_it(file: File, index: int) -> bool:
            targets = self._sides.graph_of(file).resolver.targets(file, index) or ()
            if symbol.number < 0:  # its importers may name its folder
                return any(target.number < 0 for target in targets)
            return symbol in targets

        return {
            file: {i for i, site in file.sites if file.line_at(site.at) in wanted and means_it(file, i)}
            for file, wanted in lines.items()
        }

    def _remaining(self, symbol: Symbol, resolved: dict[File, set[int]]) -> Iterator[tuple[Place, bool]]:
        """The new side's sites that may be meant for the symbol, and whether each is known to have been."""
        sides = self._sides
        for was, now in sides.afterwards(resolved).items():
            if not sides.is_edited(now):
                yield from ((Place(now, index), True) for index in sorted(resolved[was]))
        names = {Place(file, index).site.name for file, indexes in resolved.items() for index in indexes}
        for now in sides.edited:
            was = sides.formerly(now) or now
            indexes = resolved.get(was, set())
            spelled = {spelling(was, index) for index in indexes}
            for name in sorted((names | {symbol.definition.name}) & now.sites_named.keys()):
                others = _spelled_for_others(was, name, indexes) if was is not now else set()
                for index, _ in now.sites_named[name]:
                    if _in_context(now, index) not in others:
                        yield Place(now, index), spelling(now, index) in spelled

    def _by_name(self, symbol: Symbol, edges: list[Edge]) -> Iterator[Use]:
        """Uses that never resolved, of a name that nothing has any more and a library hardly would."""
        sides, name = self._sides, symbol.definition.name
        guesses = {edge.file for edge in edges if edge.doubt == BY_NAME}
        if not guesses or self._says_override(symbol) or is_defined(sides, symbol.file, name):
            return
        holder = sides.old.hierarchy.holder(symbol)
        for now in sides.afterwards(guesses).values():
            is_aware = now.path == symbol.file.path or holder.definition.name in now.sites_named
            for index, site in now.sites_named.get(name, ()):
                is_likely = _OF_SEVERAL_WORDS.search(name) or (is_aware and site.role == ir.CALL)
                if is_likely and sides.graph_of(now).resolver.targets(now, index) is None:
                    yield Use(now, now.line_at(site.at), BY_NAME)

    def _overriders(self, edges: list[Edge]) -> Iterator[Use]:
        sides = self._sides
        overriders = [
            e.source for e in edges if e.kind == "inherits" and e.target.definition.kind == "method"
        ]
        afterwards = sides.afterwards(one.file for one in overriders)
        for was in overriders:
            now = afterwards.get(was.file)
            for one in now.qualified.get(was.definition.qualified, ()) if now else ():
                if self._says_override(one) and self._overrides_nothing(one):
                    yield Use(one.file, one.definition.start_line, "it is marked as an override of it")

    def _routes_to(self, handler: Symbol) -> Iterator[Use]:
        """Those that name it in a string or by convention, and now lead to no function."""
        sides = self._sides
        served = {(route.method, route.path) for route in sides.old.routes.handled_by(handler)}
        for route in sides.new.routes.listing.routes if served else ():
            is_lost = route.definition is None or route.definition.kind in TYPE_KINDS
            is_same = (route.method, route.path) in served
            if is_lost and is_same and not sides.is_written_anew(route.file, route.line, route.line):
                yield Use(route.file, route.line, f"{route.method} {route.path} is still routed to it")

    def _overrides_nothing(self, method: Symbol) -> bool:
        sides, hierarchy = self._sides, self._sides.new.hierarchy
        place = method.file, [instance_of(hierarchy.holder(method))], method.definition.name
        return not (
            hierarchy.overridden(method) or why_open(sides, *place) or is_standard_member(sides, *place)
        )

    def _drop_what_follows(self) -> None:
        """One cause is told once: a class stands for its members, and a file's symbols for the file."""
        for symbol, broken in self._broken.items():
            if self._went_with_its_holder(symbol):
                self._broken[symbol] = {
                    place: found
                    for place, found in broken.items()
                    if not found.is_inherited and found.doubt != UNKNOWN_TYPE
                }
        told = {
            (s.file, place.file) for s, broken in self._broken.items() if s.number >= 0 for place in broken
        }
        for symbol, broken in self._broken.items():
            if symbol.number < 0:
                self._broken[symbol] = {
                    p: one for p, one in broken.items() if (symbol.file, p.file) not in told
                }
        seen: set[Place] = set()  # overloads and twins share their uses
        for symbol, broken in self._broken.items():
            self._broken[symbol] = {place: found for place, found in broken.items() if place not in seen}
            seen.update(broken)
        suspected: set[Use] = set()
        for symbol, uses in self._suspected.items():
            self._suspected[symbol] = [use for use in uses if use not in suspected]
            suspected.update(uses)

    def _went_with_its_holder(self, symbol: Symbol) -> bool:
        holder = self._sides.old.hierarchy.holder(symbol)
        return holder.number >= 0 and bool(self._broken.get(holder))

    def _doubt_by_syntax(self) -> None:
        """The code may expect a name to be missing, or define it where the parser lost its way."""
        sides, questions = self._sides, dict[File, Question]()
        sure = [(s, p) for s, broken in self._broken.items() for p, one in broken.items() if not one.doubt]
        if not sure:
            return
        for _, place in sure:
            question_for(questions, place.file).sites.append(place.site.at)
        names = {symbol.definition.name for symbol, _ in sure}
        sides.read(sides.edited)
        for file in sides.edited:
            text = "\n".join(sides.lines(file))
            if held := sorted(name for name in names if name in text):
                question_for(questions, file).names.extend(held)
        syntax = sides.syntax(questions)
        garbled = {
            name: file.path
            for file, question in questions.items()
            if sides.habits(file)
            for name in (syntax[file].garbled if file in syntax else question.names)
        }
        for symbol, place in sure:
            doubt = self._unread_code(symbol, place.file)
            if place.file not in syntax or place.site.at in syntax[place.file].guarded:
                doubt = "the code there may expect it to be missing"
            elif path := garbled.get(symbol.definition.name):
                doubt = f"{path} names it where its syntax could not be read"
            self._broken[symbol][place] = self._broken[symbol][place]._replace(doubt=doubt)

    def _unread_code(self, symbol: Symbol, user: File) -> str | None:
        """A file that was not analysed, such as a generated one, and where the symbol could have moved."""
        sides = self._sides
        unread = {
            **sides.unread,
            **{one.path: one.language.name for one in sides.edited if not one.expressions},
        }
        family, folders = sides.new.files.table.family(user.language), (symbol.file.folder, user.folder)
        near = (path for path in unread if unread[path] in family and path.rpartition("/")[0] in folders)
        return next((f"{path} was not read, and may define it" for path in near), None)

    def _report(self, symbol: Symbol) -> Iterator[Finding]:
        broken = self._broken.get(symbol, {})
        sure = [Use(place.file, place.line) for place, found in broken.items() if not found.doubt]
        unsure = [Use(place.file, place.line, found.doubt) for place, found in broken.items() if found.doubt]
        if not self._went_with_its_holder(symbol):
            unsure += self._suspected.get(symbol, [])
        sure, unsure = self._sides.wanted(sure), self._sides.wanted(unsure)
        if sure:
            lines = {use[:2] for use in sure}
            uses = sure + [use for use in unsure if use[:2] not in lines]
            yield Finding("removed_but_used", "error", symbol, True, self._message(symbol, "is still"), uses)
        elif unsure:
            yield Finding(
                "removed_but_used", "warning", symbol, True, self._message(symbol, "may still be"), unsure
            )

    def _message(self, symbol: Symbol, verb: str) -> str:
        name = symbol.definition.qualified
        if symbol not in self._deleted:
            how = "inherited" if symbol in self._withdrawn.disinherited else "imported or exported"
            return f"{name} is no longer {how} as it was, and {verb} used so"
        if symbol.number < 0:
            return f"{name} was removed, and {verb} imported"
        successor = self._sides.successors.get(symbol)
        if successor and successor.definition.qualified != name:
            return f"{name} became {successor.definition.qualified}, and {verb} used by its old name"
        if successor and successor.file.path != symbol.file.path:
            return f"{name} moved to {successor.file.path}, and {verb} used from its old place"
        if successor and (package := successor.file.facts.package) not in (symbol.file.facts.package, ""):
            return f"{name} moved to {package}, and {verb} used from its old place"
        return f"{name} was removed, and {verb} used"


def _is_about(symbol: Symbol, place: Place, found: Missing) -> bool:
    """Whether a use that the change itself wrote is surely meant for this symbol."""
    if found.doubt or symbol.number < 0 or place.site.name != symbol.definition.name:
        return False
    owner = symbol.definition.qualified.rpartition(".")[0]
    if owner:
        return owner in found.owners
    file = symbol.file
    return not found.owners.isdisjoint({file.path, file.facts.package or file.path, file.folder})


def _spelled_for_others(was: File, name: str, own: set[int]) -> set[tuple[str, str]]:
    """The old file's sites of that name that did not mean the symbol."""
    others = {_in_context(was, index) for index, _ in was.sites_named.get(name, ()) if index not in own}
    return others - {_in_context(was, index) for index in own}


def _in_context(file: File, index: int) -> tuple[str, str]:
    return file.symbol_at(Place(file, index).line).definition.qualified, spelling(file, index)
