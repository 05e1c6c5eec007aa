"""`codewell skills`: shares SKILL.md files through memory."""

from pathlib import Path
from typing import Annotated

import typer

from codewell.cli.arguments import JsonOption, files_in, print_answer, text_of
from codewell.cli.use_cases import ask
from codewell.errors import InvalidInput
from codewell.features.memory.service.skills import FILE_NAME, USUAL_LAYER, SyncRequest, sync

skills = typer.Typer(no_args_is_help=True, help="Share SKILL.md files through the team's memory.")
app = typer.Typer()
app.add_typer(skills, name="skills")


@skills.command("sync")
def sync_files(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            help="SKILL.md files, or folders that hold them. Default: .claude/skills, or else here."
        ),
    ] = None,
    layer: Annotated[str, typer.Option(help="The layer of new skills.")] = USUAL_LAYER,
    check: Annotated[
        bool, typer.Option("--check", help="Store nothing; exit with 1 if a file differs.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Store each SKILL.md that is new or has changed, under its folder's name. Nothing is deleted."""

    paths = paths or [Path(".claude/skills") if Path(".claude/skills").is_dir() else Path()]
    texts: dict[str, str] = {}
    for file in files_in(paths, lambda name: name == FILE_NAME):
        name, text = file.absolute().parent.name.lower(), text_of(file.read_bytes(), file)
        if texts.setdefault(name, text) != text:
            raise InvalidInput(f"two different skills are named {name}; give only one of their folders")
    if not texts:
        raise InvalidInput(f"there is no SKILL.md in {', '.join(map(str, paths))}")
    before = ask(sync, SyncRequest(texts, layer, check), "POST /api/memory/skills")
    groups = {
        "new" if check else "added": before.missing_from_db,
        "changed" if check else "updated": before.diverged,
        "in sync": before.in_sync,
        "stored, but not in these folders": before.missing_from_disk,
    }
    text = "\n".join(f"{label}: {', '.join(names)}" for label, names in groups.items() if names)
    print_answer(before, text, as_json=as_json)
    if check and (before.diverged or before.missing_from_db):
        raise typer.Exit(1)
