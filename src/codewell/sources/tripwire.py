"""Has Linux say whether any of a set of files was touched, so that none has to be looked at.

The kernel queues an event before the call that caused it returns, and the queue is read by whoever asks,
so no write that has finished is missed. Any event trips the wire, an overflow included.
"""

import errno
import os
import re
import sys
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

# Elsewhere, as on NFS or in a folder shared with a virtual machine, another kernel may do the writing.
_LOCAL_FILE_SYSTEMS = {b"bcachefs", b"btrfs", b"ext3", b"ext4", b"f2fs", b"overlay", b"tmpfs", b"xfs", b"zfs"}
_LIMITS = Path("/proc/sys/fs/inotify")
# The user's editor draws on the same limits.
_SHARE_OF_WATCHES, _SHARE_OF_INSTANCES = 1 / 2, 1 / 16
_in_use: "weakref.WeakKeyDictionary[Tripwire, int]" = weakref.WeakKeyDictionary()
_laying = threading.Lock()


class Tripwire:
    """Each file has a watch of its own, since its folder hears nothing of a write through a hard link."""

    def __init__(self, folders: Iterable[bytes], files: Iterable[bytes]) -> None:
        from inotify_simple import INotify

        self._inotify = INotify()
        weakref.finalize(self, self._inotify.close)
        self._is_tripped = False
        self.unwatched = self._watch(folders, files)

    def is_tripped(self) -> bool:
        self._is_tripped = self._is_tripped or bool(self._inotify.read(timeout=0))
        return self._is_tripped

    def reset(self) -> None:
        """Whoever calls it must then look at every file."""
        self._inotify.read(timeout=0)
        self._is_tripped = False

    def extend(self, folders: Iterable[bytes], files: Iterable[bytes]) -> bool:
        """To what has taken the place of those. False if that fails, and then the wire is of no more use."""
        try:
            return not self._watch(folders, files)
        except OSError:
            return False

    def _watch(self, folders: Iterable[bytes], files: Iterable[bytes]) -> list[bytes]:
        """Gives those that cannot be watched."""
        from inotify_simple import flags

        # A repository inside this one is among the folders and the files, so events must add up.
        of_any = flags.ATTRIB | flags.MOVE_SELF | flags.DELETE_SELF | flags.DONT_FOLLOW | flags.MASK_ADD
        of_folders = of_any | flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
        # A write through a memory map has no event of its own, but the end of the mapping has.
        of_files = of_any | flags.MODIFY | flags.CLOSE_WRITE
        return [*self._refused(folders, of_folders), *self._refused(files, of_files)]

    def _refused(self, paths: Iterable[bytes], events: int) -> Iterator[bytes]:
        for path in paths:
            try:
                self._inotify.add_watch(path, events)
            except OSError as error:
                if error.errno == errno.ENOSPC:  # the limit is reached, and others need theirs more
                    self._inotify.close()
                    raise
                yield path


def lay_tripwire(root: Path, folders: list[bytes], files: list[bytes]) -> Tripwire | None:
    """None where the kernel cannot be relied on, or has too few watches to spare."""
    watches = len(folders) + len(files)
    with _laying, suppress(OSError):
        if sys.platform == "linux" and _has_room(watches):
            mounts = Path("/proc/self/mounts").read_bytes()
            if is_local(os.fsencode(root.resolve()), mounts):
                tripwire = Tripwire(folders, files)
                _in_use[tripwire] = watches
                return tripwire
    return None


def is_local(root: bytes, mount_table: bytes) -> bool:
    """Of the file system that holds the folder, and of all that are mounted inside it."""
    inside, holder = root.rstrip(b"/") + b"/", b""
    for line in mount_table.splitlines():  # a later mount hides an earlier one
        _, escaped, kind, *_ = line.split(b" ")
        point = re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), escaped).rstrip(b"/") + b"/"
        if inside.startswith(point):
            holder = kind
        elif point.startswith(inside) and kind not in _LOCAL_FILE_SYSTEMS:
            return False
    return holder in _LOCAL_FILE_SYSTEMS


def _has_room(watches: int) -> bool:
    taken = list(_in_use.values())
    most_watches = _SHARE_OF_WATCHES * int((_LIMITS / "max_user_watches").read_text())
    most_instances = _SHARE_OF_INSTANCES * int((_LIMITS / "max_user_instances").read_text())
    return sum(taken) + watches <= most_watches and len(taken) < most_instances
