"""A folder as it is on disk now, uncommitted edits included.

Git only lists the paths that its ignore rules keep. We hash the files ourselves, since `git status`
would run the repository's filters, and hash one again only when its stamp has changed.
"""

import hashlib
import os
import stat
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from io import FileIO
from pathlib import Path

import msgspec

from codewell.model.index import FileNote
from codewell.sources.caches import read_cache, write_cache
from codewell.sources.git import Git
from codewell.sources.stamps import Stamp, Watch, settled_stamp
from codewell.sources.tree import SUBMODULE, SUBMODULE_MODE, SYMLINK, Entry, Listing

# By path, which need not be UTF-8: the stamp, the committed hash that it was compared with, and its own.
_Hashes = dict[bytes, tuple[Stamp, str | None, str]]
_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:%b\nsize %d\n"


@dataclass
class FolderTree:
    git: Git
    commit: str | None
    branch: str | None
    files: Listing
    committed: dict[str, str]  # the hash of each path at `commit`
    has_deletions: bool
    dirty: bool = field(init=False)
    fingerprint: str = field(init=False)

    def __post_init__(self) -> None:
        entries, committed = self.files.entries, self.committed
        differs = self.has_deletions or any(
            entry.oid != committed.get(entry.path) and (bool(entry.oid) or entry.path not in committed)
            for entry in entries
        )
        state = repr((self.commit, differs, [entry[:2] for entry in entries], self.files.left_out))
        self.dirty = differs and bool(self.commit)
        self.fingerprint = hashlib.sha256(state.encode()).hexdigest()

    def listing(self) -> Listing:
        return self.files

    def read(self, entries: Sequence[Entry]) -> list[tuple[Entry, bytes] | FileNote]:
        contents: list[tuple[Entry, bytes] | FileNote] = []
        for entry in entries:
            try:
                contents.append(_read(self.git.folder, entry.path, self.committed.get(entry.path)))
            except OSError as error:
                contents.append(_unreadable(entry.path, error))
        return contents


