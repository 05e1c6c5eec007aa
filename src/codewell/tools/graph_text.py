"""The graph's answers as compact plain text, for a model or a pipe."""

from itertools import groupby
from typing import NamedTuple

from codewell.model.answers import SnapshotInfo
from codewell.model.graph import EdgeInfo, GraphAnswer, HistoryAnswer, OutlineAnswer, SymbolInfo
from codewell.model.wording import counted

_INCOMING = {
    "calls": "called by",
    "references": "referenced by",
    "imports": "imported by",
    "inherits": "inherited by",
    "contains": "contained in",
}


class Row(NamedTuple):
    path: str
    line: int
    name: str
    remark: str
    snapshot: SnapshotInfo | None  # whose address opens that line


def title(symbol: SymbolInfo) -> str:
    if symbol.name == symbol.file_path:
        return symbol.file_path
    return f"{symbol.kind} {symbol.name} {symbol.file_path}:{symbol.start_line}-{symbol.end_line}"


def edge_rows(answer: GraphAnswer) -> dict[str, list[Row]]:
    """By heading."""
    rows: dict[str, list[Row]] = {}
    for edge in answer.edges:
        heading = _INCOMING[edge.kind] if edge.direction == "in" else edge.kind
        if edge.reason:
            heading = f"possibly {heading} ({edge.reason})"
        rows.setdefault(heading, []).append(_edge_row(edge, answer.snapshots[-1]))
    return rows


def _edge_row(edge: EdgeInfo, snapshot: SnapshotInfo) -> Row:
    """Its place is where a reader goes next: to the use, or to what is used."""
    other = edge.other
    if edge.direction == "in":
        return Row(edge.file_path, edge.line, name_beside_path(other), edge.text, snapshot)
    source = edge.text if edge.kind == "contains" else f"{edge.line}: {edge.text}"
    return Row(other.file_path, other.start_line, name_beside_path(other), source, snapshot)


def graph_text(answer: GraphAnswer) -> str:
    edges = rows_text(edge_rows(answer)) if answer.edges else _no_edges(answer)
    return f"{title(answer.symbol)}\n{edges}"


def _no_edges(answer: GraphAnswer) -> str:
    if answer.total:
        return f"This page is empty; the earlier ones have {counted(answer.total, 'edge')}."
    return f"No edges of the kind {answer.kind}." if answer.kind else "No edges."


def graph_mermaid(answer: GraphAnswer) -> str:
    """Possible edges are dotted."""
    nodes = {answer.symbol: "n0"}
    arrows = []
    for edge in answer.edges:
        node = nodes.setdefault(edge.other, f"n{len(nodes)}")
        source, target = (node, "n0") if edge.direction == "in" else ("n0", node)
        arrows.append(f"  {source} {'-.->' if edge.reason else '-->'}|{edge.kind}| {target}")
    labels = [f'  {node}["{_entities(symbol.name)}"]' for symbol, node in nodes.items()]
    return "\n".join(["flowchart LR", *labels, *dict.fromkeys(arrows), "  style n0 stroke-width:3px"])


def _entities(label: str) -> str:
    return "".join(sign if sign.isalnum() or sign in " ./_-" else f"#{ord(sign)};" for sign in label)


def name_beside_path(symbol: SymbolInfo) -> str:
    return "" if symbol.name == symbol.file_path else symbol.name


def rows_text(by_heading: dict[str, list[Row]]) -> str:
    lines = []
    for heading, rows in by_heading.items():
        lines.append(f"{heading}:")
        lines += [f"  {f'{row.path}:{row.line} {row.name}'.strip()} | {row.remark}" for row in rows]
    return "\n".join(lines)


def history_text(answer: HistoryAnswer) -> str:
    span = f":{answer.start_line}-{answer.end_line}" if answer.start_line else ""
    lines = [f"{answer.file_path}{span} {answer.symbol or ''}".strip()]
    for commit in answer.commits:
        lines.append(f"{commit.commit[:10]} {commit.date[:10]} {commit.author}: {commit.subject}")
        lines += [f"    {line}" for line in commit.body.split("\n") if line.strip()]
    return "\n".join(lines if answer.commits else [*lines, "No commits."])


def outline_text(answer: OutlineAnswer) -> str:
    lines = []
    for path, symbols in groupby(answer.symbols, lambda symbol: symbol.file_path):
        lines.append(path)
        for symbol in symbols:
            used = f"  [{symbol.users}]" if symbol.users else ""
            lines.append(
                f"{'  ' * (symbol.depth + 1)}{symbol.start_line}-{symbol.end_line} {symbol.signature}{used}"
            )
    if any(symbol.users for symbol in answer.symbols):
        lines.append("[n] is how many other files use it.")
    return "\n".join(lines) or "No symbols."
