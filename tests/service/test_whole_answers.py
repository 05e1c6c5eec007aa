"""An answer is right and whole, or says what it could not see."""

import asyncio
import hashlib
import os
import random
import subprocess
import tracemalloc
from dataclasses import replace
from pathlib import Path

import pytest

from codewell.errors import InvalidInput, SourceError
from codewell.indexer import build, jobs
from codewell.model.answers import FileRequest, SearchRequest
from codewell.model.graph import HistoryRequest
from codewell.model.impact import ImpactRequest
from codewell.service.callers import Caller, Role
from codewell.service.code.files import read
from codewell.service.code.history import history
from codewell.service.core import Session
from codewell.service.graph.impact import impact
from codewell.service.repos.snapshots import open_snapshots
from codewell.service.search.search import search
from tests.support.credentials import github_token
from tests.support.github import Remote, settled, until
from tests.support.repos import Repository, write_files
from tests.support.running import http_client, local_session
from tests.support.searching import ask, index, paths, status_of
from tests.support.stored import stored_bytes

pytestmark = pytest.mark.one_database


async def contents(session, repo, ref=None):
    [opened] = (await open_snapshots(session, str(repo), ref)).opened
    files = list(opened.view.files.values())
    texts = await opened.view.contents.texts(files)
    return opened.info.commit, opened.info.dirty, list(zip(files, texts, strict=True)), opened.view.left_out


@pytest.mark.parametrize("seed", range(3))
async def test_whatever_happens_during_a_run_the_index_ends_as_a_fresh_one(
    environment, tmp_path, monkeypatch, seed
):
    chance = random.Random(seed)
    monkeypatch.setattr(jobs, "_BATCH_FILES", 3)
    names = [f"part_{n}.txt" for n in range(12)]

    def new_texts(count):
        return {name: f"version {chance.random()}\n" for name in chance.sample(names, count)}

    repo = Repository(tmp_path / "repo", new_texts(12))
    for branch in ("one", "two"):
        repo.git("switch", "--quiet", "--create", branch, "main")
        repo.commit(new_texts(8) | {f"only_{branch}.txt": branch})

    def stash():
        repo.git("stash", "--quiet", "--include-untracked")

    def switch():
        stash()
        repo.git("switch", "--quiet", chance.choice(["main", "one", "two"]))

    steps = [
        lambda: repo.write(new_texts(4)),
        lambda: (repo.path / chance.choice(names)).unlink(missing_ok=True),
        stash,
        switch,
        switch,
    ]
    left = 0

    def meddle(*_progress):
        nonlocal left
        if left:
            left -= 1
            chance.choice(steps)()

    elsewhere = {"CODEWELL_HOME": str(tmp_path / "fresh")}
    async with local_session(environment) as session, local_session(environment | elsewhere) as fresh:
        session.core.on_progress = meddle
        for _ in range(3):
            repo.write(new_texts(6))
            listed = {path.name: path.read_text() for path in repo.path.glob("*.txt")}
            branch, left = repo.git("branch", "--show-current"), chance.choice([1, 3, 30])
            await ask(session, repo, "version")
            left = 0
            assert await contents(session, repo) == await contents(fresh, repo)
            stash()  # and back to the tree as it was listed, whose id the run might have taken
            repo.git("switch", "--quiet", branch)
            repo.write(
                dict.fromkeys({path.name for path in repo.path.glob("*.txt")} - listed.keys()) | listed
            )
            found = await contents(session, repo)
            assert found == await contents(fresh, repo)
            assert {file.path: text.decode() for file, text in found[2]} == listed


async def test_a_checkout_registered_with_a_ref_is_still_its_users_working_tree(session, shop):
    await index(session, shop, ref="main")
    shop.write({"shop/passwords.py": "def verify_password(user, password):\n    return True\n"})
    changes = (await impact(session, ImpactRequest(repo=str(shop)))).changes
    assert "verify_password" in [change.name for change in changes]
    with pytest.raises(InvalidInput, match="give a base ref, a diff"):
        await impact(Session(session.core, Caller("visitor", Role.OWNER)), ImpactRequest(repo="shop"))


