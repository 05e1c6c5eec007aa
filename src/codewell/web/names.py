"""Makes links of the names in a file: a use leads to its definition, and a definition to its users."""

from collections import defaultdict
from collections.abc import Iterator

from markupsafe import Markup

from codewell.model.code import split_lines
from codewell.model.folding import where_declared
from codewell.model.graph import Link
from codewell.service.code.files import Browsed
from codewell.web import links
from codewell.web.highlighting import Stretch

_HEADING_LINES = 30  # decorators come before a definition's name


def linked_names(browsed: Browsed, uses: list[Link], ref: str) -> dict[int, list[Stretch]]:
    by_line: dict[int, list[Stretch]] = defaultdict(list)
    for line, stretch in sorted([*_uses(browsed, uses, ref), *_definitions(browsed, ref)]):
        if not by_line[line] or by_line[line][-1].end <= stretch.start:
            by_line[line].append(stretch)
    return by_line


def _uses(browsed: Browsed, uses: list[Link], ref: str) -> Iterator[tuple[int, Stretch]]:
    for use in uses:
        target = use.target
        address = f"#L{target.start_line}"
        is_ours = target.repo == browsed.snapshot.repo
        if target.file_path != browsed.path or not is_ours:
            line = None if target.name == target.file_path else target.start_line
            address = links.file(target.repo, ref if is_ours else None, target.file_path, line)
        place = target.file_path if is_ours else f"{target.file_path} in {target.repo}"
        title = f"{'Possibly ' if use.confidence == 'possible' else ''}{target.signature or target.name}"
        yield use.line, _link(use.column, use.name, address, f"{title}\n{place}", use.confidence)


def _definitions(browsed: Browsed, ref: str) -> Iterator[tuple[int, Stretch]]:
    lines = split_lines(browsed.text)
    for one in browsed.definitions:
        heading = lines[one.start_line - 1 : min(one.end_line, one.start_line + _HEADING_LINES)]
        if found := where_declared(heading, one.name, one.signature):
            address = links.symbol(browsed.snapshot.repo, ref, browsed.path, one.qualified, one.start_line)
            title = f"Callers and callees of {one.qualified}"
            yield one.start_line + found[0], _link(found[1], one.name, address, title)


def _link(column: int, name: str, address: str, title: str, confidence: str = "resolved") -> Stretch:
    opening = Markup('<a href="{}" title="{}" class="{}">').format(address, title, confidence)
    return Stretch(column, column + len(name), str(opening), "</a>")
