"""Code that is cyclic, broken or huge gets a bounded answer."""

import random
from pathlib import Path

import pytest

from codewell.graph import incoming
from tests.graph.marked import check, edges, find, graph_of

SAMPLES = sorted((Path(__file__).parents[1] / "fixtures" / "languages").glob("sample.*"))


def test_cycles_of_imports_bases_and_types():
    check({
        "a.py": "from b import *\nfrom b import ghost\nclass A(B):\n    def f(self):\n        self.g()  # -> B.g\n        ghost()  # -> nothing\n",
        "b.py": "from a import *\nfrom a import ghost\nclass B(A):\n    def g(self): return self.g()\nB().g().f()  # -> B, B.g\n",
        "a.ts": 'export * from "./b";\ntype Deep<T> = Deep<T[]>;\ndeclare const d: Deep<1>;\nd.x();  // -> nothing\n',
        "b.ts": 'export * from "./a";\nimport { ghost } from "./a";\nghost();  // -> nothing\n',
        "A.java": "class A extends B { void f() { g(); h(); } }  // -> B.g\nclass B extends A { void g() {} }\n",
        "src/lib.rs": "mod a { pub use super::b::*; }\nmod b { pub use super::a::*; }\nfn f() { a::ghost(); }  // -> nothing\n",
        "a.go": "package a\ntype A struct{ *B }\ntype B struct{ *A }\nfunc f(a A) { a.ghost() }  // -> nothing\n",
    })  # fmt: skip


def test_a_type_that_branches_into_itself_is_expanded_once():
    graph = check({"a.ts": """
        class Box<A, B> { open() {} }
        type Deep<T> = Box<Deep<T[]>, Deep<Set<T>>> | Box<Deep<Promise<T>>, Deep<Box<T, T>>>;
        type Maybe<T> = T | null;
        function go(deep: Deep<1>, twice: Maybe<Maybe<Box<1, 1>>>) {
            deep.open();  // -> Box.open
            twice.open();  // -> Box.open
        }
        """})  # fmt: skip
    assert graph.size < 100_000


def test_calls_around_a_syntax_error_are_kept():
    check({"a.py": "def good(): ...\ndef broken(:\n    pass\ndef user():\n    good()  # -> good\n"})


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.suffix)
def test_damaged_code_never_breaks_a_hop(sample):
    chance, whole = random.Random(sample.name), sample.read_text()
    for _ in range(8):
        cut = chance.randrange(len(whole))
        graph = graph_of({sample.name: whole[:cut] + chance.choice(["", "}", "(", "."]) + whole[cut + 7 :]})
        file = graph.files[sample.name]
        for symbol in [find(graph, sample.name), *file.symbols()]:
            for edge in graph.hop(symbol, "in").edges + graph.hop(symbol, "out").edges:
                assert 1 <= edge.line <= len(file.facts.line_lengths)


def test_code_that_nests_too_deeply_is_reported():
    graph = graph_of({"a.js": f"function f() {{}}\nf();\nconst x = {'[' * 3000}f(){']' * 3000};\n"})
    hop = graph.hop(find(graph, "a.js:f"), "in")
    assert [edge.line for edge in hop.edges] == [2]
    assert "nests too deeply" in hop.notes[0]


def test_a_symbol_with_50_000_users():
    files = {f"user{n}.py": "from hub import hub\n" + "hub()\n" * 1000 for n in range(50)}
    graph = graph_of(files | {"hub.py": "def hub(): ...\n"})
    hop = graph.hop(find(graph, "hub.py:hub"), "in")
    assert incoming.MAX_SITES - 50 <= len(hop.edges) <= incoming.MAX_SITES
    assert "only the nearest 20,000 uses" in hop.notes[0]


def test_guesses_are_ranked_and_capped():
    files = {f"far/user{n}.py": "def f(x):\n    x.save()\n" for n in range(80)}
    near = {
        "shop/cart.py": "class Cart:\n    def save(self): ...\n",
        "z.py": "def aware(x):  # a Cart\n    x.save()\n",
    }
    graph = graph_of(files | near)
    found = edges(graph, "shop/cart.py:Cart.save", "in")
    assert (found[0], len(found)) == ("?calls aware", incoming.MAX_GUESSES)
    assert "31 less likely uses" in graph.hop(find(graph, "shop/cart.py:Cart.save"), "in").notes[0]
