"""This server as the authorization server of MCP clients."""

import pytest

from codewell.app import web_server
from codewell.errors import Misconfigured
from codewell.service.auth import connections
from codewell.store import oauth_clients
from tests.support.office import Authorization, hidden_fields, open_office
from tests.support.running import COLLABORATOR_TOKEN, local_session

BACK = "https://agent.test/callback"
LISTING = {
    "json": {"jsonrpc": "2.0", "id": 1, "method": "tools/list"},
    "headers": {"Accept": "application/json"},
}


@pytest.fixture
async def office(environment):
    """With no provider: whoever has a token can connect a program too."""
    async with open_office(environment) as office:
        yield office


@pytest.fixture
async def browser(office):
    browser = await office.client()
    await browser.post("/sign-in", data={"token": COLLABORATOR_TOKEN})
    return browser


async def register(http, back=BACK, **more):
    asked = {"redirect_uris": [back], "token_endpoint_auth_method": "none", "client_name": "<b>Agent</b>"}
    return await http.post("/register", json=asked | more)


async def connect(browser, client_id):
    asked = Authorization(client_id, BACK)
    code = (await asked.answered_by(browser))["code"]
    return (await browser.post("/token", data=asked.redeeming(code))).raise_for_status().json()


async def status_at_mcp(office, given, url=None):
    return (await (await office.client(given["access_token"], url)).post("/mcp", **LISTING)).status_code


@pytest.mark.one_database
async def test_a_code_needs_consent_its_own_proof_and_this_audience(office, browser):
    challenge = (await browser.post("/mcp", **LISTING)).headers["WWW-Authenticate"]
    described = (await browser.get(challenge.split('"')[1])).json()
    assert (described["resource"], described["authorization_servers"]) == (f"{office.url}/mcp", [office.url])
    for unsafe in ("javascript:alert(1)", "http://agent.test/callback", "data:text/html,a"):
        assert (await register(browser, unsafe)).json()["error"] == "invalid_redirect_uri"
    assert (await register(browser, client_name="a" * 9000)).status_code == 400
    client_id = (await register(browser)).json()["client_id"]

    async def authorize(client_id=client_id, back=BACK, **more):
        return await browser.get("/authorize", params=Authorization(client_id, back, **more).query)

    assert "invalid_target" in (await authorize(resource="https://other.test/mcp")).text
    for wrong in (  # anyone may register an address, so nobody is sent there before they have seen it
        {"resource": "https://other.test/mcp"},
        {"response_type": "token"},
        {"scope": "unheard-of"},
        {"back": "https://other.test/callback"},
        {"client_id": "codewell-cli"},
        {"client_id": "\0"},
    ):
        assert (await authorize(**wrong)).status_code == 400
    address = (await authorize(resource=f"{office.url}/mcp/")).headers["Location"]
    assert (await (await office.client()).get(address)).status_code == 401
    page = await browser.get(address)
    assert "&lt;b&gt;Agent" in page.text and "the site <code>agent.test</code>" in page.text
    form = hidden_fields(page, "/consent") | {"answer": "allow"}
    assert (await browser.post("/consent", data=form | {"csrf": "0"})).status_code == 403
    assert [(await browser.post("/consent", data=form)).status_code for _ in range(2)] == [200, 400]

    asked = Authorization(client_id, BACK)
    denial = {"error": "access_denied", "state": "s t", "iss": office.url}
    assert await asked.answered_by(browser, "deny") == denial
    assert (await asked.answered_by(browser))["iss"] == office.url
    metadata = (await browser.get("/.well-known/oauth-authorization-server")).json()
    assert (metadata["issuer"], metadata["authorization_response_iss_parameter_supported"]) == (
        office.url,
        True,
    )
    for back in ("x-safari-https://agent.test/callback", "microsoft-edge:https://agent.test/callback"):
        address = (await authorize((await register(browser, back)).json()["client_id"], back)).headers[
            "Location"
        ]
        assert f"<code>{back}</code>" in (await browser.get(address)).text
    for wrong in ({"code_verifier": "x" * 50}, {"client_id": (await register(browser)).json()["client_id"]}):
        redeeming = asked.redeeming((await asked.answered_by(browser))["code"])
        for attempt in (redeeming | wrong, redeeming):
            assert (await browser.post("/token", data=attempt)).json()["error"] == "invalid_grant"

    given = await connect(browser, client_id)
    assert await status_at_mcp(office, given) == 200
    assert await status_at_mcp(office, {"access_token": given["refresh_token"]}) == 401
    assert (
        await status_at_mcp(office, given, await office.replica(CODEWELL_PUBLIC_URL="https://b.test")) == 401
    )
    program = await office.client(given["access_token"])
    assert [(await program.get(path)).status_code for path in ("/api/code/repos", "/account")] == [401, 401]
    assert (await program.post("/sign-in", data={"token": given["access_token"]})).status_code == 401


async def test_a_refresh_token_works_once_and_a_connection_ends_with_what_it_hangs_from(
    office, browser, monkeypatch
):
    monkeypatch.setattr(oauth_clients, "MAX_UNUSED", 2)
    client_id = (await register(browser)).json()["client_id"]

    async def refresh(given):
        asked = {
            "grant_type": "refresh_token",
            "client_id": client_id,
            "refresh_token": given["refresh_token"],
        }
        return (await browser.post("/token", data=asked)).json()

    first = await connect(browser, client_id)
    unused = [(await register(browser)).json()["client_id"] for _ in range(3)]
    kept = [bool(await office.core.database.read(oauth_clients.find, one)) for one in (client_id, *unused)]
    assert kept == [True, False, True, True]
    second = await refresh(first)
    assert (await refresh(first))["error"] == "invalid_grant"  # as from the client's other window
    assert await status_at_mcp(office, second) == 200
    monkeypatch.setattr(connections, "RACE_SECONDS", 0)
    await refresh(first)
    assert (await status_at_mcp(office, second), (await refresh(second))["error"]) == (401, "invalid_grant")

    by_program, by_user, lasting = [await connect(browser, client_id) for _ in range(3)]
    await browser.post("/revoke", data={"client_id": client_id, "token": by_program["refresh_token"]})
    await browser.post("/tokens/revoke", data=hidden_fields(await browser.get("/account"), "/tokens/revoke"))
    assert [await status_at_mcp(office, one) for one in (by_program, by_user, lasting)] == [401, 401, 200]
    assert await status_at_mcp(office, lasting, await office.replica(USER_TOKEN_MEMBER="another")) == 401


@pytest.mark.one_database("postgresql")
async def test_half_of_the_settings_stop_the_start(environment):
    client, public = (
        {"GITLAB_CLIENT_ID": "a", "GITLAB_CLIENT_SECRET": "b"},
        {"CODEWELL_PUBLIC_URL": "http://a.test"},
    )
    for variables, complaint in (
        ({"CODEWELL_OIDC_ISSUER": "https://id.test"}, "CODEWELL_OIDC_CLIENT_SECRET together"),
        (client, "need CODEWELL_PUBLIC_URL"),
        (client | public, "CODEWELL_SECRET_KEY is not set"),
        (client | public | {"CODEWELL_SECRET_KEY": "short"}, "at least 32 characters"),
    ):
        async with local_session(environment, **variables) as session:
            with pytest.raises(Misconfigured, match=complaint):
                web_server(session.core)
