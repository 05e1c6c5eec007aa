"""Finds the file or symbol that a caller names, among the opened snapshots."""

import re
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from codewell.errors import Ambiguous, NotFound
from codewell.graph import ir
from codewell.languages.table import LANGUAGES
from codewell.model.code import TYPE_KINDS, Definition
from codewell.model.index import File
from codewell.model.paths import normal_path
from codewell.model.routes import as_request
from codewell.search.doubts import similar_names
from codewell.service.repos.snapshots import Opened

if TYPE_CHECKING:
    from codewell.graph.files import Symbol
    from codewell.graph.graph import Graph

MAX_CANDIDATES = 20
_LINES = re.compile(r"(?P<path>.+?)(?::|#L)(?P<first>\d{1,9})(?:-L?(?P<last>\d{1,9})|:\d{1,9})?", re.DOTALL)
_NAME_AT = re.compile(r"(?P<name>.+)@(?P<line>\d{1,9})", re.DOTALL)
# As in `Cart::total`, `$cart->total` and `Cart#total`, but not in `Cart.#items` or `operator->`.
_SEPARATOR = re.compile(r"(?<=[^.:\s])(?:::|->|#|\\)(?=\S)")
_RELATIVE_ROOTS = ("crate", "self", "super")
_RUST_ENDING = re.compile(r"(?:(?:^|/)mod|^lib|^main)?\.rs$")
_LESSER_KINDS = (("heading", "cell", "test"), ("prototype", "impl"))  # these yield to other definitions


@dataclass(frozen=True)
class Place:
    opened: Opened
    file: File
    definition: Definition | None = None


def split_target(target: str) -> tuple[str, int | None, int | None]:
    """`path`, `path:10` or `path:10-20`."""
    if match := _LINES.fullmatch(target):
        return match["path"], int(match["first"]), int(match["last"]) if match["last"] else None
    return target, None, None


def find_file(opened: list[Opened], path: str, *, plain: bool = False) -> Place:
    """By its path from the root, or by an ending that only one file has, in any letter case.

    `plain` admits the files that have text but no structure, such as lock files.
    """
    path = normal_path(_from_root(opened, path))
    places = [Place(one, one.view.files[path]) for one in opened if path in one.view.files]
    if plain:
        places += [Place(one, one.view.plain[path]) for one in opened if path in one.view.plain]
    if not places:
        for note in (note for one in opened for note in one.view.left_out if note.path == path):
            raise NotFound(f"{path} was left out of the index: {note.reason}")
        ending = f"/{path}".lower()
        every = ((one, file) for one in opened for file in one.view.files.values())
        places = [Place(one, file) for one, file in every if f"/{file.path}".lower().endswith(ending)]
    if not places:
        raise NotFound(f"there is no file {path or '.'} in {_named(opened)}")
    return _only(places, path)


async def find_symbol(opened: list[Opened], symbol: str, *, any_part: bool = False) -> Place:
    """A name, a qualified name, `path:name`, `path:line` for the innermost definition there, or a request.

    With `any_part`, a type that is declared in several parts is found as its main one.
    """
    if request := as_request(symbol):
        return await _by_request(opened, *request)
    return await _by_address(opened, symbol) or await _by_name_or_line(opened, symbol, any_part)


async def _by_request(opened: list[Opened], method: str, path: str) -> Place:
    """The handler of `GET /orders/7`."""
    places, declared = [], []
    for one in opened:
        graphs = one.core.graphs()
        table = (await graphs.of(one.view, one.repo.name)).routes
        routes = await graphs.run(one.view, partial(table.find, method, path))
        for route in {(route.handler, route.lines): route for route in routes}.values():
            declared.append(f"{route.file.path}:{route.line}")
            if handler := route.handler:
                definition = route.definition if handler.number >= 0 or route.lines else None
                places.append(Place(one, one.view.files[handler.file.path], definition))
    request = f"{method} {path[:200]}"
    if declared and not places:
        raise NotFound(f"{request} is routed at {declared[0]}, to a handler that is not in the repository")
    if not places:
        raise NotFound(f"no route of {_named(opened)} is known to serve {request}")
    return _only(places, request)


