"""Which server a command uses. Signing in through a browser is in `tests/web/test_rollout.py`."""

import subprocess
import sys

import pytest

from codewell.cli.setup.changes import SetupRequest, needs_token
from codewell.errors import Misconfigured
from codewell.settings import LOGIN_FILE, load_settings
from codewell.settings.login import Logins, save_logins, server_and_token

A, B = "https://a.test", "https://b.test"


def test_the_environment_wins_and_a_stored_token_goes_only_to_its_server(tmp_path):
    file = tmp_path / LOGIN_FILE
    assert server_and_token(file, None, None) == (None, None)
    save_logins(file, Logins(A, {A: "for a", B: "for b"}))
    for given, used in {
        (None, None): (A, "for a"),
        (None, "mine"): (A, "mine"),
        (f"{B}/mcp/", None): (f"{B}/mcp/", "for b"),
        (B, "mine"): (B, "mine"),
        ("http://a.test", None): ("http://a.test", None),
        ("none", None): (None, None),
    }.items():
        assert server_and_token(file, *given) == used

    settings = load_settings({"CODEWELL_HOME": str(tmp_path)})
    asked = [
        SetupRequest("claude", A),
        SetupRequest("claude", "https://c.test"),
        SetupRequest("claude", A, True),
    ]
    assert [needs_token(settings, one) for one in asked] == [False, True, True]
    file.write_text("{")
    with pytest.raises(Misconfigured, match="is damaged"):
        server_and_token(file, None, None)


@pytest.mark.one_database
def test_someone_who_works_alone_loads_nothing_of_signing_in(environment, shop):
    """A search, and then all that the stdio server loads."""
    program = f"""
import sys
from codewell.app import offered_tools
from codewell.cli import main
sys.argv = ["codewell", "search", "checkout", "--repo", {str(shop.path)!r}]
try:
    main()
except SystemExit:
    import codewell.cli.stdio
    offered_tools("code")
    print(*sys.modules)
"""
    loaded = subprocess.run(
        [sys.executable, "-c", program], env=environment, capture_output=True, text=True
    ).stdout.split()
    assert "codewell.cli.stdio" in loaded
    signing_in = ("authlib", "codewell.sources.identity", "codewell.service.auth.", "codewell.settings.login")
    signing_in += ("codewell.settings.sign_in", "codewell.store.people", "codewell.store.audit")
    assert [name for name in loaded if name.startswith(signing_in)] in (
        [],
        ["codewell.service.auth.stored_apps"],
    )
