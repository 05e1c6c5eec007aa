"""Answers as compact plain text, for a model or a pipe."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from codewell.model.answers import Mode, SearchAnswer, SearchResult, SnapshotInfo
from codewell.model.folding import heading_lines, shown_stretches
from codewell.model.status import RepoStatus, StatusAnswer
from codewell.model.wording import counted
from codewell.search.grep import literal_finder, regex_finder
from codewell.service.search.query_filters import read_filters

ROOM_FOR_FIRST, ROOM_FOR_OTHERS = 36, 15  # lines of a result; the first is the likeliest to be read
MAX_LINE_CHARS = 1000
_BEFORE_MATCH_CHARS = 100


def provenance(info: SnapshotInfo) -> str:
    commit = f" {info.commit[:10]}" if info.commit else ""
    ref = "" if info.ref == info.commit else f" {info.ref}"
    edits = ", with uncommitted edits" if info.dirty else ""
    stale = ", stale" if info.stale else ""
    return f"{info.repo} at{ref}{commit}{edits}{stale}"


def footer(snapshots: Sequence[SnapshotInfo], warnings: Sequence[str], unlisted: int = 0) -> str:
    sources = [f"[{provenance(info)}; {info.snapshot_id}]" for info in snapshots[:10]]
    rest = len(snapshots[10:]) + unlisted
    more = [f"[and {rest:,} more repositories]"] if rest else []
    return "\n".join([*sources, *more, *(f"warning: {warning}" for warning in warnings)])


def numbered(content: str, first: int) -> str:
    return "\n".join(f"{number}\t{line}" for number, line in enumerate(content.split("\n"), first))


def other_spans(result: SearchResult) -> str:
    spans = (f"{s.start_line}-{s.end_line} {s.symbol or ''}".strip() for s in result.other_spans)
    return f"also lines {', '.join(spans)}"


def result_notes(result: SearchResult) -> list[str]:
    notes = [
        f"frame at line {frame.line}: {'no such line' if frame.text is None else frame.text.strip()}"
        for frame in result.frames
    ]
    return [*notes, other_spans(result)] if result.other_spans else notes


def folded(result: SearchResult, position: int) -> list[range | str]:
    """Stretches of lines to show, and marks for the code between them."""
    parts: list[range | str] = []
    lines, at = result.content.split("\n"), result.start_line
    if result.signature and not heading_lines(result):
        parts.append(f"… within {result.signature}")
    after_end = range(at + len(lines), at + len(lines))
    for stretch in (*shown_stretches(result, ROOM_FOR_OTHERS if position else ROOM_FOR_FIRST), after_end):
        if "".join(lines[at - result.start_line : stretch.start - result.start_line]).strip():
            parts.append(f"… lines {at}-{stretch.start - 1}")
        if stretch:
            parts.append(stretch)
        at = stretch.stop
    return parts


def search_text(answer: SearchAnswer) -> str:
    blocks, with_code = [], answer.detail == "full"
    for position, result in enumerate(answer.results):
        repo = f"{result.repo} " if len(answer.snapshots) > 1 else ""
        place = f"{repo}{result.file_path}:{result.start_line}"
        if answer.total is not None:
            blocks.append(
                f"{place}:{result.content}" if with_code else f"{place} {result.symbol or ''}".strip()
            )
            continue
        title = f"{place}-{result.end_line} {result.symbol or ''}".strip()
        blocks.append(f"{title} ({result.reason})" if result.reason else title)
        if with_code:
            blocks += [*_code_lines(result, position), *result_notes(result), ""]
        else:
            blocks += [f"  {note}" for note in (result.signature, *result_notes(result)) if note]
    if answer.cursor:
        blocks.append(f"cursor: {answer.cursor}")
    return "\n".join(blocks or ["No results."])


def _code_lines(result: SearchResult, position: int) -> Iterator[str]:
    lines, first, matched = result.content.split("\n"), result.start_line, set(result.matched_lines)
    for part in folded(result, position):
        if isinstance(part, str):
            yield part
        else:
            yield "\n".join([f"{'>' if n in matched else ''}{n}\t{lines[n - first]}" for n in part])


def status_text(answer: StatusAnswer, *, list_files: bool) -> str:
    blocks = [f"database: {answer.database}; embeddings: {answer.embedder or 'none'}"]
    if answer.webhook.rejected:
        deliveries = counted(answer.webhook.rejected, "delivery", "deliveries")
        rejected = f"webhook: {deliveries} rejected for a wrong signature"
        blocks.append(f"{rejected}; {answer.webhook.warning}" if answer.webhook.warning else rejected)
    blocks += ["\n".join(_repo_lines(repo, answer, list_files)) for repo in answer.repos]
    return "\n\n".join(blocks if answer.repos else [*blocks, "Nothing is indexed yet."])


def _repo_lines(repo: RepoStatus, answer: StatusAnswer, list_files: bool) -> list[str]:
    title = f"{repo.name}  {repo.source}" if repo.source else repo.name
    lines = [title if repo.registered else f"{title}  (private)"]
    for info in repo.snapshots:
        vectors = f", {int(info.embedded * 100)}% embedded" if answer.embedder else ""
        lines.append(
            f"  {provenance(info).removeprefix(f'{repo.name} at ')}, indexed {info.indexed_at}{vectors}"
        )
        if info.stale:
            lines.append(f"    behind: {info.stale_reason}")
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
        tracking = f"; also tracks {', '.join(sync.track)}" if sync.track else ""
        lines.append(f"  sync: {sync.reason or f'current at {sync.synced_at}'}{tracking}")
    for push in repo.deliveries[:1]:
        lines.append(f"  last delivery: {push.received_at}, {push.skipped or f'{push.ref} {push.state}'}")
    return lines + [f"  warning: {warning}" for warning in repo.warnings]


def cut_line(line: str, at: int = 0) -> str:
    """If it is long, the part around the character `at`."""
    if len(line) <= MAX_LINE_CHARS:
        return line
    start = max(at - _BEFORE_MATCH_CHARS, 0)
    part = line[start : start + MAX_LINE_CHARS - 20]  # with its marks it is short enough not to be cut again
    return f"{'…' if start else ''}{part}{'…' if start + len(part) < len(line) else ''} [line cut]"


def cut_long_lines(answer: SearchAnswer, mode: Mode = "auto") -> SearchAnswer:
    """A line that holds the query is cut around its first match."""
    lines = [result.content.split("\n") for result in answer.results]
    long = len([line for some in lines for line in some if len(line) > MAX_LINE_CHARS])
    if not long:
        return answer
    find = (regex_finder if mode == "regex" else literal_finder)(read_filters(answer.query, mode).text)
    results = []
    for result, some in zip(answer.results, lines, strict=True):
        text = result.content.encode()
        before = text[: max(find(text, 0), 0)].decode(errors="ignore").split("\n")
        at = {len(before) - 1: len(before[-1])}
        content = "\n".join(cut_line(line, at.get(number, 0)) for number, line in enumerate(some))
        results.append(replace(result, content=content))
    warning = f"cut {counted(long, 'line')} of more than {MAX_LINE_CHARS:,} characters"
    return replace(answer, results=results, warnings=[*answer.warnings, warning])
