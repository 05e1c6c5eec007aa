"""What memory promises about not losing things."""

import asyncio
import json
import signal
import sys
from contextlib import ExitStack

import pytest

from codewell.app import offered_tools
from codewell.errors import Conflict, InvalidInput, NotFound
from codewell.features.memory.service import images, records, transfer
from codewell.service.repos.registration import reindex
from tests.support import postgres
from tests.support.memory import PNG
from tests.support.running import local_session

call = offered_tools("memory,t4,knowledge").call
HANDOFF = {"project_slug": "shop", "entry_type": "handoff"}

# It appends ten lines at once when told to, says so, and then goes on appending until it is killed.
_WRITER = """
import asyncio, itertools, os, sys
from codewell.app import offered_tools
from codewell.service.callers import LOCAL_USER
from codewell.app import open_core
from codewell.service.core import Session
from codewell.settings import load_settings
async def main():
    async with open_core(load_settings()) as core:
        async def append(entry_type, content):
            arguments = {"project_slug": "shop", "entry_type": entry_type, "content": content}
            await registry.call(Session(core, LOCAL_USER), "append_t4_entry", arguments)
        registry = offered_tools("t4")
        print("ready", flush=True)
        input()
        await asyncio.gather(*(append("handoff", f"<{os.getpid()} {n}>") for n in range(10)))
        for n in itertools.count():
            await append("metrics", f"<{os.getpid()} {n}>")
            print(f"<{os.getpid()} {n}>", flush=True)
asyncio.run(main())
"""


async def test_concurrent_appends_and_acknowledged_writes_survive_a_kill(session, environment):
    pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE, "env": environment}
    writers = [await asyncio.create_subprocess_exec(sys.executable, "-c", _WRITER, **pipes) for _ in range(5)]

    async def acknowledged(writer):
        line = await writer.stdout.readline()
        writer.send_signal(signal.SIGKILL)
        return (line + await writer.stdout.read()).decode().splitlines()

    try:
        assert [await writer.stdout.readline() for writer in writers] == [b"ready\n"] * 5
        for writer in writers:
            writer.stdin.write(b"\n")
        told = await asyncio.gather(*map(acknowledged, writers))
    finally:
        for writer in writers:
            if writer.returncode is None:
                writer.kill()
            await writer.wait()
    handoff = (await call(session, "get_t4_entry", HANDOFF)).data
    assert handoff["version"] == 50
    assert all(handoff["content"].count(f"<{w.pid} {n}>") == 1 for w in writers for n in range(10))
    metrics = (await call(session, "get_t4_entry", HANDOFF | {"entry_type": "metrics"})).data["content"]
    assert all(lines and all(line in metrics for line in lines) for lines in told)


async def exported(session):
    lines = []
    await transfer.export(session, lines.append)
    return [line.decode() for line in lines]


async def test_export_then_import_into_the_other_database_gives_the_same_history(
    session, environment, request, shop, tmp_path, monkeypatch
):
    monkeypatch.chdir(shop.path)
    await reindex(session, str(shop), None, None, full=False)
    await call(session, "set_project", {"project_slug": "shop", "visibility": "private"})
    for text in ("First\0", "Zwei\u2028ter", "第三"):
        entry = (
            await call(session, "write_t4_entry", HANDOFF | {"content": text, "anchor": "checkout"})
        ).data["id"]
    doc = (
        await call(session, "write_doc", {"name": "why", "content": "Because.", "change_note": "ok"})
    ).data["id"]
    await call(session, "link_records", {"record_id": doc, "target_id": entry})
    await call(session, "delete_record", {"record_id": doc})
    image = await images.upload(session, PNG, None)
    lines = await exported(session)

    with ExitStack() as databases:
        url = (
            ""
            if session.core.settings.database_url
            else databases.enter_context(postgres.new_database(request.getfixturevalue("postgres_server")))
        )
        other = {"CODEWELL_HOME": str(tmp_path / "other"), "CODEWELL_DATABASE_URL": url}
        async with local_session(environment, **other) as moved:
            empty = await exported(moved)
            for damaged, cause in (
                (lines[:-1], "incomplete"),
                ([*lines[:3], lines[3][:40], *lines[4:]], "line 4"),
                ([*lines[:3], *lines[2:]], "twice"),
                (lines[1:], "header"),
                ([line.replace('"doc"', '"dog"') for line in lines], "the kinds are"),
            ):
                with pytest.raises(InvalidInput, match=cause):
                    await transfer.import_(moved, damaged)
            assert await exported(moved) == empty

            count = len(lines) - 2
            assert await transfer.import_(moved, lines) == transfer.Transferred(added=count)
            assert sorted(await exported(moved)) == sorted(lines)
            assert (await records.history(moved, entry))[1] == (await records.history(session, entry))[1]
            assert await images.download(moved, image.id) == (PNG, "image/png")
            respaced = [json.dumps(json.loads(line)) for line in lines]
            assert await transfer.import_(moved, respaced) == transfer.Transferred(unchanged=count)

            # There the repository has another id, name and source.
            await reindex(moved, shop.url, "acme/shop", None, full=False)
            with pytest.raises(NotFound, match="those lost are: shop"):
                await transfer.reattach(moved, "blog", "acme/shop")
            await transfer.reattach(moved, "shop", "acme/shop")
            notes = await call(moved, "list_code_notes", {"symbol": "checkout", "repo": "acme/shop"})
            assert [note["id"] for note in notes.data["results"]] == [entry]

            await call(session, "write_t4_entry", HANDOFF | {"content": "Later"})
            assert (await transfer.import_(moved, await exported(session))).updated == 1
            assert (await call(moved, "search_memory", {"query": "later"})).data["results"][0]["version"] == 4
            for either, text in ((session, "Ours"), (moved, "Theirs")):
                await call(either, "write_t4_entry", HANDOFF | {"content": text})
            with pytest.raises(Conflict, match="both here and in the file"):
                await transfer.import_(moved, await exported(session))
