"""Tells, without running git or reading a file, that a folder has not changed, or which files were saved."""

import os
import time
from collections.abc import Iterable
from functools import cached_property

from codewell.sources.git import Git
from codewell.sources.tripwire import Tripwire, lay_tripwire

Stamp = tuple[int, int, int, int]
_Listing = dict[bytes, bool]  # whether each name is a folder's

_UNSETTLED = 0, 0, 0, -1  # no file's
# A second write within one tick of the file system's clock would leave the stamp as it was.
_FINE_TICK_NS, _COARSE_TICK_NS = 30_000_000, 2_000_000_000
_GIT_FILES = ("HEAD", "config", "index", "packed-refs", "info/exclude", "reftable")
MIN_WIRED_PATHS = _FEW_STAMPS = 100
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
        self._git, self._inside = git, os.fsencode(f"{git.folder}/")
        self._stamps: dict[bytes, Stamp | None] = {}
        self._listings: dict[bytes, _Listing] = {}  # of each folder that is not ignored
        self._tripwire: Tripwire | None = None
        self._beyond_wire: list[bytes] = []
        self._compared_at = 0.0
        self._rules = set(map(os.fsencode, _rule_files(git)))  # they say what is listed
        self._note(self._rules)
        self._note_folders()
        listed = git.run("ls-files", "-z", "--cached", "--others", "--exclude-standard").split(b"\0")[:-1]
        self._note(path for name in listed if (path := self._inside + name) not in self._stamps)
        self._wants_wire = len(self._stamps) >= MIN_WIRED_PATHS

    def has_seen_files_come_or_go(self) -> bool:
        """Ask after the scan. If so, that may have listed other files than we did, and we are of no use."""
        return bool(self._changed(self._listings))

    def is_plainly_quiet(self) -> bool:
        """False also where it would take many stamps to tell."""
        suspects = self._beyond_wire if self._trusts_wire() else self._stamps
        return len(suspects) <= _FEW_STAMPS and not self._changed(suspects)

    def edited(self) -> list[str] | None:
        """The files that may have been saved since it last said. None if more changed; it is then spent."""
        if self._trusts_wire() and not self._changed(self._beyond_wire):
            return []
        changed = self._compare_all()
        if changed & self._rules:
            return None
        # Many editors save by putting a new file in the old one's place. That changes its folder too, but
        # not the names in it. The new file is stamped before it is wired, so that a yet newer one differs.
        folders = {path for path in changed if path in self._listings}
        files = changed - folders
        self._note(changed)
        if self._tripwire and not self._tripwire.extend(folders, files):
            return None
        if any(_listing(folder) != self._listings[folder] for folder in folders):
            return None
        return [os.fsdecode(path.removeprefix(self._inside)) for path in files]

    def _trusts_wire(self) -> bool:
        is_wired = self._tripwire is not None and not self._tripwire.is_tripped()
        return is_wired and time.monotonic() < self._compared_at + _TRUST_WIRE_SECONDS

    def _compare_all(self) -> set[bytes]:
        """The wire is set first, and speaks for whatever comes after."""
        if self._tripwire:
            self._tripwire.reset()
        elif self._wants_wire:
            self._lay_wire()
        self._compared_at = time.monotonic()
        return self._changed(self._stamps)

    def _lay_wire(self) -> None:
        """It cannot speak for the way to the root, nor for what is in a folder that it does not watch."""
        parents = {folder.rstrip(b"/") for folder in self._listings}
        inside = {path for path in self._stamps if path.rpartition(b"/")[0] in parents}
        self._tripwire = lay_tripwire(
            self._git.folder, list(self._listings), list(inside.difference(self._listings))
        )
        self._wants_wire = False
        if self._tripwire:
            self._beyond_wire = [self._inside, *(self._stamps.keys() - inside), *self._tripwire.unwatched]

    def _changed(self, paths: Iterable[bytes]) -> set[bytes]:
        return {path for path in paths if _stamp(path) != self._stamps[path]}

    def _note(self, paths: Iterable[bytes]) -> None:
        for path in paths:
            try:
                self._stamps[path] = settled_stamp(os.lstat(path)) or _UNSETTLED
            except OSError:
                self._stamps[path] = None

    def _note_folders(self) -> None:
        """Every one that is not ignored, empty ones too, each before its contents are listed."""
        level = [b""]
        while below := [path for folder in level for path in self._note_folder(folder)]:
            names = b"".join(b"./%b\0" % path for path in below)
            answer = self._git.attempt("check-ignore", "-z", "--no-index", "--stdin", stdin=names)
            ignored = set(answer.stdout.split(b"\0"))
            level = [path for path in below if b"./" + path not in ignored]

    @cached_property
    def _tracked(self) -> bytes:
        """Git takes no notice of a repository in a folder whose files it tracks."""
        return b"\0" + self._git.run("ls-files", "-z", "--cached")

    def _note_folder(self, folder: bytes) -> list[bytes]:
        """Gives those in it, unless it is a repository of its own."""
        path, way = self._inside + folder, folder and folder + b"/"
        self._note([path])
        listing = self._listings[path] = _listing(path) or {}
        if b".gitignore" in listing:  # it counts even if it ignores itself
            self._rules.add(rules := self._inside + way + b".gitignore")
            self._note([rules])
        if folder and listing.get(b".git") and b"\0" + way not in self._tracked:
            return []
        return [way + name for name, is_folder in listing.items() if is_folder and name != b".git"]


def _stamp(path: bytes) -> Stamp | None:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def _rule_files(git: Git) -> set[str]:
    """Git's own files, and the ignore files outside the folder. A link counts with what it leads to."""
    branch = git.line("symbolic-ref", "--quiet", "HEAD") or "HEAD"
    questions = [part for name in (*_GIT_FILES, branch) for part in ("--git-path", name)]
    names = os.fsdecode(git.run("rev-parse", *questions)).splitlines()
    depth = (git.line("rev-parse", "--show-cdup") or "").count("../")
    names += [f"{above}/.gitignore" for above in git.folder.parents[:depth]]
    home = os.environ.get("HOME", "")
    personal = f"{os.environ.get('XDG_CONFIG_HOME') or f'{home}/.config'}/git"
    names += [os.environ.get("GIT_CONFIG_GLOBAL") or f"{home}/.gitconfig", f"{personal}/config"]
    names.append(git.line("config", "--path", "core.excludesFile") or f"{personal}/ignore")
    paths = {str(git.folder / name) for name in names}
    return paths | set(map(os.path.realpath, paths))


def _listing(folder: bytes) -> _Listing | None:
    try:
        with os.scandir(folder) as entries:
            return {entry.name: entry.is_dir(follow_symlinks=False) for entry in entries}
    except OSError:
        return None  # gone or closed to us; its own stamp is watched
