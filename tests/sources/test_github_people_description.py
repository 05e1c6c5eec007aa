"""As `test_github_description.py`, for what is asked with a person's token and the deliveries about people."""

from codewell.model.index import Repo
from codewell.service.auth import host_events
from codewell.settings import load_settings
from codewell.sources.hosts.table import Hosts
from codewell.sources.identity.github import GitHub
from tests.sources.test_github_description import Description, pytestmark
from tests.support.host_people import CLIENT_ID, CLIENT_SECRET, GitHubWithPeople

__all__ = ["pytestmark"]


async def test_routes_parameters_and_bodies():
    with GitHubWithPeople() as github:
        github.join("ada", "acme"), github.join("ada", "acme", "sales")
        names = [github.add_project(f"acme/{one}", teams={"sales"}).name for one in "abcd"]
        names.append(github.add_project("labs/e", "public").name)
        github.access_tokens["hers"] = github.accounts["ada"]
        provider = GitHub(Hosts(load_settings(github.environment))["github"], CLIENT_ID, CLIENT_SECRET)
        await provider.account({"access_token": "hers"})
        hosted = {Repo(name, name, name, "", True, None, False, 0): name for name in names}
        assert len(await provider.readable({"access_token": "hers"}, hosted)) == 5

    described, faults = Description("openapi"), []
    assert len(github.exchanges) == 5
    for request, template, status, body in github.exchanges:
        operation = described["paths"][template]["get"]
        parameters = {one["name"]: one for one in map(described.resolved, operation.get("parameters", []))}
        for name, value in request.query.items():
            faults += described.faults(int(value) if value.isdecimal() else value, parameters[name]["schema"])
        form = described.resolved(operation["responses"][str(status)])["content"]["application/json"]
        faults += described.faults(body, form["schema"], template)
    assert not faults


def test_deliveries():
    described = Description("openapi-webhooks")

    def schema_of(event, action):
        hook = described["webhooks"][f"{event}-{action}".replace("_", "-")]
        return hook["post"]["requestBody"]["content"]["application/json"]["schema"]

    for event, (taking, giving) in host_events._GITHUB.items():
        assert all(schema_of(event, action) for action in (*taking, *giving))
    with GitHubWithPeople() as github:
        shop = github.add_project("acme/shop")
        deliveries = [
            change("ada", "acme", team) for change in (github.join, github.leave) for team in ("a", None)
        ]
        deliveries += [github.share(shop, "ada", is_shared) for is_shared in (True, False)]
        deliveries += [github.share_with_team(shop, "a", is_shared) for is_shared in (True, False)]
    for event, payload in deliveries:
        assert not described.faults(payload, schema_of(event, payload["action"])), event