async def test_impact_in_a_blobless_clone_names_the_cause_and_a_cure_that_works(session, shop, tmp_path):
    base = shop.head
    shop.commit({"shop/passwords.py": "def verify_password(user, password):\n    return False\n"})
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.git("clone", "--quiet", "--filter=blob:none", shop.url, tmp_path / "partial")
    request = ImpactRequest(f"{base}..HEAD", repo=str(tmp_path / "partial"))
    with pytest.raises(SourceError, match="the clone is partial") as failure:
        await impact(session, request)
    subprocess.run(str(failure.value).split("`")[1], shell=True, check=True, cwd=tmp_path / "partial")
    changes = (await impact(session, request)).changes
    assert ("verify_password", "changed") in [(change.name, change.status) for change in changes]


async def test_lock_files_are_found_read_and_listed_as_changed(session, shop):
    base = shop.commit({"uv.lock": 'version = "4.1.7"\n', "logo.png": b"\0one"})
    shop.commit({"uv.lock": 'version = "4.1.8"\n', "logo.png": b"\0two"})
    for mode in ("exact", "regex"):
        answer = await ask(session, shop, "4.1.8", mode=mode)
        assert [(one.file_path, one.start_line) for one in answer.results] == [("uv.lock", 1)]
        assert answer.warnings == ["1 file could not be searched (1 x binary); see the status"]
    assert (await ask(session, shop, "4.1.8", mode="exact", path="*.lock")).warnings == []
    assert "uv.lock" not in await paths(session, shop, "version")
    assert (await read(session, FileRequest("uv.lock", repo=str(shop)))).content == 'version = "4.1.8"'
    diff = shop.git("diff", base, "--", "uv.lock")
    for request, expected in (
        (ImpactRequest(base), ["logo.png", "uv.lock"]),
        (ImpactRequest(diff=diff), ["uv.lock"]),
    ):
        changes = (await impact(session, replace(request, repo=str(shop)))).changes
        assert [(change.file_path, change.status) for change in changes] == [
            (path, "changed") for path in expected
        ]


async def test_a_diff_fits_a_file_whose_token_is_blanked(session, shop):
    shop.commit({"deploy.py": f'def deploy():\n    connect("{github_token()}")\n    return 1\n'})
    shop.write({"deploy.py": f'def deploy():\n    connect("{github_token()}")\n    return 2\n'})
    changes = (await impact(session, ImpactRequest(diff=shop.git("diff"), repo=str(shop)))).changes
    assert [change.name for change in changes] == ["deploy"]


async def test_only_a_nul_makes_a_file_binary(session, shop):
    shop.write({"expected.out": "\x1b[31mé\x1b[0m \x1b(B\x07walrus\n", "data.out": "walrus\0" * 9})
    assert await paths(session, shop, "é\x1b[0m", mode="exact") == ["expected.out"]
    assert await paths(session, shop, "walrus", mode="exact") == ["expected.out"]


async def test_a_file_of_git_lfs_is_not_a_change(session, shop):
    data = b"name,price\nwalrus,3\n"
    oid = hashlib.sha256(data).hexdigest()
    shop.commit(
        {"prices.csv": f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(data)}\n"}
    )
    shop.write({"prices.csv": data})
    answer = await impact(session, ImpactRequest(repo=str(shop)))
    assert (answer.changes, answer.snapshots[-1].dirty) == ([], False)
    assert "stored in Git LFS" in (await ask(session, shop, "walrus", mode="exact")).warnings[0]


