import pytest

from codewell.service.repos.registration import reindex
from tests.support.repos import SHOP, Repository
from tests.support.running import COLLABORATOR_TOKEN, http_client, mcp_over_http
from tests.support.searching import ask


@pytest.fixture
async def http(session, server, shop):
    await reindex(session, str(shop), "acme/shop", None, full=False)
    async with http_client(server, COLLABORATOR_TOKEN) as client:
        yield client


async def test_a_search_answers_in_the_documented_shape(http, shop):
    answer = (await http.get("/api/code/search", params={"q": "price with tax"})).json()
    first = answer["results"][0]
    assert (first["repo"], first["file_path"], first["file_type"]) == ("acme/shop", "shop/cart.py", "py")
    assert (first["symbol"], first["start_line"], first["end_line"]) == ("Cart.total", 15, 18)
    assert first["content"] == "\n".join(SHOP["shop/cart.py"].split("\n")[14:18])
    [snapshot] = answer["snapshots"]
    assert (snapshot["ref"], snapshot["commit"]) == ("main", shop.head)
    assert not snapshot["dirty"] and not snapshot["stale"] and snapshot["browse_url"] is None
    assert (await http.post("/api/code/search", json={"q": "price with tax"})).json() == answer


async def test_file_outline_related_and_status(http):
    file = (
        await http.get("/api/code/file", params={"path": "shop/cart.py", "start_line": 3, "end_line": 3})
    ).json()
    assert file["content"] == "TAX_RATE = 0.2"
    outline = (await http.get("/api/code/outline", params={"path": "shop/cart.py"})).json()
    assert {"Cart", "Cart.add", "Cart.total"} <= {symbol["name"] for symbol in outline["symbols"]}
    related = (await http.get("/api/code/related", params={"path": "tests/test_cart.py", "line": 4})).json()
    assert "shop/cart.py" in [result["file_path"] for result in related["results"]]
    [repo] = (await http.get("/api/code/status")).json()["repos"]
    assert (repo["name"], repo["files"], repo["source"]) == ("acme/shop", len(SHOP), None)


@pytest.mark.one_database
async def test_only_health_answers_without_a_valid_token(http, server):
    for token in (None, "wrong"):
        async with http_client(server, token) as stranger:
            for route in ("search?q=cart", "file?path=README.md", "outline", "status"):
                refusal = await stranger.get(f"/api/code/{route}")
                assert (refusal.status_code, refusal.json()["code"]) == (401, "unauthenticated")
            assert (await stranger.post("/mcp", json={})).status_code == 401
            health = await stranger.get("/health")
            assert health.json()["status"] == "ok" and "shop" not in health.text


async def test_bad_requests_name_their_cause(http):
    cases = [
        ("search", {}, 400, "empty"),
        ("search", {"q": "(", "mode": "regex"}, 400, "bad regex"),
        ("search", {"q": "x", "mode": "fuzzy"}, 400, "mode"),
        ("search", {"q": "x", "limit": 0}, 400, "limit"),
        ("search", {"q": "x", "lang": "cobolscript"}, 400, "unknown language"),
        ("search", {"q": "x", "mode": "exact", "cursor": "!"}, 400, "cursor"),
        ("search", {"q": "x", "repo": "nope\0"}, 404, "unknown repository"),
        ("search", {"q": "x", "ref": "nope"}, 404, "unknown ref nope"),
        ("search", {"q": "x", "ref": "--output=x"}, 400, "not a ref"),
        ("search", {"q": "x", "ref": "snap-" + "0" * 24}, 410, "collected"),
        ("file", {"path": "../../etc/passwd"}, 400, "outside"),
        ("file", {"path": "/etc/passwd"}, 400, "outside"),
        ("file", {"path": "shop/none.py"}, 404, "no file"),
        ("file", {"path": "README.md", "start_line": 99}, 400, "1 to 7"),
        ("file", {"symbol": "chekout"}, 404, "did you mean checkout"),
    ]
    for route, parameters, status, cause in cases:
        response = await http.get(f"/api/code/{route}", params=parameters)
        assert response.status_code == status and cause in response.json()["error"], (
            parameters,
            response.text,
        )
    too_long = await http.post("/api/code/search", json={"q": "x" * 70_001})
    assert too_long.status_code == 400 and "limit is 70,000" in too_long.json()["error"]


@pytest.mark.one_database
async def test_the_network_reaches_only_registered_repositories(http, session, tmp_path):
    private = Repository(tmp_path / "private", {"plan.py": "def secret_plan(): ...\n"})
    snapshot_id = (await ask(session, private, "secret_plan")).snapshots[0].snapshot_id
    for parameters in (
        {"repo": "private"},
        {"repo": str(private)},
        {"repo": private.url},
        {"ref": private.head},
    ):
        assert (await http.get("/api/code/search", params={"q": "plan", **parameters})).status_code == 404
    assert (await http.get("/api/code/search", params={"q": "plan", "ref": snapshot_id})).status_code == 410
    assert "secret" not in (await http.get("/api/code/search", params={"q": "plan"})).text
    assert "private" not in (await http.get("/api/code/status")).text


async def test_the_official_mcp_client_uses_every_search_tool_over_http(http, server):
    async with mcp_over_http(server) as mcp:
        tools = {tool.name: tool for tool in (await mcp.list_tools()).tools}
        assert tools["search_code"].annotations.read_only_hint
        found = await mcp.call_tool("search_code", {"query": "verify_password", "limit": 99})
        assert found.structured_content["results"][0]["file_path"] == "shop/passwords.py"
        assert found.content[0].text.startswith("shop/passwords.py:4-6 verify_password")
        read = await mcp.call_tool("read_code", {"symbol": "Cart.total"})
        assert "15\t    # Prices are in cents." in read.content[0].text
        assert "def add" in (await mcp.call_tool("outline_code", {"path": "shop/cart.py"})).content[0].text
        related = await mcp.call_tool("find_related_code", {"path": "shop/checkout.py", "line": 5})
        assert "shop/cart.py" in related.content[0].text
        assert "acme/shop" in (await mcp.call_tool("get_index_status", {})).content[0].text
        mistyped = await mcp.call_tool("search_code", {"query": "cart", "language": "go"})
        assert mistyped.is_error and "search_code takes query" in mistyped.content[0].text


@pytest.mark.one_database
async def test_a_tool_stays_within_its_budget_and_says_how_to_go_on(http, server, shop):
    shop.write(
        {"long.py": "".join(f"value_{n} = 'a line of some length, number {n}'\n" for n in range(3000))}
    )
    async with mcp_over_http(server) as mcp:
        reply = await mcp.call_tool("read_code", {"path": "long.py"})
    assert len(reply.content[0].text.encode()) < 24_000
    assert f"start_line={reply.structured_content['end_line'] + 1}" in reply.content[0].text
