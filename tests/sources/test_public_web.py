"""The resolver and the transport are injected, so nothing here opens a connection."""

import asyncio
import gzip
from dataclasses import replace

import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codewell.app import offered_tools
from codewell.errors import Forbidden, InvalidInput, NotFound, SourceError
from codewell.service.callers import Caller, Role
from codewell.sources.html_text import html_text
from codewell.sources.public_web import MAX_BYTES, PublicWeb

PUBLIC = "93.184.216.34"
NOT_PUBLIC = [
    *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"),
    *("192.0.0.9", "224.0.0.1", "::1", "::", "fe80::1", "fd00::1", "ff02::1", "::ffff:10.0.0.1"),
    *("64:ff9b::a00:1", "2002:a00:1::", "2001::a00:1"),
]


class Internet:
    def __init__(self, answer, **hosts):
        self.answer, self.hosts, self.requests = answer, hosts, []
        self.web = PublicWeb(self.resolve, httpx2.MockTransport(self.handle))

    async def resolve(self, host):
        found = self.hosts.get(host.removesuffix(".test"), [PUBLIC])
        return found() if callable(found) else found

    def handle(self, request):
        self.requests.append(request)
        return self.answer(request)


def ok(_request):
    return httpx2.Response(200, text="fine")


async def test_an_address_that_is_not_public_is_refused_however_it_is_reached():
    for address in NOT_PUBLIC:
        literal = f"http://[{address}]/" if ":" in address else f"http://{address}/"
        for url in (literal, "http://inner.test/", "http://mixed.test/"):
            direct = Internet(ok, inner=[address], mixed=[PUBLIC, address])
            led = Internet(lambda _, to=url: httpx2.Response(302, headers={"Location": to}), **direct.hosts)
            for internet, start in ((direct, url), (led, "https://outer.test/")):
                with pytest.raises(Forbidden, match="no public address"):
                    await internet.web.get(start)
            assert not direct.requests and [request.url.host for request in led.requests] == [PUBLIC]


async def test_it_connects_to_the_address_that_it_checked():
    answers = iter([[PUBLIC], ["10.0.0.1"]])
    again = Internet(lambda _: httpx2.Response(307, headers={"Location": "/b"}), flips=lambda: next(answers))
    with pytest.raises(Forbidden):
        await again.web.get("https://flips.test:8443/a?b=c")
    [request] = again.requests
    assert str(request.url) == f"https://{PUBLIC}:8443/a?b=c"
    assert (request.headers["Host"], request.extensions["sni_hostname"]) == ("flips.test:8443", "flips.test")


async def test_only_plain_web_urls_are_taken_and_no_cookie_is_kept():
    for url in (
        "file:///a",
        "ftp://a.test/",
        "a.test",
        "http://",
        "http://me:pw@a.test/",
        "http://a.test:99999",
    ):
        with pytest.raises(InvalidInput):
            await Internet(ok).web.get(url)
    circle = Internet(lambda _: httpx2.Response(302, headers={"Location": "/", "Set-Cookie": "a=b"}))
    with pytest.raises(SourceError, match="more than 5 times"):
        await circle.web.get("http://a.test/")
    assert not any("Cookie" in request.headers for request in circle.requests)


async def test_time_and_size_are_capped():
    async def drip():
        while True:
            yield b"."
            await asyncio.sleep(0.01)

    async def bomb():
        while True:
            yield gzip.compress(bytes(2**22))

    with pytest.raises(SourceError, match="did not finish"):
        await replace(Internet(lambda _: httpx2.Response(200, content=drip())).web, seconds=0.2).get(
            "http://a.test"
        )
    endless = Internet(lambda _: httpx2.Response(200, content=bomb(), headers={"Content-Encoding": "gzip"}))
    download = await endless.web.get("http://a.test")
    assert download.is_cut and len(download.body) == MAX_BYTES


@pytest.mark.one_database
async def test_the_tool_gives_text_in_parts_and_agents_need_the_power(session, monkeypatch):
    html = "<h1>Café</h1><script>x()</script><p>One\n  <b>two</b></p><pre>if a:\n    b</pre>"
    pages = {
        "/page": ("text/html; charset=iso-8859-1", html.encode("latin-1")),
        "/long": ("text/plain", b"x" * 60_000),
        "/image": ("image/png", b"\x89PNG\r\n\x1a\n" + bytes(range(256))),
    }

    def answer(request):
        kind, body = pages[request.url.path]
        return httpx2.Response(200, content=body, headers={"Content-Type": kind})

    monkeypatch.setattr(session.core, "public_web", lambda: Internet(answer).web)

    async def fetch(path, caller=session.caller, with_data=True, **options):
        arguments = {"url": f"https://a.test{path}", **options}
        return await offered_tools("web").call(
            replace(session, caller=caller), "fetch_url", arguments, with_data=with_data
        )

    assert (await fetch("/page")).data.content == "# Café\n\nOne two\n\nif a:\n    b"
    first = await fetch("/long")
    assert first.text.count("x") == 50_000 and first.text.endswith("start=50000]")
    assert len((await fetch("/long", start=50_000)).data.content) == 10_000
    for_a_model = (await fetch("/long", start=5, with_data=False)).text
    assert len(for_a_model) <= 24_000 and for_a_model.endswith(f"start={5 + for_a_model.count('x')}]")
    with pytest.raises(InvalidInput, match="image/png, not text"):
        await fetch("/image")
    with pytest.raises(NotFound, match="no tool"):
        await fetch("/page", Caller("bot", Role.AGENT))
    assert (await fetch("/page", Caller("bot", Role.AGENT, powers=frozenset(["fetch_url"])))).data.content


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from(["<", ">", "<![", "<!", "</pre>", "<pre>", "<svg/>", "&#", "&", "a", " ", "<li"])
    )
)
def test_broken_markup_keeps_the_words_before_it(pieces):
    assert html_text("<p>kept</p>" + "".join(pieces)).startswith("kept")
