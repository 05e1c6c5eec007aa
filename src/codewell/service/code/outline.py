"""The symbols of a file, or a map of a folder's most depended-on ones."""

from codewell.errors import InvalidInput
from codewell.graph.files import Symbol
from codewell.graph.overview import Overview, overview
from codewell.languages.table import LANGUAGES
from codewell.model.code import Definition, Layout
from codewell.model.graph import OutlineAnswer, OutlineRequest, OutlineSymbol
from codewell.model.paths import normal_path
from codewell.search.traits import Trait, traits_of
from codewell.service.code.places import find_file
from codewell.service.core import Session
from codewell.service.repos.snapshots import Opened, open_snapshots

MIN_TOKENS, MAX_TOKENS = 100, 50_000
_CHARS_PER_TOKEN = 3
_MINOR = Trait.TEST | Trait.EXAMPLE | Trait.DOCS | Trait.GENERATED


async def outline(session: Session, request: OutlineRequest) -> OutlineAnswer:
    if not MIN_TOKENS <= request.tokens <= MAX_TOKENS:
        raise InvalidInput(f"tokens must be from {MIN_TOKENS} to {MAX_TOKENS:,}")
    opening = await open_snapshots(session, request.repo, request.ref)
    roots = [one.repo.source for one in opening.opened if (one.info.browse_url or "").startswith("file:")]
    path = next(
        (request.path[len(root) + 1 :] for root in roots if f"{request.path}/".startswith(f"{root}/")),
        request.path,
    )
    folder = f"{normal_path(path)}/".lstrip("/")
    if holders := [one for one in opening.opened if any(path.startswith(folder) for path in one.view.files)]:
        symbols, notes = await _map(session, holders[0], folder, request.tokens)
        if len(holders) > 1:
            notes.append(f"this is {holders[0].repo.name}; name the repository to see another")
        return OutlineAnswer(
            holders[0].repo.name, folder, symbols, [holders[0].info], opening.warnings + notes
        )
    place = find_file(opening.opened, path)
    [layout] = await place.opened.view.contents.layouts([place.file])
    warnings = opening.warnings + ([f"{place.file.path}: {place.file.note}"] if place.file.note else [])
    symbols = _symbols(place.file.path, layout)
    return OutlineAnswer(place.opened.repo.name, place.file.path, symbols, [place.opened.info], warnings)


def _symbols(path: str, layout: Layout) -> list[OutlineSymbol]:
    symbols: list[OutlineSymbol] = []
    for found in layout.definitions:
        symbols.append(_described(path, found, symbols[found.parent].depth + 1 if found.parent >= 0 else 0))
    return symbols


def _described(path: str, found: Definition, depth: int, users: int | None = None) -> OutlineSymbol:
    return OutlineSymbol(
        path, found.qualified, found.kind, found.signature, found.start_line, found.end_line, depth, users
    )


async def _map(
    session: Session, opened: Opened, folder: str, tokens: int
) -> tuple[list[OutlineSymbol], list[str]]:
    """Files in order of their best symbol; within each, source order, and a member under its type."""
    graphs = session.core.graphs()
    graph = await graphs.of(opened.view, opened.repo.name)
    ranked: Overview = await graphs.run(
        opened.view, lambda: overview(graph, folder, lambda path: bool(traits_of(LANGUAGES, path) & _MINOR))
    )
    chosen: dict[str, dict[Symbol, int]] = {}
    room = tokens * _CHARS_PER_TOKEN
    for symbol, _ in ranked.symbols:
        in_file, lineage = chosen.get(symbol.file.path, {}), _lineage(symbol)
        room -= sum(len(one.definition.signature) + 20 for one in lineage if one not in in_file)
        room -= 0 if in_file else len(symbol.file.path)
        if room < 0:
            break
        chosen[symbol.file.path] = in_file | {one: depth for depth, one in enumerate(lineage)}
    users = dict(ranked.symbols)
    symbols = [
        _described(path, symbol.definition, in_file[symbol], users.get(symbol, 0))
        for path, in_file in chosen.items()
        for symbol in sorted(in_file, key=lambda symbol: symbol.number)
    ]
    notes = []
    if room < 0:
        notes.append(
            f"the {len(symbols)} most used symbols; name a subfolder or allow more tokens for the rest"
        )
    if ranked.files_read < ranked.files:
        notes.append(f"uses were counted in {ranked.files_read} of {ranked.files:,} files")
    return symbols, notes if ranked.symbols else ["no code is defined in this folder; name one of its files"]


def _lineage(symbol: Symbol) -> list[Symbol]:
    """With the types around it, outermost first. Namespaces are left out."""
    around = symbol.parent
    return (
        [*_lineage(around), symbol] if around.number >= 0 and around.definition.kind != "module" else [symbol]
    )
