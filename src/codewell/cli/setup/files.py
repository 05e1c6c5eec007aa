"""A configuration file that belongs to another program."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from codewell.cli.setup import jsonc, toml
from codewell.errors import InvalidInput

MAX_BYTES = 64 * 2**20  # Claude Code's file also holds its history, and grows to megabytes
_BOM = "\ufeff"


class ConfigFile:
    """Changes stay in memory until `save`."""

    def __init__(self, path: Path, *, is_private: bool) -> None:
        self.path, self._is_private = path, is_private
        self._format = toml if path.suffix == ".toml" else jsonc
        self._saved = self._read()
        self._before = self._text = self._saved.removeprefix(_BOM).replace("\r\n", "\n")
        self.additions = ""  # what was put, as a file of its own

    @property
    def is_changed(self) -> bool:
        return self._text != self._before

    def get(self, keys: Sequence[str]) -> object:
        with self._explained():
            return self._format.get(self._text, keys)

    def put(self, keys: Sequence[str], value: object, ours: object = None) -> None:
        """None removes. `ours` is the part of the value that is not the user's, and so is safe to show."""
        with self._explained():
            self._text = self._format.put(self._text, keys, value)
            if self._format.get(self._text, keys) != value:
                raise ValueError(f"its {'.'.join(keys)} is written in a way that cannot be edited")
        self.additions = self._format.put(self.additions, keys, ours)

    def save(self) -> None:
        """All at once, through a symbolic link, with the file's own permissions and line ends."""
        target = self.path.resolve()
        text = self._text.replace("\n", "\r\n") if "\r\n" in self._saved else self._text
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
        draft.touch(0o600 if self._is_private else 0o666)
        try:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.write_bytes(text.encode("utf-8-sig" if self._saved.startswith(_BOM) else "utf-8"))
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

    def _read(self) -> str:
        if not self.path.exists():
            return ""
        with self._explained():
            if self.path.stat().st_size > MAX_BYTES:
                raise ValueError(f"it is larger than {MAX_BYTES // 2**20} MB")
            return self.path.read_bytes().decode()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, RecursionError) as error:
            why = "it is not saved as UTF-8" if isinstance(error, UnicodeError) else error
            raise InvalidInput(
                f"{self.path} was left as it is, because {why}; mend it and try again"
            ) from None
