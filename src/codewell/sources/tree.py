"""What the indexer needs of a set of files, and that set as a commit holds it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from codewell.model.index import FileNote
from codewell.sources.git import Git

SYMLINK_MODE, SUBMODULE_MODE = "120000", "160000"
SYMLINK, SUBMODULE = "symbolic link", "submodule; index it as a repository of its own"
NOTEBOOK_ALLOWANCE = 10  # times the size limit, also for a lock file; little of either is analysed
MISSING_BLOB = "its blob is missing from the git repository"


class Entry(NamedTuple):
    path: str
    oid: str  # git's hash of the content
    size: int


@dataclass(frozen=True)
class Listing:
    entries: list[Entry]
    left_out: list[FileNote]
    unread: dict[str, str] = field(default_factory=dict)  # the hashes of those left out, where known


class Tree(Protocol):
    @property
    def git(self) -> Git: ...

    @property
    def commit(self) -> str | None: ...

    @property
    def dirty(self) -> bool: ...

    @property
    def fingerprint(self) -> str:
        """Equal for two trees of a repository exactly when they would be indexed alike."""

    def listing(self) -> Listing: ...

    def read(self, entries: Sequence[Entry]) -> list[tuple[Entry, bytes] | FileNote]:
        """Each content with the entry that really describes it, or why it could not be read."""


@dataclass(frozen=True)
class CommitTree:
    git: Git
    commit: str
    dirty: bool = False

    @property
    def fingerprint(self) -> str:
        return self.commit

    def listing(self) -> Listing:
        records = [record.split("\t", 1) for record in self.git.records("ls-tree", "-r", "-z", self.commit)]
        sizes = self._sizes({about.split()[2] for about, _ in records if " blob " in about})
        listing = Listing([], [])
        for about, path in records:
            mode, _, oid = about.split()
            if mode in (SYMLINK_MODE, SUBMODULE_MODE):
                listing.left_out.append(FileNote(path, SYMLINK if mode == SYMLINK_MODE else SUBMODULE))
                listing.unread[path] = oid
            elif oid in sizes:
                listing.entries.append(Entry(path, oid, sizes[oid]))
            else:
                listing.left_out.append(FileNote(path, MISSING_BLOB))
                listing.unread[path] = oid
        return listing

    def read(self, entries: Sequence[Entry]) -> list[tuple[Entry, bytes] | FileNote]:
        output = self.git.run("cat-file", "--batch", stdin=_one_per_line([entry.oid for entry in entries]))
        contents: list[tuple[Entry, bytes] | FileNote] = []
        position = 0
        for entry in entries:
            start = output.index(b"\n", position) + 1
            if output.endswith(b" missing\n", position, start):
                contents.append(FileNote(entry.path, MISSING_BLOB))
                position = start
            else:
                contents.append((entry, output[start : start + entry.size]))
                position = start + entry.size + 1
        return contents

    def _sizes(self, oids: set[str]) -> dict[str, int]:
        check = ("cat-file", "--buffer", "--batch-check=%(objectname) %(objectsize)")
        result = self.git.attempt(*check, stdin=_one_per_line(list(oids)))
        output = result.stdout
        if result.returncode:
            # In a partial clone, git dies at the first blob that it may not fetch.
            objects = self.git.run("rev-list", "--objects", "--missing=print", f"{self.commit}^{{tree}}")
            absent = {line[1:].decode() for line in objects.splitlines() if line.startswith(b"?")}
            output = self.git.run(*check, stdin=_one_per_line(list(oids - absent)))
        pairs = (line.split() for line in output.decode().splitlines())
        return {oid: int(size) for oid, size in pairs if size != "missing"}


def _one_per_line(oids: list[str]) -> bytes:
    return "".join(f"{oid}\n" for oid in oids).encode()
