"""Shortens code for a reader: to whole lines within a budget, and a long line to the part that matters."""

from dataclasses import replace

from codewell.model.answers import Mode, SearchAnswer
from codewell.model.wording import counted
from codewell.search.grep import literal_finder, regex_finder

MAX_LINE_CHARS = 1000
_BEFORE_MATCH_CHARS = 100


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
    long = sum(len(line) > MAX_LINE_CHARS for some in lines for line in some)
    if not long:
        return answer
    find = (regex_finder if mode == "regex" else literal_finder)(answer.query)
    results = []
    for result, some in zip(answer.results, lines, strict=True):
        text = result.content.encode()
        before = text[: max(find(text, 0), 0)].decode(errors="ignore").split("\n")
        at = {len(before) - 1: len(before[-1])}
        content = "\n".join(cut_line(line, at.get(number, 0)) for number, line in enumerate(some))
        results.append(replace(result, content=content))
    warning = f"cut {counted(long, 'line')} of more than {MAX_LINE_CHARS:,} characters"
    return replace(answer, results=results, warnings=[*answer.warnings, warning])


def clip(content: str, budget: int) -> tuple[str, int]:
    """The leading lines that fit, and how many they are."""
    kept: list[str] = []
    for line in map(cut_line, content.split("\n")):
        budget -= len(line.encode()) + 1
        if budget < 0 and kept:
            break
        kept.append(line)
    return "\n".join(kept), len(kept)


def clip_results(answer: SearchAnswer, budget: int) -> SearchAnswer:
    results, warnings = [], list(answer.warnings)
    for position, result in enumerate(answer.results):
        content, lines = clip(result.content, budget // (len(answer.results) - position))
        budget -= len(content.encode())
        end_line = result.start_line + lines - 1
        results.append(replace(result, content=content, end_line=end_line))
        if end_line < result.end_line:
            warnings.append(
                f"{result.file_path} matches up to line {result.end_line}; read_code has the rest"
            )
    return replace(answer, results=results, warnings=warnings)
