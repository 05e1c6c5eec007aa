import os
import pty
import re
import stat
from pathlib import Path

import pytest

from tests.support.repos import Repository

pytestmark = pytest.mark.one_database


@pytest.mark.one_database("sqlite", "postgresql")
def test_a_repository_from_first_search_to_removal(cli, shop):
    found = cli.run("search", "-", cwd=shop.path / "tests", stdin="charge the card\n")
    assert found.stdout.startswith("shop/checkout.py:4-8 checkout\n4\tdef checkout(")
    assert found.stderr == f"shop at main {shop.head[:10]}\n"
    assert cli.ok("read", "shop/cart.py:3-3", "--repo", "shop") == "TAX_RATE = 0.2\n"
    assert "(0 read anew)" in cli.ok("reindex", shop, "--name", "acme/shop")
    assert "acme/shop" in cli.ok("remove", "acme/shop")
    assert cli.json("status")["repos"] == []
    assert stat.S_IMODE(Path(cli.environment["CODEWELL_HOME"]).stat().st_mode) == 0o700


def test_outline_related_and_doctor(cli, shop):
    assert "def total(self)" in cli.ok("outline", "shop/cart.py", cwd=shop.path)
    assert "shop/cart.py:" in cli.ok("related", "checkout", cwd=shop.path)
    sick = cli.run("doctor", CODEWELL_EMBEDDINGS="openai")
    assert sick.returncode == 1 and "ok   parsers: 34 grammars" in sick.stdout
    assert "FAIL embedder: OPENAI_API_KEY is not set" in sick.stdout


def test_bad_input_is_one_line_on_stderr(cli, shop, tmp_path):
    empty = Repository(tmp_path / "empty")
    for arguments, variables, cause in [
        (["search", " ", "--repo", shop], {}, "the query is empty"),
        (["search", "x", "--repo", "nowhere"], {}, "unknown repository nowhere"),
        (["search", "x", "--repo", empty], {}, "empty is empty"),
        (["reindex", (tmp_path / "absent.git").as_uri()], {}, "does not appear to be a git repository"),
        (["status"], {"CODEWELL_CACHE_MB": "lots"}, "CODEWELL_CACHE_MB is not valid"),
    ]:
        result = cli.run(*arguments, **variables)
        assert result.returncode and not result.stdout, arguments
        assert cause in result.stderr and result.stderr.count("\n") == 1, result.stderr


def test_a_terminal_gets_colour_and_links_but_no_escape_from_the_code(cli, shop):
    shop.write(
        {
            "evil\x1b[2J.py": "def set_flag():  # --dry-run \x1b]0;owned\x07 [bold]\n    return 1\n"
            + "    # more\n" * 60
        }
    )
    cli.environment |= {"TERM": "xterm-256color", "COLUMNS": "200"}
    cli.environment.pop("NO_COLOR", None)
    reader, writer = pty.openpty()
    with (
        cli.start("search", "--dry-run", "--repo", shop, stdout=writer, stderr=writer),
        os.fdopen(reader, "rb") as screen,
    ):
        os.close(writer)
        output = b""
        with pytest.raises(OSError, match="Input/output"):  # how a closed terminal reads
            while True:
                output += screen.read1()
    shown = output.decode()
    assert re.search(r"\x1b\]8;[^;]*;file://\S+evil%1B%5B2J\.py#1", shown) and re.search(
        r"\x1b\[\d+mdef", shown
    )
    assert "\x1b]0;" not in shown and "\x1b[2J" not in shown and "[bold]" in shown


@pytest.mark.one_database
def test_code_is_printed_whole_in_an_ascii_locale(cli, tmp_path):
    (tmp_path / "menu").mkdir()
    (tmp_path / "menu" / "menu.py").write_text('PLACE = "café 中文"\n')
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "café 中文" in cli.ok("read", "menu.py", cwd=tmp_path / "menu", **locale)
