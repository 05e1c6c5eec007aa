"""The deployment page, step by step in a browser: from an empty server to a second person's agent."""

import asyncio
import os
import stat
import subprocess

import pytest
from mcp import Client
from mcp.client.oauth import BrowserAuth
from playwright.async_api import expect
from sqlalchemy import delete

from codewell.service.auth.access import one_time_link
from codewell.service.auth.tokens import first_owner_token
from codewell.store.tables import sign_ins
from tests.support.browser import follow
from tests.support.host_people import GitHubWithPeople
from tests.support.programs import free_port
from tests.support.running import COMMAND, Cli, http_client, local_session, serving

REPOSITORIES = int(os.environ.get("ROLLOUT_REPOSITORIES", 10))
BILLING = {"billing.py": "def refund_invoice(invoice):\n    return -invoice.total\n"}


@pytest.fixture
def github():
    with GitHubWithPeople() as github:
        github.join("ada", "acme", "sales")
        github.join("ada", "acme")
        for number in range(REPOSITORIES - 2):
            github.add_project(f"acme/service-{number}", teams={"sales"} if number % 2 else set())
        github.add_project("acme/vault", files=BILLING)
        github.add_project("acme/billing", files=BILLING, teams={"sales"})
        yield github


async def click(page, name, role="button"):
    await follow(page, page.get_by_role(role, name=name, exact=True).first.click())


async def set_up_as_owner(page, link):
    await page.goto(link)
    await click(page, "Sign in")
    await click(page, "Organisations", "link")
    await page.get_by_label("Owner on GitHub").fill("acme")
    await click(page, "Create a GitHub App")
    await page.get_by_role("button", name="Continue on GitHub").click()
    await page.get_by_role("link", name="Install it").click()
    await expect(page.get_by_label("Organisation")).to_have_value("github:acme")
    await click(page, "Follow")
    await click(page, "Let its members sign in", "link")
    await expect(page.get_by_role("note")).to_contain_text("until a rule names them")
    await click(page, "Let them in")
    await page.goto("/orgs")
    await expect(page.get_by_text("Up to date")).to_be_visible(timeout=600_000)
    await expect(page.get_by_text(f"{REPOSITORIES} repositories")).to_be_visible()


async def log_in_at_the_terminal(page, cli, url):
    # `true` stands in for the desktop's browser; the address is printed too.
    command = await asyncio.create_subprocess_exec(
        *COMMAND,
        "login",
        url,
        env=cli.environment | {"BROWSER": "true"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    try:
        await command.stderr.readline()
        await page.goto((await command.stderr.readline()).decode())
        await page.get_by_role("button", name="Allow").click()
        return (await command.communicate())[0].decode()
    finally:
        if command.returncode is None:
            command.kill()


@pytest.mark.one_database
async def test_from_an_empty_server_to_a_second_person_who_searches(environment, chromium, github, tmp_path):
    port, faults = free_port(), []
    url = f"http://127.0.0.1:{port}"
    empty = {name: value for name, value in environment.items() if not name.startswith(("USER_", "GITHUB_"))}
    laptop = Cli(empty | {"CODEWELL_HOME": str(tmp_path / "laptop")}, tmp_path)
    async with (
        local_session(empty, CODEWELL_PUBLIC_URL=url, GITHUB_API_URL=github.url) as session,
        serving(session.core, port),
        await chromium.new_context(base_url=url) as owners,
        await chromium.new_context(base_url=url) as adas,
    ):
        for context in (owners, adas):
            context.on(
                "console", lambda note: "Content Security Policy" in note.text and faults.append(note.text)
            )
            context.on("weberror", lambda error: faults.append(error.error.message))
        owner, page = await owners.new_page(), await adas.new_page()
        await set_up_as_owner(owner, await one_time_link(session.core, await first_owner_token(session.core)))

        async def sign_in_and_allow(address):
            await page.goto(address)
            await click(page, "Continue with GitHub", "link")
            await click(page, "Continue as ada", "link")
            await expect(page.get_by_role("main")).to_contain_text("Her agent asks to act as github:@ada")
            await page.get_by_role("button", name="Allow").click()

        auth = BrowserAuth("Her agent", open_url=sign_in_and_allow)
        async with Client(f"{url}/mcp", auth=auth) as agent:
            found = (await agent.call_tool("search_code", {"query": "refund an invoice"})).structured_content
            assert (found["results"][0]["repo"], len(found["snapshots"])) == (
                "acme/billing",
                REPOSITORIES // 2,
            )
            assert "acme/vault" not in str(found)

            await page.goto("/?q=refund_invoice")
            await expect(page.get_by_role("main")).to_contain_text("billing.py")
            await expect(page.get_by_role("main")).not_to_contain_text("vault")

            said = await log_in_at_the_terminal(page, laptop, url)
            assert f"as github:@ada, who reads {REPOSITORIES // 2} repositories" in said
            kept = tmp_path / "laptop" / "login.json"
            assert stat.S_IMODE(kept.stat().st_mode) == 0o600
            assert "billing.py" in await asyncio.to_thread(laptop.ok, "search", "refund_invoice")
            await asyncio.to_thread(laptop.ok, "logout")
            assert "cw_" not in kept.read_text()
            await page.goto("/account")
            await expect(page.get_by_role("row")).to_have_count(2)  # the heading, and her agent

            # Her agent's access token runs out, and it gets another without her.
            ended = delete(sign_ins).where(sign_ins.c.kind == "access")
            assert (
                await session.core.database.write(lambda connection: connection.execute(ended).rowcount) == 1
            )
            async with http_client(url, None) as http:
                await github.deliver(http, *github.leave("ada", "acme", "sales"))
            refused = await agent.call_tool("search_code", {"query": "refund", "repo": "acme/billing"})
            assert refused.structured_content["code"] == "not_found" and page.url == f"{url}/account"

        await owner.goto("/access")
        await click(owner, "github:@ada", "link")
        await expect(owner.get_by_role("row", name="lost")).to_contain_text("acme/billing")
    assert not faults
