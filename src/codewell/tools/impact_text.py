"""The impact of a change as compact plain text, for a model or a pipe."""

from collections import Counter

from codewell.model.answers import SnapshotInfo
from codewell.model.impact import AffectedSymbol, Finding, ImpactAnswer, SymbolInVersion, Use
from codewell.tools.graph_text import Row, name_beside_path, name_elsewhere, rows_text

_OTHER_LINES = 8  # listed for one user


def finding_rows(answer: ImpactAnswer, most: int) -> dict[str, list[Row]]:
    """By heading, with at `most` so many rows under each. Those without uses share one heading."""
    rows: dict[str, list[Row]] = {}
    totals: Counter[str] = Counter()
    for finding in answer.findings:
        heading, own = _heading(finding), [_use_row(answer, use) for use in finding.uses]
        if not own:
            snapshot = _snapshot(answer, finding.snapshot_id)
            name = "" if finding.symbol == finding.file_path else finding.symbol
            remark = finding.message if finding.kind == "note_outdated" else "untested"
            own = [Row(finding.file_path, finding.line, name, remark, snapshot)]
        rows.setdefault(heading, []).extend(own)
        totals[heading] += finding.total_uses or 1
    shown = {}
    for heading, own in rows.items():
        listed, total = own[:most], totals[heading]
        shown[f"{heading} ({len(listed)} of {total:,})" if total > len(listed) else heading] = listed
    return shown


def _heading(finding: Finding) -> str:
    if finding.kind == "untested":
        return "warning: no test reaches these changed functions"
    if finding.kind == "note_outdated":
        return "note: the team's notes on this code may be out of date"
    signature = f"; it is now `{finding.signature}`" if finding.signature else ""
    return f"{finding.level}: {finding.message}{signature} [{finding.kind}]"


def _use_row(answer: ImpactAnswer, use: Use) -> Row:
    name = "" if use.repo == answer.snapshots[-1].repo else name_elsewhere("", use.repo)
    remark = f"{use.text} [{use.reason}]" if use.reason else use.text
    return Row(use.file_path, use.line, name, remark, _snapshot(answer, use.snapshot_id))


def _snapshot(answer: ImpactAnswer, snapshot_id: str | None) -> SnapshotInfo | None:
    return next(
        (one for one in answer.snapshots + answer.other_snapshots if one.snapshot_id == snapshot_id), None
    )


def impact_rows(answer: ImpactAnswer) -> dict[str, list[Row]]:
    """By heading."""

    def row(symbol: SymbolInVersion, line: int, remark: str) -> Row:
        snapshot = _snapshot(answer, symbol.snapshot_id)
        if symbol.repo != answer.snapshots[-1].repo:
            return Row(
                symbol.file_path,
                line,
                name_elsewhere(name_beside_path(symbol), symbol.repo),
                remark,
                snapshot,
            )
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


def impact_text(answer: ImpactAnswer, most_uses: int = 5) -> str:
    if not answer.changes:
        return "Nothing has changed."
    return f"{answer.verdict}\n{rows_text(finding_rows(answer, most_uses) | impact_rows(answer))}"
