"""Findings through the service, and the forms in which they are given."""

import json
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from codewell.graph.review import untested
from codewell.model.impact import ImpactRequest
from codewell.service.callers import Caller, Role
from codewell.service.graph.impact import impact
from codewell.service.graph.markdown import impact_markdown
from codewell.service.graph.sarif import impact_sarif
from codewell.tools.impact_text import impact_text
from tests.graph.reviewed import sides_of
from tests.support.repos import SHOP, Repository
from tests.support.running import http_client, mcp_over_http
from tests.support.searching import index

pytestmark = pytest.mark.one_database

BREAK = {"shop/cart.py": SHOP["shop/cart.py"].replace("def total(self)", "def total(self, currency)")}


def found(answer):
    return [
        (one.level, one.kind, one.symbol, [f"{use.repo} {use.file_path}:{use.line}" for use in one.uses])
        for one in answer.findings
    ]


async def test_every_way_of_giving_a_change_finds_the_same(session, shop):
    async def ask(**options):
        return await impact(session, ImpactRequest(repo=str(shop), **options))

    start = shop.head
    shop.write({**BREAK, "shop/passwords.py": SHOP["shop/passwords.py"].replace("scrypt", "md5")})
    expected = [
        (
            "error",
            "call_no_longer_fits",
            "Cart.total",
            ["shop shop/checkout.py:8", "shop tests/test_cart.py:5"],
        ),
        ("warning", "untested", "verify_password", []),
    ]
    diff = shop.git("diff")
    assert (
        found(await ask())
        == found(await ask(diff=diff))
        == found(await ask(diff=diff, head=start))
        == expected
    )
    shop.commit()
    assert found(await ask(base=f"{start}..main")) == expected

    answer = await ask(base=start, limit=1)
    assert (answer.total_findings, answer.findings[0].total_uses) == ({"error": 1, "warning": 1}, 2)
    assert impact_text(answer).split("\n")[:3] == [
        "Findings: 1 error, 1 warning.",
        "error: Cart.total is called in a way that it no longer accepts; "
        "it is now `def total(self, currency)` [call_no_longer_fits] (1 of 2):",
        "  shop/checkout.py:8 | return card.charge(cart.total()) [passes nothing for currency]",
    ]


async def test_another_repository_breaks_and_is_hidden_from_those_who_may_not_read_it(session, tmp_path):
    library = "def count(purse): ...\ndef empty(): ...\n"
    manifest = '[project]\nname = "coins"\nversion = "2.0"\n'
    coins = Repository(tmp_path / "coins", {"pyproject.toml": manifest, "coins.py": library})
    own = (await index(session, coins, "coins")).repo.id
    for name, required in (("bank", "coins>=2"), ("museum", "coins==1.0")):
        files = {"requirements.txt": required, "app.py": "import coins\ncoins.count(1)\ncoins.empty()\n"}
        await index(session, Repository(tmp_path / name, files), name)
    coins.write({"coins.py": "def count(purse, currency): ...\n"})
    request = ImpactRequest(repo="coins", diff=coins.git("diff"), head=coins.head)

    answer = await impact(session, request)
    assert found(answer) == [
        ("error", "removed_but_used", "empty", ["bank app.py:3", "museum app.py:3"]),
        ("error", "call_no_longer_fits", "count", ["bank app.py:2"]),
        ("warning", "signature_changed", "count", ["museum app.py:2"]),
        ("warning", "untested", "count", []),
    ]
    assert [bool(use.reason) for use in answer.findings[0].uses] == [False, True]
    assert answer.looked_in == ["coins", "bank", "museum"]
    [result, *_] = impact_sarif(answer)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "coins.py"
    assert "bank app.py:3" in result["message"]["text"]

    alone = await impact(session, replace(request, scope="repo"))
    hidden = await impact(
        replace(session, caller=Caller("public", Role.COLLABORATOR, frozenset([own]))), request
    )
    assert found(hidden) == found(alone) == [("warning", "untested", "count", [])]
    assert "bank" not in repr(hidden) and "museum" not in repr(hidden)


async def test_a_comment_keeps_strangers_text_inert_and_stays_short(session, shop):
    path = "@team/[a](b) <img src=x>\n/close.py"
    uses = "from shop.cart import TAX_RATE  # `` @all <b>#1</b> https://example.com `\n"
    base = shop.commit({path: uses, **{f"u{n}.py": uses for n in range(30)}})
    shop.write({"shop/cart.py": SHOP["shop/cart.py"].replace("TAX_RATE", "RATE")})
    answer = await impact(session, ImpactRequest(repo=str(shop), base=base))
    warned = replace(answer, warnings=[f"{path} was skipped"])
    comment = impact_markdown(warned, code_url="https://host.example/blob/1/")
    assert comment.startswith("### Codewell: 1 error\n") and "- and 26 more" in comment
    assert not any(line.startswith("/") for line in comment.split("\n"))
    parts = [part for block in MarkdownIt().parse(comment) for part in block.children or ()]
    prose = "".join(part.content for part in parts if part.type != "code_inline")
    assert not any(sign in prose for sign in ("@", "#", "http", "<img", "<b>"))
    links = [part.attrs["href"] for part in parts if part.type == "link_open"]
    assert links and all(link.startswith("https://host.example/blob/1/") for link in links)

    [finding] = answer.findings
    long = replace(finding, uses=[replace(use, file_path="é" * 4000) for use in finding.uses])
    assert len(impact_markdown(replace(answer, findings=[long] * 50), code_url="https://a.example/")) < 60_000