async def _by_address(opened: list[Opened], symbol: str) -> Place | None:
    """`path:name@line`, spelt as answers spell it. The line only chooses among namesakes in the file."""
    if not (match := _NAME_AT.fullmatch(symbol)):
        return None
    address, line = match["name"], int(match["line"])
    paths = [address[: colon.start()] for colon in re.finditer(":", address)]
    files = [(one, one.view.files[path]) for one in opened for path in paths if path in one.view.files]
    name = address[len(files[0][1].path) + 1 :] if files else address.partition(":")[2]
    places, close = [], []
    for one, file in files:
        [layout] = await one.view.contents.layouts([file])
        places += [Place(one, file, d) for d in layout.definitions if f"{file.path}:{d.qualified}" == address]
        members = (d for d in layout.definitions if d.qualified.endswith(f".{name}"))
        close += [f"{file.path}:{d.qualified}@{d.start_line}" for d in members]
    if not places:
        # A member is only offered: a link to a function that is gone must not lead to its namesake.
        hint = f"leave out @{line}, or give the whole path and the qualified name"
        hint = f"did you mean {' or '.join(close[:5])}?" if close else hint
        moved = {"suggestions": [name] if name else []}
        raise NotFound(f"there is no symbol {address[:200]} in {_named(opened)}; {hint}", moved)
    there = [p for p in places if p.definition and line in (p.definition.doc_line, p.definition.start_line)]
    return _only(there or places, address)


async def _by_name_or_line(opened: list[Opened], symbol: str, any_part: bool) -> Place:
    path, line, _ = split_target(symbol)
    if line is not None:
        place = find_file(opened, path)
        [layout] = await place.opened.view.contents.layouts([place.file])
        if definition := layout.innermost(line):
            return Place(place.opened, place.file, definition)
        raise NotFound(f"nothing is defined at {place.file.path}:{line}")
    path, _, name = _SEPARATOR.sub(".", symbol.removesuffix("()").removeprefix("::").lstrip("\\")).rpartition(
        ":"
    )
    within = find_file(opened, path) if "." in path or "/" in path else None
    name = name if within or not path else f"{path}.{name}"
    last = name.rpartition(".")[2]
    namesakes, corpora = list[Place](), []
    for one in [within.opened] if within else [one for one in opened if one.view.files]:
        corpora.append(await one.view.corpus())
        files = [within.file] if within else corpora[-1].files_defining(last)
        for file, layout in zip(files, await one.view.contents.layouts(files), strict=True):
            namesakes += [
                Place(one, file, d) for d in layout.definitions if f".{d.qualified}".endswith(f".{last}")
            ]
    places = [place for place in namesakes if _full_name(place).endswith(f".{name}")]
    if not places:
        places = [place for place in namesakes if await _is_under(place, name)]
        places = [place for place in places if _has_rust_path(place, name)] or places
    if not places:
        close = list(dict.fromkeys(found for corpus in corpora for found in similar_names(corpus, last)))[:5]
        hint = f"; did you mean {' or '.join(close)}?" if close else ""
        raise NotFound(f"there is no symbol {symbol[:200]} in {_named(opened)}{hint}", {"suggestions": close})
    for lesser in _LESSER_KINDS:
        places = [p for p in places if p.definition and p.definition.kind not in lesser] or places
    constructor = f"{last}.{last}"  # in C# and C++, named as its class
    places = [
        p for p in places if p.definition and not p.definition.qualified.endswith(constructor)
    ] or places
    places = [p for p in places if p.definition and p.definition.qualified == name] or places
    if any_part and len(places) > 1:
        places = await _main_parts(places)
    return _only(places, symbol)


async def _main_parts(places: list[Place]) -> list[Place]:
    """One for each reopened class or partial type, and all the others."""

    def main_part(graph: "Graph", place: Place) -> "Symbol":
        symbols = graph.files[place.file.path].symbols()
        return graph.hierarchy.main_part(next(one for one in symbols if one.definition == place.definition))

    found: dict[object, Place] = {}
    for place in places:
        if place.definition and place.definition.kind in (*TYPE_KINDS, "module"):
            opened, graphs = place.opened, place.opened.core.graphs()
            graph = await graphs.of(opened.view, opened.repo.name)
            main = await graphs.run(opened.view, partial(main_part, graph, place))
            key = opened.repo.id, main.file.path, main.number
            found[key] = Place(opened, opened.view.files[main.file.path], main.definition)
        else:
            found[id(place)] = place
    return list(found.values())


