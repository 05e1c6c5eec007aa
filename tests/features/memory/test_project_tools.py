"""The groups `phase`, `notecards`, `t4`, `builds`, `hub`, `skills` and `sessions`."""

import hashlib

from tests.support.memory import TOKENS
from tests.support.running import http_client

DESCRIBED = {"plain_language": "People can pay", "technical_description": "A Stripe call"}


async def test_gates_notecards_and_components(team):
    member, owner = team.member, team.owner
    assert (await member.get_project_state(project="shop"))["phase"] == "discover"
    await member.record_artifact(artifact_key="Backlog", description="In the tracker", project="shop")
    gate = await member.check_phase_gate(target_phase="build_slice_1", project="shop")
    assert (gate["allowed"], gate["missing"]) == (False, ["selected_slice"])
    assert "selected_slice" in await member.fails.advance_phase(target_phase="build_slice_1", project="shop")
    assert "tech_context, shape" in await member.fails.check_phase_gate(target_phase="party")
    await member.record_artifact(artifact_key="selected_slice", description="SL-1", project="shop")
    await team.ren.advance_phase(target_phase="build_slice_1", project="shop")
    await member.update_project_state(summary="On track", details={"a": "1", "b": "2"}, project="shop")
    await member.update_project_state(details={"a": None}, project="shop")
    state = await owner.get_project_state(project="shop")
    assert (state["phase"], state["advanced_by"], state["summary"]) == ("build_slice_1", "ren", "On track")
    assert state["details"] == {"b": "2"} and state["advanced_at"]
    assert (await owner.get_project_state())["phase"] == "discover"

    usual, urgent, done, away = [(await member.create_notecard(text=text))["id"] for text in "abcd"]
    assert "less than or equal to 5" in await member.fails.create_notecard(text="e", priority=6)
    await member.update_notecard(notecard_id=urgent, priority=1, text="Now")
    await member.update_notecard(notecard_id=done, status="completed")
    await member.update_notecard(notecard_id=away, status="archived")
    assert (await member.list_notecards()).each("id") == [urgent, usual, done]
    for card in (usual, urgent):
        assert (await member.delete_notecard(notecard_id=card))["status"] == "pending_deletion"
    await member.update_notecard(notecard_id=urgent, status="active")
    assert (await member.list_notecards(status="pending_deletion")).each("text") == ["a"]
    assert "not flagged" in await owner.fails.delete_notecard(notecard_id=urgent, confirmed=True)
    await owner.delete_notecard(notecard_id=usual, confirmed=True)
    assert not (await member.list_notecards(status="pending_deletion"))["results"]

    await member.write_component(name="Cart", vitals={"stack": "Python"}, incident="Lost an order")
    health = await member.check_hub_health()
    assert (health["all_seeded"], health["unseeded"]) == (False, ["Cart"])
    await owner.write_component(name="cart", danger_zones=["Tax"], assumptions=["Cents"], incident="Again")
    assert (await member.check_hub_health())["all_seeded"]
    await member.set_component_risk(name="cart", risk="high", reason="Money")
    risk = await member.get_component_risk(name="CART")
    assert (risk["risk"], risk["vitals"]) == ("high", {"stack": "Python"})
    assert risk.each("author", "incidents") == ["member", "owner"]
    assert "Cart" in await member.fails.set_component_risk(name="till", risk="low", reason="x")


