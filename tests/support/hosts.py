"""Fixtures for a test that runs against each host's stand-in. Import `host`, `hurried` and `variables`."""

import pytest

from codewell.service.hosts import orgs, pull_requests
from codewell.service.sync import chores
from codewell.store import repos
from tests.support.github import until
from tests.support.github_server import GitHubServer
from tests.support.gitlab_server import GitLabServer

on_github = pytest.mark.parametrize("host", [GitHubServer], indirect=True, ids=["github"])
on_gitlab = pytest.mark.parametrize("host", [GitLabServer], indirect=True, ids=["gitlab"])


@pytest.fixture(params=[GitHubServer, GitLabServer], ids=["github", "gitlab"])
def host(request):
    with request.param() as server:
        yield server


@pytest.fixture
def variables(host):
    return host.environment


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    """A server looks for listings and reviews to do many times a second."""
    monkeypatch.setattr(orgs, "LOOK_EVERY_SECONDS", 0)
    monkeypatch.setattr(pull_requests, "LOOK_EVERY_SECONDS", 0)
    monkeypatch.setattr(chores, "LEAST_REST_SECONDS", 0.1)


async def registered(core):
    """By name."""
    return {repo.name: repo for repo in await core.database.read(repos.list_all) if repo.registered}


async def listed(http):
    """Waits until no listing is asked for, and returns the organisations."""

    async def check():
        orgs = (await http.get("/api/orgs")).json()["orgs"]
        return all(org["state"] != "listing" for org in orgs) and orgs

    return await until(check)
