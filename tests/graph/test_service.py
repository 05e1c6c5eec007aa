"""The graph over a real index: through the service, HTTP, MCP and the command line."""

import json
import random
from dataclasses import replace

import pytest

from codewell.errors import Ambiguous, InvalidInput, NotFound
from codewell.model.graph import DefinitionRequest, GraphRequest, HistoryRequest, OutlineRequest
from codewell.service.code.history import history
from codewell.service.code.outline import outline
from codewell.service.graph.edges import definition, file_links, traverse
from tests.support.repos import SHOP, Repository
from tests.support.running import http_client, local_session, mcp_over_http
from tests.support.searching import index


async def hop(session, repo, symbol, **options):
    return await traverse(session, GraphRequest(symbol, str(repo), **options))


async def test_http_and_mcp(session, server, shop):
    await index(session, shop, "acme/shop")
    async with http_client(server) as http:
        answer = (
            await http.get("/api/code/graph", params={"symbol": "Cart.total", "direction": "in"})
        ).json()
        assert (answer["symbol"]["kind"], answer["symbol"]["start_line"], answer["total"]) == (
            "method",
            16,
            2,
        )
        edge = answer["edges"][0]
        assert (edge["kind"], edge["confidence"], edge["file_path"], edge["line"]) == (
            "calls",
            "resolved",
            "shop/checkout.py",
            8,
        )
        assert (edge["other"]["name"], edge["text"]) == ("checkout", "return card.charge(cart.total())")
        for query, status in (
            ("", 400),
            ("symbol=Cart&limit=1001", 400),
            ("symbol=Cart&kind=x", 400),
            ("symbol=no", 404),
        ):
            assert (await http.get(f"/api/code/graph?{query}")).status_code == status
        assert (await http.post("/api/code/impact", json={"diff": "nonsense"})).status_code == 400
    async with mcp_over_http(server) as mcp:
        for tool, expected in (
            ("traverse_code_graph", "shop/checkout.py:8 checkout | return card.charge(cart.total())"),
            ("analyze_change_impact", "tests/test_cart.py:4 test_total | reaches the change in 1 step"),
            ("get_code_history", "Test: Start"),
        ):
            assert expected in (await mcp.call_tool(tool, {"symbol": "Cart.total"})).content[0].text
        assert "class Cart  [2]" in (await mcp.call_tool("outline_code", {"path": "shop"})).content[0].text


@pytest.mark.one_database
def test_the_commands(cli, shop):
    assert 'n1["checkout"]' in cli.ok("graph", "shop/cart.py:17", "--format", "mermaid", cwd=shop.path)
    shop.write({"shop/cart.py": SHOP["shop/cart.py"].replace("1 + TAX_RATE", "2")})
    diff = shop.git("diff").replace("\n", "\r\n")
    answer = json.loads(cli.ok("impact", "--diff", "-", "--json", cwd=shop.path, stdin=diff))
    assert [(change["name"], change["status"]) for change in answer["changes"]] == [("Cart.total", "changed")]


@pytest.mark.one_database
async def test_naming_a_symbol(session, shop):
    shop.write(
        {
            "a.py": "def twin(): ...\n",
            "b.py": "def twin(): ...\n",
            "a.test.js": "it('Cart', () => {});\n",
            "Cart.md": "# Cart\n",
            "ui/line-item.vue": "<template><li /></template>\n",
        }
    )
    assert (await hop(session, shop, "LineItem")).symbol.file_path == "ui/line-item.vue"
    assert (await hop(session, shop, "Cart")).symbol.file_path == "shop/cart.py"
    with pytest.raises(Ambiguous) as ambiguous:
        await hop(session, shop, "twin")
    assert [found["file_path"] for found in ambiguous.value.details["candidates"]] == ["a.py", "b.py"]
    with pytest.raises(NotFound, match="did you mean verify_password"):
        await hop(session, shop, "verify_pasword")
    importers = await hop(session, shop, "shop/cart.py", direction="in")
    assert [edge.file_path for edge in importers.edges] == ["shop/checkout.py", "tests/test_cart.py"]
    holder = await hop(session, shop, "Cart.items", direction="in", kind="contains")
    assert [edge.other.name for edge in holder.edges] == ["Cart"]
    whole = await hop(session, shop, "Cart")
    pages = [await hop(session, shop, "Cart", limit=3, offset=offset) for offset in range(0, whole.total, 3)]
    assert {edge for page in pages for edge in page.edges} == set(whole.edges)
    assert "offset 3" in pages[0].warnings[-1]


