"""A record that is written with `repo` follows that repository's grants, with or without an anchor."""

import pytest

from codewell.app import offered_tools
from codewell.features.memory.service import transfer
from codewell.service.repos.registration import remove
from tests.support.memory import GROUPS, team_at_work
from tests.support.running import http_client

SECRET = "zanzibar"
SAYING = f"All about {SECRET} and its gadget"


async def write_one_of_each(member):
    """Returns the tools that it called, and the ids that they gave."""
    talk, work = await member.create_conversation(title="Plans"), await member.open_session(title="Work")
    touchstone = {"touchstone_type": "work", "problem_solved": SAYING, "next_move_enabled": SAYING}
    entry = {"project_slug": "p", "content": SAYING}
    calls = {
        "archival_memory_insert": {"content": SAYING},
        "record_lesson": {"kind": "gotcha", "trigger": SAYING, "action": "x"},
        "record_touchstone": {"title": SAYING, **touchstone},
        "create_conversation": {"title": SAYING},
        "add_conversation_entry": {"conversation_id": talk["id"], "content": SAYING},
        "write_doc": {"name": "gadget", "content": SAYING},
        "create_notecard": {"text": SAYING},
        "close_session": {"session_id": work["id"], "summary": SAYING, "decisions": [SAYING]},
        "write_session_log": {"summary": SAYING, "open_threads": [SAYING]},
        "write_signal": {"signal_type": "texture", "subject": "project", "content": SAYING},
        "write_t4_entry": {"entry_type": "decisions_log", **entry},
        "append_t4_entry": {"entry_type": "decisions_log", **entry},
        "write_component": {"name": "gadget", "description": SAYING, "project": "p"},
        "record_artifact": {"artifact_key": "backlog", "description": SAYING, "project": "p"},
    }
    answers = {name: await getattr(member, name)(**given, repo="shop") for name, given in calls.items()}
    items = [item["id"] for answer in answers.values() for item in answer.get("items", [])]
    return set(calls), [*(answer["id"] for answer in answers.values()), *items]


async def readers_of(team, ids):
    readers = set()
    for name in ("member", "guest"):
        async with http_client(team.url, team.tokens[name]) as http:
            routes = [f"/api/memory/records/{one}" for one in ids]
            routes += ["/api/memory/search?q=gadget", "/api/memory/logs", "/api/memory/brief", "/memory"]
            seen = {SECRET in (await http.get(route)).text for route in routes}
        seen.add(SECRET in (await getattr(team, name).search_memory(query="gadget", project="*")).text)
        assert len(seen) == 1, f"{name} sees only some"
        if seen.pop():
            readers.add(name)
    return readers


@pytest.mark.one_database
async def test_every_kind_of_record_follows_its_repositorys_grants(team, shop, environment, tmp_path):
    await team.index(shop)
    called, ids = await write_one_of_each(team.member)
    writers = [tool for group in GROUPS for tool in offered_tools(group).groups[group] if not tool.read_only]
    assert called == {tool.name for tool in writers if "repo" in tool.schema["properties"]} - {
        "anchor_record"
    }
    assert await readers_of(team, ids) == {"member"}

    await remove(team.session, "shop")
    assert await readers_of(team, ids) == {"member"}

    export = []
    await transfer.export(team.session, export.append)
    async with team_at_work(environment, CODEWELL_HOME=str(tmp_path / "elsewhere")) as moved:
        await transfer.import_(moved.session, [line.decode() for line in export])
        await moved.index(shop)
        assert await readers_of(moved, ids) == {"member"}


@pytest.mark.one_database
async def test_a_repository_that_cannot_be_followed_is_refused(team, shop, tmp_path):
    await team.index(shop)
    (tmp_path / "till").mkdir()
    await team.index(tmp_path / "till")
    assert "unknown repository shpo" in await team.member.fails.create_notecard(text=SAYING, repo="shpo")
    assert "unknown repository shop" in await team.guest.fails.create_notecard(text=SAYING, repo="shop")
    assert "name one" in await team.member.fails.create_notecard(text=SAYING, repo="*")
    assert "repo" in await team.member.fails.open_session(title=SAYING, repo="shop")
    assert SECRET not in (await team.owner.search_memory(query="gadget")).text
