"""Resolution within one file, for the languages that have no rules of their own.

Little is known of such a file, so a name is resolved only when nothing shows that it could mean a namesake.
"""

import posixpath
import re
from weakref import WeakKeyDictionary

from codewell.graph import ir
from codewell.graph.files import File, Files, Symbol, closeness, join
from codewell.model.code import CALLABLE_KINDS, TYPE_KINDS

_NEVER_MEANT = ("prototype", "impl", "test")
_CONTEXT = 2000  # bytes on each side of a name, for its language to judge it by

_sources = WeakKeyDictionary[File, bytes]()


def targets(files: Files, file: File, site: ir.Site) -> tuple[Symbol, ...] | None:
    if isinstance(site, ir.Import):
        return _imported(files, file, site.name)
    user = file.symbol_at(file.line_at(site.at))
    if isinstance(site, ir.Name):
        if file.language.naming.variables_hide_functions and _is_local(user, site.name):
            return ()
        found, first_word = _bare(user, site), site.name
    else:
        receiver = file.expressions[site.of]
        written = re.sub(r"::|:", ".", receiver.name) if site.of and isinstance(receiver, ir.Builtin) else "?"
        is_own = written in file.language.naming.receivers
        found = _own_member(user, site.name) if is_own else _qualified(user, written, site.name)
        first_word = "" if is_own else written.partition(".")[0]
    if len(found) == 1 and _Doubts(files, user, site, found[0]).any_about(first_word):
        return None
    return found or None


def _bare(user: Symbol, site: ir.Name) -> tuple[Symbol, ...]:
    sees_members = user.file.language.naming.bare_names_are_members
    for prefix in _prefixes(user):
        found = tuple(
            symbol
            for symbol in _named(user.file, prefix, site.name)
            if sees_members or symbol.definition.kind not in ("method", "field")
            if site.role != ir.INHERIT or symbol != user
        )
        is_constructor = prefix.rpartition(".")[2] == site.name and _is_type(user.file, prefix)
        if found and not is_constructor:
            return found
    return ()


def _own_member(user: Symbol, name: str) -> tuple[Symbol, ...]:
    """Only of the user's own type: in a type nested in another, `self` is not the outer one."""
    is_in_body = user.definition.kind in TYPE_KINDS
    owner = user.definition.qualified if is_in_body else user.definition.qualified.rpartition(".")[0]
    return _named(user.file, owner, name) if owner and user.number >= 0 else ()


def _qualified(user: Symbol, receiver: str, name: str) -> tuple[Symbol, ...]:
    """What a function holds is not a member of what it returns."""
    if _is_local(user, receiver.partition(".")[0]):
        return ()
    options = (_named(user.file, prefix, f"{receiver}.{name}") for prefix in _prefixes(user))
    found = next(filter(None, options), ())
    return tuple(symbol for symbol in found if symbol.parent.definition.kind not in CALLABLE_KINDS)


def _prefixes(user: Symbol) -> list[str]:
    """What may qualify a name that is written there, the nearest first."""
    if user.file.language.naming.sees_outer_names:
        parts = user.definition.qualified.split(".") if user.number >= 0 else []
        return [".".join(parts[:length]) for length in range(len(parts), -1, -1)]
    modules = (one for one in _holders(user) if one.definition.kind in ("module", *TYPE_KINDS))
    return [*(one.definition.qualified for one in list(modules)[:1]), ""]


def _named(file: File, prefix: str, name: str) -> tuple[Symbol, ...]:
    named = file.qualified.get(f"{prefix}.{name}" if prefix else name, ())
    return tuple(symbol for symbol in named if symbol.definition.kind not in _NEVER_MEANT)


def _is_type(file: File, qualified: str) -> bool:
    return any(symbol.definition.kind in TYPE_KINDS for symbol in file.qualified.get(qualified, ()))


def _holders(symbol: Symbol) -> list[Symbol]:
    """It and the definitions around it, the innermost first."""
    return [symbol, *_holders(symbol.parent)] if symbol.number >= 0 else []


def _is_local(user: Symbol, name: str) -> bool:
    """Whether a variable or a parameter of an enclosing function has this name."""
    holders = {binding.definition for binding in user.file.scopes[0].names.get(name, ())}
    for holder in _holders(user):
        definition = holder.definition
        parameters = definition.signature.partition("(")[2] if definition.kind in CALLABLE_KINDS else ""
        if holder.number in holders:
            return True
        if (
            name in parameters
            and name[:1].islower()
            and re.search(rf"\b{re.escape(name)}\b(?!\()", parameters)
        ):
            return True
        if definition.kind in TYPE_KINDS:
            break
    return False