@pytest.mark.one_database
async def test_a_type_in_parts_is_one_symbol(session, tmp_path):
    files = {
        "till.rb": "class Till\n  def sum; end\nend\n",
        "till_tax.rb": "module Taxed; end\nclass Till\n  include Taxed\n  def tax = sum\nend\n",
        "use.rb": "def go = Till.new\n",
        "Order.cs": "partial class Order { int A() => 1; }\nclass Use { object Go() => new Order(); }\n",
        "Order.More.cs": "partial class Order { int B() => A(); }\n",
        "One.cs": "namespace One;\npartial class Twin {}\n",
        "Two.cs": "namespace Two;\npartial class Twin {}\n",
    }
    repo = Repository(tmp_path / "parts", files)

    async def edges(name):
        return sorted(f"{edge.kind} {edge.other.name}" for edge in (await hop(session, repo, name)).edges)

    assert await edges("Till") == ["calls go", "contains Till.sum", "contains Till.tax", "inherits Taxed"]
    assert await edges("Order") == ["calls Use.Go", "contains Order.A", "contains Order.B"]
    with pytest.raises(Ambiguous):
        await edges("Twin")


@pytest.mark.one_database
async def test_a_rust_path_means_its_own_module(session, tmp_path):
    meant = {
        "crate::read": "src/lib.rs",
        "crate::fs::read": "src/fs.rs",
        "disk::fs::read": "src/fs.rs",
        "crate::net::read": "src/net/mod.rs",
        "crate::net::fs::read": "src/net/fs.rs",
    }
    repo = Repository(tmp_path / "disk", dict.fromkeys(meant.values(), "pub fn read() {}\n"))
    assert {name: (await hop(session, repo, name)).symbol.file_path for name in meant} == meant
    with pytest.raises(Ambiguous):
        await hop(session, repo, "super::read")


@pytest.mark.one_database
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
async def test_a_file_saved_on_windows_gives_the_same_edges(session, shop, encoding):
    text = 'from shop.cart import Cart\n\n\ndef café():\n    """Payé à la caisse."""\n    return "é", Cart().total()\n'
    shop.write({"till.py": text.replace("\n", "\r\n").encode(encoding)})
    edges = (await hop(session, shop, "café", kind="calls")).edges
    assert [(edge.line, edge.other.name, edge.text) for edge in edges] == [
        (6, name, 'return "é", Cart().total()') for name in ("Cart", "Cart.total")
    ]
    links = await file_links(session, str(shop), None, "till.py")
    assert [(link.line, link.column, link.target.name) for link in links[-2:]] == [
        (6, 16, "Cart"),
        (6, 23, "Cart.total"),
    ]


@pytest.mark.one_database
async def test_going_to_a_definition(session, shop):
    async def found(line, name):
        answer = await definition(session, DefinitionRequest("shop/checkout.py", line, name, str(shop)))
        return [symbol.name for symbol in answer.definitions]

    assert await found(8, "total") == ["Cart.total"]
    assert await found(4, "checkout") == ["checkout"]
    assert await found(8, "card") == await found(999, "total") == []


@pytest.mark.one_database
async def test_a_folder_map_keeps_to_its_budget_and_starts_with_the_most_used(session, shop):
    shop.write({"shop/aaa.py": "".join(f"def unused_{n}(first, second): ...\n" for n in range(100))})
    answer = await outline(session, OutlineRequest("shop", str(shop), tokens=150))
    assert (answer.symbols[0].name, answer.symbols[0].users) == ("Cart", 2)
    assert sum(len(symbol.signature) for symbol in answer.symbols) < 150 * 3
    assert "most used symbols" in answer.warnings[0]