async def test_an_entrys_type_sets_how_it_is_written(team):
    member, shop = team.member, {"project_slug": "shop"}
    once = {**shop, "entry_type": "tech_context"}
    assert "sprint_screen" in await member.fails.write_t4_entry(**shop, entry_type="poem", content="x")
    assert "entry_id" in await member.fails.write_t4_entry(**shop, entry_type="retro", content="x")
    undescribed = await member.fails.write_t4_entry(**shop, entry_type="slice", entry_id="1", content="x")
    assert "plain_language and technical_description" in undescribed
    assert not (await member.list_t4_projects())["projects"]

    await member.write_t4_entry(**once, content="Filler. " * 200 + "We run on Postgres. " + "More. " * 200)
    assert "append_t4_entry" in await member.fails.write_t4_entry(**once, content="MySQL")
    await team.ren.append_t4_entry(**once, content="And Valkey.")
    assert (await member.get_t4_entry(**once))["content"].endswith(" UTC, ren] And Valkey.")
    [excerpt] = (await member.search_t4(**shop, query="postgres")).each("content")
    assert len(excerpt) == 300 and "We run on Postgres." in excerpt
    assert not (await member.search_t4(**shop, query="postgres", entry_type="handoff"))["results"]

    for entry_type, expected in (("decisions_log", ["First", "Second"]), ("handoff", None)):
        for content in ("First", "Second"):
            await member.write_t4_entry(**shop, entry_type=entry_type, content=content)
        read = await member.get_t4_entry(**shop, entry_type=entry_type)
        assert read.each("content") == expected if expected else read["content"] == "Second"
    assert "Second" in (await member.get_memory_bundle(project="shop"))["recent_decisions"][0]

    for entry_id in ("SL-1", "SL-2"):
        await member.write_t4_entry(**shop, entry_type="slice", entry_id=entry_id, **DESCRIBED)
    await member.write_t4_entry(**shop, entry_type="slice", entry_id="sl-1", status="Done")
    await member.write_t4_entry(**shop, entry_type="current_phase", content="Building")
    [project] = (await team.owner.list_t4_projects())["projects"]
    assert [project[key] for key in ("owner", "visibility", "phase", "slices_done", "slices_total")] == [
        *("member", "shared", "Building", 1, 2)
    ]
    assert "SL-1, SL-2" in await member.fails.get_t4_entry(**shop, entry_type="slice", entry_id="9")
    removed = await member.delete_t4_entry(**shop, entry_type="slice")
    assert removed["count"] == 2 and not (await member.search_t4(**shop, query="stripe"))["results"]
    await member.restore_record(record_id=removed["removed"][0])
    assert (await member.get_t4_entry(**shop, entry_type="slice")).each("status") == ["done"]


async def test_a_build_goes_from_plan_to_gate(team):
    member, owner = team.member, team.owner

    def plan(*slices, **described):
        return [{"id": "P1", **described, "deliverables": [{"id": "D1", **described, "slices": slices}]}]

    async def slices():
        [phase] = (await member.get_build(phase_id="p1"))["items"]
        return phase["children"][0]["children"]

    first = {"id": "S1", **DESCRIBED, "acceptance_criteria": ["Charges once", "Sends a receipt"]}
    assert "twice" in await member.fails.create_build(title="Pay", phases=plan(first, first, **DESCRIBED))
    await member.create_build(title="Pay", phases=plan(first, {"id": "S2", **DESCRIBED}, **DESCRIBED))
    assert "revise_build" in await member.fails.create_build(title="Again", phases=[])
    await member.update_work_item(item_id="S1", status="in_progress")
    await member.record_qa_evidence(slice_id="S1", criterion=2, result="passed", evidence="Mail arrived")
    assert "1. Charges" in await member.fails.record_qa_evidence(
        slice_id="S1", criterion=3, result="failed", evidence="x"
    )
    await team.ren.record_build_readback(readback="One charge for each cart", slice_id="S1")
    revised = await member.revise_build(
        reason="Refunds first", phases=plan({"id": "S3", **DESCRIBED}, {"id": "S1"})
    )
    new, kept = await slices()
    assert (new["entry_id"], kept["status"], len(revised["removed"])) == ("S3", "in_progress", 1)
    assert [criterion["result"] for criterion in kept["acceptance_criteria"]] == ["pending", "passed"]
    assert (await member.get_build(slice_id="S1")).each("author", "reports") == ["ren", "member"]
    entry = await member.get_t4_entry(project_slug="default", entry_type="slice", entry_id="S1")
    assert (entry["id"], entry["parent_id"]) == (kept["id"], "D1")

    html = "<h1>Done</h1><script>fetch('/api/tokens')</script>"
    assert "approve_gate" in await member.fails.write_gate_artifact(slice_id="S1", html=html)
    assert "no tool" in await member.fails.approve_gate(slice_id="S1")
    approval = await owner.approve_gate(slice_id="S1")
    again = await owner.approve_gate(slice_id="s1", comment="Twice")
    assert (again["id"], again["version"], again["already_approved"]) == (approval["id"], 1, True)
    assert "only owners" in await member.fails.delete_record(record_id=approval["id"])
    address = (await member.write_gate_artifact(slice_id="S1", html=html))["url"]
    assert address == "/api/gates/default/S1/artifact" == (await slices())[1]["artifact_url"]
    async with http_client(team.url, TOKENS["ren"]) as http, http_client(team.url, None) as stranger:
        page = await http.get(address)
        assert page.text == html and page.headers["Content-Security-Policy"].startswith(
            "sandbox allow-scripts;"
        )
        assert (await stranger.get(address)).status_code == 401


