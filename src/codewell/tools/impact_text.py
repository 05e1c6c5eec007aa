"""The impact of a change as compact plain text, for a model or a pipe."""

from codewell.model.answers import SnapshotInfo
from codewell.model.impact import AffectedSymbol, ImpactAnswer, SymbolInVersion
from codewell.tools.graph_text import Row, name_beside_path, rows_text

_OTHER_LINES = 8  # listed for one user


def impact_rows(answer: ImpactAnswer) -> dict[str, list[Row]]:
    """By heading."""

    def row(symbol: SymbolInVersion, line: int, remark: str) -> Row:
        snapshot = next((one for one in answer.snapshots if one.snapshot_id == symbol.snapshot_id), None)
        if version := _version(symbol, snapshot):
            remark += f" [{version}]"
        if symbol.side == "old" and snapshot and len(answer.snapshots) > 1 and _opens_the_disk(snapshot):
            snapshot = None
        return Row(symbol.file_path, line, name_beside_path(symbol), remark, snapshot)

    rows = {
        f"changes ({answer.total_changes})": [
            row(change, change.start_line, f"{change.status} {change.kind}") for change in answer.changes
        ],
        f"users ({answer.total_users})": [row(user, user.line, _use(user)) for user in answer.users],
        f"tests to run ({answer.total_tests})": [
            row(test, test.start_line, "; ".join(test.reasons)) for test in answer.tests
        ],
    }
    if answer.notes:
        rows[f"notes on this code ({len(answer.notes)})"] = [
            Row(anchor.path, anchor.start_line or 1, anchor.symbol or "", note.caption, answer.snapshots[-1])
            for note in answer.notes
            for anchor in [min(note.anchors, key=lambda anchor: anchor.start_line is None)]
        ]
    return rows


def _version(symbol: SymbolInVersion, snapshot: SnapshotInfo | None) -> str | None:
    """Where to read its lines, unless that is the current code."""
    if snapshot is None:
        return "old side, before the diff" if symbol.side == "old" else "after the diff"
    if symbol.side == "old":
        ref = snapshot.commit[:10] if snapshot.commit and not snapshot.dirty else snapshot.snapshot_id
        return f"old side, at {ref}"
    return None


def _opens_the_disk(snapshot: SnapshotInfo) -> bool:
    return (snapshot.browse_url or "").startswith("file:")


def _use(user: AffectedSymbol) -> str:
    use = f"{user.edge} {user.via}"
    if user.confidence == "possible":
        use = f"possibly {use}"
    if user.distance > 1:
        use += f", {user.distance} steps away"
    if others := user.other_lines:
        use += f"; also at {', '.join(map(str, others[:_OTHER_LINES]))}"
    if len(others) > _OTHER_LINES:
        use += f" and {len(others) - _OTHER_LINES:,} more"
    return use


def impact_text(answer: ImpactAnswer) -> str:
    return rows_text(impact_rows(answer)) if answer.changes else "Nothing has changed."
