"""An optional grammar that is missing, and then installed."""

import os
import subprocess
import sys

import pytest

from codewell.languages.table import language_claiming
from tests.support.repos import Repository


@pytest.mark.one_database
def test_status_names_the_extra_and_installing_it_is_enough(tmp_path):
    repo = Repository(tmp_path / "shop", {"cart.jl": "total(cart) = 1\n"})
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['tree_sitter_julia'] = None\n")
    usual = {**os.environ, "CODEWELL_HOME": str(tmp_path / "home"), "CODEWELL_EMBEDDINGS": "none"}
    usual["CODEWELL_RESIDENT_SECONDS"] = "0"
    without = {**usual, "PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}

    def run(environment, *words):
        command = [sys.executable, "-m", "codewell", *words]
        return subprocess.run(
            command, cwd=repo.path, env=environment, capture_output=True, check=True, text=True
        ).stdout

    assert "total" not in run(without, "outline", "cart.jl")
    assert "`julia` extra" in run(without, "status")
    assert "total(cart)" in run(usual, "outline", "cart.jl")


def test_a_header_with_an_interface_is_objective_c():
    assert language_claiming("c", '#import "Base.h"\n@interface Cart : Base\n@end\n') == "objc"
    assert language_claiming("c", "/** @interface Cart */\nint total(void);\n") == "c"
