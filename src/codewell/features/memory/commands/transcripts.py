"""`codewell transcripts`: imports Claude Code's sessions."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from codewell.cli.arguments import JsonOption, files_in, print_answer, text_of
from codewell.cli.use_cases import ask
from codewell.errors import InvalidInput
from codewell.features.memory.model.claude_code import Message, read_messages
from codewell.features.memory.service.transcripts import (
    MAX_MESSAGES,
    Imported,
    ImportRequest,
    import_messages,
)
from codewell.settings import load_settings

BATCH_CHARS = 500_000  # even at six bytes each, within what a server takes in one request

transcripts = typer.Typer(no_args_is_help=True, help="Keep coding sessions, so that they can be searched.")
app = typer.Typer()
app.add_typer(transcripts, name="transcripts")


@transcripts.command("import")
def import_(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="JSONL files, or folders of them. Default: ~/.claude/projects."),
    ] = None,
    shared: Annotated[bool, typer.Option("--shared", help="Let the whole team search them.")] = False,
    skip_bad_lines: Annotated[
        bool, typer.Option("--skip-bad-lines", help="Import the rest of a file that has a damaged line.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Import Claude Code's transcripts, with secrets redacted. Run it again to add what is new."""

    usual = Path(load_settings().environment.get("CLAUDE_CONFIG_DIR", "~/.claude"), "projects")
    files = files_in(paths or [usual], lambda name: name.endswith(".jsonl"))
    if not files:
        raise InvalidInput(f"there are no .jsonl files in {', '.join(map(str, paths or [usual]))}")
    messages: list[Message] = []
    problems: list[str] = []
    for file in files:
        own: list[str] = []
        messages += read_messages(text_of(file.read_bytes(), file), own)
        problems += [f"{file}: {problem}" for problem in own]
    if problems and not skip_bad_lines:
        more = f" (and {len(problems) - 1} more)" if len(problems) > 1 else ""
        raise InvalidInput(f"{problems[0]}{more}; nothing was imported. Mend it, or pass --skip-bad-lines")
    total = Counter(asdict(Imported()))
    for batch in _batches(messages):
        total.update(
            asdict(ask(import_messages, ImportRequest(batch, shared), "POST /api/memory/transcripts"))
        )
    counts = (
        f"{total['added']:,} added, {total['known']:,} known already, {total['expired']:,} too old to keep"
    )
    if shared:
        counts += f", {total['newly_shared']:,} now shared"
    answer = {"files": len(files), **total, "warnings": problems}
    print_answer(answer, f"Messages: {counts}.", problems, as_json=as_json)


def _batches(messages: list[Message]) -> Iterator[list[Message]]:
    batch: list[Message] = []
    size = 0
    for message in messages:
        if batch and (len(batch) == MAX_MESSAGES or size + len(message.content) > BATCH_CHARS):
            yield batch
            batch, size = [], 0
        batch.append(message)
        size += len(message.content)
    yield batch
