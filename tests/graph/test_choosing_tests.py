"""Ranking a change's tests, and selecting them for a runner."""

import subprocess
import sys
from textwrap import dedent

import pytest

from codewell.graph.changes import Version, changes_between
from codewell.graph.impact import trace
from codewell.service.graph.comparison import Comparison
from codewell.service.graph.tests import rank, select
from tests.graph.test_routes import graph_of


def compared(before, edits, **others):
    """An edit is a file's new text, None to delete it, or a pair of what to replace and with what."""
    before = {path: dedent(text) for path, text in before.items()}
    after = before | {
        p: before[p].replace(*new) if isinstance(new, tuple) else new for p, new in edits.items()
    }
    after = {path: text for path, text in after.items() if text is not None}
    old, new = graph_of(before), graph_of(after)

    def version(graph, texts, path):
        return Version(graph.files[path], texts[path]) if path in texts else None

    changes = [
        one
        for path in edits
        for one in changes_between(version(old, before, path), version(new, after, path))
    ]
    assert changes or not edits
    return Comparison([], None, old, new, list, **others), changes


def ranking(before, edits):
    return rank(*compared(before, edits), [])[0]


def selection(before, edits, runner="pytest", **others):
    return select(*compared(before, edits, **others), runner)


SHAPES = {
    "shapes.py": """
        class Shape:
            def area(self): return 0
            def describe(self): return str(self.area())

        class Square(Shape):
            def area(self): return 4

        class Circle(Shape):
            def area(self): return 3
            def label(self): return self.describe()
        """,
    "tests/test_them.py": """
        from shapes import Circle, Shape, Square
        def test_a(): Circle().area()
        def test_b(): Circle().describe()
        def test_c(): Circle().label()
        def test_d(): Square().describe()
        def test_e(one: Shape): one.describe()
        """,
}


def reaching(tests):
    return {test.symbol.definition.name for test in tests if test.reach}


def test_a_path_through_a_sibling_cannot_run():
    assert reaching(ranking(SHAPES, {"shapes.py": ("return 4", "return 5")})) == {"test_d", "test_e"}


def test_an_override_does_not_run_what_it_replaces():
    assert reaching(ranking(SHAPES, {"shapes.py": ("return 0", "return 1")})) == {"test_e"}


SHOP = {
    "shop/__init__.py": "",
    "shop/tax.py": "def rate():\n    return 2\n",
    "shop/mail.py": "def send():\n    return 1\n\ndef unused():\n    return 3\n",
    "shop/web.py": """
        from flask import Flask
        from shop.tax import rate
        app = Flask(__name__)

        @app.get("/prices/<name>")
        def price(name):
            return rate()
        """,
    "tests/conftest.py": """
        import pytest

        @pytest.fixture
        def percent():
            from shop.tax import rate
            return rate()
        """,
    "tests/test_fixture.py": "def test_given(percent):\n    assert percent\n",
    "tests/test_cases.py": """
        import pytest
        from shop import tax
        CASES = [tax.rate]

        @pytest.mark.parametrize("function", CASES)
        def test_each(function):
            assert function()
        """,
    "tests/test_http.py": 'def test_get(client):\n    assert client.get("/prices/tea")\n',
    "tests/test_mail.py": "from shop.mail import send\n\ndef test_send():\n    assert send()\n",
    "tests/test_other.py": "def test_nothing():\n    assert 1\n",
    "README.md": "# Shop\n",
    "settings.toml": "a = 1\n",
}
TAX = {"shop/tax.py": ("2", "3")}
HOOK = "from shop.mail import send\ndef before():\n    send()\n"
MAIL = {"shop/mail.py": ("1", "2")}