class _Doubts:
    """The reasons why a site may not mean the one definition of its file that fits it."""

    def __init__(self, files: Files, user: Symbol, site: ir.Name | ir.Member, target: Symbol) -> None:
        self._files, self._file, self._naming = files, user.file, user.file.language.naming
        self._user, self._site, self._target = user, site, target
        self._line = self._file.line_at(site.at)
        if self._file not in _sources:
            _sources[self._file] = files.reader.texts([self._file.path])[self._file.path].encode()
        self._source = _sources[self._file]

    def any_about(self, first_word: str) -> bool:
        """`first_word` is what the site starts with, unless that is `self`."""
        if first_word and (self._is_imported(first_word) or self._may_be_bound(first_word)):
            return True
        return not self._fits() or self._may_be_overloaded()

    def _is_imported(self, word: str) -> bool:
        naming, first = self._naming, self._target.definition.start_line
        if naming.imports and self._finds(rf"(?m)^(?:{naming.imports}).*(?<!\w){re.escape(word)}(?![\w.:])"):
            return True
        start = min([first, *(one.definition.start_line for one in self._functions())])
        return bool(naming.wildcard_imports) and self._finds(naming.wildcard_imports, start, self._site.at)

    def _may_be_bound(self, word: str) -> bool:
        """A closure's parameter, a pattern or a loop may bind it. Each writes the word where no site is."""
        if not self._naming.variables_hide_functions or word[:1].isupper():
            return False
        functions = self._functions()
        first = functions[-1].definition.start_line if functions else 1
        start = self._file.bytes_of(first).start
        pattern = re.compile(rf"(?<![\w.:$@]){re.escape(word)}(?![\w(.?!'])".encode())
        sites = {site.at for _, site in self._file.sites_named.get(word, ())}
        defined = {symbol.definition.start_line for symbol in self._file.named.get(word, ())}
        return any(
            found.start() not in sites and self._file.line_at(found.start()) not in defined
            for found in pattern.finditer(self._source, start, self._site.at)
        )

    def _fits(self) -> bool:
        start, end = self._site.at, self._site.at + len(self._site.name.encode())
        before, after = self._source[max(start - _CONTEXT, 0) : start], self._source[end : end + _CONTEXT]
        texts = before.decode(errors="ignore"), after.decode(errors="ignore")
        return self._naming.fits(self._target.definition, self._line, *texts)

    def _may_be_overloaded(self) -> bool:
        """By another file that adds to the same type or module, or by a base of the user's type."""
        target = self._target.definition
        if not self._naming.overloads or target.kind not in CALLABLE_KINDS:
            return False
        family = self._files.table.family(self._file.language)
        paths = self._files.reader.files_defining(target.name)
        files = self._files.load(path for path in paths if self._files.languages[path] in family)
        rivals = [one for file in files for one in file.named.get(target.name, ()) if one != self._target]
        if any(self._shares_a_namespace(rival) for rival in rivals):
            return True
        is_member = isinstance(self._site, ir.Member)
        types = [
            one
            for one in _holders(self._target if is_member else self._user)
            if one.definition.kind in TYPE_KINDS
        ]
        return any(self._may_inherit(one, rivals, set()) for one in types)

    def _shares_a_namespace(self, rival: Symbol) -> bool:
        """A module may span files that do not name it, so every function outside a type may be in it."""
        theirs, ours = rival.definition, self._target.definition
        if theirs.kind == ours.kind == "function" and rival.parent.definition.kind not in CALLABLE_KINDS:
            return self._target.parent.definition.kind not in CALLABLE_KINDS
        return theirs.qualified == ours.qualified and theirs.kind in CALLABLE_KINDS

    def _may_inherit(self, type_: Symbol, rivals: list[Symbol], seen: set[Symbol]) -> bool:
        """Whether one of its ancestors, found by name, has a rival; or is a library's, and may have."""
        seen.add(type_)
        file, definition = type_.file, type_.definition
        sites = (site for _, site in file.sites_between(definition.start_line, definition.end_line))
        names = [site.name for site in sites if site.role == ir.INHERIT]
        for name in [*names, definition.name] if definition.kind == "impl" else names:
            paths = self._files.reader.files_defining(name)
            files = self._files.load(
                path for path in paths if self._files.languages[path] == file.language.name
            )
            bases = [
                one
                for other in files
                for one in other.named.get(name, ())
                if one.definition.kind in TYPE_KINDS
            ]
            if all(base.definition.kind == "impl" for base in bases) or any(
                rival.parent in bases for rival in rivals
            ):
                return True
            if any(base not in seen and self._may_inherit(base, rivals, seen) for base in bases):
                return True
        return False

    def _functions(self) -> list[Symbol]:
        """Those around the site, or else the value that it is in."""
        return [one for one in _holders(self._user) if one.definition.kind not in ("module", *TYPE_KINDS)]

    def _finds(self, pattern: str, first_line: int = 1, end: int = ir.END) -> bool:
        start = self._file.bytes_of(first_line).start
        return re.compile(pattern.encode()).search(self._source, start, end) is not None


def _imported(files: Files, file: File, name: str) -> tuple[Symbol, ...]:
    """A path beside the file, or else the nearest files whose paths end like the name."""
    for ending in file.language.naming.imported_paths(name, file.path):
        beside = posixpath.normpath(join(file.folder, ending))
        if beside in files and beside != file.path:
            return (Symbol(files[beside], -1),)
        named = files.by_file_name.get(ending.rpartition("/")[2], ())
        paths = [path for path in named if f"/{path}".endswith(f"/{ending}") and path != file.path]
        if paths:
            paths.sort(key=lambda path: -closeness(path, file.path))
            return tuple(Symbol(found, -1) for found in files.load(paths[:3]))
    return ()
