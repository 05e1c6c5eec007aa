import base64
import time
from dataclasses import replace

import pytest

from codewell.app import offered_tools
from codewell.errors import InvalidInput, NotFound, RateLimited, SourceError
from codewell.model.answers import timestamp
from codewell.model.server import Sync
from codewell.service.callers import Caller, Role
from codewell.service.repos import catalogue as repos
from codewell.service.sync.identity import follow_rename
from tests.support.github_server import TOKEN, GitHubServer
from tests.support.running import local_session

pytestmark = pytest.mark.one_database

TEXT = "café = 1\nnaïve = 2\nthird = 3\n"


@pytest.fixture
def github():
    with GitHubServer() as server:
        server.repos["open/source"] = {
            "main": {
                "a b/#1?.py": TEXT.encode(),
                "windows.py": TEXT.replace("\n", "\r\n").encode("utf-16"),
                "empty.py": b"",
                "large.txt": b"".join(b"line %d\n" % n for n in range(1, 200_001)),
                "logo.png": b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
                "link": {"type": "symlink", "target": "../outside"},
                "vendor": {"type": "submodule", "submodule_git_url": "https://example.com/v.git"},
            },
            "feature/a&b": {"new.py": b"new = 1\n"},
        }
        for name in ("acme/granted", "acme/secret", "acme/unregistered"):
            server.repos[name] = {"main": {"plan.py": b"plan = 1\n"}}
            server.private.add(name)
        yield server


@pytest.fixture
def variables(github):
    return github.environment


async def read(session, path, repo="open/source", **options):
    return await offered_tools("code").call(
        session, "read_github_file", {"path": path, "repo": repo, **options}
    )


async def test_files_folders_links_and_binaries(session):
    for path in ("a b/#1?.py", "windows.py"):
        assert "2\tnaïve = 2\n3\tthird = 3" in (await read(session, path, start_line=2)).text
    assert (await read(session, "new.py", ref="feature/a&b")).data.content == "new = 1"
    assert (await read(session, "large.txt", start_line=200_000)).data.content == "line 200000"
    whole = await read(session, "large.txt")
    assert len(whole.text) < 24_000 and f"start_line={whole.data.end_line + 1}" in whole.text
    assert (await read(session, "")).data.content.split("\n")[:2] == ["a b/", "empty.py"]
    assert "file, 0 bytes" in (await read(session, "empty.py")).text
    assert "binary, 264 bytes" in (await read(session, "logo.png")).text
    assert "symlink\n../outside" in (await read(session, "link")).text
    assert "submodule\nhttps://example.com/v.git" in (await read(session, "vendor")).text
    with pytest.raises(NotFound, match=r"no none\.py in open/source"):
        await read(session, "none.py")
    with pytest.raises(InvalidInput, match="1 to 3"):
        await read(session, "windows.py", start_line=9)


async def test_an_unchanged_file_is_not_sent_again_and_a_changed_one_is(session, github):
    contents = [(await read(session, "plan.py", "acme/granted")).data.content for _ in range(2)]
    github.repos["acme/granted"]["main"]["plan.py"] = b"plan = 2\n"
    contents.append((await read(session, "plan.py", "acme/granted")).data.content)
    assert contents == ["plan = 1", "plan = 1", "plan = 2"]
    assert [status for path, _, status in github.seen if path.endswith("plan.py")] == [200, 304, 200]


async def test_the_token_serves_only_repositories_that_the_caller_may_read(session, github):
    granted = await repos.register(session, f"{github.url}/acme/granted.git")
    await repos.register(session, f"{github.url}/acme/secret.git")
    namesake = await repos.register(session, "https://elsewhere.test/acme/unregistered", "acme/unregistered")
    await read(session, "plan.py", "acme/secret")  # the owner's read is now cached
    member = replace(session, caller=Caller("dev", Role.COLLABORATOR, frozenset([granted.id, namesake.id])))
    for repo in ("acme/granted", None):
        assert (await read(member, "plan.py", repo)).data.content == "plan = 1"
    github.seen.clear()
    assert (await read(member, "empty.py")).data.repo == "open/source"
    refusals = set()
    for repo in ("acme/secret", "acme/unregistered", "acme/absent"):
        with pytest.raises(NotFound) as refusal:
            await read(member, "plan.py", repo)
        refusals.add(str(refusal.value).replace(repo, "it"))
    for path, repo in (
        ("../../secret/contents/plan.py", "acme/granted"),
        ("plan.py", "acme/granted/../secret"),
    ):
        with pytest.raises((InvalidInput, NotFound)):
            await read(member, path, repo)
    assert len(refusals) == 1 and {authorization for _, authorization, _ in github.seen} == {None}


async def test_a_rate_limit_names_its_end_and_is_respected(environment, github):
    reset = int(time.time()) + 600
    for status, headers, wait in [
        (403, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": reset}, 600),
        (429, {"retry-after": 30}, 30),
        (403, {}, 60),
    ]:
        github.refusal, github.seen = (status, headers), []
        async with local_session(environment) as session:
            for _ in range(2):
                with pytest.raises(
                    RateLimited, match=timestamp(reset) if wait == 600 else "until"
                ) as refusal:
                    await read(session, "empty.py")
        assert wait - 20 < refusal.value.details["retry_after"] <= wait and len(github.seen) == 1


async def test_a_refused_token_is_named_but_not_shown(environment):
    async with local_session(environment, GITHUB_TOKEN="ghp_expired") as session:
        with pytest.raises(SourceError, match=r"^GitHub refused GITHUB_TOKEN; renew it$"):
            await read(session, "empty.py")


async def test_the_token_goes_to_the_github_host_and_no_other(session, github):
    with GitHubServer() as other:
        for host in (github, other):
            repo = await repos.register(session, f"{host.url}/acme/shop.git", f"on-{host.server_port}")
            with pytest.raises(SourceError) as failure:  # the stand-in speaks no git
                session.core.source(repo).fetch()
            assert TOKEN not in str(failure.value)
        assert github.seen[0][1] == f"Basic {base64.b64encode(f'x-access-token:{TOKEN}'.encode()).decode()}"
        github.moved["/repos/open"] = f"{other.url}/repos/open"
        with pytest.raises(NotFound):
            await read(session, "empty.py")
        assert [authorization for _, authorization, _ in other.seen] == [None, None]


async def test_a_source_moves_only_to_the_name_that_github_confirms(session, github):
    repo = await repos.register(session, f"{github.url}/acme/old.git")
    github.moved["/repos/acme/old"], github.ids["acme/granted"] = "/repos/acme/granted", 5
    hinted = Sync(repo.id, 0, host="github", host_id=5, host_name="acme/secret")
    with pytest.raises(SourceError, match="another repository"):
        await follow_rename(
            session.core, repo, Sync(repo.id, 0, host="github", host_id=6, host_name="acme/new")
        )
    await follow_rename(session.core, repo, hinted)
    assert (await repos.existing(session, "acme/old")).source == f"{github.url}/acme/granted.git"