async def test_history_follows_a_symbols_lines_through_uncommitted_edits(session, shop):
    async def subjects(**target):
        return [
            commit.subject
            for commit in (await history(session, HistoryRequest(repo=str(shop), **target))).commits
        ]

    cart = SHOP["shop/cart.py"].replace("1 + TAX_RATE", "TAX_RATE + 1")
    shop.commit({"shop/cart.py": cart}, "Reorder the tax\n\nIt reads better.")
    shop.commit({"shop/cart.py": (cart := cart.replace("0.2", "0.25"))}, "Raise the rate")
    shop.write({"shop/cart.py": "def fresh(): ...\n" + "\n" * 50 + cart})
    assert await subjects(symbol="Cart.total") == ["Reorder the tax", "Start"]
    assert await subjects(path="shop/cart.py:54") == ["Raise the rate", "Start"]
    assert await subjects(path="shop/cart.py") == ["Raise the rate", "Reorder the tax", "Start"]
    assert await subjects(symbol="fresh") == []
    with pytest.raises(InvalidInput, match="not in shop/cart"):
        await subjects(path="shop/cart.py", start_line=900)


def random_module(chance):
    other, name, base = f"m{chance.randrange(4)}", f"f{chance.randrange(3)}", f"C{chance.randrange(3)}"
    imports = chance.choice(
        [f"from {other} import *", f"from {other} import {name}, {base}", f"from {other} import f0 as {name}"]
    )
    own = f"C{chance.randrange(3)}"
    return (
        f"{imports}\n{chr(10) * chance.randrange(3)}class {own}({base}):\n    def run{chance.randrange(2)}(self):\n        return self.run0()\n"
        f"def f{chance.randrange(3)}(x):\n    x.run1()\n    {name}({own}()).run0()\n    return {base}()\n"
    )


async def every_edge(session, repo):
    answers = []
    for path in sorted(file.name for file in repo.path.glob("*.py")):
        symbols = (await outline(session, OutlineRequest(path, str(repo)))).symbols
        for place in [path, *(f"{path}:{symbol.start_line}" for symbol in symbols)]:
            answers.append(replace(await hop(session, repo, place), snapshots=[]))
    return answers


async def test_incremental_edges_equal_fresh_ones(session, environment, tmp_path):
    chance = random.Random(4)
    repo = Repository(tmp_path / "repo", {f"m{n}.py": random_module(chance) for n in range(4)})
    confidences = set()
    for step in range(8):
        path = f"m{chance.randrange(4)}.py"
        if step == 5:
            repo.git("reset", "--quiet", "--hard", "HEAD~3")
        elif step == 2:
            repo.git("mv", "m1.py", "moved.py")
        else:
            repo.commit({path: random_module(chance)})
        incremental = await every_edge(session, repo)
        confidences |= {(edge.kind, edge.confidence) for answer in incremental for edge in answer.edges}
        if step in (2, 5, 7):
            async with local_session(
                environment, CODEWELL_HOME=str(tmp_path / f"fresh{step}"), CODEWELL_DATABASE_URL=""
            ) as fresh:
                assert await every_edge(fresh, repo) == incremental
    assert {("calls", "resolved"), ("calls", "possible"), ("imports", "resolved")} <= confidences


async def test_editing_only_the_callee_corrects_its_callers(session, shop):
    async def called():
        return [
            (e.other.name, e.other.start_line)
            for e in (await hop(session, shop, "test_total", kind="calls")).edges
        ]

    assert await called() == [("Cart", 6), ("Cart.total", 16)]
    shop.write({"shop/cart.py": "class Base:\n    def total(self): ...\nclass Cart(Base): ...\n"})
    assert await called() == [("Base.total", 2), ("Cart", 3)]
