"""A folder's most depended-on symbols."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from codewell.graph import ir
from codewell.graph.files import File, Symbol
from codewell.graph.graph import Graph
from codewell.model.code import CALLABLE_KINDS, VALUE_KINDS

MAX_FILES = 160  # inside the folder, and half as many outside it


class Overview(NamedTuple):
    symbols: list[tuple[Symbol, int]]  # with how many other files use each; the most important first
    files_read: int
    files: int


def overview(graph: Graph, folder: str, is_minor: Callable[[str], bool]) -> Overview:
    """`is_minor` tells tests, examples and the like, whose definitions and uses count for less."""
    code = [path for path in graph.files.languages if graph.files.language_of(path).grammar]
    inside = _sample([path for path in code if path.startswith(folder)], MAX_FILES, is_minor)
    outside = _sample([path for path in code if not path.startswith(folder)], MAX_FILES // 2, is_minor)
    files = graph.files.load(inside + outside)
    users: dict[Symbol, set[File]] = defaultdict(set)
    for file in files:
        for symbol in _used_by(graph, file):
            if symbol.number >= 0 and symbol.file is not file and symbol.file.path.startswith(folder):
                users[symbol].add(file)
    unused = [symbol for file in files[: len(inside)] for symbol in file.symbols() if symbol not in users]
    listed = [symbol for symbol in [*users, *unused] if _belongs_on_a_map(symbol, symbol in users)]
    minor = {file: is_minor(file.path) for file in {*files, *(symbol.file for symbol in listed)}}

    def importance(symbol: Symbol) -> float:
        found = symbol.definition
        uses = sum(0.25 if minor[user] else 1 for user in users.get(symbol, ()))
        size = min(found.end_line - found.start_line, 400) / 400
        is_lesser = found.kind in VALUE_KINDS or found.name.startswith("_")
        return (uses + size + 0.1) * (0.5 if is_lesser else 1) * (0.1 if minor[symbol.file] else 1)

    listed.sort(key=lambda symbol: (-importance(symbol), symbol.order))
    return Overview([(symbol, len(users.get(symbol, ()))) for symbol in listed], len(files), len(code))


def _sample(paths: list[str], size: int, is_minor: Callable[[str], bool]) -> list[str]:
    """Evenly spread, and from the main code before the rest."""
    minor = set(filter(is_minor, paths))
    chosen: list[str] = []
    for group in (sorted(set(paths) - minor), sorted(minor)):
        room = min(size - len(chosen), len(group))
        chosen += [group[position * len(group) // room] for position in range(room)]
    return chosen


def _used_by(graph: Graph, file: File) -> set[Symbol]:
    """One site of each name stands for the others."""
    used: set[Symbol] = set()
    for sites in file.sites_named.values():
        index, site = sites[-1]
        if isinstance(site, ir.Import):
            continue
        targets = graph.resolver.targets(file, index)
        if targets is None and not file.is_deep and _has_no_namesake(graph, site):
            targets = tuple(graph.namesakes(file, site))
        used.update(targets if targets and len(targets) == 1 else ())
    return used


def _has_no_namesake(graph: Graph, site: ir.Site) -> bool:
    """Where names are all that we have. A method on an unknown value may always be a library's."""
    return not isinstance(site, ir.Member) and len(graph.files.reader.files_defining(site.name)) == 1


def _belongs_on_a_map(symbol: Symbol, is_used: bool) -> bool:
    kind, around = symbol.definition.kind, symbol.parent.definition.kind
    if kind in ("test", "impl") or around in CALLABLE_KINDS:
        return False
    is_namespace = kind == "module" and symbol.file.language.naming.modules_are_namespaces
    return is_used or (around in ("file", "module") and not is_namespace)
