"""Answers as compact plain text, for a model or a pipe."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from codewell.model.answers import SearchAnswer, SearchResult, SnapshotInfo
from codewell.model.wording import counted

if TYPE_CHECKING:  # a search does not pay for the import
    from codewell.model.status import RepoStatus, StatusAnswer


def provenance(info: SnapshotInfo) -> str:
    commit = f" {info.commit[:10]}" if info.commit else ""
    ref = "" if info.ref == info.commit else f" {info.ref}"
    marks = ", with uncommitted edits" * info.dirty + ", stale" * info.stale
    return f"{info.repo} at{ref}{commit}{marks}"


def footer(snapshots: Sequence[SnapshotInfo], warnings: Sequence[str]) -> str:
    sources = [f"[{provenance(info)}; {info.snapshot_id}]" for info in snapshots[:10]]
    more = [f"[and {len(snapshots) - 10} more repositories]"] if len(snapshots) > 10 else []
    return "\n".join([*sources, *more, *(f"warning: {warning}" for warning in warnings)])


def numbered(content: str, first: int) -> str:
    return "\n".join(f"{number}\t{line}" for number, line in enumerate(content.split("\n"), first))


def other_spans(result: SearchResult) -> str:
    spans = (f"{s.start_line}-{s.end_line} {s.symbol or ''}".strip() for s in result.other_spans)
    return f"also lines {', '.join(spans)}"


def frame_lines(result: SearchResult) -> list[str]:
    return [
        f"frame at line {frame.line}: {'no such line' if frame.text is None else frame.text.strip()}"
        for frame in result.frames
    ]


def search_text(answer: SearchAnswer) -> str:
    several = len(answer.snapshots) > 1
    blocks = []
    for result in answer.results:
        place = f"{result.repo} " * several + f"{result.file_path}:{result.start_line}"
        if answer.total is not None:
            blocks.append(f"{place}:{result.content}")
            continue
        title = f"{place}-{result.end_line} {result.symbol or ''}".strip()
        lines = [
            f"{title} ({result.reason})" if result.reason else title,
            result.content,
            *frame_lines(result),
        ]
        blocks.append("\n".join([*lines, *([other_spans(result)] if result.other_spans else []), ""]))
    if answer.cursor:
        blocks.append(f"cursor: {answer.cursor}")
    return "\n".join(blocks or ["No results."])


def status_text(answer: "StatusAnswer", *, list_files: bool) -> str:
    blocks = [f"database: {answer.database}; embeddings: {answer.embedder or 'none'}"]
    if answer.webhook.rejected:
        deliveries = counted(answer.webhook.rejected, "delivery", "deliveries")
        rejected = f"webhook: {deliveries} rejected for a wrong signature"
        blocks.append(f"{rejected}; {answer.webhook.warning}" if answer.webhook.warning else rejected)
    blocks += ["\n".join(_repo_lines(repo, answer, list_files)) for repo in answer.repos]
    return "\n\n".join(blocks if answer.repos else [*blocks, "Nothing is indexed yet."])


def _repo_lines(repo: "RepoStatus", answer: "StatusAnswer", list_files: bool) -> list[str]:
    lines = [repo.name + f"  {repo.source}" * bool(repo.source) + "  (private)" * (not repo.registered)]
    for info in repo.snapshots:
        vectors = f", {int(info.embedded * 100)}% embedded" if answer.embedder else ""
        lines.append(
            f"  {provenance(info).removeprefix(f'{repo.name} at ')}, indexed {info.indexed_at}{vectors}"
        )
        lines += [f"    behind: {info.stale_reason}"] * info.stale
    sizes = f"{counted(repo.files, 'file')}, {counted(repo.chunks, 'chunk')}"
    lines.append(f"  {sizes}, {repo.left_out_total:,} left out")
    for label, notes in (("left out", repo.left_out), ("note", repo.notes)):
        if list_files or len(notes) <= 5:
            lines += [f"    {label}: {note.path}: {note.reason}" for note in notes]
        else:
            reasons = Counter(note.reason for note in notes).most_common()
            lines += [f"    {label}: {count} x {reason}" for reason, count in reasons]
    for run in repo.runs[:1]:
        lines.append(f"  last run: {run.state}, {run.analysed:,} of {run.to_analyse:,} new files read")
    if (sync := repo.sync) and (sync.reason or sync.synced_at):
        tracking = f"; also tracks {', '.join(sync.track)}" * bool(sync.track)
        lines.append(f"  sync: {sync.reason or f'current at {sync.synced_at}'}{tracking}")
    for push in repo.deliveries[:1]:
        lines.append(f"  last delivery: {push.received_at}, {push.skipped or f'{push.ref} {push.state}'}")
    return lines + [f"  warning: {warning}" for warning in repo.warnings]
