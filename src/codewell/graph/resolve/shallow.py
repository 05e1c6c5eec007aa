"""Resolution within one file, for the languages that have no rules of their own."""

import posixpath
import re

from codewell.graph import ir
from codewell.graph.files import File, Files, Symbol, closeness, join
from codewell.model.code import CALLABLE_KINDS, TYPE_KINDS

_NEVER_MEANT = ("prototype", "impl", "test")


def targets(files: Files, file: File, site: ir.Site) -> tuple[Symbol, ...] | None:
    if isinstance(site, ir.Import):
        return _imported(files, file, site.name)
    naming, user = file.language.naming, file.symbol_at(file.line_at(site.at))
    prefixes = user.definition.qualified.split(".") if user.number >= 0 else []
    if isinstance(site, ir.Member):
        receiver = file.expressions[site.of]
        written = re.sub(r"::|:", ".", receiver.name) if site.of and isinstance(receiver, ir.Builtin) else "?"
        if written in naming.receivers:
            return _nearest(file, prefixes[:-1], site.name, least=1)
        return None if _is_local(user, written) else _nearest(file, prefixes, f"{written}.{site.name}")
    if naming.variables_hide_functions and _is_local(user, site.name):
        return ()
    found = _nearest(file, prefixes if naming.bare_names_are_members else [], site.name)
    if found == (user,) and site.role == ir.INHERIT:
        return _nearest(file, prefixes[:-1], site.name)
    return found


def _nearest(file: File, prefixes: list[str], name: str, least: int = 0) -> tuple[Symbol, ...] | None:
    """The name as the most of these prefixes qualify it, and at `least` so many."""
    for length in range(len(prefixes), least - 1, -1):
        is_constructor = length > 0 and prefixes[length - 1] == name
        named = file.qualified.get(".".join([*prefixes[:length], name]), ())
        found = tuple(symbol for symbol in named if symbol.definition.kind not in _NEVER_MEANT)
        if found and not is_constructor:
            return found
    return None


def _is_local(user: Symbol, name: str) -> bool:
    """Whether a variable or a parameter of an enclosing function has this name."""
    holders = {binding.definition for binding in user.file.scopes[0].names.get(name, ())}
    while user.number >= 0:
        definition = user.definition
        parameters = definition.signature.partition("(")[2] if definition.kind in CALLABLE_KINDS else ""
        if user.number in holders:
            return True
        if (
            name in parameters
            and name[:1].islower()
            and re.search(rf"\b{re.escape(name)}\b(?!\()", parameters)
        ):
            return True
        if definition.kind in TYPE_KINDS:
            break
        user = user.parent
    return False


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
