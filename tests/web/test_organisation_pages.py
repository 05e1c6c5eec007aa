import logging

import pytest
from playwright.async_api import expect

from tests.support.browser import follow, sign_in
from tests.support.github_server import APP_SECRETS, GitHubServer, app_pem
from tests.support.running import COLLABORATOR_TOKEN, http_client, local_session
from tests.support.stored import stored_bytes

pytestmark = pytest.mark.one_database


@pytest.fixture
def github():
    with GitHubServer() as server:
        yield server


@pytest.fixture
def variables(github):
    return {"GITHUB_API_URL": github.url, "GITHUB_WEBHOOK_SECRET": ""}


async def test_an_owner_makes_an_app_installs_it_and_follows_the_organisation(
    chromium, server, session, environment, github, caplog
):
    caplog.set_level(logging.DEBUG, "codewell")
    github.add_project("acme/shop"), github.add_project("acme/scratch")
    async with await chromium.new_context(base_url=server) as context, http_client(server) as http:
        page = await context.new_page()
        forged = await http.get("/orgs/app/created", params={"code": "theirs", "state": "guess"})
        async with http_client(server, COLLABORATOR_TOKEN) as member:
            assert forged.status_code == (await member.post("/orgs/app")).status_code == 403

        await sign_in(page, "/orgs")
        await page.get_by_label("Owner on GitHub").fill("acme")
        await page.get_by_role("button", name="Create a GitHub App").click()
        await page.get_by_role("button", name="Continue on GitHub").click()
        await page.get_by_role("link", name="Install it").click()
        await expect(page.get_by_label("Organisation", exact=True)).to_have_value("github:acme")
        await page.get_by_label("Except").fill("scr atch")
        await follow(page, page.get_by_role("button", name="Follow").click())
        await expect(page.get_by_role("alert")).to_contain_text("Except: 'scr atch' is not a pattern")
        await page.get_by_label("Except").fill("scr*")
        await follow(page, page.get_by_role("button", name="Follow").click())
        followed = page.get_by_role("region", name="github:acme")
        await expect(followed).to_contain_text("Up to date")

        assert (await github.deliver(http, *github.create("acme/till"))).status_code == 202
        await page.get_by_role("button", name="Check now").click()
        await expect(followed).to_contain_text("2 repositories of 3")
        shown = (
            await page.content() + (await http.get("/api/orgs")).text + repr(list(map(vars, caplog.records)))
        )
        stored = await stored_bytes(session.core)
        for secret in (*APP_SECRETS.values(), app_pem().split("\n")[1], *github.issued):
            assert secret not in shown and secret.encode() not in stored
    async with local_session(environment) as another:
        assert another.core.hosts["github"].oauth_client == ("Iv1.abc", APP_SECRETS["client_secret"])
