"""What the pages say and refuse, without a browser."""

import html
import re

import pytest

from tests.support.repos import Repository
from tests.support.running import COLLABORATOR_TOKEN, http_client, local_session, page_routes, serving
from tests.support.searching import index

pytestmark = pytest.mark.one_database

OPEN_TO_ALL = {"/sign-in", "/auth/start", "/auth/callback", "/static/{name}"}
ABOUT_A_REPOSITORY = ("/", "/code", "/symbol", "/impact", "/repos/status", "/repos/left-out")


@pytest.fixture
def environment(environment):
    return environment | {"USER_REPOS_MEMBER": "shop"}


@pytest.fixture
async def http(server, session, shop):
    await index(session, shop)
    async with http_client(server) as http:
        yield http


def routes(core):
    return [(method, route.path) for route in page_routes(core) for method in route.methods]


def text_of(response):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", response.text)).split())


def link_to(response, title):
    return html.unescape(re.search(rf'href="([^"]+)">{title}', response.text)[1])


async def test_every_page_needs_a_sign_in_and_every_form_its_csrf_token(server, session):
    async with http_client(server, token=None) as browser:
        closed = [(method, path) for method, path in routes(session.core) if path not in OPEN_TO_ALL]
        for method, path in closed:
            answer = await browser.request(method, path)
            assert answer.status_code == 401 and 'name="token"' in answer.text, path
        await browser.post("/sign-in", data={"token": COLLABORATOR_TOKEN})
        for method, path in closed:
            if method != "GET":
                assert "out of date" in (await browser.request(method, path)).text, path


async def test_a_repository_without_a_grant_is_on_no_page(http, server, session, tmp_path):
    files = {"a.py": "def treasure(): ...\n", "b.py": "from a import treasure\ntreasure()\n"}
    await index(session, Repository(tmp_path / "vault", files))
    asked = {"q": "treasure", "symbol": "treasure", "repo": "vault"}
    paths = [
        path
        for method, path in routes(session.core)
        if method == "GET" and f"{path}/".startswith(tuple(f"{p}/" for p in ABOUT_A_REPOSITORY))
    ]
    async with http_client(server, COLLABORATOR_TOKEN) as member:
        for path in paths:
            assert (await http.get(path, params=asked | {"path": "."})).status_code == 200, path
            refused = await member.get(path, params=asked | {"path": "."})
            assert refused.status_code == 404 and "unknown repository" in refused.text.lower(), path
        for path in ("/", "/repos", "/impact", "/?q=treasure"):
            assert "vault" not in (await member.get(path)).text, path
        assert "Remove" not in (await member.get("/repos/status?repo=shop")).text
        assert (await member.post("/repos/remove", data={"name": "shop"})).status_code == 403
        assert (await member.get("/repos/webhook")).status_code == 403


async def test_the_page_and_the_api_share_one_rate_limit(session, environment, shop):
    await index(session, shop)
    async with (
        local_session(environment, CODEWELL_SEARCH_RATE_LIMIT="2/minute") as limited,
        serving(limited.core) as url,
        http_client(url) as http,
    ):
        statuses = [(await http.get(path)).status_code for path in ("/", "/api/code/search?q=a", "/?q=cart")]
        refused = await http.get("/?q=checkout")
        assert (statuses, refused.status_code) == ([200] * 3, 429)
        assert f"Try again in {refused.headers['Retry-After']} s" in refused.text
        assert "checkout</textarea>" in refused.text
        assert (await http.get("/api/code/search?q=a")).status_code == 429


async def test_each_failure_says_what_to_do(http):
    for address, status, advice in (
        ("/?q=zzz&mode=exact&path=shop", 200, "Search without filters"),
        ("/?q=(&mode=regex", 400, "Bad regex"),
        ("/?q=a&mode=fuzzy", 400, "'auto', 'exact' or 'regex'"),
        ("/?q=a&lang=klingon", 400, "use one of"),
        ("/?q=a&ref=--upload-pack", 400, "ref"),
        ("/?q=a&ref=nope", 404, "Check the spelling and the ref"),
        ("/code?repo=shop&path=../x", 400, "outside the repository"),
        ("/code?repo=shop&path=a%00.py", 404, "There is no file aU+0000.py"),
        ("/symbol?symbol=chekout", 404, "did you mean checkout"),
        ("/impact?repo=shop&base=main", 200, "Choose an earlier base"),
        ("/impact?repo=shop&base=main&depth=0", 400, "“Users” must be"),
    ):
        answer = await http.get(address)
        assert answer.status_code == status and advice in text_of(answer), address


async def test_paging_reaches_every_line_and_a_name_with_two_meanings_offers_both(http, shop):
    shop.commit({"many.txt": "needle\n" * 130, "other.py": "def checkout(): ...\n"})
    first = await http.get("/?q=needle&mode=exact")
    second = await http.get(link_to(first, "Next"))
    assert re.findall(r'data-line="(\d+)"', first.text + second.text) == [str(n) for n in range(1, 131)]
    assert "cursor" not in text_of(first)

    offered = re.findall(r'data-item href="([^"]+)"', (await http.get("/symbol?symbol=checkout")).text)
    assert [(await http.get(html.unescape(link))).status_code for link in offered] == [200, 200]


async def test_a_file_saved_on_windows_has_the_same_page_as_a_clean_one(http, shop):
    code = '# é\ndef greet(): pass\nword = "naïve"; greet()\n'
    windows = code.replace("\n", "\r\n")
    pages = []
    for content in (code.encode(), windows.encode("utf-8-sig"), windows.encode("utf-16")):
        shop.commit({"a #?%.py": content})
        page = await http.get("/code", params={"repo": "shop", "path": "a #?%.py"})
        pages.append(re.findall(r'<div class="line".*?</div>', page.text, re.DOTALL))
    assert pages[0] == pages[1] == pages[2]
    assert re.search(r'<a href="#L2"[^>]*>greet</a>', pages[0][2])


async def test_impact_links_a_deleted_symbol_to_where_it_was(http, shop):
    base = shop.head
    shop.commit(
        {
            "shop/passwords.py": None,
            "shop/cart.py": (shop.path / "shop/cart.py").read_text().replace("(1 +", "(2 +"),
        }
    )
    page = await http.get("/impact", params={"repo": "shop", "base": base, "head": "main"})
    for fact in ("Cart.total changed", "verify_password deleted", "checkout calls Cart.total", "test_total"):
        assert fact in text_of(page)
    assert f"ref={base}&amp;path=shop/passwords.py#L4-L6" in page.text


async def test_a_guess_is_drawn_apart_however_many_sure_callers_there_are(http, shop):
    sure = "".join(f"def sure_{n}(cart: Cart): cart.total()\n" for n in range(12))
    shop.commit({"uses.py": f"from shop.cart import Cart\n{sure}def unsure(thing): thing.total()\n"})
    page = (await http.get("/symbol?symbol=Cart.total")).text
    [guess] = re.findall(r'class="card node possible".*?</a>', page, re.DOTALL)
    assert "unsure" in guess and page.count('class="possible"/>') == 1
    assert all(f"sure_{n}<" in page for n in range(12))
