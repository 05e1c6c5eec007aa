"""An answer is current, or says that it is not."""

import asyncio
import json
import random
import resource
import signal
import subprocess
from dataclasses import replace
from itertools import pairwise

import pytest

from codewell.errors import Gone
from codewell.indexer import build
from codewell.model.answers import FileRequest
from codewell.service.code.files import read
from tests.support.programs import eventually
from tests.support.repos import Repository
from tests.support.running import COMMAND, local_session, mcp_over_stdio
from tests.support.searching import ask, index, paths, status_of

WORDS = "cart price order stock parcel refund ledger coupon basket invoice".split()  # noqa: SIM905


def random_module(chance, functions=3):
    def name():
        return "_".join(chance.sample(WORDS, 2))

    return "".join(
        f'def {name()}(item):\n    """{" ".join(chance.sample(WORDS, 4))}"""\n    return {name()}(item)\n\n\n'
        for _ in range(chance.randint(1, functions))
    )


def large_files(count):
    chance = random.Random(1)
    return {f"pkg/module_{n}.py": random_module(chance, 200) for n in range(count)}


async def test_an_edit_saved_just_before_a_read_is_in_it(session, shop):
    request = FileRequest(symbol="Cart.total", repo=str(shop))
    for _ in range(3):  # from the third call on, only stamps are compared
        before = await read(session, request)
        await asyncio.sleep(0.05)
    shop.write({"shop/cart.py": "# filler\n" * 50 + (shop.path / "shop/cart.py").read_text()})
    after = await read(session, request)
    assert (after.content, after.start_line) == (before.content, before.start_line + 50)
    assert after.snapshots[0].dirty and not before.snapshots[0].dirty

    pinned = await read(session, replace(request, ref=before.snapshots[0].snapshot_id))
    assert pinned.start_line == before.start_line and pinned.snapshots[0].stale


@pytest.mark.one_database
async def test_every_kind_of_change_to_a_quiet_folder_is_noticed(session, shop):
    (shop.path / "empty/deeper").mkdir(parents=True)
    shop.commit({".gitignore": "*.log\n", "logs/old.log": "x", "same.py": "walrus = 1\n"})

    async def found_after(change, word):
        await asyncio.sleep(0.05)
        for _ in range(2):
            await ask(session, shop, "settle")
        change()
        return await ask(session, shop, word, mode="exact")

    for name in ("empty/deeper/new.py", "logs/new.py", "fresh/new.py", "same.py"):
        answer = await found_after(lambda name=name: shop.write({name: "badger = 1\n"}), "badger")
        assert name in [result.file_path for result in answer.results]
    assert (await found_after(lambda: shop.write({"same.py": None}), "badger")).total == 3
    assert (await found_after(lambda: shop.write({".gitignore": "new.py\n"}), "badger")).total == 0
    [info] = (await found_after(shop.commit, "cart")).snapshots
    assert (info.commit, info.dirty) == (shop.head, False)
    [info] = (await found_after(lambda: shop.git("switch", "-qc", "topic"), "cart")).snapshots
    assert info.ref == "topic"


async def test_a_ref_is_read_from_git_and_not_from_the_working_tree(session, shop):
    first = shop.head
    shop.git("tag", "--annotate", "v1", "--message", "One")
    shop.commit({"shop/refund.py": "def refund(): ...\n"})
    shop.write({"shop/draft.py": "def refund_draft(): ...\n"})
    assert await paths(session, shop, "def refund", mode="exact") == ["shop/draft.py", "shop/refund.py"]
    assert await paths(session, shop, "def refund", mode="exact", ref="main") == ["shop/refund.py"]
    for ref in ("v1", first[:8], "HEAD~1"):
        answer = await ask(session, shop, "def refund", mode="exact", ref=ref)
        assert (answer.results, answer.snapshots[0].commit) == ([], first)


