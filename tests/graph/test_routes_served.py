"""Routes over a real index: through HTTP, MCP, the page and the command line."""

import json
from textwrap import dedent

import pytest
from playwright.async_api import expect

from tests.graph.test_routes import SHOP
from tests.support.browser import sign_in
from tests.support.running import http_client, mcp_over_http
from tests.support.searching import index

pytestmark = pytest.mark.one_database

INLINE = """\
const app = require("express")();
app.get("/<b>up</b>", (req, res) => {
  res.end();
});
"""
FILES = {path: dedent(text) for path, text in SHOP.items()} | {
    "up.js": INLINE,
    "tests/test_app.py": 'app = Flask("a")\n@app.get("/only-in-a-test")\ndef view(): ...\n',
}


async def test_http_mcp_and_the_page(session, server, page, shop):
    shop.commit(FILES)
    await index(session, shop, "acme/shop")
    async with http_client(server) as http:

        async def get(route, **parameters):
            return await http.get(f"/api/code/{route}", params=parameters)

        [route] = (await get("routes", match="get /api/v1/orders/7")).json()["routes"]
        assert (route["method"], route["path"]) == ("GET", "/api/v1/orders/<int:number>")
        assert (route["symbol"]["name"], route["symbol"]["file_path"]) == ("show", "shop/api/orders.py")
        first = (await get("routes", limit=2)).json()
        assert (first["total"], len(first["routes"])) == (9, 2)
        assert first["warnings"] == [
            "1 route could be worked out only in part; each says why",
            "7 more routes follow; ask for them with offset 2",
        ]
        assert (await get("routes", tests=True)).json()["total"] == 10
        users = (await get("graph", symbol="GET /api/v1/orders/new", direction="in")).json()["edges"]
        assert [(edge["other"]["name"], edge["confidence"]) for edge in users] == [
            ("test_blank", "possible"),
            ("blank", "possible"),
        ]
        inline = (await get("file", symbol="GET /<b>up</b>")).json()
        assert (inline["file_path"], inline["start_line"], inline["end_line"]) == ("up.js", 2, 4)
        assert (await get("graph", symbol="GET /<b>up</b>")).json()["symbol"]["name"] == "up.js"
        assert (await get("graph", symbol="PUT /nowhere")).status_code == 404
        assert (await get("routes", limit=0)).status_code == 400
    async with mcp_over_http(server) as mcp:
        reply = await mcp.call_tool("outline_code", {"routes": True, "path": "cart"})
        assert reply.content[0].text.startswith("GET /cart shop/pages.py:8 Cart.get\nPUT /cart")

    await sign_in(page, "/code?repo=acme/shop")
    await page.get_by_role("link", name="Routes").click()
    await expect(page.get_by_role("link", name="GET /<b>up</b>")).to_be_visible()
    await page.get_by_label("Request, path or name").fill("DELETE /api/v1/orders/7")
    await page.keyboard.press("Enter")
    await expect(page.locator(".rows li")).to_have_count(1)
    await page.locator(".rows a").click()
    await expect(page.get_by_role("heading", level=1)).to_contain_text("cancel")


def test_the_commands(cli, shop):
    shop.commit(FILES)
    shop.write({"shop/config.py": 'API = "/v2"\n'})
    assert "GET /v2/orders/new shop/api/orders.py:11 blank" in cli.ok("routes", cwd=shop.path)
    shop.commit({"shop/config.py": FILES["shop/config.py"]})
    answer = json.loads(cli.ok("impact", "--symbol", "GET /api/v1/orders/new", "--json", cwd=shop.path))
    assert answer["tests"][0]["name"] == "test_blank"
