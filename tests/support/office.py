"""A server with a public address, and the people who sign in to it."""

import re
import secrets
from contextlib import AsyncExitStack, asynccontextmanager
from urllib.parse import parse_qsl, urlsplit

from sqlalchemy import update

from codewell.model.access import CLI_CLIENT
from codewell.store import changes, repos, tables
from tests.support.host_people import challenge_of
from tests.support.programs import free_port
from tests.support.running import http_client, local_session, serving

SECRET_KEY = "0123456789abcdef" * 2


class Office:
    def __init__(self, environment, session, url, stack):
        self.environment, self.session, self.core, self.url = environment, session, session.core, url
        self._stack = stack
        self.owner = None

    async def client(self, token=None, url=None):
        return await self._stack.enter_async_context(http_client(url or self.url, token))

    async def replica(self, **variables):
        """The address of a second server on the same database."""
        session = await self._stack.enter_async_context(local_session(self.environment, **variables))
        return await self._stack.enter_async_context(serving(session.core))

    async def follow(self, org):
        (await self.owner.post("/api/orgs", json={"org": org})).raise_for_status()

    async def allow(self, who, **more):
        return (await self.owner.put("/api/access", json={"who": who, **more})).raise_for_status().json()

    async def token(self, user, **more):
        made = await self.owner.post("/api/tokens", json={"user": user, **more})
        return await self.client(made.raise_for_status().json()["token"])

    async def log(self, who=None):
        """The oldest first."""
        events = (await self.owner.get("/api/access/log", params={"who": who or ""})).json()["events"]
        return [(event["action"], event["detail"]) for event in reversed(events)]

    async def sign_in(self, host, login, status=200):
        """A client that keeps cookies as a browser does, and in `page` what it was last shown."""
        browser = await self.client()
        at_host = await browser.get("/auth/start", params={"provider": host.key}, follow_redirects=True)
        browser.page = await browser.get(at_host.url.copy_add_param("login", login), follow_redirects=True)
        assert browser.page.status_code == status, browser.page.text
        return browser

    async def log_in(self, browser):
        """A client with the token that `codewell login` would get."""
        asked = Authorization(CLI_CLIENT, "http://127.0.0.1:49152/callback")
        answer = await asked.answered_by(browser)
        given = await browser.post("/token", data=asked.redeeming(answer["code"]))
        return await self.client(given.raise_for_status().json()["access_token"])

    async def wait(self, seconds):
        """As if that long had passed, for all that a person's access depends on."""

        def put_back(connection):
            for table, names in (
                (tables.people, ("checked_at", "failed_at", "noticed_at", "doubted_at")),
                (tables.repos, ("created_at",)),
            ):
                connection.execute(update(table).values({name: table.c[name] - seconds for name in names}))
            changes.note(connection, *(repo.id for repo in repos.list_all(connection)))

        await self.core.database.write(put_back)


@asynccontextmanager
async def open_office(environment):
    port = free_port()
    environment = environment | {
        "CODEWELL_PUBLIC_URL": f"http://127.0.0.1:{port}",
        "CODEWELL_SECRET_KEY": SECRET_KEY,
    }
    async with (
        local_session(environment) as session,
        serving(session.core, port) as url,
        AsyncExitStack() as stack,
    ):
        office = Office(environment, session, url, stack)
        office.owner = await office.client(environment["USER_TOKEN_OWNER"])
        yield office


class Authorization:
    """A program's request to be signed in."""

    def __init__(self, client_id, back, **more):
        self.verifier = secrets.token_urlsafe(40)
        self.shared = {"client_id": client_id, "redirect_uri": back}
        self.query = self.shared | {"response_type": "code", "state": "s t", **more}
        self.query |= {"code_challenge": challenge_of(self.verifier), "code_challenge_method": "S256"}

    async def answered_by(self, browser, answer="allow"):
        """What the browser would take back to the program."""
        page = await browser.get((await browser.get("/authorize", params=self.query)).headers["Location"])
        given = await browser.post("/consent", data=hidden_fields(page, "/consent") | {"answer": answer})
        back = re.search(r'url=([^"]+)"', given.text)[1].replace("&amp;", "&")
        assert back.startswith(self.shared["redirect_uri"])
        return dict(parse_qsl(urlsplit(back).query))

    def redeeming(self, code):
        return self.shared | {
            "grant_type": "authorization_code",
            "code": code,
            "code_verifier": self.verifier,
        }


def hidden_fields(page, action):
    form = re.search(rf'<form[^>]* action="{action}".*?</form>', page.text, re.DOTALL)[0]
    return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form))


async def reads(client):
    """The names of the repositories that it reads, or else the status of its refusal."""
    answer = await client.get("/api/code/repos")
    return {repo["name"] for repo in answer.json()["repos"]} if answer.is_success else answer.status_code
