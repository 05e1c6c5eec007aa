"""Calls that a changed signature leaves behind."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from codewell.graph import ir
from codewell.graph.changes import Change
from codewell.graph.edges import BY_TEXT, ONE_OF_SEVERAL, Edge
from codewell.graph.files import File, Files, Symbol
from codewell.graph.review import fitting
from codewell.graph.review.callees import UNREAD, Callees, callees, signatures_of
from codewell.graph.review.findings import Finding, Place, Use
from codewell.graph.review.sides import Sides, question_for
from codewell.graph.review.syntax import Parameter, Question, Signature, Syntax
from codewell.model.code import TYPE_KINDS

MAX_CALLING_FILES = 300  # that are parsed
_LONG_SIGNATURE = 190  # the index keeps only the start of one
_FUNCTIONS = ("function", "method", "prototype")


@dataclass
class _Subject:
    """A function with its overloads, or a class with its constructors."""

    symbol: Symbol  # that findings name; of the old side only if the new has none
    before: list[Symbol]
    after: list[Symbol]
    calls: dict[Place, Callees | None] = field(default_factory=dict)  # None if it is only a possible call
    others: list[Use] = field(default_factory=list)  # uses that depend on the signature and are no calls
    is_overridden: bool = False  # by a method that the change left alone


class _Verdict(NamedTuple):
    reason: str
    is_sure: bool = False


class Calls:
    def __init__(self, sides: Sides, rebound: Mapping[Symbol, list[Place]]) -> None:
        """`rebound` has the uses of deleted symbols that now mean another."""
        self._sides, self._rebound = sides, rebound
        self._declared: dict[Symbol, list[Signature]] = {}
        self._syntax: dict[File, Syntax] = {}

    def findings(self) -> list[Finding]:
        subjects = self._subjects()
        self._read([symbol for one in subjects for symbol in one.before + one.after], [])
        subjects = [one for one in subjects if not self._is_compatible(one)]
        for subject in subjects:
            self._find_uses(subject)
        run = [
            symbol for one in subjects for found in one.calls.values() if found for symbol in found.symbols
        ]
        self._read(run, [place for one in subjects for place in one.calls])
        judged: set[Place] = set()
        return [finding for subject in subjects for finding in self._report(subject, judged)]

    # What may have changed

    def _subjects(self) -> list[_Subject]:
        sides, subjects = self._sides, dict[tuple[str, str], _Subject]()
        for change in sides.changes:
            if change.symbol.number >= 0 and (subject := self._subject_of(change)):
                key = subject.symbol.file.path, subject.after[0].definition.qualified
                subjects.setdefault(key, subject)
        moved = []
        for symbol, places in self._rebound.items():
            calls = {place: found for place in places if (found := callees(sides, place))}
            after = list(dict.fromkeys(one for found in calls.values() for one in found.symbols))
            has_signature = any(one.definition.kind in (*_FUNCTIONS, *TYPE_KINDS) for one in (symbol, *after))
            if after and has_signature and sides.habits(symbol.file):
                moved.append(_Subject(symbol, self._group(symbol), after, dict(calls)))
        return [*subjects.values(), *moved]

    def _subject_of(self, change: Change) -> _Subject | None:
        sides, symbol = self._sides, change.symbol
        graph = sides.old if change.status == "deleted" else sides.new
        kind = symbol.definition.kind
        if kind in _FUNCTIONS and not graph.hierarchy.is_constructor(symbol):
            if change.former and _may_differ(change):
                return _Subject(symbol, self._group(change.former), self._group(symbol))
            return None
        built = symbol if kind in TYPE_KINDS else graph.hierarchy.holder(symbol)
        if built.definition.kind not in TYPE_KINDS:
            return None
        if not (self._has_field_parameters(built) if kind == "field" else _may_differ(change)):
            return None
        was, now = (_namesake(side.files_of(built.file.repo), built) for side in (sides.old, sides.new))
        if was is None or now is None:
            return None
        named = symbol if kind in _FUNCTIONS and change.status != "deleted" else now
        return _Subject(named, self._group(was), self._group(now))

    def _has_field_parameters(self, built: Symbol) -> bool:
        habits = self._sides.habits(built.file)
        if not habits or not habits.constructs_from_fields:
            return False
        head = self._sides.text(built).partition(built.definition.signature[:20])[0]
        return bool(re.search(habits.constructs_from_fields, head + built.definition.signature))

    def _group(self, symbol: Symbol) -> list[Symbol]:
        file, hierarchy = symbol.file, self._sides.graph_of(symbol.file).hierarchy
        if symbol.definition.kind in TYPE_KINDS:
            inside = (one for one in file.symbols() if one.definition.parent == symbol.number)
            return [symbol, *filter(hierarchy.is_constructor, inside)]
        return [
            one for one in file.qualified[symbol.definition.qualified] if one.definition.kind in _FUNCTIONS
        ]

    def _read(self, symbols: list[Symbol], places: list[Place]) -> None:
        questions: dict[File, Question] = {}
        wanted = [symbol for symbol in dict.fromkeys(symbols) if symbol not in self._declared]
        for symbol in wanted:
            question_for(questions, symbol.file).names.append(symbol.definition.name)
        calling = list(dict.fromkeys(place.file for place in places))
        if len(calling) > MAX_CALLING_FILES:
            self._sides.limits.append(
                f"calls were judged in only {MAX_CALLING_FILES} of the {len(calling):,} files that have them"
            )
        chosen = set(calling[:MAX_CALLING_FILES])
        for place in places:
            if place.file in chosen:
                question_for(questions, place.file).sites.append(place.site.at)
        self._syntax = self._sides.syntax(questions)
        for symbol in wanted:
            self._declared[symbol] = signatures_of(symbol, self._syntax.get(symbol.file))

    def _signatures(self, symbols: list[Symbol]) -> list[Signature]:
        return [signature for symbol in symbols for signature in self._declared[symbol]]

    def _is_compatible(self, subject: _Subject) -> bool:
        if not self._sides.habits(subject.symbol.file):
            written = [[one.definition.signature for one in side] for side in (subject.before, subject.after)]
            return set(written[0]) <= set(written[1])
        before, after = self._signatures(subject.before), self._signatures(subject.after)
        if not before:
            return not after
        return all(any(fitting.accepts_all_of(new, old) for new in after) for old in before)

    # Who depends on it

    def _find_uses(self, subject: _Subject) -> None:
        sides = self._sides
        if subject.calls:
            return
        for symbol in subject.after:
            hop = sides.new.hop(symbol, "in")
            sides.limits += [limit for limit in hop.limits if "less likely" not in limit]
            for edge in hop.edges:
                if edge.kind == "calls":
                    self._add_calls(subject, edge)
                elif self._is_left_as_a_value(edge):
                    subject.others.append(Use(edge.file, edge.line, "it is used here as a value"))
        for place in self._lost_calls(subject):
            subject.calls.setdefault(place, None)
        for overrider in self._overriders(subject):
            subject.is_overridden = True
            subject.others.append(
                Use(overrider.file, overrider.definition.start_line, "this overrides it, and has not changed")
            )

    def _lost_calls(self, subject: _Subject) -> Iterator[Place]:
        """A call that no longer fits may no longer resolve, where a library could have an overload."""
        sides, lines = self._sides, dict[File, set[int]]()
        if not sides.habits(subject.symbol.file):
            return
        if not sides.new.resolver.rules_of(subject.symbol.file).overloads_are_distinct:
            return
        for edge in (edge for symbol in subject.before for edge in sides.old.hop(symbol, "in").edges):
            if edge.kind == "calls" and not edge.is_guess:
                lines.setdefault(edge.file, set()).add(edge.line)
        for was, now in sides.afterwards(lines).items():
            written = {sides.lines(was)[line - 1] for line in lines[was]}
            for index, site in now.sites_named.get(subject.symbol.definition.name, ()):
                is_same = site.role == ir.CALL and sides.lines(now)[now.line_at(site.at) - 1] in written
                if is_same and not sides.new.resolver.targets(now, index):
                    yield Place(now, index)

    def _is_left_as_a_value(self, edge: Edge) -> bool:
        is_value = edge.kind == "references" and not edge.doubt and edge.target.definition.kind in _FUNCTIONS
        return is_value and not self._sides.is_written_anew(edge.file, edge.line, edge.line)

    def _add_calls(self, subject: _Subject, edge: Edge) -> None:
        file, name = edge.file, edge.target.definition.name
        for index, site in file.sites_between(edge.line, edge.line):
            place = Place(file, index)
            if site.role != ir.CALL or place in subject.calls:
                continue
            found = callees(self._sides, place)
            if found and not set(found.symbols).isdisjoint(subject.after):
                subject.calls[place] = found
            elif edge.doubt not in (None, ONE_OF_SEVERAL, BY_TEXT) and site.name == name:
                subject.calls[place] = None

    def _overriders(self, subject: _Subject) -> Iterator[Symbol]:
        """Those that the change left as they were."""
        sides = self._sides
        methods = [one for one in subject.before if one.definition.kind == "method"]
        kept = {one.definition.signature for one in subject.after}
        edges = [
            edge
            for method in methods
            if method.definition.signature not in kept
            for edge in sides.old.hop(method, "in").edges
            if edge.kind == "inherits"
        ]
        afterwards = sides.afterwards(edge.file for edge in edges)
        for edge in edges:
            now, was = afterwards.get(edge.file), edge.source.definition
            for one in now.qualified.get(was.qualified, ()) if now else ():
                if one.definition.signature == was.signature:
                    yield one

    # Judging

    def _report(self, subject: _Subject, judged: set[Place]) -> Iterator[Finding]:
        wrong, unsure = list[Use](), list(subject.others)
        for place, found in subject.calls.items():
            verdict = None if place in judged else self._judge(subject, place, found)
            if verdict:
                (wrong if verdict.is_sure else unsure).append(Use(place.file, place.line, verdict.reason))
            if verdict and verdict.is_sure:
                judged.add(place)
        wrong, unsure, symbol = self._sides.wanted(wrong), self._sides.wanted(unsure), subject.symbol
        is_old, name = symbol not in subject.after, symbol.definition.qualified
        now = subject.after[0] if is_old else symbol
        written = now.definition.signature if now.definition.kind in _FUNCTIONS else None
        if wrong:
            message = f"{name} is called in a way that it no longer accepts"
            yield Finding("call_no_longer_fits", "error", symbol, is_old, message, wrong, written)
        if unsure:
            message = f"{name} has another signature, and not every use could be judged"
            yield Finding("signature_changed", "warning", symbol, is_old, message, unsure, written)

    def _judge(self, subject: _Subject, place: Place, found: Callees | None) -> _Verdict | None:
        sides, syntax = self._sides, self._syntax.get(place.file)
        call = syntax.calls.get(place.site.at) if syntax else None
        is_new = sides.is_written_anew(place.file, place.line, call.last_line if call else place.line)
        if call is None or syntax is None:
            is_quiet = is_new or (found is None and place.file.is_deep)
            return None if is_quiet else _Verdict("what it passes could not be read")
        before = self._as_called(self._signatures(subject.before), found)
        after = self._as_called(self._signatures(found.symbols if found else subject.after), found)
        if found and found.takes_nothing and not after:
            after = [Signature()]
        fitted = [one for one in before if one.is_opaque or not fitting.misfit(call, one)]
        was_right = bool(fitted) or not before
        reasons = [fitting.misfit(call, one) for one in after]
        if after and all(reasons):
            reason = reasons[0] if len(after) == 1 else f"fits none of its {len(after)} signatures"
            assert reason
            if UNREAD in after:
                return None if is_new or not found else _Verdict("its new signature could not be read")
            if found is None:
                return _Verdict(f"if it calls this, it {reason}") if was_right else None
            doubt = self._doubt(subject, place, found, after)
            if not was_right and not is_new:
                return None  # it fitted no better before, so the change is not the cause
            return _Verdict(f"{reason}, but {doubt}") if doubt else _Verdict(reason, is_sure=True)
        if is_new or found is None or not after:
            return None
        if call.spreads:
            return _Verdict("it spreads its arguments")
        fits = [one for one, reason in zip(after, reasons, strict=True) if not reason]
        worries = [fitting.unsettled(call, old, new) for old in fitted for new in fits]
        return _Verdict(worries[0]) if worries and worries[0] and all(worries) else None

    @staticmethod
    def _as_called(signatures: list[Signature], found: Callees | None) -> list[Signature]:
        if not found or not found.is_through_class:
            return signatures
        return [
            replace(one, parameters=(Parameter("its object"), *one.parameters)) if one.has_receiver else one
            for one in signatures
        ]

    def _doubt(self, subject: _Subject, place: Place, found: Callees, after: list[Signature]) -> str | None:
        """Why a call that fits no signature may run all the same."""
        sides = self._sides
        habits = [sides.habits(file) for file in (place.file, *(one.file for one in found.symbols))]
        if any(one.is_opaque for one in after):
            return "a decorator or a declared type may give it another signature"
        if not all(one and one.checks_calls for one in habits):
            return "its language does not check that"
        if place.site.at in self._syntax[place.file].guarded:
            return "the code there may expect that to fail"
        if subject.is_overridden and habits[0] and habits[0].is_dynamic:
            return "an override may be what it calls"
        return found.doubt or sides.why_apart(place.file, subject.symbol)


def _may_differ(change: Change) -> bool:
    """False if what the index has shows that the signature is the same, which spares parsing the file."""
    if change.former is None:
        return True
    now, was = change.symbol.definition, change.former.definition
    is_cut = len(now.signature) > _LONG_SIGNATURE or now.signature.count("(") != now.signature.count(")")
    if now.signature != was.signature or is_cut:
        return True
    decorates_or_declares = re.compile(rf"\s*@|(?:\s*\w+ )*\s*{re.escape(now.name)}[(<]")
    return any(decorates_or_declares.match(line) for line in change.lines)


def _namesake(files: Files, symbol: Symbol) -> Symbol | None:
    if symbol.file.path not in files:
        return None
    same = files[symbol.file.path].qualified.get(symbol.definition.qualified, ())
    return next((one for one in same if one.definition.kind == symbol.definition.kind), None)
