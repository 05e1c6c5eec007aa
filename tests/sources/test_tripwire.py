"""Whatever is done to a large, quiet folder is noticed at once, though its files are not looked at."""

import errno
import mmap
import os
import shutil
import sys
import time

import pytest

from codewell.sources import stamps, tripwire
from codewell.sources.git import Git
from tests.support.repos import Repository

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere every stamp is compared")


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.setattr(stamps, "MIN_WIRED_PATHS", 0)
    files = {f"src/{n}.py": "one\n" for n in range(20)} | {"gone.py": "x", "out/deep/kept.py": "x"}
    repo = Repository(tmp_path / "above/repo", files)
    repo.write({".gitignore": "out\n*.log\n", "src/run.log": "x", "gone.py": None})
    (repo.path / "empty").mkdir()
    return repo


def quiet_watch(repo):
    time.sleep(0.04)  # until the stamps are trusted
    watch = stamps.Watch(Git(repo.path))
    assert watch.is_quiet() and watch.is_quiet()
    return watch


def through_a_new_link(repo):
    (link := repo.path.parent / "link").hardlink_to(repo.path / "src/1.py")
    link.write_text("two\n")


def through_a_map(repo):
    with (repo.path / "src/1.py").open("r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        mapped[:3] = b"two"


CHANGES = {
    "write": lambda repo: repo.write({"src/1.py": "two\n"}),
    "create": lambda repo: repo.write({"empty/new.py": "x"}),
    "restore": lambda repo: repo.write({"gone.py": "x"}),
    "delete": lambda repo: repo.write({"src/1.py": None}),
    "replace": lambda repo: (repo.path / "src/run.log").replace(repo.path / "src/1.py"),
    "forbid": lambda repo: (repo.path / "src/1.py").chmod(0),
    "move an ignored folder": lambda repo: (repo.path / "out/deep").rename(repo.path / "out/other"),
    "move the folder above": lambda repo: repo.path.parent.rename(repo.path.parent.with_name("moved")),
    "exclude": lambda repo: repo.write({".git/info/exclude": "*.py\n"}),
    "commit": Repository.commit,
    "hard link": through_a_new_link,
    "memory map": through_a_map,
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_noticed(repo, change):
    watch = quiet_watch(repo)
    CHANGES[change](repo)
    assert not watch.is_quiet()


def test_the_end_of_a_repository_inside_is_noticed(repo):
    inner = Repository(repo.path / "inner", {"a.py": "x"})
    watch = quiet_watch(repo)
    shutil.rmtree(inner.path / ".git")
    assert not watch.is_quiet()


def test_files_are_looked_at_only_after_an_event_or_a_while(repo, monkeypatch):
    watch, looked_at, stamp = quiet_watch(repo), [], stamps._stamp
    monkeypatch.setattr(stamps, "_stamp", lambda path: looked_at.append(path) or stamp(path))
    source = os.fsencode(repo.path / "src/1.py")
    repo.write({"src/run.log": "more", "out/built.o": "x"})
    (repo.path / "src/1.py").read_text()
    assert watch.is_quiet() and source not in looked_at

    (repo.path / "src/1.py").open("a").close()
    assert watch.is_quiet() and source in looked_at
    looked_at.clear()
    assert watch.is_quiet() and source not in looked_at

    monkeypatch.setattr(stamps, "_TRUST_WIRE_SECONDS", 0)
    assert watch.is_quiet() and source in looked_at


@pytest.mark.parametrize("lack", ["a share", "watches"])
def test_without_watches_every_stamp_is_compared(repo, monkeypatch, lack):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    if lack == "a share":
        monkeypatch.setattr(tripwire, "_SHARE_OF_WATCHES", 0)
    else:
        monkeypatch.setattr("inotify_simple.INotify.add_watch", refuse)
    watch = quiet_watch(repo)
    repo.write({"src/1.py": "two\n"})
    assert watch._tripwire is None and not watch.is_quiet()


def test_only_this_kernels_own_file_systems_are_trusted():
    table = rb"""/dev/vda / ext4 rw 0 0
files:/homes /my\040home nfs4 rw 0 0
tmpfs /my\040home/scratch tmpfs rw 0 0
shared /src/app/vendor virtiofs rw 0 0
"""
    folders = [b"/src/api", b"/my home/scratch/a", b"/my homework", b"/my home", b"/my home/a", b"/src/app"]
    assert [tripwire.is_local(folder, table) for folder in folders] == [True] * 3 + [False] * 3
