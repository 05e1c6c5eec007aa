"""Prints search results."""

from codewell.cli import terminal
from codewell.cli.terminal import inert
from codewell.model.answers import Mode, SearchAnswer, SearchResult
from codewell.tools.text import cut_long_lines, folded, result_notes, search_text

SIGNALS_SHOWN = 12  # JSON has them all


def print_results(answer: SearchAnswer, mode: Mode = "auto", *, as_json: bool) -> None:
    if as_json:
        terminal.print_json(answer)
        return
    answer = cut_long_lines(answer, mode)
    if terminal.is_terminal() and answer.results:
        for position, result in enumerate(answer.results):
            if answer.total is None:
                _print_ranked(answer, result, position)
            else:
                _print_line(answer, result)
        if answer.cursor:
            terminal.say(f"next page: --cursor {answer.cursor}")
    else:
        terminal.say(search_text(answer))
        for result in answer.results:
            if result.explanation:
                terminal.say(f"{result.file_path}:{result.start_line}: {_explanation(result)}")
    more = [f"and {answer.more_snapshots:,} more repositories"] if answer.more_snapshots else []
    terminal.print_notes(answer.snapshots, answer.warnings, *more)


def _print_line(answer: SearchAnswer, result: SearchResult) -> None:
    place = terminal.location(answer.snapshots, result.repo, result.file_path, result.start_line)
    text = result.content.strip() if answer.detail == "full" else result.symbol or ""
    terminal.console().print(place, inert(text), soft_wrap=True)


def _print_ranked(answer: SearchAnswer, result: SearchResult, position: int) -> None:
    console = terminal.console()
    title = terminal.location(answer.snapshots, result.repo, result.file_path, result.start_line)
    title.append(inert(f"  {result.symbol or ''}"), "bold").append(inert(f"  {result.reason or ''}"), "dim")
    console.print(title, soft_wrap=True)
    notes = result_notes(result)
    if answer.detail == "full":
        parts = folded(result, position)
        terminal.print_code(result.content, result.file_path, result.start_line, parts, result.matched_lines)
    elif result.signature:
        notes.insert(0, result.signature)
    if result.explanation:
        notes.append(_explanation(result))
    console.print(inert("".join(f"  {note}\n" for note in notes)), style="dim")


def _explanation(result: SearchResult) -> str:
    parts = sorted(((s.value * s.weight, s.name) for s in result.explanation or ()), key=lambda p: -abs(p[0]))
    return f"score {result.score:.2f} from " + ", ".join(
        f"{name} {part:+.2f}" for part, name in parts[:SIGNALS_SHOWN] if abs(part) >= 0.05
    )
