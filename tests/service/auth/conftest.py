import pytest

from tests.support.host_people import HOSTS
from tests.support.office import open_office


@pytest.fixture
def host(request):
    """GitHub, unless a test parametrizes this fixture indirectly. Ada and Bob are members of acme."""
    with HOSTS[getattr(request, "param", "github")]() as host:
        for login in ("ada", "bob"):
            host.join(login, "acme")
        host.add_account("eve")
        yield host


@pytest.fixture
async def office(environment, host):
    async with open_office(environment | host.sign_in_environment) as office:
        yield office