def test_routes_fixtures_and_cases_lead_to_tests():
    reasons = {test.symbol.definition.name: test.reasons for test in ranking(SHOP, TAX)}
    assert reasons == {
        "test_given": ["reaches the change in 2 steps"],
        "test_each": ["reaches the change in 2 steps"],
        "test_get": ["reaches the change in 2 steps, through GET /prices/<name>"],
    }
    assert selection(SHOP, TAX).arguments == [
        "tests/test_cases.py",
        "tests/test_fixture.py",
        "tests/test_http.py",
    ]


def test_an_edited_test_comes_first():
    tests = ranking(SHOP, TAX | {"tests/test_other.py": ("1", "2")})
    assert (tests[0].symbol.definition.name, tests[0].reasons) == ("test_nothing", ["is itself changed"])


def test_a_component_is_followed_like_a_function():
    files = {
        "A.vue": "<template><p>one</p></template>",
        "B.vue": '<script setup>\nimport A from "./A.vue"\n</script>\n<template><A/></template>',
        "b.test.js": 'import B from "./B.vue";\nit("shows", () => mount(B));',
    }
    comparison, changes = compared(files, edit := {"A.vue": ("one", "two")})
    users = trace(comparison.new, changes, 2, comparison.new.files.table.is_test_path).users
    assert [(user.symbol.definition.name, user.distance) for user in users] == [("B.vue", 1), ("shows", 2)]
    assert reaching(ranking(files, edit)) == {"shows"}


def test_a_handler_with_no_name_leads_to_its_own_requests():
    files = {
        "tax.js": "export function rate() { return 2 }",
        "app.js": """
            import express from "express";
            import { rate } from "./tax.js";
            const app = express();
            app.get("/prices", (req, res) => res.json(rate()));
            app.get("/health", (req, res) => res.end());
            """,
        "a.test.js": 'it("one", () => request().get("/prices"));\nit("two", () => request().get("/health"));',
    }
    assert reaching(ranking(files, {"tax.js": ("2", "3")})) == {"one"}
    assert reaching(ranking(files, {"app.js": ("res.end()", "res.send()")})) == {"two"}


@pytest.mark.parametrize(
    ("edits", "others", "why"),
    [
        ({"settings.toml": "a = 2\n"}, {}, "settings.toml has changed"),
        ({"requirements.txt": "flask\n"}, {}, "requirements.txt has changed"),
        ({"tests/conftest.py": ("return rate()", "return 1")}, {}, "it sets up the tests"),
        ({"tests/data/sample.md": "a"}, {}, "sample.md has changed"),
        ({"native.c": "int f() { return 1; }"}, {}, "between languages"),
        ({"shop/mail.py": ("3", "4"), **TAX}, {}, "no test is seen to reach unused"),
        (MAIL, {"other_files": {"uv.lock": "changed"}}, "uv.lock has changed"),
        (MAIL, {"gaps": ["only 1,000 files were compared"]}, "only 1,000 files"),
    ],
)
def test_what_cannot_be_followed_selects_everything(edits, others, why):
    chosen = selection(SHOP, edits, **others)
    assert (chosen.whole_suite, chosen.arguments, len(chosen.files)) == (True, [], 5)
    assert why in chosen.reason


def test_a_limit_selects_everything(monkeypatch):
    monkeypatch.setattr("codewell.graph.selection.MAX_FOLLOWED", 2)
    assert selection(SHOP, TAX).reason == "the whole suite, because more than 2 symbols depend on the change"