def _has_rust_path(place: Place, name: str) -> bool:
    """`crate::fs::read` is the one in `src/fs.rs` or `src/fs/mod.rs`, and not in `src/net/fs.rs`."""
    assert place.definition
    modules = _words(f".{name}".removesuffix(f".{place.definition.qualified}"))
    own = _words(_RUST_ENDING.sub("", f"/{place.file.path}".rpartition("/src/")[2]))
    is_anchored = place.file.language == "rust" and not {"self", "super"} & set(modules)
    return is_anchored and own in (modules, modules[1:])


def _full_name(place: Place) -> str:
    assert place.definition
    return f".{place.file.path.rpartition('.')[0].replace('/', '.')}.{place.definition.qualified}"


async def _is_under(place: Place, name: str) -> bool:
    """Whether the name is its own, after some of the folders or namespaces around it."""
    assert place.definition
    modules = f".{name}".removesuffix(f".{place.definition.qualified}")
    if modules == f".{name}":
        return False
    [facts] = await place.opened.core.indexer.facts([place.file])
    path = f"{place.opened.repo.name}/{place.file.path.rpartition('.')[0]}"
    wanted = [word for word in _words(modules) if word not in _RELATIVE_ROOTS]
    return any(_in_order(wanted, _words(around)) for around in (path, ir.decode(facts).package))


def _words(dotted: str) -> list[str]:
    return re.findall(r"\w+", dotted.lower().replace("-", "_"))


def _in_order(wanted: list[str], words: list[str]) -> bool:
    rest = iter(words)
    return all(word in rest for word in wanted)


async def find_target(
    opened: list[Opened], target: str, *, plain: bool = False, any_part: bool = False
) -> Place:
    """A file if there is one of that name, else a symbol."""
    if request := as_request(target):
        return await _by_request(opened, *request)
    if ":" in target and (place := await _by_address(opened, target)):
        return place
    try:
        return find_file(opened, target, plain=plain)
    except NotFound as error:
        if ("/" in target and ":" not in target) or "left out" in str(error):
            raise
    try:
        return await find_symbol(opened, target, any_part=any_part)
    except NotFound:
        if components := _components(opened, target):
            return _only(components, target)
        raise


def _components(opened: list[Opened], name: str) -> list[Place]:
    """`LineItem` may mean `LineItem.vue`, `line-item.svelte` or `LineItem/index.vue`."""

    def plain(word: str) -> str:
        return re.sub(r"[-_]", "", word).lower()

    return [
        Place(one, file)
        for one in opened
        for file in one.view.files.values()
        if LANGUAGES[file.language].is_component
        if plain(file.path.rpartition(".")[0].removesuffix("/index").rpartition("/")[2]) == plain(name)
    ]


def _from_root(opened: list[Opened], path: str) -> str:
    """On their own machine, people and agents paste absolute paths."""
    for one in opened:
        if (one.info.browse_url or "").startswith("file:") and path.startswith(f"{one.repo.source}/"):
            return path.removeprefix(f"{one.repo.source}/")
    return path


def _named(opened: list[Opened]) -> str:
    return f"{opened[0].repo.name} at {opened[0].label}" if len(opened) == 1 else "these repositories"


def _only(places: list[Place], name: str) -> Place:
    if len(places) == 1:
        return places[0]
    several_repos = len({place.opened.repo.id for place in places}) > 1
    candidates, shown = [], []
    for place in places[:MAX_CANDIDATES]:
        candidate: dict[str, object] = {"repo": place.opened.repo.name, "file_path": place.file.path}
        where = f"{place.file.path} in {place.opened.repo.name}" if several_repos else place.file.path
        if d := place.definition:
            candidate |= {
                "name": d.qualified,
                "kind": d.kind,
                "start_line": d.start_line,
                "end_line": d.end_line,
            }
            where = (
                f"{d.qualified} ({where.replace(place.file.path, f'{place.file.path}:{d.start_line}', 1)})"
            )
        candidates.append(candidate)
        shown.append(where)
    more = f" and {len(places) - 8} more" if len(places) > 8 else ""
    raise Ambiguous(f"{name} could be {', '.join(shown[:8])}{more}; name one", {"candidates": candidates})
