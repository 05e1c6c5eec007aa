"""Git URLs as people give them, and remotes as they answer."""

import os
import shutil
from http.server import BaseHTTPRequestHandler

import pytest

from codewell.errors import InvalidInput, NotFound, SourceError
from codewell.model.index import Repo
from codewell.settings import load_settings
from codewell.sources.hosts.table import Hosts
from codewell.sources.locations import is_url, normal_source, same_source
from codewell.sources.repository import Source, default_name
from tests.support.loopback import LoopbackServer
from tests.support.repos import SHOP, Repository, write_files
from tests.support.searching import index, paths

pytestmark = pytest.mark.one_database

API = "https://api.github.com"


def source_at(location, environment):
    settings = load_settings(environment)
    return Source(Repo("id", "name", location, "machine", True, None, False, 0), settings, Hosts(settings))


def test_every_spelling_of_a_remote_is_one_source_and_no_other_is():
    groups = [
        [
            "https://github.com/acme/shop",
            "https://GitHub.com:443/Acme/Shop.git/",
            "https://www.github.com/acme/shop",
            "git@github.com:acme/shop.git",
            "ssh://git@ssh.github.com:443/acme/shop",
        ],
        [
            "https://acme@dev.azure.com/acme/Big%20Shop/_git/till",
            "git@ssh.dev.azure.com:v3/acme/Big%20Shop/till",
            "https://acme.visualstudio.com/DefaultCollection/Big%20Shop/_git/till",
            "acme@vs-ssh.visualstudio.com:v3/acme/Big%20Shop/till",
        ],
        ["https://dev.azure.com/acme/_git/till", "git@ssh.dev.azure.com:v3/acme/till/till"],
        ["https://git.test/acme/shop", "ssh://git@git.test:2222/acme/shop.git"],
        *[[one] for one in ("https://github.com/acme/shop2", "https://gitlab.com/acme/shop")],
        *[[one] for one in ("ann@box:shop", "bob@box:shop", "https://box:1/a", "https://box:2/a")],
        *[[one] for one in ("file:///srv/shop", "file:///srv/Shop", "/srv/shop", "/srv/shop.git")],
    ]
    for group in groups:
        for one in group:
            assert [other for each in groups for other in each if same_source(one, other)] == group


def test_urls_are_taken_as_hosts_give_them_and_pages_are_refused(tmp_path, monkeypatch):
    for url, name in {
        "work:acme/shop.git": "shop",
        "https://acme@dev.azure.com/acme/shop/_git/Big%20Till": "Big Till",
        "https://gitlab.test/acme/tools/tree/walker.git": "walker",
        "https://github.com/acme/tree": "acme/tree",
    }.items():
        assert (normal_source(url), default_name(url, Hosts(load_settings({})))) == (url, name)
    for page, repository in {
        "https://github.com/acme/shop/tree/main": "https://github.com/acme/shop",
        "https://github.com/acme/shop?tab=readme-ov-file#readme": "https://github.com/acme/shop",
        "https://code.acme.test/acme/shop/blob/main/tree/a.py": "https://code.acme.test/acme/shop",
        "https://gitlab.test/acme/web/shop/-/tree/main": "https://gitlab.test/acme/web/shop",
        "https://bitbucket.org/acme/shop/src/main/": "https://bitbucket.org/acme/shop",
        "https://dev.azure.com/acme/a/_git/b?version=GBmain": "https://dev.azure.com/acme/a/_git/b",
    }.items():
        with pytest.raises(InvalidInput, match=f"web page.*`{repository}`"):
            normal_source(page)
    for secret in ("https://s3cret@github.com/a/b", "https://acme:s3cret@dev.azure.com/acme/a/_git/b"):
        with pytest.raises(InvalidInput, match="holds credentials"):
            normal_source(secret)
    assert not any(map(is_url, ("ext::sh -c id", "C:\\code", "https:/a/b", "me:pw@box/a", "./a:b", "box:-x")))
    (tmp_path / "notes:old").mkdir()
    monkeypatch.chdir(tmp_path)
    assert normal_source("notes:old") == str(tmp_path / "notes:old")


@pytest.mark.parametrize(
    ("source", "api_url", "site"),
    [
        ("git@github.com:a/b.git", "https://code.acme.test/api/v3", "https://github.com"),
        (
            "https://github.company.test/a/b",
            "https://github.company.test/api/v3",
            "https://github.company.test",
        ),
        ("ssh://git@code.test:122/a/b.git", "https://code.test:8443/api/v3", "https://code.test:8443"),
        ("acme@acme.ghe.com:a/b.git", "https://api.acme.ghe.com", "https://acme.ghe.com"),
        ("https://github.acme.test/a/b", API, "https://github.acme.test"),
        ("https://git.test/a/b", API, None),
        ("/srv/github.com/a/b", API, None),
    ],
)
def test_links_go_to_the_github_that_has_the_repository(source, api_url, site):
    hosts = Hosts(load_settings({"GITHUB_API_URL": api_url}))
    assert hosts.browse_url(source, "c0ffee") == (site and f"{site}/a/b/blob/c0ffee/")


