"""Output. Code and paths are other people's text, so none of it reaches the terminal as a command.

Rich is slow to load, so it is imported only where a terminal is drawn on.
"""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING
from urllib.parse import quote

import msgspec

from codewell.model.answers import SnapshotInfo
from codewell.tools.text import provenance

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress, TaskID
    from rich.text import Text

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text)


def is_terminal() -> bool:
    return sys.stdout.isatty()


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def say(text: str) -> None:
    sys.stdout.buffer.write(f"{inert(text)}\n".encode())
    sys.stdout.flush()


def print_json(answer: object) -> None:
    text = msgspec.json.encode(answer).decode()
    say(_CONTROLS.sub(lambda match: f"\\u{ord(match.group()):04x}", text))


def print_notes(snapshots: Sequence[SnapshotInfo], warnings: Sequence[str], *remarks: str) -> None:
    """Which commit answered, and the warnings, on stderr."""
    notes = [(note, "dim") for note in (*map(provenance, snapshots), *remarks)]
    notes += [(f"warning: {warning}", "yellow") for warning in warnings]
    for note, style in notes:
        if sys.stderr.isatty():
            console(stderr=True).print(inert(note), style=style)
        else:
            print(inert(note), file=sys.stderr)


def location(snapshots: Sequence[SnapshotInfo], repo: str, path: str, line: int) -> "Text":
    """`path:line`, as a link where the file can be opened."""
    from rich.style import Style
    from rich.text import Text

    base = next((info.browse_url for info in snapshots if info.repo == repo), None)
    link = f"{inert(base)}{quote(path)}#{'L' if base.startswith('http') else ''}{line}" if base else None
    place = Text(inert(f"{repo} ") if len(snapshots) > 1 else "", style="dim")
    return Text.assemble(place, (inert(f"{path}:{line}"), Style(color="magenta", bold=True, link=link)))


def print_code(
    content: str, path: str, first_line: int, parts: Sequence[range | str] = (), marked: Sequence[int] = ()
) -> None:
    """All of it, or only `parts`: stretches of its lines, and notes between them."""
    from pygments.lexers import get_lexer_by_name
    from rich.syntax import Syntax

    lexer = Syntax.guess_lexer(path)
    options = {"startinline": True} if lexer == "php" else {}
    chosen = "text" if lexer == "default" else get_lexer_by_name(lexer, stripnl=False, **options)
    code = Syntax(
        inert(content),
        chosen,
        theme="ansi_dark",
        line_numbers=True,
        start_line=first_line,
        word_wrap=True,
        highlight_lines=set(marked),
    )
    if not parts:
        console().print(code)
    for part in parts:
        if isinstance(part, str):
            console().print(inert(f"  {part}"), style="dim")
        else:  # it is all coloured each time, since a stretch may start inside a string
            code.line_range = part.start - first_line + 1, part.stop - first_line
            console().print(code)


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """Bars on stderr, if that is a terminal. They appear with the first report and leave no trace."""
    bars: Progress | None = None
    tasks: dict[str, TaskID] = {}

    def report(doing: str, done: int, total: int) -> None:
        nonlocal bars
        if not sys.stderr.isatty():
            return
        if bars is None:
            from rich import progress

            title = progress.TextColumn("{task.description}", markup=False)
            columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
            bars = progress.Progress(title, *columns, console=console(stderr=True), transient=True)
            bars.start()
        if doing not in tasks:
            tasks[doing] = bars.add_task(inert(doing))
        bars.update(tasks[doing], completed=done, total=total)

    try:
        yield report
    finally:
        if bars:
            bars.stop()
