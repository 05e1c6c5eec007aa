async def test_lessons_learn_from_outcomes_expire_and_are_superseded(team):
    member = team.member
    lesson = {"kind": "gotcha", "trigger": "Running migrations", "action": "Take the lock first"}
    first = (await member.record_lesson(**lesson, error_signature="deadlock detected"))["id"]
    expired = (await member.record_lesson(**lesson, expires_on="2020-01-01"))["id"]
    assert "'recovery'" in await member.fails.record_lesson(**lesson | {"kind": "tip"})
    assert "needs action" in await member.fails.record_lesson(**lesson | {"action": " "})
    assert (await member.search_lessons(query="ERROR: deadlock detected in migration")).each("id") == [first]
    assert not (await member.search_lessons(query="migrations", kind="convention"))["results"]

    for successful in (True, False, True):
        await team.ren.mark_lesson_outcome(lesson_id=first, successful=successful)
    read = await member.get_lesson(lesson_id=first)
    assert (read["times_applied"], read["times_successful"], read["validation_status"]) == (3, 2, "validated")
    assert read["confidence"] == 0.6 and "by member, edited by ren" in read.text

    assert "there is no lesson" in await member.fails.record_lesson(**lesson, supersedes="lesson-0")
    second = (await member.record_lesson(**lesson, supersedes=first))["id"]
    assert (await member.search_lessons(query="migrations")).each("id") == [second]
    everything = await member.search_lessons(query="migrations", include_retired=True)
    assert set(everything.each("id")) == {first, expired, second}
    assert (await member.get_lesson(lesson_id=first)).each("id", "links") == [second]


async def test_touchstones_need_the_fields_of_their_type(team):
    member = team.member
    refusal = await member.fails.record_touchstone(
        touchstone_type="relational", title="Trust", the_trap="Haste"
    )
    assert "what_it_revealed and how_i_operate_differently and the_proof" in refusal
    work = {
        "touchstone_type": "work",
        "problem_solved": "Flaky deploys",
        "next_move_enabled": "Daily releases",
    }
    stone = (await member.record_touchstone(title="The pipeline", **work))["id"]
    doc = (await member.write_doc(name="deploys", content="Push to main."))["id"]
    await member.link_touchstone(touchstone_id=stone, target_id=doc, relation="led_to")
    assert (await member.search_touchstones(query="flaky deploy")).each("id") == [stone]
    assert not (await member.search_touchstones(touchstone_type="relational"))["results"]
    [link] = (await member.get_touchstone(touchstone_id=stone))["links"]
    assert (link["relation"], link["id"], link["title"]) == ("led_to", doc, "deploys")


async def test_conversations_only_grow(team):
    member = team.member
    talk = (await member.create_conversation(title="Pricing"))["id"]
    other = (await member.create_conversation(title="Discounts"))["id"]
    await member.add_conversation_entry(conversation_id=talk, content="Per seat?")
    await team.ren.add_conversation_entry(conversation_id=talk, content="Per repository.", status="closed")
    assert "closed" in await member.fails.add_conversation_entry(conversation_id=talk, content="But")
    await member.link_conversations(conversation_id=other, target_id=talk)
    read = await member.read_conversation(conversation_id=talk)
    assert (read["status"], read.each("author", "entries"), read.each("id", "links")) == (
        "closed",
        ["member", "ren"],
        [other],
    )
    assert (await member.search_conversations(query="seats")).each("parent") == [talk]
    assert (await member.search_conversations(status="active")).each("id") == [other]


async def test_a_projects_doc_stands_before_the_teams(team):
    member = team.member
    await member.write_doc(name="Flow", content="graph TD; a-->b", doc_type="sketch")
    await member.write_doc(name="flow", content="graph TD; a-->c", expected_version=1)
    await member.write_doc(name="flow", content="Ours.", project="shop")
    assert (await member.read_doc(name="flow", project="shop"))["content"] == "Ours."
    assert (await member.read_doc(name="flow", project="blog"))["content"] == "graph TD; a-->c"
    assert (await member.list_docs(doc_type="sketch")).each("title") == ["Flow"]
    assert "flow (in project shop)" in await member.fails.read_doc(name="missing")
    assert "1,000,000" in await member.fails.write_doc(name="flow", content="x" * 1_000_001)