async def test_a_url_is_followed_and_marked_stale_when_it_cannot_be(session, shop):
    assert (await paths(session, shop.url, "checkout"))[0] == "shop/checkout.py"
    shop.commit({"shop/refund.py": "def refund(): ...\n"})
    assert await paths(session, shop.url, "refund") == ["shop/refund.py"]
    shop.path.rename(shop.path.with_name("moved"))
    answer = await ask(session, shop.url, "refund")
    assert answer.results and answer.snapshots[0].stale and "out of date" in answer.warnings[0]


async def test_a_second_worktree_is_neither_parsed_nor_embedded_again(environment, shop, openai, tmp_path):
    shop.git("worktree", "add", "--quiet", "--detach", tmp_path / "second")
    async with local_session(environment | openai.environment) as session:
        assert (await index(session, shop)).analysed == 6
        openai.embedded.clear()
        assert (await index(session, tmp_path / "second")).analysed == 0
        assert set(openai.embedded) == {"probe"}
        assert (await ask(session, "second", "checkout")).snapshots[0].embedded == 1


@pytest.mark.parametrize("seed", [1, 2])
async def test_after_random_commits_the_index_answers_as_a_fresh_one(environment, openai, tmp_path, seed):
    chance = random.Random(seed)
    openai.dimensions = 64
    # Enough files for a segment that later snapshots reuse.
    files = {
        f"{chance.choice(WORDS)}/{chance.choice(WORDS)}_{n}.py": random_module(chance) for n in range(90)
    }
    repo = Repository(tmp_path / "random", files)

    def some_file():
        return chance.choice(repo.git("ls-files").split("\n"))

    def visit_a_branch():
        repo.git("switch", "--quiet", "--force-create", "side")
        repo.commit({some_file(): random_module(chance)})

    steps = [
        lambda: repo.write({some_file(): random_module(chance) for _ in range(8)}),
        lambda: repo.write({f"new/{chance.random()}.py": (repo.path / some_file()).read_bytes()}),
        lambda: repo.write({some_file(): None}),
        lambda: repo.git("mv", some_file(), f"{chance.choice(WORDS)}_{chance.random()}.py"),
        lambda: repo.git("commit", "--quiet", "--amend", "--allow-empty", "--message", "Rewrite"),
        visit_a_branch,
        lambda: repo.git("switch", "--quiet", "main"),
    ]

    async def answers(session):
        await index(session, repo)
        asked = [(" ".join(pair), "auto") for pair in pairwise(WORDS)]
        asked += [("cart_price", "auto"), ("def .*_stock", "regex")]
        return [(await ask(session, repo, q, mode=mode, limit=20)).results for q, mode in asked]

    async with local_session(environment | openai.environment, CODEWELL_KEEP_SECONDS="0") as session:
        for step in chance.sample(steps * 2, 2 * len(steps)):
            await ask(session, repo, "cart")
            step()
            repo.commit(message=" ".join(chance.sample(WORDS, 3)))
        incremental = await answers(session)
    elsewhere = {"CODEWELL_HOME": str(tmp_path / "fresh"), "CODEWELL_DATABASE_URL": ""}
    async with local_session(environment | openai.environment | elsewhere) as session:
        assert all(incremental) and incremental == await answers(session)


async def test_a_killed_run_leaves_the_old_snapshot_and_is_shown_unfinished(session, cli, shop):
    old = (await index(session, shop)).snapshot
    shop.commit(large_files(400))
    with cli.start("reindex", shop) as indexer:
        while not (run := (await status_of(session, shop)).runs[0]).analysed or run.state != "running":
            assert indexer.poll() is None
            await asyncio.sleep(0.01)
        indexer.kill()
    while (status := await status_of(session, shop)).runs[0].state == "running":
        await asyncio.sleep(0.01)  # PostgreSQL frees the lock when it sees the connection close
    assert status.runs[0].state == "unfinished" and "interrupted" in status.warnings[0]
    assert (status.snapshots[0].snapshot_id, status.snapshots[0].stale) == (old.id, True)
    assert (await paths(session, shop, "checkout", ref=old.id))[0] == "shop/checkout.py"

    resumed = await index(session, shop)
    assert resumed.snapshot.files == old.files + 400 and resumed.analysed < 400
    assert (await status_of(session, shop)).runs[0].state == "done"


