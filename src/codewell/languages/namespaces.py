"""What C# and PHP share: a namespace that any file may add to.

Their extractors open a module scope for each namespace, whose `result` is a `Builtin` with its dotted name.
"""

from collections.abc import Sequence

from codewell.graph import ir
from codewell.graph.files import File, Files, closeness
from codewell.graph.resolve.values import Slot


def namespace_of(file: File, module: ir.Scope) -> str:
    written = file.expressions[module.result] if module.result else None
    return written.name if isinstance(written, ir.Builtin) else ""


def module_around(file: File, scope: ir.Scope) -> ir.Scope:
    while scope.kind != ir.Kind.MODULE:
        scope = file.scopes[scope.parent]
    return scope


def files_declaring(files: Files, language: str, name: str) -> list[File]:
    paths = files.reader.files_defining(name)
    return files.load(sorted(path for path in paths if files.languages[path] == language))


def nearest_slots(slots: Sequence[Slot], user: File) -> list[Slot]:
    """Of declarations with one full name, in different projects, a file means those nearest to it."""
    best = max((closeness(slot.file.path, user.path) for slot in slots), default=0)
    return [slot for slot in slots if closeness(slot.file.path, user.path) == best]
