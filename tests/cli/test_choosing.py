"""Which folders a command means when it is run outside a project, or after one is deleted."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from codewell.errors import InvalidInput, NotFound
from codewell.service.repos import catalogue
from tests.support.repos import Repository, write_files
from tests.support.searching import ask, index

pytestmark = pytest.mark.one_database


async def found_in(session, repo, query):
    return {(one.repo, one.file_path) for one in (await ask(session, repo, query, mode="exact")).results}


async def chosen_in(session, folder):
    return [Path(repo.source) for repo in await catalogue.choose(replace(session, folders=(folder,)), None)]


async def test_only_a_project_is_registered_without_being_named(session, tmp_path, monkeypatch):
    home = tmp_path / "user"
    project = Repository(home / "project", {"app/a.py": "a = 1\n"})
    write_files(home, {"notes/todo.md": "Call the bank\n"})
    monkeypatch.setenv("HOME", str(home))
    for _ in ("a plain home", "a home that is kept in git"):
        assert await catalogue.folder_to_register(session, project.path / "app") == str(project)
        for folder in (home, home / "notes", tmp_path, Path("/")):
            with pytest.raises(InvalidInput, match="name the folder"):
                await catalogue.folder_to_register(session, folder)
        with pytest.raises(InvalidInput, match="name one with --repo"):
            await chosen_in(session, home)
        assert await chosen_in(session, home / "notes") == [home / "notes"]
        project.git("init", "--quiet", home)

    for folder in (home / "notes", home):
        assert (await catalogue.register(session, str(folder))).registered
    assert await catalogue.folder_to_register(session, home / "notes") == str(home / "notes")
    with pytest.raises(InvalidInput):
        await catalogue.folder_to_register(session, home)


def test_a_bare_reindex_at_home_is_refused(cli, tmp_path):
    write_files(tmp_path, {"diary.md": "Dear diary\n"})
    result = cli.run("reindex", HOME=str(tmp_path))
    assert result.returncode == 2 and "name the folder" in result.stderr


async def test_a_folder_of_clones_means_its_repositories(session, tmp_path, shop):
    work = shop.path / "untracked"
    for name in ("till", "acme/stock", "private"):
        Repository(work / name, {"a.py": "needle = 1\n"})
    write_files(work, {".DS_Store": b"\0", ".codewellignore": "private/\n"})
    assert await found_in(session, work, "needle") == {("till", "a.py"), ("stock", "a.py")}
    work = work.rename(tmp_path / "work")
    assert await chosen_in(session, work) == [work / "acme/stock", work / "till"]
    with pytest.raises(InvalidInput, match="holds only repositories"):
        await index(session, work)

    write_files(work, {"notes.md": "The needle\n"})
    expected = {("work", "notes.md"), ("till", "a.py"), ("stock", "a.py")}
    for named in (work, "work"):
        assert await found_in(session, named, "needle") == expected


async def test_a_deleted_worktree_is_forgotten_unless_it_was_registered(session, shop, tmp_path):
    for name in ("searched", "registered"):
        shop.git("worktree", "add", "--quiet", tmp_path / name)
    await index(session, tmp_path / "registered")
    assert await found_in(session, tmp_path / "searched", "hashlib.scrypt")
    for name in ("searched", "registered"):
        shutil.rmtree(tmp_path / name)
    assert await found_in(session, "*", "hashlib.scrypt") == {("registered", "shop/passwords.py")}
    with pytest.raises(NotFound):
        await catalogue.existing(session, "searched")
