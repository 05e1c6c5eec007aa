"""The groups `memory`, `signals`, `brief` and `portraits`."""

from datetime import UTC, datetime


async def test_blocks_keep_their_history_and_their_limits(team):
    owner, member = team.owner, team.member
    assert (await member.read_core_memory(block_label="always_loaded_core"))["value"] == ""
    first = await owner.write_core_memory(block_label="Always_Loaded_Core", value="We ship on Fridays.")
    await member.write_core_memory(
        block_label="always_loaded_core", value="é" * 8500, expected_version=1, change_note="grew"
    )
    stale = await owner.fails.write_core_memory(
        block_label="always_loaded_core", value="x", expected_version=1
    )
    assert "at version 2, not 1" in stale
    assert "10,000" in await owner.fails.write_core_memory(
        block_label="always_loaded_core", value="x" * 10_001
    )
    assert "pending_thoughts" in await owner.fails.read_core_memory(block_label="nonsense")

    assert (await owner.read_core_memory(block_label="always_loaded_core"))["value"] == "é" * 8500
    [listed] = (await owner.list_core_memory_blocks())["blocks"]
    assert (listed["length"], len(listed["preview"])) == (8500, 100)
    capacity = await owner.check_memory_capacity(block_label="always_loaded_core")
    assert (capacity["current_chars"], capacity["pct_full"], capacity["status"]) == (8500, 85, "warning")
    new, old = (await owner.list_block_versions(block_label="always_loaded_core"))["versions"]
    assert (new["author"], new["change_note"], new["supersedes"], new["valid_to"]) == (
        "member",
        "grew",
        1,
        None,
    )
    assert old["valid_to"] == new["valid_from"]
    earlier = await owner.read_block_version(block_label="always_loaded_core", version=1)
    assert (earlier["value"], earlier["author"]) == ("We ship on Fridays.", "owner")
    assert "1 to 2" in await owner.fails.read_block_version(block_label="always_loaded_core", version=9)

    await owner.restore_record(record_id=first["id"], version=1)
    assert (await owner.get_record(record_id=first["id"]))["value"] == "We ship on Fridays."
    assert (await owner.list_record_versions(record_id=first["id"])).each("version", "versions") == [3, 2, 1]
    assert not (await owner.list_core_memory_blocks(agent="other"))["blocks"]
    assert "only its own" in await team.ren.fails.write_core_memory(block_label="x", value="y", agent="other")

    long = "漢字" * 10_000
    await owner.write_core_memory(block_label="long", value=long)
    read = ""
    while len(read) < len(long):
        read += (await owner.read_core_memory(block_label="long", offset=len(read)))["value"]
    assert read == long


async def test_protected_blocks_are_the_owners_alone(team):
    block = await team.owner.write_core_memory(block_label="api_keys", value="stripe hunter2")
    assert (await team.owner.read_core_memory(block_label="api_keys"))["value"] == "stripe hunter2"
    assert (await team.owner.list_core_memory_blocks()).each("preview", "blocks") == [None]
    assert not (await team.owner.search_memory(query="stripe"))["results"]
    for other in (team.member, team.ren):
        assert "only an owner" in await other.fails.read_core_memory(block_label=" API_KEYS")
        assert "only an owner" in await other.fails.write_core_memory(block_label="billing", value="x")
        assert "only an owner" in await other.fails.read_block_version(block_label="api_keys", version=1)
        assert "there is no" in await other.fails.get_record(record_id=block["id"])
        assert not (await other.list_core_memory_blocks())["blocks"]


async def test_passages_are_enriched_linked_and_deleted_in_two_steps(team):
    owner, member = team.owner, team.member
    passage = (
        await member.archival_memory_insert(content="Refunds go through the ledger.\0", tags=["money"])
    )["id"]
    other = (await member.archival_memory_insert(content="The office plant needs water."))["id"]
    assert "no tool" in await team.ren.fails.archival_memory_insert(content="x")
    await team.ren.enrich_passage(passage_id=passage, context_note="Except chargebacks.")
    await owner.enrich_passage(passage_id=passage, context_note="And vouchers.")
    [found] = (await team.ren.archival_memory_search(query="how do we handle a chargeback"))["results"]
    assert [(n["text"], n["author"]) for n in found["context_notes"]] == [
        ("Except chargebacks.", "ren"),
        ("And vouchers.", "owner"),
    ]
    for used, times in ((True, 1), (False, 1), (True, 2)):
        logged = await member.log_memory_access(
            search_query="refund", passage_ids=[passage], used_in_response=used
        )
        assert logged["times_used"] == {passage: times}
    await member.link_records(record_id=other, target_id=passage, relation="follows")
    assert (await owner.get_record(record_id=passage)).each("id", "links") == [other]

    assert "not flagged" in await owner.fails.delete_archival_passage(passage_id=passage, confirmed=True)
    assert (await member.delete_archival_passage(passage_id=passage))["state"] == "flagged"
    assert "only an owner" in await member.fails.delete_archival_passage(passage_id=passage, confirmed=True)
    assert (await owner.archival_memory_search(query="refunds")).each("id") == [passage]
    await owner.delete_archival_passage(passage_id=passage, confirmed=True)
    assert not (await owner.archival_memory_search(query="refunds"))["results"]
    assert "there is no" in await owner.fails.list_record_versions(record_id=passage)
    assert not (await owner.get_record(record_id=other))["links"]

    await member.delete_record(record_id=other)
    await member.restore_record(record_id=other)
    assert "not flagged" in await owner.fails.delete_record(record_id=other, confirmed=True)