async def test_skills_and_sessions(team, shop):
    member, text = team.member, "Read the plan aloud, then build only the slice that was chosen.\n"
    assert "50 characters" in await member.fails.write_skill(phase_slug="build", content="Short")
    for name in ("build", "test", "ship"):
        await member.write_skill(phase_slug=name, content=text)
    assert (await member.get_skill(phase_slug="Build"))["content"] == text
    assert (await member.list_skills()).each("sha256", "skills") == [
        hashlib.sha256(text.encode()).hexdigest()
    ] * 3
    saved_on_windows = b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()
    shop.commit({"s/build/SKILL.md": saved_on_windows, "s/test/skill.md": "Other", "s/plan/SKILL.md": text})
    await team.index(shop)
    expected = {
        "in_sync": ["build"],
        "diverged": ["test"],
        "missing_from_db": ["plan"],
        "missing_from_disk": ["ship"],
    }
    hashes = {"build": hashlib.sha256(saved_on_windows).hexdigest(), "test": "0", "plan": "0"}
    for source in ({"repo": "shop"}, {"hashes": hashes}):
        assert await member.verify_skills_sync(**source) == expected | {"warnings": []}

    work = (await member.open_session(title="Tax", session_type="debug", intent="Find the cent"))["id"]
    decision = {"text": "Round once, at the end", "anchor": "Cart.total"}
    lost = {"text": "x", "anchor": "Cart.nothing"}
    assert "no symbol" in await member.fails.close_session(
        session_id=work, summary="x", decisions=[decision, lost]
    )
    closed = await member.close_session(
        session_id=work,
        summary="Found it",
        decisions=[decision],
        open_threads=["Refunds too?"],
        next_steps=["Ship"],
    )
    assert "closed already" in await member.fails.close_session(session_id=work, summary="Again")
    _, thread, step = closed.each("id", "items")
    assert "open, resolved, parked" in await member.fails.update_session_item(item_id=thread, status="done")
    await member.update_session_item(item_id=step, status="done")
    log = await team.ren.write_session_log(
        summary="Tidied imports", open_threads=["Sort them?"], level="major"
    )
    await member.link_session(session_id=work, target_id=log["id"])
    read = await member.get_session(session_id=work)
    assert (read["status"], read.each("status", "items")) == ("closed", [None, "open", "done"])
    assert read.each("id", "links") == [log["id"]]
    assert (await member.search_sessions(query="rounding")).each("parent") == [work]
    assert (await member.search_sessions(session_type="debug")).each("id") == [work]
    assert (await member.list_code_notes(symbol="total")).each("text") == [decision["text"]]
    bundle = await member.get_memory_bundle()
    assert [len(bundle[part]) for part in ("open_threads", "next_steps", "recent_decisions")] == [2, 0, 1]

    await member.write_session_summary(summary="A good day")
    async with http_client(team.url) as http, http_client(team.url, None) as stranger:
        [logged] = (await http.get("/api/memory/logs?level=major")).json()["logs"]
        assert (logged["summary"], logged["items"][0]["text"]) == ("Tidied imports", "Sort them?")
        assert (await http.get("/api/memory/summaries")).json()["summaries"][0]["summary"] == "A good day"
        for route in ("logs", "summaries", "transcripts", "brief", "search?q=x", f"records/{work}"):
            assert (await stranger.get(f"/api/memory/{route}")).status_code == 401
