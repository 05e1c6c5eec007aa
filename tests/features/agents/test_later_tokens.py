import pytest

from tests.support.memory import Member
from tests.support.models import Call
from tests.support.running import mcp_over_http


@pytest.mark.one_database
@pytest.mark.parametrize("environment", [{"USER_TOKEN_GUEST": ""}], indirect=True)
async def test_what_a_turn_wrote_from_code_is_closed_to_a_token_made_later(model, owner, server, mcp):
    def note(content):
        return Call("write_signal", signal_type="texture", subject="project", content=content)

    model.will(note("before"), Call("read_code", path="shop/cart.py"), note("after"), "It is 20%.")
    await owner.send("What is the tax?")
    model.will(
        note("next turn"), Call("write_core_memory", block_label="project_state", value="Hi"), "Noted."
    )
    assert not (await owner.send("Remember that"))["warnings"]

    token = (await owner.http.post("/api/tokens", json={"user": "late", "repos": []})).json()["token"]
    async with mcp_over_http(server, token) as client:
        assert (await Member(client).search_signals()).each("content") == ["before"]
    model.will(Call("write_core_memory", block_label="project_state", value="20%"), "Noted.")
    assert "write_core_memory failed" in (await owner.send("And that"))["warnings"][0]

    (await owner.http.delete("/api/code/repos", params={"name": "shop"})).raise_for_status()
    assert len((await mcp.search_signals())["results"]) == 3
    assert len(await owner.history()) == 6
