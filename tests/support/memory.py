"""A team at a server with every tool on, each member with a real MCP client."""

import base64
from contextlib import AsyncExitStack, asynccontextmanager
from typing import ClassVar

from codewell.features.memory.settings import MEMORY_GROUPS
from codewell.service.repos.registration import reindex
from tests.support.running import COLLABORATOR_TOKEN, OWNER_TOKEN, local_session, mcp_over_http, serving

TOKENS = {
    "owner": OWNER_TOKEN,
    "member": COLLABORATOR_TOKEN,
    "ren": "agent-token-0123456789",
    "guest": "guest-token-0123456789",
}
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
GROUPS = sorted(MEMORY_GROUPS - {"agents"})
VARIABLES = {
    "CODEWELL_TOOLSETS": "all",
    "CODEWELL_USER_RATE_LIMIT": "off",
    "CODEWELL_TIMEZONE": "UTC",
    "USER_TOKEN_REN": TOKENS["ren"],
    "USER_ROLE_REN": "agent",
    "USER_TOKEN_GUEST": TOKENS["guest"],
    "USER_REPOS_GUEST": "elsewhere",
}


async def made(http, route, **body):
    """The id of a new topic or page of the jottings."""
    response = await http.post(f"/jottings/{route}", json=body)
    assert response.status_code == 201, response.text
    return response.json()["id"]


class Answer(dict):
    """A tool's structured content, with its text."""

    text = ""

    def each(self, field, within="results"):
        return [one[field] for one in self[within]]


class Member:
    """`await member.get_lesson(lesson_id=…)` must succeed; `await member.fails.get_lesson(…)` must not."""

    answered: ClassVar[set[str]] = set()  # for `every_tool`

    def __init__(self, client, *, failing=False):
        self.client, self._failing = client, failing

    @property
    def fails(self):
        return Member(self.client, failing=True)

    def __getattr__(self, tool):
        async def call(**arguments):
            result = await self.client.call_tool(tool, arguments)
            answer = Answer(result.structured_content)
            answer.text = result.content[0].text
            assert result.is_error == self._failing, answer.text
            if self._failing:
                return answer.text
            self.answered.add(tool)
            return answer

        return call


class Team:
    """`guest` may read no repository, and `ren` has the agent role."""

    def __init__(self, session, url, members):
        self.session, self.url, self.tokens = session, url, TOKENS
        self.owner, self.member, self.ren, self.guest = members

    async def index(self, source, name=None):
        return await reindex(self.session, str(source), name, None, full=False)


@asynccontextmanager
async def team_at_work(environment, **variables):
    async with (
        local_session(environment, **VARIABLES | variables) as session,
        serving(session.core) as url,
        AsyncExitStack() as clients,
    ):
        members = [Member(await clients.enter_async_context(mcp_over_http(url, t))) for t in TOKENS.values()]
        yield Team(session, url, members)
