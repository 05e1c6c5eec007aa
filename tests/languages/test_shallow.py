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
    "dart": ("void helper() {}", "void user() { helper(); }"),
    "m": ("void helper(void) {}", "void user(void) { helper(); }"),
    "groovy": ("def helper() {}", "def user() { helper() }"),
    "ps1": ("function helper {}", "function user { helper }"),
    "pl": ("sub helper {}", "sub user { helper() }"),
    "ml": ("let helper x = x", "let user y = helper y"),
    "jl": ("helper(x) = x", "user(y) = helper(y)"),
    "sol": ("function helper() {}", "function user() { helper(); }"),
    "sql": ("create function helper() returns int return 1;", "create view user as select helper();"),
    "graphql": ("fragment helper on A { a }", "query user { ...helper }"),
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


# In each, `?` marks a call that may mean something other than its namesake in the file.
NAMESAKES = {
    "an overload in an extension elsewhere": {
        "b.swift": "extension Cart { func add(_ n: Int) {} }",
        "a.swift": """
            class Cart {
              func add() {}
              func sum() {}
              func fill() { add(1); sum() }  // -> ?a.swift:Cart.add, Cart.sum
            }
        """,
    },
    "an overload in a base": {
        "b.sol": "contract Base { function pay(uint n) public {} }\ncontract Middle is Base {}",
        "a.sol": """
            contract Till is Middle {
              function pay() public {}
              function sum() public {}
              function run() public { pay(1); sum(); }  // -> ?Till.pay, Till.sum
            }
        """,
    },
    "a member of a library's base": {"a.swift": """
        func layout() {}
        class Panel: UIView {
          func show() { layout() }  // -> ?layout
        }
    """},
    "a method of a function in another file": {
        "b.jl": "total(n::Int) = n",
        "a.jl": "total(s::String) = s\nrun() = total(1)  # -> ?a.jl:total\n",
    },
    "imports, patterns and closures": {"a.scala": """
        object Shop {
          def save(): Unit = {}
          def plain() = save()  // -> Shop.save
          def named() = { import disk.store; store() }  // -> ?Shop.store
          def store(): Unit = {}
          def mapped() = jobs.map(save => save())  // -> ?Shop.save
          def matched() = job match { case Some(save) => save() }  // -> ?Shop.save
          def wild() = {
            import disk._
            save()  // -> ?Shop.save
          }
          class Inner {
            def run() = this.save()  // -> ?Shop.save
          }
        }
    """},
    "nested functions and tables": {"a.lua": """
        function save() end
        function outer()
          local function save() end
          save()  -- -> outer.save
          setup({ load = function() end })
          load()  -- -> ?outer.load
        end
        function each() for _, save in pairs(all) do save() end end  -- -> ?a.lua:save
    """},
    "modules, aliases and arities": {"a.ex": """
        defmodule Shop do
          def total(cart), do: cart
        end
        defmodule Cart do
          def size(cart), do: cart
        end
        defmodule Shop.Till do
          alias Other.Cart
          def get(key, options \\\\ []), do: key
          def one(cart), do: total(cart)  # -> ?Shop.total
          def two(cart), do: Cart.size(cart)  # -> ?Cart.size
          def three(map), do: get(map, {1, 2}, 3)  # -> ?Shop.Till.get
          def four(map), do: map |> get(a: 1, b: [2, 3]) |> Shop.total()  # -> Shop.Till.get, Shop.total
        end
    """},
    "an instance's own method name": {"a.hs": """
        instance Show Cart where
          show cart = show 1  -- -> ?Cart.show
    """},
    "what a definition itself hides": {"a.ml": """
        let compare a b = compare a b  -- -> ?compare
        let rec count n = count n  -- -> count
        let same a = compare a a  -- -> compare
        open Other
        let later a = compare a a  -- -> ?compare
    """},
    "a longer selector": {"a.m": """
        @implementation Cart
        - (void)add:(int)line {}
        - (void)fill {
          [self add:[other pick:1]];  // -> Cart.add
          [self add:1 count:2];  // -> ?Cart.add
        }
        @end
    """},
}  # fmt: skip


@pytest.mark.parametrize("case", NAMESAKES)
def test_what_may_be_a_namesake_is_only_possible(case):
    check(NAMESAKES[case])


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
