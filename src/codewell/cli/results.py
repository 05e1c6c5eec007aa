"""Prints search results."""

from codewell.cli import terminal
from codewell.cli.terminal import inert
from codewell.model.answers import Mode, SearchAnswer, SearchResult
from codewell.tools.text import cut_long_lines, frame_lines, other_spans, search_text

SHOWN_LINES = 24  # of each result, on a terminal


def print_results(answer: SearchAnswer, mode: Mode = "auto", *, as_json: bool) -> None:
    if as_json:
        terminal.print_json(answer)
        return
    answer = cut_long_lines(answer, mode)
    if terminal.is_terminal() and answer.results:
        for result in answer.results:
            (_print_ranked if answer.total is None else _print_line)(answer, result)
        if answer.cursor:
            terminal.say(f"next page: --cursor {answer.cursor}")
    else:
        terminal.say(search_text(answer))
        for result in answer.results:
            if result.explanation:
                terminal.say(f"{result.file_path}: {_explanation(result)}")
    terminal.print_notes(answer.snapshots, answer.warnings)


def _print_line(answer: SearchAnswer, result: SearchResult) -> None:
    place = terminal.location(answer.snapshots, result.repo, result.file_path, result.start_line)
    terminal.console().print(place, inert(result.content.strip()), soft_wrap=True)


def _print_ranked(answer: SearchAnswer, result: SearchResult) -> None:
    console = terminal.console()
    title = terminal.location(answer.snapshots, result.repo, result.file_path, result.start_line)
    title.append(inert(f"  {result.symbol or ''}"), "bold").append(inert(f"  {result.reason or ''}"), "dim")
    console.print(title, soft_wrap=True)
    lines = result.content.split("\n")
    wanted = result.frames[0].line - result.start_line if result.frames else 0
    skipped = max(0, min(wanted - SHOWN_LINES // 2, len(lines) - SHOWN_LINES)) if wanted >= SHOWN_LINES else 0
    end = skipped + SHOWN_LINES
    terminal.print_code("\n".join(lines[skipped:end]), result.file_path, result.start_line + skipped)
    notes = frame_lines(result)
    if end < len(lines):
        notes.append(f"continues to line {result.end_line}")
    if result.other_spans:
        notes.append(other_spans(result))
    if result.explanation:
        notes.append(_explanation(result))
    console.print(inert("".join(f"  {note}\n" for note in notes)), style="dim")


def _explanation(result: SearchResult) -> str:
    parts = sorted(((s.value * s.weight, s.name) for s in result.explanation or ()), key=lambda p: -abs(p[0]))
    return f"score {result.score:.2f} from " + ", ".join(
        f"{name} {part:+.2f}" for part, name in parts if abs(part) >= 0.05
    )
