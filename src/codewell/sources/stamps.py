"""Tells, without running git or reading a file, that a folder has not changed."""

import os
import time
from collections.abc import Iterable, Iterator

from codewell.sources.git import Git
from codewell.sources.tripwire import Tripwire, lay_tripwire

Stamp = tuple[int, int, int, int]

# A second write within one tick of the file system's clock would leave the stamp as it was.
_FINE_TICK_NS, _COARSE_TICK_NS = 30_000_000, 2_000_000_000
_GIT_FILES = ("HEAD", "index", "packed-refs", "info/exclude", "reftable")
MIN_WIRED_PATHS = 100
# No event tells of a new mount, or of a write through a memory map that stays open. A stamp may.
_TRUST_WIRE_SECONDS = 60


def settled_stamp(status: os.stat_result) -> Stamp | None:
    """None for a file changed too recently for its stamp to be trusted."""
    changed = status.st_ctime_ns
    tick = _FINE_TICK_NS if changed % 1_000_000_000 else _COARSE_TICK_NS
    if time.time_ns() - changed < tick:
        return None
    return status.st_mtime_ns, changed, status.st_size, status.st_ino


class Watch:
    """The stamps of all that a scan depends on. A new or deleted file changes its folder's."""

    def __init__(self, git: Git) -> None:
        self._root = git.folder
        self._stamps: dict[bytes, Stamp | None] = {}
        self._folders: list[bytes] = []
        self._settled = True
        self._tripwire: Tripwire | None = None
        self._beyond_wire: list[bytes] = []
        self._compared_at = 0.0
        branch = git.line("symbolic-ref", "--quiet", "HEAD") or "HEAD"
        questions = [part for name in (*_GIT_FILES, branch) for part in ("--git-path", name)]
        for path in (*os.fsdecode(git.run("rev-parse", *questions)).splitlines(), _personal_ignore_file(git)):
            self._note(os.fsencode(git.folder / path))
        for path in _watched_folders(git):
            self._folders.append(os.fsencode(f"{git.folder}/{path}"))
            self._note(self._folders[-1])
        for path in git.records("ls-files", "-z", "--cached", "--others", "--exclude-standard"):
            self._note(os.fsencode(f"{git.folder}/{path}"))
        self._wants_wire = len(self._stamps) >= MIN_WIRED_PATHS

    def is_plainly_quiet(self) -> bool:
        """False also where it would take many stamps to tell."""
        is_trusted = self._is_wired() and time.monotonic() < self._compared_at + _TRUST_WIRE_SECONDS
        if not is_trusted and len(self._stamps) >= MIN_WIRED_PATHS:
            return False
        return self._settled and self._are_unchanged(self._beyond_wire if is_trusted else self._stamps)

    def is_quiet(self) -> bool:
        if self.is_plainly_quiet():
            return True
        is_wired, self._compared_at = self._is_wired(), time.monotonic()
        if not self._settled or not self._are_unchanged(self._stamps):
            return False
        if is_wired or not self._wants_wire:
            return True
        # Only a folder that was found quiet is worth a wire. It may have changed while that was laid.
        self._lay_wire()
        return self._tripwire is None or self._are_unchanged(self._stamps)

    def _is_wired(self) -> bool:
        return self._tripwire is not None and not self._tripwire.is_tripped()

    def _lay_wire(self) -> None:
        """It cannot speak for the way to the root, nor for what is in a folder that it does not watch."""
        self._tripwire = None
        parents = {folder.rstrip(b"/") for folder in self._folders}
        inside = {path for path in self._stamps if path.rpartition(b"/")[0] in parents}
        self._tripwire = lay_tripwire(self._root, self._folders, list(inside.difference(self._folders)))
        self._wants_wire = self._tripwire is not None
        if self._tripwire:
            outside = self._stamps.keys() - inside
            self._beyond_wire = [self._folders[0], *outside, *self._tripwire.unwatched]

    def _are_unchanged(self, paths: Iterable[bytes]) -> bool:
        return all(_stamp(path) == self._stamps[path] for path in paths)

    def _note(self, path: bytes) -> None:
        try:
            self._stamps[path] = settled_stamp(os.lstat(path))
            self._settled &= self._stamps[path] is not None
        except OSError:
            self._stamps[path] = None


def _stamp(path: bytes) -> Stamp | None:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def _personal_ignore_file(git: Git) -> str:
    usual = f"{os.environ.get('XDG_CONFIG_HOME') or os.environ.get('HOME', '') + '/.config'}/git/ignore"
    return git.line("config", "--path", "core.excludesFile") or usual


def _watched_folders(git: Git) -> Iterator[str]:
    """Every folder that is not ignored, empty ones too, each before its contents are listed."""
    level = [""]
    while level:
        yield from level
        inside = [path for folder in level for path in _subfolders(git, folder)]
        names = b"".join(b"./%b\0" % os.fsencode(path) for path in inside)
        answer = git.attempt("check-ignore", "-z", "--no-index", "--stdin", stdin=names) if inside else None
        ignored = set(os.fsdecode(answer.stdout).split("\0")) if answer else set()
        level = [path for path in inside if f"./{path}" not in ignored]


def _subfolders(git: Git, folder: str) -> list[str]:
    try:
        with os.scandir(git.folder / folder) as entries:
            names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
    except OSError:
        return []  # gone or closed to us; its own stamp is watched
    if folder and ".git" in names:
        return []
    return [f"{folder}/{name}" if folder else name for name in names if name != ".git"]
