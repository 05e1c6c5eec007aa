import pytest

from codewell.app import offered_tools
from codewell.errors import Forbidden, NotFound
from codewell.features.memory.service.clearance import ANYONE, Turn
from codewell.service.callers import Caller, Role
from codewell.service.core import Session
from tests.support.memory import GROUPS
from tests.support.running import http_client

SECRET = "zanzibar"
SAYING = f"All about {SECRET} and its gadget"
_VALUES = {"boolean": False, "integer": 1, "array": []}


def arguments_for(tool, values):
    """Every argument that `values` has, and something valid for the other required ones."""
    arguments = {}
    for name, schema in tool.schema["properties"].items():
        if name in values:
            arguments[name] = values[name]
        elif name in tool.schema.get("required", ()):
            arguments[name] = schema.get("enum", [_VALUES.get(schema.get("type"), "gadget")])[0]
    return arguments


async def fill_private_project(member):
    within, item = {"project": "hush"}, {"plain_language": SAYING, "technical_description": SAYING}
    await member.set_project(project_slug="hush", visibility="private", description=SAYING)
    tree = [{"id": "p", **item, "deliverables": [{"id": "d", **item, "slices": [{"id": "gadget", **item}]}]}]
    talk = await member.create_conversation(title=SAYING, **within)
    work = await member.open_session(title=SAYING, **within)
    work_touchstone = {"touchstone_type": "work", "problem_solved": SAYING, "next_move_enabled": SAYING}
    made = {
        "conversation_id": talk,
        "session_id": work,
        "passage_id": await member.archival_memory_insert(content=SAYING, anchor="Cart", **within),
        "lesson_id": await member.record_lesson(
            kind="gotcha", trigger=SAYING, action="x", anchor="Cart", **within
        ),
        "touchstone_id": await member.record_touchstone(title=SAYING, **work_touchstone, **within),
        "notecard_id": await member.create_notecard(text=SAYING, **within),
        "record_id": await member.write_doc(name="gadget", content=SAYING, **within),
    }
    await member.add_conversation_entry(conversation_id=talk["id"], content=SAYING)
    closed = await member.close_session(
        session_id=work["id"], summary=SAYING, decisions=[SAYING], open_threads=[SAYING]
    )
    await member.write_signal(signal_type="texture", subject="project", content=SAYING, **within)
    await member.write_session_summary(summary=SAYING, **within)
    await member.write_session_log(summary=SAYING, **within)
    await member.write_t4_entry(project_slug="hush", entry_type="decisions_log", content=SAYING)
    await member.create_build(title=SAYING, phases=tree, **within)
    await member.write_component(name="gadget", description=SAYING, **within)
    await member.update_project_state(summary=SAYING, **within)
    await member.record_artifact(artifact_key="backlog", description=SAYING, **within)
    return {name: answer["id"] for name, answer in made.items()} | {"item_id": closed["items"][0]["id"]}


async def test_a_private_project_is_invisible_through_every_tool(team, shop):
    await team.index(shop)
    ids = await fill_private_project(team.member)
    public = (await team.member.create_notecard(text="A gadget for all"))["id"]
    await team.member.link_records(record_id=public, target_id=ids["lesson_id"])
    shop.commit({"shop/cart.py": "class Cart:\n    pass\n"})
    async with http_client(team.url, team.tokens["member"]) as http:
        before = [(await http.get(f"/api/memory/records/{one}")).json()["version"] for one in ids.values()]

    aimed = {"project": "hush", "project_slug": "hush", "entry_type": "decisions_log", **ids}
    aimed |= {"query": "gadget", "symbol": "Cart", "target_id": ids["record_id"]}
    unaimed = {"query": "gadget", "symbol": "Cart", "record_id": public, "project": "*"}
    tools = [
        tool
        for group in [*GROUPS, "code"]
        for tool in offered_tools(group).groups[group]
        if not tool.open_world
    ]
    seen_by_its_owner = set()
    for tool in tools:
        for values in (aimed, unaimed) if tool.read_only else (aimed,):
            arguments = arguments_for(tool, values)
            result = await team.owner.client.call_tool(tool.name, arguments)
            assert SECRET not in result.model_dump_json(), tool.name
            assert values is aimed or "hush" not in result.model_dump_json(), tool.name
            if not tool.read_only and {"project", "project_slug", *ids} & arguments.keys():
                assert result.is_error, tool.name
            if (
                tool.read_only
                and SECRET in (await team.member.client.call_tool(tool.name, arguments)).model_dump_json()
            ):
                seen_by_its_owner.add(tool.name)
    # The same calls do find it for its owner, so they were well aimed.
    assert len(seen_by_its_owner) >= 25
    assert {
        "search_memory",
        "list_code_notes",
        "analyze_change_impact",
        "get_memory_bundle",
    } <= seen_by_its_owner

    routes = ["/memory", "/memory?q=gadget", "/memory?state=outdated", "/code?repo=shop&path=shop/cart.py"]
    routes += [f"/memory/{public}", f"/memory/{ids['lesson_id']}", f"/api/memory/records/{ids['lesson_id']}"]
    routes += [f"/api/memory/{route}" for route in ("logs", "summaries", "brief", "search?q=gadget")]
    async with http_client(team.url) as other, http_client(team.url, team.tokens["member"]) as own:
        for route in routes:
            assert SECRET in (await own.get(route)).text and SECRET not in (await other.get(route)).text, (
                route
            )
        assert before == [
            (await own.get(f"/api/memory/records/{one}")).json()["version"] for one in ids.values()
        ]

    await team.member.set_project(project_slug="hush", visibility="shared")
    assert SECRET in (await team.ren.search_lessons(query="gadget")).text
    assert "only member and owners" in await team.ren.fails.set_project(
        project_slug="hush", visibility="private"
    )


async def test_a_turn_reads_what_both_may_and_its_writes_are_restricted_likewise(session):
    call = offered_tools("memory,knowledge,t4,notecards").call
    ana, ben = (Session(session.core, Caller(name, Role.OWNER)) for name in ("ana", "ben"))
    agent = Caller("ren", Role.AGENT, agent="ren")
    await call(ana, "set_project", {"project_slug": "hush", "visibility": "private"})
    await call(ana, "write_doc", {"name": "plan", "content": SAYING, "project": "hush"})
    await call(ana, "write_core_memory", {"block_label": "billing", "value": SAYING, "agent": "ren"})
    read_plan = "read_doc", {"name": "plan", "project": "hush"}
    for people in ((ben.caller,), (ANYONE,), ()):
        with pytest.raises(NotFound):
            await call(Turn(session.core, agent, people=people), *read_plan)

    turn = Turn(session.core, agent, people=(ana.caller,))
    with pytest.raises(Forbidden):
        await call(turn, "read_core_memory", {"block_label": "billing"})
    early = (await call(turn, "create_notecard", {"text": "Before"})).data["id"]
    assert SECRET in (await call(turn, *read_plan)).text
    await call(turn, "create_notecard", {"text": "After"})
    for tool, arguments in (
        ("update_notecard", {"notecard_id": early, "text": SAYING}),
        ("write_core_memory", {"block_label": "pending_thoughts", "value": SAYING}),
    ):
        with pytest.raises(Forbidden, match="this turn has read"):
            await call(turn, tool, arguments)
    for reader, cards in ((ana, ["After", "Before"]), (ben, ["Before"])):
        assert [card["text"] for card in (await call(reader, "list_notecards", {})).data["results"]] == cards
