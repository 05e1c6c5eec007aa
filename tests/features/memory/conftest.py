import pytest

from tests.support.memory import team_at_work


@pytest.fixture
async def team(environment):
    async with team_at_work(environment) as team:
        yield team
