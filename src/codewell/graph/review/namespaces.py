"""Namespaces and packages that a change empties, renames or stops importing, while they are still needed.

No symbol stands for a namespace, and one that the repository lacks would pass for a library's.
"""

import re
from collections.abc import Iterator
from functools import partial

from codewell.graph import ir
from codewell.graph.files import File, Files, Symbol, nearest
from codewell.graph.resolve.values import Package
from codewell.graph.review.absence import shared_imports
from codewell.graph.review.findings import Finding, Level, Use
from codewell.graph.review.sides import Sides
from codewell.model.code import TYPE_KINDS


def emptied_namespaces(sides: Sides) -> Iterator[Finding]:
    left: dict[str, File] = {}  # each with one of the files that were in it
    for was in _former_files(sides):
        if was.is_deep and not sides.old.resolver.rules_of(was).imports_folders:
            kept = _namespaces(sides.new.files[was.path]) if was.path in sides.new.files else set()
            left |= dict.fromkeys(sorted(_namespaces(was) - kept), was)
    for namespace, was in left.items():
        if _is_declared(sides.new.files, namespace, was) or sides.may_stand_in(was):
            continue
        if uses := sides.wanted(_importers(sides, namespace, was)):
            uses.sort(key=lambda use: bool(use.reason))
            message = f"nothing is left in {namespace}, and it is still imported"
            yield _still_used(was, message, uses)


def renamed_packages(sides: Sides) -> Iterator[Finding]:
    """Where a folder is imported, the import outlasts the name that it gives to the package."""
    left = {(was.folder, was.facts.package): was for was in _former_files(sides) if was.facts.package}
    for was in (one for one in left.values() if sides.old.resolver.rules_of(one).imports_folders):
        beside = sides.new.files.load(sides.new.files.folders.get(was.folder, ()))
        if any(one.facts.package == was.facts.package for one in beside):
            continue
        if uses := sides.wanted(_by_old_name(sides, was)):
            message = f"the package {was.facts.package} has another name, and is still used by its old one"
            yield _still_used(was, message, uses)


def _still_used(was: File, message: str, uses: list[Use]) -> Finding:
    level: Level = "warning" if uses[0].reason else "error"
    return Finding("removed_but_used", level, Symbol(was, -1), True, message, uses)


def _by_old_name(sides: Sides, was: File) -> Iterator[Use]:
    resolver, name = sides.new.resolver, was.facts.package
    for repo in sides.old.where_used(Symbol(was, -1)):
        for file in _naming(sides.new.files_of(repo.files.repo), name, was):
            if not _takes_its_name(sides, file, name):
                continue
            for index, site in enumerate(file.expressions):
                if isinstance(site, ir.Name) and site.name == name:
                    meant = resolver.ask(partial(resolver.evaluate, file, index))
                    if isinstance(meant, Package) and meant.place == was.folder and meant.name != name:
                        yield Use(file, file.line_at(site.at), sides.why_apart(file, Symbol(was, -1)))


def _takes_its_name(sides: Sides, file: File, name: str) -> bool:
    """Whether the file has the name from an import that does not spell it out before the path."""
    imports = (file.expressions[one.value] for one in file.scopes[0].names.get(name, ()))
    lines = (sides.lines(file)[file.line_at(one.at) - 1] for one in imports if isinstance(one, ir.Import))
    return any(not re.search(rf'(?:^|[\s(;]){name}\s*["`]', line) for line in lines)


def no_longer_shared(sides: Sides) -> Iterator[Symbol]:
    """The types of the namespaces that a file has stopped importing for its whole project."""
    for was in _former_files(sides):
        now = sides.afterwards([was]).get(was)
        for namespace in shared_imports(sides, was) - shared_imports(sides, now):
            for file in _naming(sides.old.files, namespace, was):
                if namespace in _namespaces(file):
                    yield from (one for one in file.symbols() if one.definition.kind in TYPE_KINDS)


def _former_files(sides: Sides) -> list[File]:
    return sides.old.files.load(sorted(path for path in sides.paths if path in sides.old.files))


def _importers(sides: Sides, namespace: str, was: File) -> Iterator[Use]:
    doubt = None if _is_our_own(sides, namespace, was) else "a library may have that namespace too"
    for repo in sides.old.where_used(Symbol(was, -1)):
        files = sides.new.files_of(repo.files.repo)
        if not _is_declared(files, namespace, was):
            for file in _naming(files, namespace, was):
                for line in _imports(sides, file, namespace):
                    yield Use(file, line, doubt or sides.why_apart(file, Symbol(was, -1)))


def _imports(sides: Sides, file: File, namespace: str) -> Iterator[int]:
    resolver = sides.new.resolver
    for scope in (scope for scope in file.scopes if scope.kind == ir.Kind.MODULE):
        for base in scope.bases:
            site, meant = file.expressions[base], resolver.ask(partial(resolver.evaluate, file, base))
            is_of_it = isinstance(meant, Package) and meant.place == namespace
            if is_of_it and isinstance(site, ir.Site) and not _is_relative(sides, file, scope, namespace):
                yield file.line_at(site.at)


def _is_relative(sides: Sides, file: File, scope: ir.Scope, name: str) -> bool:
    """Within a namespace, an import may start from that, or from any around it."""
    parts = _name_of(file, scope).split(".")
    starts = (".".join(parts[:length]) for length in range(1, len(parts) + 1))
    return any(_is_declared(sides.files_beside(file), f"{start}.{name}", file) for start in starts if start)


def _is_our_own(sides: Sides, namespace: str, was: File) -> bool:
    """Extensions of a library are often put in its namespace. Ours has a folder, within another of ours."""
    outer, _, name = namespace.rpartition(".")
    has_folder = was.folder.replace("/", ".").rpartition(".")[2] == name
    is_all_read = sides.new.files.table.family(was.language).isdisjoint(sides.unread.values())
    return has_folder and is_all_read and bool(outer) and _is_declared(sides.new.files, outer, was)


def _is_declared(files: Files, namespace: str, like: File) -> bool:
    """Also by one within it."""
    declared = (one for file in _naming(files, namespace, like) for one in _namespaces(file))
    return any(f"{one}.".startswith(f"{namespace}.") for one in declared)


def _naming(files: Files, namespace: str, like: File) -> Iterator[File]:
    """The files of that family of languages that hold all its words. The nearest are read first."""
    family = files.table.family(like.language)
    paths = set.intersection(*(set(files.reader.files_mentioning(word)) for word in namespace.split(".")))
    return (files[path] for path in nearest(paths, like.path, len(paths)) if files.languages[path] in family)


def _namespaces(file: File) -> set[str]:
    return {file.facts.package, *(_name_of(file, scope) for scope in file.scopes)} - {""}


def _name_of(file: File, scope: ir.Scope) -> str:
    """Empty unless the scope is that of a namespace's declaration."""
    written = file.expressions[scope.result] if scope.kind == ir.Kind.MODULE and scope.result else None
    return written.name if isinstance(written, ir.Builtin) else ""
