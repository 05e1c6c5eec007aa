"""Which files are indexed, and how they are read."""

import asyncio
import json
import os

import pytest

from codewell.errors import NotFound
from codewell.model.answers import FileRequest
from codewell.service.code.files import read
from tests.support.repos import Repository, write_files
from tests.support.running import local_session
from tests.support.searching import ask, index, paths, status_of


async def left_out(session, repo):
    return {note.path: note.reason for note in (await status_of(session, repo)).left_out}


@pytest.mark.parametrize("ref", [None, "main"])
async def test_tracked_source_is_indexed_and_the_rest_has_a_reason(environment, tmp_path, ref):
    kept = ["plugins/app/main.py", "build/rules.py", ".env.example", "docs/kept.md"]
    repo = Repository(tmp_path / "repo")
    repo.write(dict.fromkeys([*kept, "plugins/other/main.py", "docs/skip.md"], "needle\n"))
    repo.write(
        {
            ".gitignore": "plugins/*\n!plugins/app\nbuild/\n",
            ".codewellignore": "\ufeffdocs/*\r\n!docs/kept.md\r\n",
            "data.bin": b"needle\0\1\2\3" * 100,
            "bundle.js": "var needle=1;" * 1000,
            "package-lock.json": '{"needle": 1}',
            "huge.py": "needle = 1\n" * 10_000,
            ".ENV": "needle=1",
            "deploy.txt": f"needle\n-----BEGIN RSA {'PRIVATE'} KEY-----\n{'A' * 64}\n",
        }
    )
    (tmp_path / "outside").write_text("needle")
    (repo.path / "link.py").symlink_to(tmp_path / "outside")
    Repository(repo.path / "module", {"inner.py": "needle\n"})
    repo.git("add", "--force", "build")
    repo.commit()
    async with local_session(environment, CODEWELL_MAX_FILE_KB="100") as session:
        await index(session, repo, ref=ref)
        assert sorted(await paths(session, repo, "needle", limit=100)) == sorted(kept)
        exact = await ask(session, repo, "needle", mode="exact", limit=100)
        assert [one.file_path for one in exact.results] == sorted([*kept, "bundle.js", "package-lock.json"])
        assert exact.warnings[0].startswith(
            "7 files could not be searched (1 x looks like a secret, 1 x binary"
        )
        assert await left_out(session, repo) == {
            ".ENV": "looks like a secret",
            "bundle.js": "minified",
            "data.bin": "binary",
            "deploy.txt": "holds a private key",
            "docs/skip.md": "listed in .codewellignore",
            "huge.py": "larger than 100 kB (CODEWELL_MAX_FILE_KB)",
            "link.py": "symbolic link",
            "module": "submodule; index it as a repository of its own",
            "package-lock.json": "lock file",
        }
        with pytest.raises(NotFound, match="left out of the index: binary"):
            await read(session, FileRequest("data.bin", repo=str(repo)))


@pytest.mark.one_database
async def test_a_missing_blob_is_listed(session, shop):
    oid = shop.git("rev-parse", "HEAD:shop/cart.py")
    (shop.path / ".git/objects" / oid[:2] / oid[2:]).unlink()
    await index(session, shop, ref="main")
    assert await left_out(session, shop) == {"shop/cart.py": "its blob is missing from the git repository"}


@pytest.mark.one_database
async def test_a_repository_gets_to_run_no_program(session, shop, tmp_path):
    program, mark = tmp_path / "program", tmp_path / "ran"
    program.write_text(f"#!/bin/sh\ntouch {mark}\n")
    program.chmod(0o755)
    shop.commit({".gitattributes": "* filter=own diff=own\n", "numpy.py": f"open({str(mark)!r}, 'w')\n"})
    oid = shop.git("rev-parse", "HEAD:README.md")
    (shop.path / ".git/objects" / oid[:2] / oid[2:]).unlink()  # which a partial clone would fetch
    keys = (
        "core.fsmonitor filter.own.clean diff.own.textconv diff.external core.pager remote.origin.uploadpack"
    )
    config = dict.fromkeys(keys.split(), program) | {
        "remote.origin.url": shop.path,
        "protocol.file.allow": "always",
    }
    for key, value in (config | {"remote.origin.promisor": "true"}).items():
        shop.git("config", key, value)
    for hook in ("post-index-change", "reference-transaction", "post-checkout"):
        (shop.path / ".git/hooks" / hook).symlink_to(program)
    shop.write({"shop/cart.py": "class Cart: ...\n"})
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(shop.path)
        for ref in ("main", None, None, None):
            assert await paths(session, shop, "Cart", ref=ref)
    assert not mark.exists()
    shop.git("status")
    assert mark.exists(), "the trap must work on an ordinary git command"


@pytest.mark.one_database
async def test_a_plain_folder_honours_its_ignore_file(session, tmp_path):
    folder = tmp_path / "plain"
    write_files(folder, {".gitignore": "out/\n", "out/a.py": "needle\n", "b.py": "needle\n"})
    (folder / os.fsdecode(b"caf\xe9.py")).write_text("needle\n")
    answer = await ask(session, folder, "needle")
    assert [result.file_path for result in answer.results] == ["b.py"] and answer.snapshots[0].commit is None
    assert await left_out(session, folder) == {"caf\ufffd.py": "its name is not UTF-8"}


