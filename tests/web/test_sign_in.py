import asyncio
import re

import pytest

from codewell.service.auth import access as sign_in
from codewell.service.auth.access import one_time_link
from tests.support.running import OWNER_TOKEN, http_client, local_session, serving
from tests.support.searching import index


@pytest.fixture
async def browser(server, session, shop):
    await index(session, shop)
    async with http_client(server, token=None) as http:
        yield http


async def csrf_of(browser):
    return re.search(r'name="csrf" value="(\w+)"', (await browser.get("/")).text)[1]


@pytest.mark.one_database
async def test_a_token_becomes_a_cookie_that_scripts_and_the_api_cannot_use(browser):
    refused = await browser.post("/sign-in", data={"token": "wrong"})
    assert (refused.status_code, browser.cookies) == (401, {})
    assert "not valid" in refused.text

    answer = await browser.post("/sign-in", data={"token": f" {OWNER_TOKEN}\n", "next": "/?q=cart"})
    cookie = answer.headers["Set-Cookie"]
    assert answer.headers["Location"] == "/?q=cart"
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and OWNER_TOKEN not in cookie
    page = await browser.get("/?q=cart")
    assert "cart.py" in page.text
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    assert (await browser.get("/api/code/status")).status_code == 401


@pytest.mark.one_database
async def test_signing_in_never_leads_to_another_site(browser):
    for wanted in ("//example.com", "/\\example.com", "https://example.com", "/\t/example.com", "/a\r\nb: c"):
        answer = await browser.post("/sign-in", data={"token": OWNER_TOKEN, "next": wanted})
        assert answer.headers["Location"] == "/"


@pytest.mark.one_database
async def test_forms_from_elsewhere_are_refused(browser):
    for foreign in ({"Origin": "https://example.com"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        answer = await browser.post("/sign-in", data={"token": OWNER_TOKEN}, headers=foreign)
        assert answer.status_code == 403
    await browser.post("/sign-in", data={"token": OWNER_TOKEN})
    earlier = await csrf_of(browser)
    await browser.post("/sign-in", data={"token": OWNER_TOKEN})
    for form in ({}, {"csrf": "é"}, {"csrf": earlier}):
        assert (await browser.post("/sign-out", data=form)).status_code == 403
    assert (await browser.get("/")).status_code == 200


async def test_any_replica_knows_a_browser_until_it_signs_out_or_its_token_goes(browser, environment):
    await browser.post("/sign-in", data={"token": OWNER_TOKEN})
    cookie = {"Cookie": f"codewell_session={browser.cookies['codewell_session']}"}

    async def status_at_replica(**variables):
        async with (
            local_session(environment, **variables) as replica,
            serving(replica.core) as url,
            http_client(url, token=None) as http,
        ):
            return (await http.get("/", headers=cookie)).status_code

    assert await status_at_replica() == 200
    assert await status_at_replica(USER_TOKEN_OWNER="a-new-token-0123456789") == 401
    await browser.post("/sign-out", data={"csrf": await csrf_of(browser)})
    assert (await browser.get("/", headers=cookie)).status_code == 401


async def test_a_link_signs_in_once_and_not_by_being_previewed(browser, session, monkeypatch):
    link = await one_time_link(session.core, OWNER_TOKEN)
    code = link.partition("=")[2]
    assert code in (await browser.get(link)).text
    assert (await browser.get("/", headers={"Cookie": f"codewell_session={code}"})).status_code == 401
    racing = await asyncio.gather(*(browser.post("/sign-in", data={"code": code}) for _ in range(4)))
    assert sorted(answer.status_code for answer in racing) == [303, 401, 401, 401]

    monkeypatch.setattr(sign_in, "LINK_SECONDS", 0)
    code = (await one_time_link(session.core, OWNER_TOKEN)).partition("=")[2]
    assert "has expired" in (await browser.post("/sign-in", data={"code": code})).text
