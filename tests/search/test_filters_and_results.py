"""Filters inside a query, and the shape of the results."""

from dataclasses import replace

import pytest

from codewell.cli.results import print_results
from codewell.errors import InvalidInput, NotFound
from codewell.model.answers import SearchRequest
from codewell.service.search.query_filters import read_filters
from codewell.service.search.search import search
from codewell.tools.text import search_text
from codewell.web.excerpts import excerpts
from tests.support.repos import LONG_FUNCTION, Repository
from tests.support.running import http_client, mcp_over_http
from tests.support.searching import ask, index, paths

pytestmark = pytest.mark.one_database


@pytest.mark.parametrize(
    "pasted",
    [
        "it fails\nfile:cart.py",
        "at file:///srv/app.js:2",
        "cannot load file:/opt/app/lib.jar",
        "npm cannot find file:../shared",
        "file: No such file or directory",
        "use file::open",
        "cannot read file:%s",
        '{ file:"a", lang:"en"}',
        'the flag "--tag lang:en is ignored"',
        "what does `x repo:y` do",
        "profile:fast (file:cart.py)",
    ],
)
def test_pasted_text_holds_no_filter(pasted):
    assert (read_filters(pasted).text, read_filters(pasted).filters) == (pasted, ())


async def test_filters_in_a_query(session, shop):
    shop.write({"My Web/Cart.js": "class Cart {}\n", "cart.html": "<p>cart</p>\n", "a.txt": "lang:go?.\n"})
    script, test = {"My Web/Cart.js"}, {"tests/test_cart.py"}
    source = {"shop/cart.py", "shop/checkout.py"}
    for query, expected in {
        "cart lang:js": script,
        r"file:cart\. cart": {"shop/cart.py"} | script | test,
        "cart file:Cart": script,
        'cart file:"my web/"': script,
        "-file:^(shop|tests)/ cart": script,
        "cart -lang:js -file:test": source,
        "cart (lang:js or lang:html)": script | {"cart.html"},
        r"cart file:\.html$": {"cart.html"},
        "cart sym:test_": test,
        "cart -sym:checkout file:shop/cart or file:tests": {"shop/cart.py"} | test,
        "file:shop/c": source,
        "?. lang:txt": {"a.txt"},
    }.items():
        assert set(await paths(session, shop, query, limit=20)) == expected, query
    assert set(await paths(session, shop, "cart lang:py", path="tests")) == test
    assert await paths(session, shop, "lang:go", mode="exact") == ["a.txt"]
    assert (await ask(session, shop, "cart sym:nope")).warnings == ["no indexed file matches sym:nope"]
    for query, message in {
        "x file:*.py": "glob",
        "x lang:en": "unknown",
        "file:a or lang:c": "one kind",
    }.items():
        with pytest.raises(InvalidInput, match=message):
            await ask(session, shop, query)


async def test_sym_keeps_definitions(session, tmp_path):
    code = "".join(
        f"def {name}(order):\n" + "    pay(order)\n" * 12 for name in ("total_due", "total", "ship")
    )
    repo = Repository(tmp_path / "repo", {"a.py": code, "b.py": "class Cart:\n    def total(self): ...\n"})

    async def found(query, **options):
        return [(one.file_path, one.symbol) for one in (await ask(session, repo, query, **options)).results]

    assert await found("pay sym:ship") == await found("pay -sym:total") == [("a.py", "ship")]
    assert await found("sym:total file:a") == [("a.py", "total"), ("a.py", "total_due")]
    assert await found("sym:total file:a", group="file") == [("a.py", "total")]
    assert [path for path, _ in await found("sym:Cart::total")] == ["b.py"]

    twice = await ask(session, repo, "sym:total file:a")
    assert len(excerpts(twice)) == search_text(twice).count("a.py:") == 2


async def test_repo_picks_among_those_that_may_be_read(session, server, shop, tmp_path):
    await index(session, Repository(tmp_path / "till", {"till.py": "cart = 1\n"}), "acme/till")
    in_shop = replace(session, folders=(shop.path,))

    async def searched(query):
        return {info.repo for info in (await search(in_shop, SearchRequest(query))).snapshots}

    assert await searched("cart repo:Shop") == await searched("cart -repo:till") == {"shop"}
    assert await searched("cart repo:till") == {"acme/till"}
    with pytest.raises(NotFound, match="no repository matches repo:till"):
        await ask(session, shop, "cart repo:till")

    await index(session, shop)
    async with http_client(server) as owner:
        made = await owner.post("/api/tokens", json={"user": "dev", "repos": ["shop"]})
    async with http_client(server, made.json()["token"]) as http:
        every = (await http.get("/api/code/search", params={"q": "cart repo:."})).json()
        refused = await http.get("/api/code/search", params={"q": "cart repo:til"})
    assert [info["repo"] for info in every["snapshots"]] == ["shop"]
    assert refused.status_code == 404 and "acme" not in refused.text


async def test_a_long_body_is_folded_around_what_matched(session, server, shop, capfd, monkeypatch):
    shop.write({"orders.py": LONG_FUNCTION})
    await index(session, shop)
    query = "the voucher of an order file:orders"
    async with mcp_over_http(server) as mcp:
        full = await mcp.call_tool("search_code", {"query": query})
        brief = await mcp.call_tool("search_code", {"query": query, "detail": "brief"})
    [result], text = full.structured_content["results"], full.content[0].text
    assert (result["content"], result["matched_lines"]) == (LONG_FUNCTION.rstrip(), [50])
    assert "1\tdef settle(order,\n2\t    card,\n3\t    day):\n… lines 4-" in text and "step_10" not in text
    assert "49\t    step_49(order)\n>50\t    redeem(" in text
    assert brief.content[0].text.startswith("orders.py:1-70 settle\n  def settle(order, card, day)\n[")

    monkeypatch.setattr("codewell.cli.terminal.is_terminal", lambda: True)
    print_results(await ask(session, shop, query), as_json=False)
    drawn = capfd.readouterr().out
    assert "50     redeem(" in drawn and "… lines 4-" in drawn and "step_10" not in drawn


async def test_documentation_does_not_crowd_out_the_code(session, shop):
    notes = "    Each voucher is checked.\n" * 50
    shop.write({"a.py": f'def settle(order):\n    """Settles it.\n{notes}    """\n    charge(order)\n'})
    text = search_text(await ask(session, shop, "voucher"))
    assert "Settles it" in text and "charge(order)" in text and 1 <= text.count("voucher") <= 8


async def test_exact_search_by_file_pages_through_files(session, shop):
    first = await ask(session, shop, "Cart", mode="exact", group="file", limit=2)
    rest = await ask(session, shop, "Cart", mode="exact", group="file", cursor=first.cursor)
    listed = [one.file_path for one in first.results + rest.results]
    assert listed == shop.git("grep", "-l", "Cart").split() and first.total == len(listed)
