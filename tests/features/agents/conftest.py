from contextlib import AsyncExitStack

import pytest

from tests.support.memory import TOKENS, VARIABLES, Member
from tests.support.models import ModelServer
from tests.support.running import http_client, mcp_over_http
from tests.support.searching import index


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture
def environment(request, environment, model):
    """A test sets further variables by parametrizing this fixture indirectly."""
    return environment | VARIABLES | model.environment | getattr(request, "param", {})


class Person:
    def __init__(self, http):
        self.http = http

    async def post(self, path, status=200, **body):
        response = await self.http.post(path, json=body)
        assert response.status_code == status, response.text
        return response.json()

    async def get(self, path, **query):
        response = await self.http.get(path, params=query)
        assert response.status_code == 200, response.text
        return response.json()

    async def send(self, message, status=200, **body):
        return await self.post("/api/send", status, message=message, **body)

    async def history(self, **query):
        return [
            (one["role"], one["content"]) for one in (await self.get("/api/history", **query))["messages"]
        ]


@pytest.fixture
async def people(server, session, shop):
    await index(session, shop)
    async with AsyncExitStack() as stack:
        yield {
            name: Person(await stack.enter_async_context(http_client(server, t)))
            for name, t in TOKENS.items()
        }


@pytest.fixture
def owner(people):
    return people["owner"]


@pytest.fixture
def member(people):
    return people["member"]


@pytest.fixture
def guest(people):
    """May read no repository, so that `shop` is not team-wide."""
    return people["guest"]


@pytest.fixture
async def mcp(server):
    """The owner's MCP client."""
    async with mcp_over_http(server) as client:
        yield Member(client)