class Folder:
    def __init__(self, git: Git, cache_file: Path, max_bytes: int) -> None:
        self._git, self._cache_file, self._max_bytes = git, cache_file, max_bytes
        self._last: FolderTree | None = None
        self._watch: Watch | None = None
        self._scans = 0
        self._lock = threading.Lock()

    def is_plainly_unchanged(self) -> bool:
        """It takes no time to tell, and then neither does a scan."""
        if not self._lock.acquire(blocking=False):
            return False
        try:
            return self._watch is not None and self._watch.is_plainly_quiet()
        finally:
            self._lock.release()

    def scan(self) -> FolderTree:
        with self._lock:
            watch, self._watch = self._watch, None
            if watch and self._last and (tree := self._with_edits(self._last, watch.edited())):
                self._last, self._watch = tree, watch
                return tree
            # A one-off command scans twice at most, so only a later scan pays for a watch. It is set
            # before the scan, so that an edit made during the scan is noticed the next time.
            self._scans += 1
            watch = Watch(self._git) if self._scans > 2 else None
            self._last = self._scan()
            if watch and not watch.has_seen_files_come_or_go():
                self._watch = watch
            return self._last

    def _scan(self) -> FolderTree:
        git = self._git
        commit = git.line("rev-parse", "--quiet", "--verify", "HEAD^{commit}")
        branch = git.line("symbolic-ref", "--quiet", "--short", "HEAD") if commit else None
        committed, submodules = {}, set()
        for record in git.records("ls-tree", "-r", "-z", commit) if commit else []:
            about, path = record.split("\t", 1)
            committed[path] = about.rpartition(" ")[2]
            if about.startswith(SUBMODULE_MODE):
                submodules.add(path)
        # The tag S marks a path that a sparse checkout leaves off the disk.
        tagged = git.records("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
        files, hashes = self._stat({record[2:]: record[0] == "S" for record in tagged}, committed)
        if hashes != self._hashes:
            with suppress(OSError):  # only a cache
                write_cache(self._cache_file, msgspec.msgpack.encode(hashes))
        self._hashes = hashes
        present = {entry.path for entry in files.entries} | {note.path for note in files.left_out}
        return FolderTree(
            git, commit, branch, files, committed, bool(committed.keys() - submodules - present)
        )

    def _with_edits(self, last: FolderTree, edited: list[str] | None) -> FolderTree | None:
        """None unless each was a readable file, and still is."""
        if not edited:
            return None if edited is None else last
        entries = {entry.path: entry for entry in last.files.entries}
        fresh = self._stat(dict.fromkeys(edited, False), last.committed)[0].entries
        if len(fresh) < len(edited) or not all(path in entries for path in edited):
            return None
        entries.update((entry.path, entry) for entry in fresh)
        return replace(last, files=replace(last.files, entries=list(entries.values())))

    @cached_property
    def _hashes(self) -> _Hashes:
        cached = read_cache(self._cache_file)
        return msgspec.msgpack.decode(cached, type=_Hashes) if cached else {}

    def _stat(self, sparse: dict[str, bool], committed: dict[str, str]) -> tuple[Listing, _Hashes]:
        root = os.fspath(self._git.folder)
        files = Listing([], [])
        hashes: _Hashes = {}
        real_folders = {"": True}
        for path in sorted(sparse):
            parent = path.rpartition("/")[0]
            if parent not in real_folders:
                real_folders[parent] = os.path.realpath(f"{root}/{parent}") == f"{root}/{parent}"
            try:
                status = os.lstat(f"{root}/{path}")
                if reason := _not_a_file(status) if real_folders[parent] else SYMLINK:
                    files.left_out.append(FileNote(path.rstrip("/"), reason))
                    if path in committed:
                        files.unread[path] = committed[path]
                    continue
                name, stamp = os.fsencode(path), settled_stamp(status)
                known_stamp, compared_with, oid = self._hashes.get(name, (None, None, ""))
                if status.st_size > self._max_bytes:
                    oid, stamp = "", None  # it will be left out by its size, unread
                elif stamp is None or (stamp, committed.get(path)) != (known_stamp, compared_with):
                    oid = _read(self._git.folder, path, committed.get(path))[0].oid
                if stamp:
                    hashes[name] = (stamp, committed.get(path), oid)
                files.entries.append(Entry(path, oid, status.st_size))
            except (FileNotFoundError, NotADirectoryError):
                if sparse[path]:
                    files.left_out.append(FileNote(path, "outside the sparse checkout"))
                    files.unread[path] = committed.get(path, "")
            except OSError as error:
                files.left_out.append(_unreadable(path, error))
        return files, hashes


def _not_a_file(status: os.stat_result) -> str | None:
    if stat.S_ISREG(status.st_mode):
        return None
    if stat.S_ISDIR(status.st_mode):
        return SUBMODULE
    return SYMLINK if stat.S_ISLNK(status.st_mode) else "not a regular file"


def _unreadable(path: str, error: OSError) -> FileNote:
    return FileNote(path, f"cannot be read: {error.strerror}")


def _read(root: Path, path: str, committed_oid: str | None) -> tuple[Entry, bytes]:
    """A file that only its checkout has changed is given as it was committed."""
    # It may have become a link or a pipe since it was listed.
    with FileIO(os.open(f"{root}/{path}", os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)) as file:
        data = file.readall() or b""
    algorithm = "sha256" if committed_oid and len(committed_oid) == 64 else "sha1"
    oid = _hash_blob(data, algorithm)
    if committed_oid and oid != committed_oid:
        for stored in _stored_forms(data):
            if _hash_blob(stored, algorithm) == committed_oid:
                return Entry(path, committed_oid, len(stored)), stored
    return Entry(path, oid, len(data)), data


def _stored_forms(data: bytes) -> Iterator[bytes]:
    yield data.replace(b"\r\n", b"\n")
    yield _LFS_POINTER % (hashlib.sha256(data).hexdigest().encode(), len(data))


def _hash_blob(data: bytes, algorithm: str) -> str:
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
