"""Within a file a call is resolved; across files it is possible."""

import pytest

from tests.graph.marked import check, edges, graph_of

# How each language defines `helper`, and a `user` that calls it.
PROGRAMS = {
    "swift": ("func helper() {}", "func user() { helper() }"),
    "scala": ("def helper(): Int = 1", "def user(): Int = helper()"),
    "ex": ("defmodule A do\n  def helper(x), do: x\nend", "defmodule B do\n  def user, do: A.helper(1)\nend"),
    "hs": ("helper x = x", "user y = helper y"),
    "lua": ("function helper() end", "function user() helper() end"),
    "sh": ("helper() { :; }", "user() { helper; }"),
    "zig": ("pub fn helper() void {}", "fn user() void { helper(); }"),
}


@pytest.mark.parametrize("extension", PROGRAMS)
def test_confidence_depends_on_the_file(extension):
    helper, user = PROGRAMS[extension]
    graph = graph_of({f"a.{extension}": f"{helper}\n{user}\n", f"b.{extension}": f"{user}\n"})
    [target] = graph.files[f"a.{extension}"].named["helper"]
    found = [
        (edge.kind, edge.file.path[0], edge.source.definition.name, bool(edge.doubt))
        for edge in graph.hop(target, "in").edges
    ]
    assert found == [("calls", "a", "user", False), ("calls", "b", "user", True)]


def test_parameters_and_locals_hide_definitions():
    check({"a.lua": """
        function done() end
        function first(done) done() end  -- -> nothing
        function second() local done = make(); done() end  -- -> nothing
        function third() done() end  -- -> done
    """})  # fmt: skip


def test_members_and_bases():
    graph = check({"a.scala": """
        class Base
        class Cart extends Base {
          def save(): Unit = {}
          def close(other: Any): Unit = {
            this.save()  // -> Cart.save
            other.save()  // -> ?Cart.save
          }
        }
    """})  # fmt: skip
    assert edges(graph, "a.scala:Base", "in") == ["inherits Cart"]


@pytest.mark.parametrize(
    ("path", "code", "expected"),
    [
        ("a.rb", "class Job\n  def initialize; end\nend\ndef user\n  Job.new\nend\n", ["calls user"]),
        ("a.py", "class Job:\n    def initialize(self): ...\ndef user():\n    Job()\n", []),
        ("a.js", "class Job { initialize() {} }\nfunction user() { new Job(); }\n", []),
    ],
)
def test_a_constructor_has_that_name_only_in_its_own_language(path, code, expected):
    assert edges(graph_of({path: code}), f"{path}:Job.initialize", "in") == expected


def test_a_file_named_init_stands_for_its_folder_only_in_lua():
    graph = graph_of({
        "boot/init.zig": "",
        "main.zig": 'const boot = @import("boot/init.zig");\n',
        "shop/init.lua": "",
        "main.lua": 'require("shop")\n',
    })  # fmt: skip
    assert edges(graph, "boot/init.zig", "in") == ["?imports main.zig"]
    assert edges(graph, "shop/init.lua", "in") == ["?imports main.lua"]


def test_only_javascript_gives_every_function_an_apply_method():
    check({
        "a.py": "class Task:\n    def apply(self): ...\n@task\ndef job(): ...\njob.apply()  # -> ?Task.apply\n",
        "a.js": "class Cart { add() {} }\nfunction make() { return new Cart(); }\nmake.apply().add();  // -> Cart.add\n",
    })  # fmt: skip
