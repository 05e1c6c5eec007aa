from tests.graph.marked import check, edges, graph_of

CART = """
    class Item:
        def price(self): ...

    class Cart:
        first: Item

        def __init__(self):
            self.last = Item()

        def total(self): ...

        def items(self) -> list[Item]: ...

        @property
        def best(self) -> "Item | None": ...

        @classmethod
        def empty(cls):
            return cls()  # -> Cart

    def load(): return Cart()
"""


def test_imports_aliases_and_reexports():
    check({
        "src/shop/__init__.py": "from .cart import Cart as Basket, load\nfrom .extra import *\nfrom . import cart\n",
        "src/shop/cart.py": CART,
        "src/shop/extra.py": "__all__ = ['gift']\ndef gift(): ...\ndef hidden(): ...\n",
        "src/shop/deep/tools.py": """
            from ..cart import load as fetch
            from .. import extra
            fetch()  # -> cart.py:load
            extra.hidden()  # -> hidden
        """,
        "tests/test_shop.py": """
            import shop.cart
            import shop.cart as module
            import json
            from shop import Basket, gift, hidden
            shop.cart.load()  # -> cart.py:load
            module.load()  # -> cart.py:load
            Basket().total()  # -> Cart, Cart.total
            gift()  # -> gift
            hidden()  # -> ?hidden
            json.load(file)  # -> nothing
        """,
    })  # fmt: skip


def test_scope_and_shadowing():
    check({"a.py": """
        def run(): ...
        def by_parameter(run):
            run()  # -> nothing
        def by_variable():
            run = make()
            run()  # -> nothing
        def by_comprehension(jobs):
            [run() for run in jobs]  # -> nothing
            run()  # -> a.py:run
        def by_nesting():
            def inner():
                run()  # -> by_nesting.run
            def run(): ...
        class Job:
            def run(self): ...
            def start(self):
                run()  # -> a.py:run
    """})  # fmt: skip


def test_a_list_method_is_not_a_function_of_the_same_name():
    graph = check({
        "a.py": "def append(x): ...\n",
        "b.py": "from a import *\nitems = []\nitems.append(1)  # -> nothing\ndef f(rows):\n    rows.append(1)  # -> nothing\n",
    })  # fmt: skip
    assert edges(graph, "a.py:append", "in") == []


def test_receivers():
    check({"cart.py": CART, "use.py": """
        from typing import Optional, TypeVar, cast
        from cart import Cart, Item, load
        T = TypeVar("T")
        def same(value: T) -> T: ...
        def use(cart: Optional[Cart], prices: dict[str, Item], thing):
            cart.total()  # -> Cart.total
            cart.first.price()  # -> Item.price
            cart.last.price()  # -> Item.price
            cart.best.price()  # -> Item.price
            load().total()  # -> load, Cart.total
            Cart.empty().total()  # -> Cart.empty, Cart.total
            same(cart).total()  # -> same, Cart.total
            cast(Cart, thing).total()  # -> Cart.total
            for item in cart.items():
                item.price()  # -> Item.price
            for name, item in prices.items():
                item.price()  # -> Item.price
            if isinstance(thing, Cart):
                thing.total()  # -> Cart.total
            thing.total()  # -> ?Cart.total
    """})  # fmt: skip


def test_reassignment_follows_the_flow_and_never_guesses():
    check({"a.py": """
        class A:
            def go(self): ...
        class B:
            def go(self): ...
        def f(flag):
            x = A()
            x.go()  # -> A.go
            x = B()
            x.go()  # -> B.go
            if flag:
                x = A()
                x.go()  # -> A.go
            x.go()  # -> ?A.go, ?B.go
    """})  # fmt: skip


def test_inheritance_super_and_dispatch():
    graph = check({"a.py": """
        class Base:
            def __init__(self): ...
            def save(self): ...
            def close(self):
                self.save()  # -> Base.save
        class Left(Base): ...
        class Right(Base):
            def save(self):
                super().save()  # -> Base.save
        class Both(Left, Right):
            def flush(self):
                self.save()  # -> Right.save
                self.close()  # -> Base.close
        def make():
            return Left()
    """})  # fmt: skip
    assert edges(graph, "a.py:Right.save", "in") == ["calls Both.flush", "?calls Base.close"]
    assert "inherits Right.save" in edges(graph, "a.py:Base.save", "in")
    assert edges(graph, "a.py:Base", "in") == ["inherits Left", "inherits Right"]
    assert edges(graph, "a.py:Base.__init__", "in") == ["calls make"]


def test_a_function_passed_by_reference():
    graph = graph_of({
        "auth.py": "def get_user(): ...\n",
        "app.py": "from auth import get_user\ndef view(user=Depends(get_user)): ...\n",
    })  # fmt: skip
    assert edges(graph, "auth.py:get_user", "in") == ["references view", "imports app.py"]


def test_pytest_fixtures():
    graph = check({
        "cart.py": CART,
        "tests/conftest.py": "import pytest\nfrom cart import Cart\n@pytest.fixture\ndef cart():\n    yield Cart()\n",
        "tests/test_cart.py": "def test_total(cart):\n    cart.total()  # -> Cart.total\n",
    })  # fmt: skip
    assert edges(graph, "tests/conftest.py:cart", "in") == ["references test_total"]


def test_an_empty_answer_lists_names_in_strings_and_says_it_may_be_incomplete():
    graph = graph_of({
        "jobs.py": "def nightly(): ...\n",
        "run.py": "import jobs\n# nightly is slow\ndef start():\n    getattr(jobs, 'nightly')()\n",
        "pyproject.toml": "[project.scripts]\nrun = 'jobs:nightly'\n",
    })  # fmt: skip
    assert sorted(edges(graph, "jobs.py:nightly", "in")) == [
        "?references pyproject.toml",
        "?references start",
    ]
    assert "may still be reached" in graph.hop(graph.files["jobs.py"].symbols()[0], "in").notes[0]


def test_a_files_importers():
    graph = graph_of(
        {
            "p/__init__.py": "",
            "p/a.py": "x = 1\n",
            "p/b.py": "from . import a\n",
            "c.py": "from p.a import x\n",
            "d.py": "a = 1\n",
        }
    )
    assert edges(graph, "p/a.py", "in") == ["imports c.py", "imports p/b.py"]
