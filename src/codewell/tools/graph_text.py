"""The graph's answers as compact plain text, for a model or a pipe."""

from itertools import groupby
from typing import NamedTuple

from codewell.model.answers import SnapshotInfo
from codewell.model.graph import EdgeInfo, GraphAnswer, HistoryAnswer, OutlineAnswer, SymbolInfo
from codewell.model.wording import counted, listed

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
        rows.setdefault(heading, []).append(_edge_row(edge, answer))
    for number, chain in enumerate(answer.paths, 1):
        is_sure = not any(edge.reason for edge in chain)
        heading = f"{'' if is_sure else 'possibly '}chain {number}, of {counted(len(chain), 'call')}"
        rows[heading] = [_step_row(edge, answer) for edge in chain]
    return rows


def _edge_row(edge: EdgeInfo, answer: GraphAnswer) -> Row:
    """Its place is where a reader goes next: to the use, or to what is used."""
    other, name = edge.other, name_beside_path(edge.other)
    if edge.direction == "in":
        return _row(answer, edge.repo, edge.file_path, edge.line, name, edge.text)
    at = edge.line if edge.file_path == answer.symbol.file_path else f"{edge.file_path}:{edge.line}"
    source = edge.text if edge.kind == "contains" else f"{at}: {edge.text}"
    return _row(answer, other.repo, other.file_path, other.start_line, name, source)


def _step_row(edge: EdgeInfo, answer: GraphAnswer) -> Row:
    remark = f"{edge.text} [possibly: {edge.reason}]" if edge.reason else edge.text
    return _row(answer, edge.repo, edge.file_path, edge.line, f"-> {edge.other.name}", remark)


def _row(answer: GraphAnswer, repo: str, path: str, line: int, name: str, remark: str) -> Row:
    snapshot = next((one for one in answer.snapshots if one.repo == repo), answer.snapshots[0])
    return Row(
        path, line, name if repo == answer.symbol.repo else name_elsewhere(name, repo), remark, snapshot
    )


def name_elsewhere(name: str, repo: str) -> str:
    """For a row whose place is in another repository."""
    return f"[in {repo}] {name}".strip()


def graph_text(answer: GraphAnswer) -> str:
    rows = edge_rows(answer)
    return f"{title(answer.symbol)}\n{rows_text(rows) if rows else _no_edges(answer)}"


def completeness(answer: GraphAnswer) -> str:
    unresolved = counted(answer.unresolved, "call" if answer.to else "use")
    return f"looked in {listed(answer.looked_in or [answer.symbol.repo])}; {unresolved} could not be resolved"


def _no_edges(answer: GraphAnswer) -> str:
    if answer.to:
        return f"No chain of calls to {answer.to.name} was found."
    if answer.total:
        return f"This page is empty; the earlier ones have {counted(answer.total, 'edge')}."
    return f"No edges of the kind {answer.kind}." if answer.kind else "No edges."


def graph_mermaid(answer: GraphAnswer) -> str:
    """Possible edges are dotted."""
    nodes = {answer.symbol: "n0"}
    arrows = []
    for chain in [[edge] for edge in answer.edges] + answer.paths:
        last = "n0"
        for edge in chain:
            node = nodes.setdefault(edge.other, f"n{len(nodes)}")
            source, target = (node, last) if edge.direction == "in" else (last, node)
            arrows.append(f"  {source} {'-.->' if edge.reason else '-->'}|{edge.kind}| {target}")
            last = node
    labels = []
    for symbol, node in nodes.items():
        label = symbol.name if symbol.repo == answer.symbol.repo else f"{symbol.name} in {symbol.repo}"
        labels.append(f'  {node}["{_entities(label)}"]')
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
