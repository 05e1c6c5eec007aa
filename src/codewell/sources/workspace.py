"""A folder that is no repository itself, and may hold clones."""

from pathlib import Path

from codewell.settings import Settings
from codewell.sources.git import Git, is_bare
from codewell.sources.ignore_files import IGNORE_FILE
from codewell.sources.locations import repository_around, spans_home
from codewell.sources.repository import plain_folder


def checkout_around(folder: Path) -> Path | None:
    """The root of the project that holds the folder. A home folder that is kept in git is no project."""
    root = repository_around(folder)
    return root if (root / ".git").exists() and not spans_home(root) else None


def sources_in(folder: Path, settings: Settings) -> list[Path]:
    """The clones below a plain folder, and the folder itself unless they are all that it shows."""
    if (folder / ".git").exists() or is_bare(folder):
        return [folder]
    if checkout_around(folder) and Git(folder).line("ls-files") != "":  # a part of that project
        return [folder]
    rules = [f"--exclude-from={IGNORE_FILE}"] if (folder / IGNORE_FILE).is_file() else []
    listed = plain_folder(folder, settings).records(
        "ls-files", "-z", "--others", "--exclude-standard", *rules
    )
    shown = [path for path in listed if not path.startswith(".") and "/." not in path]
    clones = [folder / path for path in shown if path.endswith("/")]  # git does not look inside one
    return clones if clones and len(clones) == len(shown) else [folder, *clones]