def test_what_runs_without_being_named():
    automatic = SHOP | {
        "tests/conftest.py": SHOP["tests/conftest.py"].replace("fixture", "fixture(autouse=True)")
    }
    assert selection(automatic, TAX).whole_suite
    by_process = SHOP | {"tests/test_other.py": "import subprocess\ndef test_it(): subprocess.run(['shop'])"}
    assert selection(by_process, MAIL).files == ["tests/test_mail.py", "tests/test_other.py"]
    by_setting = SHOP | {"shop/settings.py": 'HOOKS = ["shop.hooks.before"]', "shop/hooks.py": HOOK}
    assert "before, which no code names" in selection(by_setting, MAIL).reason
    script = {"shop/hooks.py": HOOK, "pyproject.toml": '[project.scripts]\nrun = "shop.hooks:before"'}
    assert "affects pyproject.toml" in selection(SHOP | script, MAIL).reason
    assert not selection(SHOP | script | {"pyproject.toml": 'order = "before"'}, MAIL).whole_suite
    on_import = SHOP | {"shop/mail.py": "from shop.tax import rate\nprint(rate())\ndef send(): ...\n"}
    assert "tests/test_mail.py" in selection(on_import, TAX).files
    assert selection(SHOP, {"shop/mail.py": ("def send", "def post")}).files == ["tests/test_mail.py"]
    assert selection(SHOP, {"tests/test_other.py": None, **MAIL}).files == ["tests/test_mail.py"]


def test_pytest_takes_the_arguments(tmp_path):
    files = {
        "mail.py": "def send():\n    return 1\n",
        "pytest.ini": "[pytest]\ntestpaths = tests\n",
        "tests/a b/test_mail.py": "from mail import send\ndef test_send():\n    assert send()\n",
        "examples/test_left_out.py": "from mail import send\ndef test_it():\n    assert not send()\n",
        "README.md": "a",
    }
    files |= {"tests/unit/test_other.py": "def test_other():\n    assert 1\n"}
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)

    def run(edits):
        arguments = "\n".join(selection(files, edits).arguments).split()  # as `$(…)` does
        command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    assert "2 passed" in run({"mail.py": ("1", "2")})
    assert "passed" not in run({"README.md": "b"})


def test_the_other_runners():
    go = {
        "go.mod": "module shop",
        "tax/tax.go": "package tax\nfunc Rate() int { return 2 }\nfunc Other() {}",
        "tax/tax_test.go": "package tax\nfunc TestRate(t *T) { testIt() }\nfunc testIt() { Rate() }",
        "tax/other_test.go": "package tax\nfunc TestOther(t *T) { Other() }",
    }
    assert selection(go, {"tax/tax.go": ("2", "3")}, "go").arguments == ["-run=^(TestRate)$", "./tax"]
    assert selection(go, {"go.mod": "module store"}, "go").arguments == ["./..."]
    scripts = {
        "tax.ts": "export function rate() { return 2 }",
        "[id]/tax.test.ts": 'import { rate } from "../tax";\nit("is two", () => rate());',
        "other.test.ts": 'it("is", () => 1);',
    }
    assert selection(scripts, {"tax.ts": ("2", "3")}, "jest").arguments == [".id./tax.test.ts$"]
    assert selection(scripts, {"tax.ts": ("2", "3")}, "vitest").arguments == ["tax.test.ts"]
    assert selection(scripts, {"tax.ts": ("2", "3")}, "paths").arguments == ["[id]/tax.test.ts"]
    java = {
        "settings.gradle": "include 'core'",
        "core/src/main/java/Tax.java": "class Tax {\nstatic int rate() { return 2; }\n}",
        "core/src/test/java/TaxTest.java": "class TaxTest {\n@Test void two() { Tax.rate(); }\n}",
        "core/src/test/java/OtherTest.java": "class OtherTest {\n@Test void one() {}\n}",
    }
    edit = {"core/src/main/java/Tax.java": ("2", "3")}
    assert selection(java, edit, "maven").arguments[0] == "-Dtest=TaxTest*"
    assert selection(java, edit, "gradle").arguments == [":core:test", "--tests=TaxTest*"]
    rust = {
        "a/Cargo.toml": '[package]\nname = "tax"',
        "a/src/lib.rs": "pub fn rate() -> u8 { 2 }\n#[test]\nfn two() { rate(); }",
        "b/Cargo.toml": '[package]\nname = "other"',
        "b/src/lib.rs": "pub fn other() {}",
    }
    assert selection(rust, {"a/src/lib.rs": ("2", "3")}, "cargo").arguments == ["--package=tax"]
