"""Headless Chromium."""

import shutil

import pytest
from playwright.async_api import async_playwright, expect

from tests.support.programs import unavailable
from tests.support.running import OWNER_TOKEN

# The first is the same engine without the windows, which cost the others over a second for each test.
PROGRAMS = "chromium-headless-shell", "chromium", "google-chrome"

expect.set_options(timeout=30_000)  # only keeps a broken test from hanging


@pytest.fixture(scope="module")
async def chromium():
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not program:
        unavailable(f"the browser tests were skipped: the PATH has none of {', '.join(PROGRAMS)}")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program, args=["--no-proxy-server"])
        yield browser
        await browser.close()


@pytest.fixture
async def page(chromium, server):
    """A new browser profile. A script error, a breach of the page's policy or another host fails the test."""
    faults = []
    async with await chromium.new_context(base_url=server) as context:
        page = await context.new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda note: "Content Security Policy" in note.text and faults.append(note.text))
        page.on("request", lambda request: request.url.startswith(server) or faults.append(request.url))
        yield page
    assert not faults


async def follow(page, action):
    """Waits for the page that a click or a key leads to, and for its scripts."""
    async with page.expect_navigation():
        await action


async def sign_in(page, address="/", token=OWNER_TOKEN):
    await page.goto(address)
    await page.get_by_label("Token").fill(token)
    await page.get_by_role("button", name="Sign in").click()
    await expect(page.get_by_role("navigation", name="Main")).to_be_visible()
    await page.wait_for_load_state()
