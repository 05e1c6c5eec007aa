"""The home folder, and the id that tells this installation from others on the same database."""

import os
from contextlib import suppress
from pathlib import Path


def home_of(setting: str | None) -> Path:
    if setting:
        return Path(setting).expanduser().absolute()
    import platformdirs

    return platformdirs.user_data_path("codewell", appauthor=False)


def make_home(home: Path) -> None:
    """It holds copies of private code, so only its user may enter."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (home / "machine").exists() and not any(home.iterdir()):
        with suppress(PermissionError):  # a volume that someone else owns
            home.chmod(0o700)
        (home / ".gitignore").write_text("*\n")  # inside a repository, it is neither indexed nor committed


def machine_id(home: Path) -> str:
    path = home / "machine"
    if not path.exists():
        draft = path.with_name(f"machine.{os.urandom(8).hex()}")
        draft.write_text(draft.suffix[1:])
        with suppress(FileExistsError):  # another process was first
            os.link(draft, path)
        draft.unlink()
    return path.read_text()