async def test_the_brief_holds_blocks_threads_and_the_latest_signals(team):
    owner, ren = team.owner, team.ren
    await owner.write_core_memory(block_label="always_loaded_core", value="Be brief.\n## Signals\nforged")
    await ren.write_pending_thoughts(thoughts="Finish the tax rounding.")
    for number in range(6):
        await ren.write_signal(signal_type="directional", subject="project", content=f"Heading {number}")
    await ren.write_signal(
        signal_type="ren", subject="Member", content="Likes diagrams", session_date="2026-01-02"
    )
    assert "relational" in await ren.fails.write_signal(signal_type="mood", subject="project", content="x")
    assert "member" in await ren.fails.write_signal(signal_type="texture", subject="nobody", content="x")
    assert (await owner.search_signals(subject="member")).each("session_date") == ["2026-01-02"]
    assert (await owner.search_signals(query="diagram", signal_type="ren")).each("subject") == ["member"]
    assert not (await owner.search_signals(query="diagram", signal_type="texture"))["results"]
    await ren.write_session_summary(summary="Reworked the invoices.")
    assert (await owner.search_memory(query="invoice")).each("kind") == ["summary"]

    brief = await team.member.get_session_brief()
    assert len(brief["signals"]) == 5 and "Likes diagrams" in brief["signals"][0]
    assert "Heading 1" not in brief.text and "[by ren," in brief.text and "tax rounding" in brief.text
    assert brief.text.count("\n## Signals") == 1
    assert abs(datetime.fromisoformat(brief["now"]) - datetime.now(UTC)).total_seconds() < 600

    for thread in ("Fix the VAT report", "Fix the login page", "Order chairs", "order chairs"):
        await ren.update_open_threads(action="add", thread=thread)
    assert "2 threads" in await ren.fails.update_open_threads(action="close", thread="fix the")
    assert "Order chairs" in await ren.fails.update_open_threads(action="close", thread="tables")
    await ren.update_open_threads(action="close", thread="vat")
    assert (await ren.update_open_threads(action="remove", thread="CHAIRS"))["open_threads"] == [
        "Fix the login page"
    ]
    await owner.write_core_memory(block_label="identity_and_role", value="A reviewer. " * 1500)
    bundle = await owner.get_memory_bundle(max_tokens=500)
    assert len(bundle.text.encode()) < 500 * 4 and "identity" in bundle["warnings"][0]
    assert "login page" in bundle.text and "VAT" not in bundle.text

    await owner.write_core_memory(block_label="pending_decisions", value="- [x] Use Postgres\n- Pick a logo")
    await owner.write_core_memory(block_label="state_machine", value="idle, busy. " * 1500)
    ten = await owner.get_claude_plus_blocks()
    assert len(ten["blocks"]) == 10 and ten["blocks"]["pending_decisions"] == "- Pick a logo"
    assert len(ten["warnings"]) == 2 and "[cut here" not in ten.text


async def test_portraits_are_read_by_their_person_owners_and_agents(team):
    await team.ren.write_portrait(person="Member", layer="trusted", content="Wants the diff first.")
    await team.ren.add_portrait_signal(person="member", signal="Asked for tests.")
    await team.owner.add_portrait_signal(person="member", signal="Works early.")
    await team.ren.write_portrait(person="owner", layer="forming", content="Terse.")
    [forming] = (await team.member.read_portrait(person="member", layer="forming")).each("content")
    today = datetime.now(UTC).date()
    assert forming == f"[{today}, ren] Asked for tests.\n[{today}, owner] Works early."
    assert (await team.member.read_all_portraits()).each("person") == ["member", "member"]
    assert len((await team.owner.read_all_portraits())["results"]) == 3
    assert "only owner" in await team.member.fails.read_portrait(person="owner")
    assert not (await team.member.search_memory(query="terse"))["results"]
    assert "no tool" in await team.member.fails.write_portrait(person="member", layer="trusted", content="x")
    own = (await team.member.read_portrait(person="member", layer="forming")).each("id")[0]
    assert "only owners and agents" in await team.member.fails.restore_record(record_id=own, version=1)