@pytest.mark.one_database
def test_a_full_disk_is_named_and_the_last_index_survives(cli, shop):
    old = cli.json("search", "checkout", cwd=shop.path)
    shop.write(large_files(100))

    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))

    command = [*COMMAND, "reindex", str(shop)]
    failed = subprocess.run(
        command, env=cli.environment, preexec_fn=fill_the_disk, capture_output=True, text=True
    )
    assert failed.returncode == 1 and failed.stderr.count("\n") == 1 and "disk" in failed.stderr
    again = cli.json("search", "checkout", "--ref", old["snapshots"][0]["snapshot_id"], cwd=shop.path)
    assert again["results"] == old["results"]


async def test_a_new_analyser_works_behind_the_old_snapshot(environment, shop, monkeypatch):
    async with local_session(environment) as session:
        old = (await ask(session, shop, "checkout")).snapshots[0]
    monkeypatch.setattr(build, "ANALYSER_VERSION", build.ANALYSER_VERSION + 1)
    async with local_session(environment) as session:
        session.core.patience = 10
        meanwhile = await ask(session, shop, "checkout")
        assert meanwhile.results and meanwhile.snapshots[0].stale
        assert meanwhile.snapshots[0].snapshot_id == old.snapshot_id
        while (now := (await ask(session, shop, "checkout")).snapshots[0]).stale:
            await asyncio.sleep(0.05)
        assert now.snapshot_id != old.snapshot_id


async def test_a_collected_snapshot_is_gone(environment, shop):
    async with local_session(environment, CODEWELL_KEEP_SECONDS="0") as session:
        old = (await index(session, shop)).snapshot
        shop.commit({"shop/cart.py": "class Basket: ...\n"})
        await index(session, shop)
        with pytest.raises(Gone):
            await ask(session, shop, "cart", ref=old.id)


async def test_three_mcp_clients_and_a_command_share_a_repository_that_is_being_edited(
    environment, cli, shop
):
    async def agent(name):
        async with mcp_over_stdio(environment, shop.path) as mcp:
            for number in range(4):
                shop.write({f"{name}_{number}.py": f"def {name}_step_{number}(): ...\n"})
                reply = await mcp.call_tool("search_code", {"query": f"{name}_step_{number}"})
                assert not reply.is_error, reply.content[0].text
                assert reply.structured_content["results"][0]["file_path"] == f"{name}_{number}.py"

    def person():
        return cli.json("search", "checkout", cwd=shop.path)["results"][0]["file_path"]

    *_, found = await asyncio.gather(*map(agent, ("first", "second", "third")), asyncio.to_thread(person))
    assert found == "shop/checkout.py"
    assert cli.json("search", "_step_", "--mode", "exact", cwd=shop.path)["total"] == 12


@pytest.mark.one_database
def test_a_cold_mcp_call_reports_progress_and_the_server_ends_with_its_client(cli, tmp_path):
    repo = Repository(tmp_path / "large")
    repo.write(large_files(900))
    assert sum(path.read_text().count("\n") for path in repo.path.glob("pkg/*")) > 400_000
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    call = {"name": "search_code", "arguments": {"query": "refund", "repo": str(repo)}}
    cli.environment["CODEWELL_PATIENCE_SECONDS"] = "0.5"
    with cli.start("mcp", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        send(id=1, method="initialize", params=hello)
        server.stdout.readline()
        send(method="notifications/initialized")
        send(id=2, method="tools/call", params=call)
        result = json.loads(server.stdout.readline())["result"]
        assert result["structuredContent"]["code"] == "still_indexing"
        assert "ask again" in result["content"][0]["text"]
        server.stdin.close()  # all that a server sees of its client being killed
        eventually(lambda: server.poll() is not None)
    assert cli.json("status")["repos"][0]["runs"][0]["state"] == "unfinished"
