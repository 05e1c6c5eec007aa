import pytest

from codewell.errors import Misconfigured, NotFound, SourceError
from codewell.model.index import Repo
from codewell.settings import load_settings
from codewell.sources.hosts.table import Hosts
from codewell.sources.repository import Source
from tests.support.github_server import TOKEN, GitHubServer, app_pem


@pytest.fixture
def github():
    with GitHubServer() as server:
        for name in ("acme/shop", "labs/probe", "rival/plans"):
            server.add_project(name)
        server.install("acme"), server.install("labs")
        yield server


def hosts_of(github, **variables):
    return Hosts(load_settings(github.app_environment | variables))


def test_each_installation_has_its_token_which_is_renewed_before_it_ends(github):
    api = hosts_of(github)["github"].api()
    for name in ("acme/shop", "labs/probe") * 2:
        assert api.repository(name).name == name
    assert len(github.issued) == 2
    assert [one.name for page in api.repositories(api.owner("ACME")) for one in page] == ["acme/shop"]
    with pytest.raises(NotFound, match=r"not installed on rival; do that at http.*/installations/new"):
        api.owner("rival")

    github.issued.clear()  # revoked
    github.token_seconds = 300
    for issued in (1, 2):
        assert api.repository("acme/shop") and len(github.issued) == issued
    assert hosts_of(github, GITHUB_TOKEN=TOKEN)["github"].api().repository("rival/plans")


def test_git_signs_in_as_the_installation_and_recovers_when_it_is_installed_anew(github, tmp_path):
    settings = load_settings(github.app_environment | {"CODEWELL_HOME": str(tmp_path)})
    hosts = Hosts(settings)
    shop, plans = (
        Source(Repo("id", name, f"{github.url}/{name}.git", "", True, None, False, 0), settings, hosts)
        for name in ("acme/shop", "rival/plans")
    )
    assert shop.heads().default == "refs/heads/main"
    github.installations.clear()
    github.install("acme")
    for source, name in ((shop, "acme/shop"), (plans, "rival/plans")):
        with pytest.raises(SourceError, match=f"App is installed on {name}$"):
            source.heads()
    assert shop.heads().default == "refs/heads/main"


def test_the_key_is_taken_as_people_save_it_and_a_wrong_one_is_named_but_not_shown(github, tmp_path):
    file = tmp_path / "app.pem"
    file.write_bytes(app_pem().replace("\n", "\r\n").encode("utf-8-sig"))
    one_line = app_pem().replace("\n", "\\n")
    for key in (str(file), one_line, f'"{one_line}"', app_pem().replace("\n", "\r\n")):
        assert hosts_of(github, GITHUB_APP_PRIVATE_KEY=key)["github"].api().owner("acme")
    for key in ("s3cret" * 300, app_pem()[:200], ""):
        with pytest.raises(Misconfigured, match="GITHUB_APP_PRIVATE_KEY") as failure:
            hosts_of(github, GITHUB_APP_PRIVATE_KEY=key)["github"].api().owner("acme")
        assert "s3cret" not in str(failure.value) and "BEGIN" not in str(failure.value)
    with pytest.raises(SourceError, match="refused the GitHub App's key"):
        hosts_of(github, GITHUB_APP_ID="1")["github"].api().owner("acme")
