"""The GitHub Action's reviewing step, in checkouts made as `actions/checkout` makes them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.repos import SHOP, Repository

pytestmark = pytest.mark.one_database

STEP = Path(__file__).parent.parent / ".github/action/review.py"


@pytest.mark.parametrize(
    ("ref", "options"), [("merge", ["--depth=1"]), ("head", ["--depth=1", "--filter=blob:none"])]
)
def test_a_pull_request_in_a_partial_checkout(environment, shop, tmp_path, ref, options):
    for setting in ("allowFilter", "allowAnySHA1InWant"):
        shop.git("config", f"uploadpack.{setting}", "true")
    shop.commit({"tests/test_other.py": "def test_other(): ...\n"})
    shop.git("checkout", "--quiet", "-b", "head")
    shop.commit({"shop/cart.py": SHOP["shop/cart.py"].replace("def total", "def sum_up")})
    head = shop.commit({"README.md": "# Shop\n"})
    shop.git("checkout", "--quiet", "main")
    base = shop.commit({"later.py": "def later(): ...\n", "later_use.py": "from later import later\n"})
    shop.git("checkout", "--quiet", "-b", "merge")
    shop.git("merge", "--quiet", "--no-edit", "head")

    checkout = Repository(tmp_path / "workspace")
    checkout.git("remote", "add", "origin", shop.url)
    checkout.git("fetch", "--quiet", *options, "origin", ref)
    checkout.git("checkout", "--quiet", "--detach", "FETCH_HEAD")
    (tmp_path / "codewell").mkdir()
    event, output, summary = (tmp_path / name for name in ("event.json", "output", "summary"))
    event.write_text(json.dumps({"pull_request": {"base": {"sha": base}, "head": {"sha": head}}}))
    variables = {
        "RUNNER_TEMP": tmp_path,
        "GITHUB_EVENT_PATH": event,
        "GITHUB_OUTPUT": output,
        "GITHUB_STEP_SUMMARY": summary,
        "GITHUB_SERVER_URL": "https://github.example",
        "GITHUB_REPOSITORY": "acme/shop",
        "INPUT_BASE": "",
        "INPUT_FAIL_ON": "error",
        "INPUT_TESTS": "pytest",
        "INPUT_TOKEN": "token",
    }
    done = subprocess.run(
        [sys.executable, "-P", STEP],
        cwd=checkout.path,
        env=environment | variables,
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stderr
    outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
    assert (outputs["errors"], outputs["warnings"], outputs["failed"]) == ("1", "0", "true")
    assert "::error file=shop/checkout.py,line=8,title=removed_but_used::Cart.total became" in done.stdout
    assert f"https://github.example/acme/shop/blob/{checkout.head}/shop/checkout.py#L8" in summary.read_text()
    assert "not looked at" not in summary.read_text() and "later" not in summary.read_text()
    assert Path(outputs["tests-file"]).read_text() == "tests/test_cart.py\n"
    assert len(json.loads(Path(outputs["sarif-file"]).read_text())["runs"][0]["results"]) == 2