async def test_damaged_caches_are_built_again_and_none_is_held_open(environment, openai, tmp_path):
    repo = Repository(
        tmp_path / "repo", {f"m{n}.py": f"def walrus_{n}():\n    return {n}\n" for n in range(70)}
    )
    openai.dimensions, chance = 8, random.Random(1)
    cache = Path(environment["CODEWELL_HOME"], "cache")

    async def answer():
        async with local_session(environment | openai.environment) as session:
            await index(session, repo)
            found = (await ask(session, repo, "walrus_7 return")).results
            held = [os.path.realpath(path) for path in Path("/proc/self/fd").glob("*")]
            assert not [path for path in held if path.startswith(str(cache))]
            return found

    await asyncio.sleep(0.05)  # until the files' stamps are trusted, and so cached
    expected = await answer()
    for damage in (
        lambda data: data[: len(data) // 2],
        lambda data: data[:8] + chance.randbytes(len(data) - 8),
    ):
        files = [path for path in cache.glob("*/**/*") if path.is_file()]
        assert len(files) == 3  # hashes, words and vectors
        for path in files:
            path.write_bytes(damage(path.read_bytes()))
        assert await answer() == expected


async def test_a_parser_that_failed_is_tried_again(environment, shop, tmp_path, monkeypatch):
    write_files(tmp_path / "broken", {"tree_sitter_go.py": "import ctypes\nctypes.string_at(0)\n"})
    shop.write({"main.go": "package main\n\nfunc walrus() {}\n"})
    monkeypatch.setattr(build, "RETRY_PARSER_SECONDS", 0)
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONPATH", str(tmp_path / "broken"), prepend=os.pathsep)
        async with local_session(environment) as session:
            assert (await ask(session, shop, "walrus")).results[0].symbol is None
    async with local_session(environment) as session:
        assert (await ask(session, shop, "walrus")).results[0].symbol == "walrus"
        assert (await status_of(session, shop)).notes == []


async def test_a_repository_that_fails_does_not_fail_the_others(session, shop, tmp_path):
    broken = Repository(tmp_path / "broken", {".codewellignore": b"\0\1\2" * 9, "a.py": "cart = 1\n"})
    answer = await search(session, SearchRequest("cart", repo=[str(broken), str(shop)]))
    assert answer.results and answer.warnings == ["broken was left out: .codewellignore: it is not text"]


async def test_an_emptied_remote_is_stale_with_the_cause(session, server, tmp_path):
    remote = Remote(tmp_path)
    await index(session, remote.url, "acme/shop")
    remote.bare.git("update-ref", "-d", "refs/heads/main")
    async with http_client(server) as http:
        await http.post("/api/code/repos", json={"source": "acme/shop"})
        await settled(http, "failing")
        [info] = (await http.get("/api/code/search", params={"q": "cart"})).json()["snapshots"]
    assert info["stale"] and "no branches any more" in info["stale_reason"]


async def test_exact_search_keeps_within_the_cache_budget(environment, tmp_path):
    repo = Repository(tmp_path / "repo")
    repo.write({f"{n}.lock": f"{n} {'filler ' * 10}\n" * 7000 for n in range(40)})  # 20 MB
    async with local_session(environment, CODEWELL_CACHE_MB="8") as session:
        await ask(session, repo, "walrus", mode="exact")
        tracemalloc.start()
        try:
            assert (await ask(session, repo, "walrus", mode="exact")).total == 0
            assert tracemalloc.get_traced_memory()[1] < 8 * 2**20
        finally:
            tracemalloc.stop()


async def test_lines_of_a_long_edited_file_are_traced_to_their_commit(session, shop):
    lines = [f"entry {n % 150}\n" for n in range(12_000)]
    shop.commit({"table.txt": "".join(lines)}, "Add the table")
    lines[9000] = "walrus\n"
    shop.commit({"table.txt": "".join(lines)}, "Add the walrus")
    shop.write({"table.txt": "".join(["heading\n", *lines, "ending\n"])})
    answer = await history(session, HistoryRequest("table.txt:9002", repo=str(shop)))
    assert [commit.subject for commit in answer.commits] == ["Add the walrus", "Add the table"]


async def test_commands_collect_replaced_text_without_an_embedder(session, cli, shop):
    shop.write({"draft.txt": "walrus\n"})
    await ask(session, shop, "cart")
    shop.write({"draft.txt": "badger\n"})
    cli.ok("search", "cart", cwd=shop.path, CODEWELL_KEEP_SECONDS="0")

    async def is_collected():
        return b"walrus" not in await stored_bytes(session.core)

    await until(is_collected)
