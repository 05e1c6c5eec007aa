"""Whatever is done to a large, quiet folder is noticed at once, though its files are not looked at."""

import errno
import mmap
import os
import random
import shutil
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from codewell.sources import stamps, tripwire
from codewell.sources.folder import Folder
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
    assert watch.edited() == watch.edited() == []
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
    "another ignore file": lambda repo: Git(repo.path).run("config", "core.excludesFile", "elsewhere"),
    "hard link": through_a_new_link,
    "memory map": through_a_map,
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_noticed(repo, change):
    watch = quiet_watch(repo)
    CHANGES[change](repo)
    assert watch.edited() != []


def saved_anew(path, text):
    (draft := path.with_name("draft")).write_text(text)
    draft.replace(path)


def made_again(folder):
    shutil.copytree(folder, copy := folder.with_name("copy"), symlinks=True)
    shutil.rmtree(folder)
    copy.rename(folder)


@pytest.mark.parametrize("wired_from", [0, 1000])
def test_a_folder_that_follows_saves_is_always_as_a_new_scan_finds_it(
    repo, tmp_path, monkeypatch, wired_from
):
    monkeypatch.setattr(stamps, "MIN_WIRED_PATHS", wired_from)
    monkeypatch.setattr(stamps, "_FINE_TICK_NS", 12_000_000)  # so that some stamps settle
    repo.write({"cache/.gitignore": "*\n", "cache/a.py": "x"})
    chance, src = random.Random(17), repo.path / "src"
    saves = [
        lambda text: (src / "1.py").write_text(text),
        lambda text: saved_anew(src / "1.py", text),
        lambda text: saved_anew(repo.path / "out/deep/kept.py", text),
        lambda _: made_again(src),
    ]
    others = [
        lambda text: repo.write({"src/2.py": None if (src / "2.py").exists() else text}),
        lambda text: saved_anew(repo.path / "cache/.gitignore", "*\n" if text == "x" else ".gitignore\n"),
        lambda _: (src / "3.py").unlink() or (src / "3.py").symlink_to("1.py"),
        lambda _: repo.commit(),
    ]
    folder, followed = Folder(Git(repo.path), tmp_path / "hashes", 1000), 0
    for step in range(40):
        chance.choice(others if step % 4 == 0 else saves)(chance.choice(["one\n", "two\n", "x"]))
        if step % 4 == 0:
            time.sleep(0.015)  # a watch is kept only if its folders have settled
        scans = folder._scans
        assert folder.scan() == Folder(Git(repo.path), tmp_path / f"hashes{step}", 1000).scan(), step
        followed += folder._scans == scans
    assert followed > 10


def test_the_ignore_files_above_a_folder_and_behind_a_link_are_watched(repo, tmp_path):
    (real := tmp_path / "real").write_text("")
    (tmp_path / "link").symlink_to(real)
    Git(repo.path).run("config", "core.excludesFile", str(tmp_path / "link"))
    for rules in (real, repo.path / ".gitignore"):
        watch = quiet_watch(SimpleNamespace(path=repo.path / "src"))
        rules.write_text("1.py\n")
        assert watch.edited() is None


def test_a_repository_in_a_tracked_folder_hides_nothing(repo):
    Git(repo.path / "src").run("init", "--quiet")
    (repo.path / "src/below").mkdir()
    watch = quiet_watch(repo)
    repo.write({"src/below/new.py": "x"})
    assert watch.edited() is None


def test_a_file_that_is_there_only_during_a_scan_does_not_stay(repo, tmp_path, monkeypatch):
    folder, scan = Folder(Git(repo.path), tmp_path / "hashes", 1000), Folder._scan
    time.sleep(0.04)
    before = folder.scan() and folder.scan()

    def during_a_save(self):
        repo.write({"src/draft": "x"})
        tree = scan(self)
        repo.write({"src/draft": None})
        return tree

    with monkeypatch.context() as patch:
        patch.setattr(Folder, "_scan", during_a_save)
        assert folder.scan() != before
    assert folder.scan() == before


def test_a_file_that_was_saved_anew_is_still_watched(repo):
    watch = quiet_watch(repo)
    for save in (saved_anew, Path.write_text, Path.write_text):
        save(repo.path / "src/1.py", "two\n")
        time.sleep(0.04)
        assert watch.edited() == ["src/1.py"]
        assert watch.edited() == []


def test_the_end_of_a_repository_inside_is_noticed(repo):
    inner = Repository(repo.path / "inner", {"a.py": "x"})
    watch = quiet_watch(repo)
    shutil.rmtree(inner.path / ".git")
    assert watch.edited() != []


def test_files_are_looked_at_only_after_an_event_or_a_while(repo, monkeypatch):
    watch, looked_at, stamp = quiet_watch(repo), [], stamps._stamp
    monkeypatch.setattr(stamps, "_stamp", lambda path: looked_at.append(path) or stamp(path))
    source = os.fsencode(repo.path / "src/1.py")
    repo.write({"src/run.log": "more", "out/built.o": "x"})
    (repo.path / "src/1.py").read_text()
    assert watch.edited() == [] and source not in looked_at

    (repo.path / "src/1.py").open("a").close()
    assert watch.edited() == [] and source in looked_at
    looked_at.clear()
    assert watch.edited() == [] and source not in looked_at

    monkeypatch.setattr(stamps, "_TRUST_WIRE_SECONDS", 0)
    assert watch.edited() == [] and source in looked_at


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
    assert watch._tripwire is None and watch.edited() != []


def test_only_this_kernels_own_file_systems_are_trusted():
    table = rb"""/dev/vda / ext4 rw 0 0
files:/homes /my\040home nfs4 rw 0 0
tmpfs /my\040home/scratch tmpfs rw 0 0
shared /src/app/vendor virtiofs rw 0 0
"""
    folders = [b"/src/api", b"/my home/scratch/a", b"/my homework", b"/my home", b"/my home/a", b"/src/app"]
    assert [tripwire.is_local(folder, table) for folder in folders] == [True] * 3 + [False] * 3