def test_the_command_is_a_gate_and_writes_sarif(cli, shop):
    shop.write({"shop/passwords.py": SHOP["shop/passwords.py"].replace("scrypt", "md5")})
    assert cli.run("impact", "--fail-on", "error", cwd=shop.path).returncode == 0
    shop.write(BREAK)
    done = cli.run("impact", "--format", "sarif", "--fail-on", "warning", cwd=shop.path)
    [run] = json.loads(done.stdout)["runs"]
    assert done.returncode == 1
    assert [(one["ruleId"], one["level"]) for one in run["results"]] == [
        *[("call_no_longer_fits", "error")] * 2,
        ("untested", "warning"),
    ]
    first = run["results"][0]
    assert run["tool"]["driver"]["rules"][first["ruleIndex"]]["id"] == first["ruleId"]
    assert first["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "shop/checkout.py", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 8, "startColumn": 5, "endLine": 8, "endColumn": 37},
    }
    assert len({one["partialFingerprints"]["primaryLocationLineHash"] for one in run["results"]}) == 3


async def test_the_page_leads_with_errors_that_an_empty_file_or_a_bundle_does_not_soften(
    session, server, shop
):
    base = shop.head
    shop.commit({"shop/cart.py": "", "shop/empty.py": "", "dist/bundle.py": "x=1;" * 5000})
    await index(session, shop)
    async with http_client(server) as http:
        answer = (await http.get("/api/code/impact", params={"base": base})).json()
        page = (await http.get("/impact", params={"repo": "shop", "base": base})).text
    assert [(one["level"], one["symbol"]) for one in answer["findings"]] == [("error", "Cart")]
    assert page.index("was removed, and is still used") < page.index('aria-label="Changed"')


@pytest.mark.parametrize("variables", [{"CODEWELL_TOOLSETS": "all"}])
async def test_a_note_on_changed_code_is_a_finding_unless_notes_are_left_out(session, server, shop):
    await index(session, shop)
    async with mcp_over_http(server) as client:
        await client.call_tool("create_notecard", {"text": "Mind the tax", "anchor": "Cart.total"})
    shop.write({"shop/cart.py": SHOP["shop/cart.py"].replace("1 + TAX_RATE", "1")})
    request = ImpactRequest(repo="shop", diff=shop.git("diff"), head=shop.head)
    answer = await impact(session, request)
    assert found(answer) == [("note", "note_outdated", "Cart.total", [])]
    assert "Mind the tax" in impact_markdown(answer) and not answer.has_finding("warning")
    assert "Mind the tax" not in repr(await impact(session, replace(request, notes=False)))
    assert not (await impact(session, ImpactRequest(repo="shop", symbol="Cart.total"))).findings


async def test_a_change_that_is_not_code_says_that_it_was_not_followed(session, shop):
    base = shop.head
    shop.commit({"settings.ini": "debug = true\n", "README.md": "# Shop\n"})
    [warning] = (await impact(session, ImpactRequest(repo=str(shop), base=base))).warnings
    assert warning.startswith("what settings.ini may affect was not followed")


def without_tests(files):
    sides = sides_of(files)
    findings = untested.untested(sides)
    return [finding.symbol.definition.qualified for finding in findings], sides.limits


def test_untested_is_what_no_path_leads_to(monkeypatch):
    chain = "".join(f"def step{n}(): return step{n - 1}()\n" for n in range(1, 12))
    files = {
        "shop.py": f"""\
def step0(): return [[1|>2]]
{chain}
def only_imported(): return [[1|>2]]
def ping(): return pong([[1|>2]])
def pong(n):
    def inner(): return [[1|>2]]
    return ping([[1|>2]])
def [[old|>renamed]](): return 3
def calls_it(): return [[old|>renamed]]()
def commented():
    # [[one|>two]]
    return 1
class Cart:
    def __len__(self): return [[1|>2]]
    def unused(self): return [[1|>2]]
    def by_name(self): return [[1|>2]]
""",
        "test_shop.py": """
            from shop import step11, only_imported, Cart
            def test_it(anything): step11(), len(Cart()), anything.by_name([[1|>2]])
            """,
    }
    assert without_tests(files) == (["only_imported", "ping", "pong", "Cart.unused"], [])
    monkeypatch.setattr(untested, "MAX_FOLLOWED", 0)
    names, [limit] = without_tests(files)
    assert "step0" not in names and limit.endswith("was not settled")