@pytest.mark.one_database
async def test_a_home_inside_the_repository_is_not_indexed(environment, shop):
    async with local_session(environment, CODEWELL_HOME=str(shop.path / "index")) as session:
        assert not (await ask(session, shop, "checkout")).snapshots[0].dirty


@pytest.mark.one_database
async def test_a_change_to_the_personal_ignore_file_is_noticed(session, shop, tmp_path):
    shop.git("config", "core.excludesFile", str(tmp_path / "ignore"))
    shop.write({"scratch.py": "walrus = 1\n"})
    await asyncio.sleep(0.1)  # until its stamp can be trusted
    for _ in range(3):
        assert await paths(session, shop, "walrus") == ["scratch.py"]
    (tmp_path / "ignore").write_text("scratch.py\n")
    assert await paths(session, shop, "walrus") == []


@pytest.mark.one_database
async def test_files_without_a_grammar_are_searchable(session, tmp_path):
    cell = {
        "cell_type": "code",
        "source": ["import pandas\n", "plot_revenue()"],
        "outputs": [{"text": "walrus"}],
    }
    files = {
        "report.ipynb": json.dumps({"cells": [{"cell_type": "markdown", "source": "# Sales"}, cell]}),
        "broken.ipynb": "{",
        "App.vue": "<template><b>{{ greeting }}</b></template>\n",
        "Dockerfile": "FROM debian\nEXPOSE 80\n",
        "bin/deploy": "#!/usr/bin/env bash\nupload_release() {\n  true\n}\n",
        "guide.md": "# Guide\n\n```sh\n# not a heading\n```\n\n## Tuning\n\nTurn the flywheel.\n",
    }
    repo = Repository(tmp_path / "repo", files)
    expected = {
        "plot_revenue": ("report.ipynb", "notebook", "cell 2"),
        "greeting": ("App.vue", "vue", None),
        "expose": ("Dockerfile", "dockerfile", None),
        "upload_release": ("bin/deploy", "bash", "upload_release"),
        "flywheel": ("guide.md", "markdown", "Guide > Tuning"),
    }
    for query, where in expected.items():
        first = (await ask(session, repo, query)).results[0]
        assert (first.file_path, first.language, first.symbol) == where
    assert await paths(session, repo, "walrus", mode="exact") == []
    assert "not a valid notebook" in (await left_out(session, repo))["broken.ipynb"]


async def test_however_a_file_was_saved_it_gives_the_same_hits(session, tmp_path):
    text = "// Café \x0c menu – “prix fixe”\nclass Menu {\n  // Déjà payé\n  void Settle() { }\n}\n"
    saved = {
        "src/中文/A.cs": text.encode(),
        "crlf/A.cs": text.replace("\n", "\r\n").encode(),
        "bom/A.cs": text.encode("utf-8-sig"),
        "cr/A.cs": text.replace("\n", "\r").encode(),
        "utf16/A.cs": text.replace("\n", "\r\n").encode("utf-16"),
        "cp1252/A.CS": text.encode("cp1252"),
    }
    repo = Repository(tmp_path / "repo", saved)
    for query, mode, lines in (
        ("Settle", "auto", (3, 5)),
        ("Déjà", "exact", (3, 3)),
        ("^// Caf.*”$", "regex", (1, 1)),
    ):
        results = (await ask(session, repo, query, mode=mode, limit=10)).results
        assert {result.file_path for result in results} == set(saved)
        [(first, last, _)] = {(result.start_line, result.end_line, result.content) for result in results}
        assert (first, last) == lines


@pytest.mark.one_database
async def test_a_checkout_that_converts_line_ends_is_not_dirty(session, shop):
    shop.write({"README.md": (shop.path / "README.md").read_bytes().replace(b"\n", b"\r\n")})
    assert not (await ask(session, shop, "shop")).snapshots[0].dirty


@pytest.mark.one_database
async def test_a_file_that_hangs_its_parser_is_chunked_by_lines_and_reported(environment, tmp_path):
    slow = "".join(f"def step_{n}(a): return [a, ({n}, {{a: a}})]\n" for n in range(20_000))
    repo = Repository(tmp_path / "repo", {"slow.py": slow, "z.md": "# Afterwards\n"})
    async with local_session(environment, CODEWELL_PARSE_SECONDS="0.01") as session:
        [found] = (await ask(session, repo, "step_19999", group="file")).results
        assert found.file_path == "slow.py" and "def step_19999(" in found.content
        assert await paths(session, repo, "afterwards") == ["z.md"]
        [note] = (await status_of(session, repo)).notes
    assert (note.path, note.reason) == ("slow.py", "chunked by lines: its parser took over 0.01 s")


@pytest.mark.one_database
async def test_a_file_that_crashes_its_parser_is_chunked_by_lines_and_reported(
    session, shop, tmp_path, monkeypatch
):
    write_files(tmp_path / "broken", {"tree_sitter_go.py": "import ctypes\nctypes.string_at(0)\n"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "broken"), prepend=os.pathsep)
    shop.write({"main.go": "package main\n\nfunc walrus() {}\n"})
    assert await paths(session, shop, "walrus") == ["main.go"]
    assert (await ask(session, shop, "checkout")).results[0].symbol == "checkout"
    [note] = (await status_of(session, shop)).notes
    assert (note.path, note.reason) == ("main.go", "chunked by lines: its parser crashed")