class _Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        status, body = {
            "page": (200, b"<!doctype html>\n<p>Sign in</p>\n"),
            "line": (200, b"<html>Down for maintenance</html>"),
            "refused": (401, b""),
            "hidden": (404, b""),
        }[self.path.split("/")[1]]
        self.send_response(status)
        self.send_header("Content-Type", "text/html")
        self.send_header("WWW-Authenticate", 'Basic realm="GitHub"')
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def test_a_remote_that_will_not_answer_is_a_failure_with_its_cause(environment, monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    with LoopbackServer(_Pages) as host:
        github, token = {"GITHUB_API_URL": host.url}, {"GITHUB_TOKEN": "expired"}
        for owner, variables, cause in [
            ("page", {}, "answered with a web page"),
            ("line", {}, "answered with a web page"),
            ("refused", github | token, "^GitHub refused GITHUB_TOKEN; renew it$"),
            ("refused", github, "asks for a sign-in.*set GITHUB_TOKEN"),
            ("refused", token, "asks for a sign-in.*credential helper"),
            ("hidden", github | token, "not found.*GITHUB_TOKEN may read"),
        ]:
            with pytest.raises(SourceError, match=cause):
                source_at(f"{host.url}/{owner}/shop.git", environment | variables).heads()
    assert source_at(Repository(tmp_path / "empty", bare=True).url, environment).heads().commits == {}


def test_a_poll_learns_the_default_branch_without_being_sent_pull_requests(
    environment, shop, tmp_path, monkeypatch
):
    for ref in ("refs/pull/1/head", "refs/heads/next", "refs/heads/größer"):
        shop.git("update-ref", ref, "HEAD")
    shop.git("tag", "--annotate", "--message", "One", "v1")
    sent, ssh = tmp_path / "sent", tmp_path / "ssh"
    ssh.write_text(f'#!/bin/sh\nfor command; do :; done\nsh -c "$command" | tee -a {sent}\n')
    ssh.chmod(0o755)
    monkeypatch.setenv("GIT_SSH_COMMAND", str(ssh))
    source = source_at(f"work:{shop}", environment)
    names = ("refs/heads/main", "refs/heads/next", "refs/heads/größer", "refs/tags/v1")
    for default in names[:2]:
        shop.git("symbolic-ref", "HEAD", default)
        heads = source.heads()
        assert (heads.default, heads.commits) == (default, dict.fromkeys(names, shop.head))
    assert b"refs/tags/v1" in sent.read_bytes()
    assert b"refs/pull" not in sent.read_bytes() and b"PACK" not in sent.read_bytes()

    for version, head, default in [
        (2, "refs/heads/größer", "refs/heads/größer"),
        (2, "refs/heads/never-pushed", "refs/heads/main"),
        (0, "refs/heads/next", "refs/heads/next"),
    ]:
        (tmp_path / "config").write_text(f"[protocol]\nversion = {version}\n")
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
        shop.git("symbolic-ref", "HEAD", head)
        assert source.heads().default == default


async def test_sha256_and_bare_repositories_are_read_under_a_strict_git(session, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("GIT_DEFAULT_HASH", "sha256")
        work, bare = Repository(tmp_path / "work", SHOP), Repository(tmp_path / "bare.git", bare=True)
    work.git("push", "--quiet", bare.url, "main", "main:next")
    (tmp_path / "config").write_text("[safe]\nbareRepository = explicit\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    for name, location in (("remote", bare.url), ("folder", bare)):
        indexed = await index(session, location, name)
        assert indexed.snapshot.commit_id == work.head and len(work.head) == 64
        assert (await paths(session, name, "verify_password"))[0] == "shop/passwords.py"


def test_an_unknown_ref_points_to_the_remotes_branch_of_that_name(environment, shop):
    shop.git("update-ref", "refs/remotes/origin/fix/tax", "HEAD")
    source = source_at(str(shop), environment)
    with pytest.raises(NotFound, match=r"^unknown ref fix/tax; try origin/fix/tax$") as refusal:
        source.target("fix/tax")
    assert refusal.value.details == {"refs": ["origin/fix/tax"]}
    with pytest.raises(NotFound, match=r"^unknown ref tax$"):
        source.target("tax")


def test_a_plain_folder_is_read_whatever_became_of_the_cached_repository(environment, tmp_path):
    write_files(tmp_path / "plain", {"a.py": "a = 1\n"})
    source, empty = source_at(str(tmp_path / "plain"), environment), tmp_path / "home/cache/empty.git"
    for damage in (
        lambda: None,
        lambda: (empty / "HEAD").write_text("re"),
        lambda: (empty / "config").write_text("[cor"),
        lambda: shutil.rmtree(empty.parent),
    ):
        damage()
        assert [entry.path for entry in source.target(None).tree.listing().entries] == ["a.py"]
