"""The impact of a change as a comment on a pull request.

Names, paths and code are strangers' text. All of it stands in code spans, where a host makes no mention,
link, reference or command of it.
"""

import re
from collections.abc import Iterator
from urllib.parse import quote

from codewell.model.impact import Finding, ImpactAnswer, Use
from codewell.model.wording import counted

MAX_CHARS = 50_000  # GitHub refuses a comment of more than 65,536
MAX_FINDINGS, MAX_USES, MAX_ROWS = 20, 5, 10
_MAX_SPAN = 300

_PLAIN_WORDS = re.compile(r"(?:[A-Za-z][a-z]*|\d[\d,]*)[,.;:]?")


def impact_markdown(answer: ImpactAnswer, *, code_url: str | None = None) -> str:
    """`code_url` and a path make the address of a file as it is after the change."""
    comment = _Comment(answer, code_url or _web_address(answer))
    blocks, ending = list(comment.blocks()), comment.ending()
    kept, size = [], len(ending)
    for block in blocks:
        if (size := size + len(block) + 2) > MAX_CHARS:
            kept.append("The rest does not fit in a comment.")
            break
        kept.append(block)
    return "\n\n".join([*kept, ending])


def _web_address(answer: ImpactAnswer) -> str | None:
    new = answer.snapshots[-1]
    is_compared = len(answer.snapshots) > 1 and not new.dirty
    return new.browse_url if is_compared and (new.browse_url or "").startswith("http") else None


class _Comment:
    def __init__(self, answer: ImpactAnswer, code_url: str | None) -> None:
        self._answer, self._repo = answer, answer.snapshots[-1].repo
        others = {one.repo: one.browse_url for one in answer.other_snapshots}
        self._addresses = others | {self._repo: code_url}

    def blocks(self) -> Iterator[str]:
        answer = self._answer
        counts = [counted(total, level) for level, total in answer.total_findings.items()]
        nothing = "no findings" if answer.changes else "nothing has changed"
        yield f"### Codewell: {', '.join(counts) or nothing}"
        breaks = [finding for finding in answer.findings if finding.uses]
        yield from map(self._finding, breaks[:MAX_FINDINGS])
        if len(breaks) > MAX_FINDINGS:
            yield f"And {len(breaks) - MAX_FINDINGS:,} more; `codewell impact` lists them."
        if untested := [one for one in answer.findings if one.kind == "untested"]:
            rows = [
                f"{_code(one.symbol)} {self._place(self._repo, one.file_path, one.line)}" for one in untested
            ]
            yield _folded(f"No test reaches {counted(len(untested), 'changed function')}", rows, len(rows))
        if notes := [one for one in answer.findings if one.kind == "note_outdated"]:
            rows = [_prose(one.message) for one in notes]
            yield _folded(f"{counted(len(notes), 'team note')} may be out of date", rows, len(rows))
        if answer.tests:
            rows = [
                f"{_code(one.name)} {self._place(one.repo, one.file_path, one.start_line)}"
                for one in answer.tests
            ]
            yield _folded(f"Tests to run first, of {answer.total_tests:,}", rows, answer.total_tests)
        if warnings := [one for one in answer.warnings if not one.endswith(" are listed")]:
            yield _folded("What was not looked at", list(map(_prose, warnings)), len(warnings))

    def ending(self) -> str:
        answer = self._answer
        ends = [
            _code((one.commit or one.ref)[:10]) + (" with edits" if one.dirty else "")
            for one in answer.snapshots
        ]
        compared = " to ".join(ends) if len(ends) > 1 else f"on {ends[0]}"
        others = len(answer.other_snapshots)
        where = f", here and in {counted(others, 'other repository', 'other repositories')}" if others else ""
        touched = f"{counted(answer.total_changes, 'change')} and {counted(answer.total_users, 'user')}"
        return f"<sub>{touched}{where}; {compared}.</sub>"

    def _finding(self, finding: Finding) -> str:
        statement = _prose(finding.message.removeprefix(finding.symbol))
        lines = [f"**{finding.level.capitalize()}:** {_code(finding.symbol)} {statement}."]
        if finding.signature:
            lines[0] += f" It is now {_code(finding.signature)}."
        lines += [f"- {self._use(use)}" for use in finding.uses[:MAX_USES]]
        if (more := finding.total_uses - len(finding.uses[:MAX_USES])) > 0:
            lines.append(f"- and {more:,} more")
        return "\n".join(lines)

    def _use(self, use: Use) -> str:
        reason = f" ({_prose(use.reason)})" if use.reason else ""
        return f"{self._place(use.repo, use.file_path, use.line)} {_code(use.text)}{reason}"

    def _place(self, repo: str, path: str, line: int) -> str:
        place, address = _code(f"{path}:{line}"), self._addresses.get(repo) or ""
        if address.startswith("http"):
            place = f"[{place}]({quote(address, safe=':/%@')}{quote(path)}#L{line})"
        return place if repo == self._repo else f"in {_code(repo)}, {place}"


def _folded(title: str, rows: list[str], total: int) -> str:
    lines = [f"- {row}" for row in rows[:MAX_ROWS]]
    if total > len(lines):
        lines.append(f"- and {total - len(lines):,} more")
    return "\n".join([f"<details><summary>{title}</summary>", "", *lines, "", "</details>"])


def _code(text: str) -> str:
    text = "".join(sign if sign.isprintable() else " " for sign in text[:_MAX_SPAN]).strip()
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if "`" in text or not text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def _prose(sentence: str) -> str:
    """Ours, with names in it: whatever is no ordinary word is code."""

    def written(word: str) -> str:
        core = word.rstrip(",.;:") or word
        return word if _PLAIN_WORDS.fullmatch(word) else _code(core) + word[len(core) :]

    return " ".join(map(written, sentence[: 2 * _MAX_SPAN].split()))
