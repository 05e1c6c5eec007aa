import random
from pathlib import Path

import pytest

from codewell.graph.review.review import breaks, review
from codewell.languages.table import LANGUAGES, language_of_path
from tests.graph.reviewed import check, sides_between, sides_of

SAMPLES = [
    path
    for path in sorted((Path(__file__).parent.parent / "fixtures/languages").glob("sample.*"))
    if LANGUAGES[language_of_path(path.name) or "text"].review
]


def test_a_removed_function_and_a_renamed_method():
    assert check({
        "shop/cart.py": """
            [[def fee(): return 1|>]]
            class Cart:
                def [[total|>sum_up]](self): return 2
                [[def count(self): return 0|>]]
                def show(self):
                    self.count()  !error
                    self.[[total|>sum_up]]()
                    return fee()  !error
            """,
        "shop/pay.py": """
            from shop.cart import Cart, fee  !error
            from shop import cart
            def pay(order: Cart, other):
                other.fee()
                cart.fee()  !error
                return order.total()  !error
            """,
        "shop/new.py": """[[|>
            from shop.cart import Cart
            Cart().total()  !error
            ]]""",
    }) == ["removed_but_used Cart.count", "removed_but_used Cart.total", "removed_but_used fee"]  # fmt: skip


def test_the_message_says_what_became_of_it():
    findings = breaks(sides_of({
        "a.py": "[[def moved(): return 1|>]]\ndef [[old|>new]](): return 2\n",
        "b.py": "[[|>def moved(): return 1]]",
        "c.py": "from a import moved, old\n",
    }))  # fmt: skip
    assert [finding.message for finding in findings] == [
        "moved moved to b.py, and is still used from its old place",
        "old became new, and is still used by its old name",
    ]


def test_what_still_works_is_no_finding():
    assert not check({
        "shop/cart.py": """
            [[def moved(): return 1|>from shop.fees import moved]]
            [[def vendored(): return 1|>from library import vendored]]
            [[def aliased(): return 1|>aliased = moved]]
            [[def sorted(items): return items|>]]
            def [[renamed|>named_anew]](): return sorted([])
            class Base:
                [[pass|>def pulled_up(self): ...]]
            class Cart(Base):
                [[def pulled_up(self): ...|>pass]]
                [[def __str__(self): ...|>]]
            """,
        "shop/fees.py": "[[|>def moved(): return 1]]",
        "shop/util.py": "[[def helper(): ...|>]]",
        "shop/util/__init__.py": "[[|>def helper(): ...]]",
        "shop/pay.py": """
            from shop.cart import Cart, moved, vendored, aliased, [[renamed|>named_anew]]
            from shop.util import helper
            moved(), vendored(), aliased(), [[renamed|>named_anew]](), helper()
            Cart().pulled_up(), Cart().__str__()
            """,
    })  # fmt: skip


def test_one_cause_is_told_once():
    assert check({
        "shop/cart.py": "[[class Cart:\n    def total(self): ...\n    def empty(): ...\n|>]]",
        "shop/tax.py": "[[RATE = 1|>]]",
        "shop/__init__.py": "x = 1",
        "pay.py": """
            import shop.tax  !error
            from shop.cart import Cart  !error
            def pay(cart: Cart):  !error
                return cart.total()
            """,
    }) == ["removed_but_used Cart", "removed_but_used shop/tax.py"]  # fmt: skip


def test_an_export_that_goes_while_its_symbol_stays():
    check({
        "shop/__init__.py": "from shop.cart import [[total, |>]]fee\n[[from shop.tax import *|>]]",
        "shop/cart.py": "def total(): ...\ndef fee(): ...",
        "shop/tax.py": "def rate(): ...",
        "a.py": "from shop import fee\nfrom shop import total  !error\nfrom shop import rate  !error",
        "b.py": "from shop.cart import total",
        "c.py": "[[import shop.tax as tax|>]]\ntax.rate()  !error\ndef own(tax): tax.rate()",
        "lib.ts": "[[export |>]]function f() {}\nexport function g() { f() }",
        "use.ts": "import { f } from './lib'  !error",
    })  # fmt: skip


def test_doubt_makes_a_warning_in_python():
    check({
        "shop.py": """
            from library import Model
            class Order(Model):
                [[def save(self): ...|>pass]]
            class Proxy:
                [[def size(self): ...|>]]
                def __getattr__(self, name): ...
            class Mixin:
                [[def hook(self): ...|>]]
                def run(self): self.hook()  !warning
            class Job(Mixin):
                def hook(self): ...
            class Box:
                [[label = ""|>]]
                [[def weigh_all(self): ...|>pass]]
            [[def old(): ...|>]]
            """,
        "lazy.py": "[[def tool(): ...|>def __getattr__(name): ...]]",
        "six.py": "[[text = str|>]]",
        "requirements.txt": "flask\n[[|>six==1.16]]",
        "use.py": """
            from shop import Order, Proxy, Box
            from lazy import tool  !warning
            import six  !warning
            try:
                from shop import old  !warning
            except ImportError:
                pass
            Order().save()  !warning
            Proxy().size()  !warning
            Box().label = "x"  !warning
            def weigh(thing): thing.weigh_all()  !warning
            """,
    })  # fmt: skip


def test_a_file_that_does_not_parse_proves_nothing():
    check({
        "a.py": "def one(): ...\n[[|>x = (1, [\n]]def two(a):  !warning\n    return a\n",
        "b.py": "from a import two  !warning",
    })  # fmt: skip


def test_typescript():
    check({
        "src/cart.ts": """
            [[export function fee() {}|>]]
            [[export function moved() {}|>export { moved } from './fees']]
            [[function fetch() {}|>]]
            export class Cart { [[total() {}|>]] load() { fetch() } }
            export interface Options { [[size: number|>]] }
            export interface Loose { [[size: number;|>]] [key: string]: number }
            """,
        "src/fees.ts": "[[|>export function moved() {}]]",
        "src/gone.ts": "[[export default function () {}|>]]",
        "src/data.ts": "[[export default 1|>]]",
        "src/data.json": "[[|>1]]",
        "src/pay.ts": """
            import { Cart, Options, Loose, moved } from './cart'
            import { fee as charge } from './cart'  !error
            import gone from './gone'  !error
            import data from './data'  !warning
            export function pay(cart: Cart, options: Options, loose: Loose) {
              cart.total()  !error
              // @ts-expect-error
              cart.total()  !warning
              options.size  !error
              loose.size  !warning
              charge(moved())  !error
            }
            """,
        "lib.js": "[[function a() {}|>]]\nfunction b() {}\nmodule.exports = { [[a, |>]]b }",
        "use.js": "const lib = require('./lib')\nlib.a()  !error\nlib.b()",
    })  # fmt: skip


def test_go():
    check({
        "go.mod": "module example.com/shop",
        "cart/cart.go": """
            package cart
            type Cart struct { [[Size int|>]] }
            [[func (c Cart) Total() int { return 1 }|>]]
            [[func Fee() {}|>]]
            [[func Moved() {}|>]]
            [[func min(a, b int) int { return a }|>]]
            """,
        "cart/other.go": "package cart\n[[|>func Moved() {}]]\nvar x = min(1, 2)\nvar y = Fee  !error",
        "tax/tax.go": "[[package tax\nfunc Rate() {}|>]]",
        "main.go": """
            package main
            import "example.com/shop/cart"
            import "example.com/shop/tax"
            func main() {
                c := cart.Cart{Size: 1}  !error
                c.Total()  !error
                cart.Moved()
                tax.Rate()  !error
            }
            """,
    })  # fmt: skip


def test_java():
    check({
        "shop/Cart.java": """
            package shop;
            public class Cart implements java.io.Serializable {
                [[public int total() { return 1; }|>]]
                [[public String toString() { return ""; }|>]]
                [[void hook() {}|>]]
                int show() { return total(); }  !error
            }
            """,
        "shop/Big.java": "package shop;\nclass Big extends Cart {\n@Override void hook() {}  !warning\n}",
        "shop/Bean.java": "package shop;\n[[|>@Getter ]]class Bean { int size; [[int getSize() { return 1; }|>]] }",
        "shop/Job.java": """
            package shop;
            class Job extends org.library.Task {
                void [[begin|>open]]() { log(); }
                [[void end() { stop(); }|>]]
                [[private void wake() {}|>]]
                [[void setTme(int a) {}|>void setTime(long a) {}]]
                void run() {
                    wake();  !error
                    setTme(1);  !error
                    begin();  !error
                    end();  !warning
                }
            }
            """,
        "shop/Tax.java": "[[package shop;\npublic class Tax {}|>]]",
        "till/Pay.java": """
            package till;
            import shop.*;
            import shop.Tax;  !error
            class Pay {
                void pay(Cart cart, Bean bean) {
                    cart.total();  !error
                    cart.toString();
                    bean.getSize();  !warning
                }
            }
            """,
    })  # fmt: skip


def test_a_file_that_changes_its_package_or_drops_a_wildcard():
    files = {
        "a/Tax.java": "package shop.[[tax|>dues]];\npublic class Tax { Rate rate; }  !error",
        "a/Rate.java": "package shop.tax;\npublic class Rate {}",
        "a/Pay.java": "import shop.tax.Tax;  !error\nclass Pay {}",
        "a/Bare.java": "[[import shop.tax.*;|>]]\nclass Bare { Rate rate; }  !error",
        "a/Tidy.java": "import shop.tax.[[*|>Rate]];\nclass Tidy { Rate rate; }",
        "a/Along.java": "import shop.[[tax|>dues]].Tax;\nclass Along { Tax tax; }",
        "Cart.kt": "package [[till|>desk]]\nclass Cart",
        "use.kt": "import till.Cart  !error",
        "Bill.php": "<?php\nnamespace [[Shop|>Till]];\nclass Bill {}",
        "use.php": "<?php\nnew \\Shop\\Bill();  !error",
        "Fee.cs": "namespace Shop.[[Fees|>Dues]];\npublic class Fee {\nAction<int> due;\nvoid Pay() { due(1); } }",
        "Tip.cs": "namespace Shop.Fees;\npublic class Tip {}",
        "Use.cs": "using Shop.Fees;\nclass Use { Fee fee; }  !error",
        "Bare.cs": "[[using Shop.Fees;|>]]\nclass Bare { Tip tip; }  !error",
    }
    check(files)
    messages = [finding.message for finding in breaks(sides_of(files))]
    assert "Cart moved to desk, and is still used from its old place" in messages


def test_a_file_that_moves_away_from_the_names_of_its_package():
    check({
        "a/Tax.java": "[[package a;\npublic class Tax { Rate rate; }|>]]",
        "b/Tax.java": "[[|>package b;\npublic class Tax { Rate rate; }  !error]]",
        "a/Tidy.java": "[[package a;\nclass Tidy { Rate rate; Tax tax; }|>]]",
        "b/Tidy.java": "[[|>package b;\nimport a.Rate;\nclass Tidy { Rate rate; Tax tax; }]]",
        "a/Other.java": "[[package a;\nclass Other { Rate rate; }|>]]",
        "b/Other.java": "[[|>package b;\nimport org.library.Rate;\nclass Other { Rate rate; }]]",
        "a/Rate.java": "package a;\npublic class Rate {}",
        "go.mod": "module example.com/shop",
        "one/util/sum.go": "[[package util\nfunc Sum() { round() }|>]]",
        "two/util/sum.go": "[[|>package util\nfunc Sum() { round() }  !error]]",
        "one/util/round.go": "package util\nfunc round() {}",
        "Fees/Bill.cs": "[[using System;\nnamespace Fees;\nclass Bill { Fee fee; }|>]]",
        "Till/Bill.cs": "[[|>using System;\nnamespace Till;\nclass Bill { Fee fee; }  !error]]",
        "Fees/Fee.cs": "namespace Fees;\nclass Fee {}",
    })  # fmt: skip


@pytest.mark.parametrize(
    ("usings", "settings", "mark"),
    [
        ("", "", "  !error"),
        ("global using System;", "", "  !error"),
        ("global using Library.Fees;", "", "  !warning"),
        ("", '<Using Include="Shop.Fees" />', ""),
    ],
)
def test_a_global_using_that_goes(usings, settings, mark):
    check({
        "App.csproj": f"<Project>[[|>{settings}]]</Project>",
        "Usings.cs": f"[[global using Shop.Fees;\nglobal using System;|>{usings}]]",
        "Fee.cs": "namespace Shop.Fees;\npublic class Fee {}",
        "Use.cs": f"namespace App;\nclass Use {{ Fee fee; }}{mark}",
        "Own.cs": "using Shop.Fees;\nclass Own { Fee fee; }",
        "Near.cs": "namespace Shop.Fees.Near;\nclass Near { Fee fee; }",
    })  # fmt: skip


def test_a_rust_module_that_is_no_longer_declared():
    check({
        "Cargo.toml": '[package]\nname = "shop"',
        "src/lib.rs": """
            [[pub mod tax;|>]]
            [[mod fees;|>use till::fees;]]
            [[mod log;|>]]
            mod pay;
            mod till;
            fn total() { tax::rate(); }  !error
            """,
        "src/tax.rs": "pub fn rate() {}",
        "src/log.rs": "fn unused() { crate::log::unused(); crate::tax::rate() }",
        "src/fees.rs": "[[pub fn fee() {}|>]]",
        "src/till.rs": "[[|>pub mod fees;]]\npub fn open() {}",
        "src/till/fees.rs": "[[|>pub fn fee() {}]]",
        "src/pay.rs": """
            use crate::tax::rate;  !error
            fn pay() { crate::fees::fee(); }
            """,
    })  # fmt: skip


def test_a_go_package_that_takes_another_name():
    check({
        "go.mod": "module example.com/shop",
        "tax/tax.go": "package [[tax|>dues]]\nfunc Rate() {}",
        "a.go": 'package shop\nimport "example.com/shop/tax"\nfunc a() { tax.Rate() }  !error',
        "b.go": 'package shop\nimport tax "example.com/shop/tax"\nfunc b() { tax.Rate() }',
        "c.go": 'package shop\nimport "example.com/shop/tax"\nfunc c([[|>tax int]]) { [[tax|>dues]].Rate()[[|>; _ = tax]] }',
    })  # fmt: skip


def test_a_default_export_or_a_base_that_goes_while_its_symbol_stays():
    check({
        "fee.ts": "export [[default |>]]function fee() {}",
        "tip.ts": "[[export default function tip() {}|>function tip() {}\nmodule.exports = tip]]",
        "Tag.vue": "<template><p/></template>\n<script[[>export default function tag() {}|> setup>]]</script>",
        "pay.ts": "import fee from './fee'  !error\nimport tip from './tip'\nimport Tag from './Tag.vue'",
        "Base.java": "class Base { void save() {} void load() {} static void make() {} }",
        "Cart.java": "class Cart [[extends Base|>]] { [[|>void load() {}]] }",
        "Bag.java": "class Bag extends [[Base|>org.library.Base]] {}",
        "Box.java": "class Box extends [[Base|>Middle]] {}",
        "Middle.java": "class Middle extends Base {}",
        "Pay.java": """
            class Pay {
                void pay(Cart cart, Box box, Base base) {
                    cart.save();  !error
                    Bag.make();  !warning
                    cart.load(); box.save(); base.save();
                }
            }
            """,
    })  # fmt: skip


def test_a_namespace_that_is_gone_and_still_imported():
    check({
        "Billing/Invoice.cs": "[[namespace Shop.Billing;\nclass Invoice {}|>]]",
        "Tax/Rate.cs": "namespace Shop { namespace [[Tax|>Dues]] { class Rate {} } }",
        "Stock/Item.cs": "[[namespace Shop.Stock;\nclass Item {}|>]]",
        "Stock/Bins/Bin.cs": "namespace Shop.Stock.Bins;\nclass Bin {}",
        "Extras/Log.cs": "[[namespace Serilog;\nclass Extras {}|>]]",
        "Extras/Linq.cs": "[[namespace System.Linq;\nclass Extras {}|>]]",
        "Use.cs": """
            global using Shop.Tax;  !error
            using Shop.Billing;  !error
            using Shop.Stock;
            using Serilog;  !warning
            using System.Linq;
            """,
        "Near.cs": "namespace Acme.Shop.Tax { using Shop.Tax; }",
        "shop/tax/Tax.java": "[[package shop.tax;\nclass Tax {}|>]]",
        "shop/Pay.java": "package shop;\nimport shop.tax.*;  !error\nclass Pay {}",
    })  # fmt: skip


def test_a_handler_that_a_route_names_in_a_string():
    check({
        "app/UserController.php": """<?php
            class UserController extends Base {
                [[function show() {} function edit() {} function index() {} function store() {}|>]]
            }
            """,
        "app/Base.php": "<?php\nclass Base { [[|>function index() {}]] }",
        "app/TagController.php": "[[<?php\nclass TagController { function index() {} }|>]]",
        "routes/web.php": """<?php
            Route::get('/users/{id}', 'UserController@show');  !warning
            Route::resource('people', 'UserController')->only('edit');  !warning
            Route::get('/tags', ['uses' => 'TagController@index']);  !warning
            Route::get('/users', 'UserController@index');
            Route::post('/users', '[[UserController|>LibraryController]]@store');
            """,
        "app/controllers/carts_controller.rb": "class CartsController\n[[def show; end|>]]\nend",
        "config/routes.rb": "Rails.application.routes.draw do\nget 'cart', to: 'carts#show'  !warning\nend",
    })  # fmt: skip


def test_a_library_that_takes_over_a_name_is_no_error():
    check({
        "shop/Money.java": "[[package shop;\npublic class Money { static void of() {} }|>]]",
        "shop/A.java": "package shop;\n[[|>import org.joda.Money;]]\nclass A { Money m = Money.of(); }",
        "shop/B.java": "package shop;\n[[|>import org.joda.*;]]\nclass B { Money m; }  !warning",
        "go.mod": "module example.com/shop",
        "words.go": "package shop\n[[func Parse() {}|>]]",
        "use.go": 'package shop\n[[|>import "example.org/go-words"]]\nfunc f() { [[|>words.]]Parse() }',
        "money.py": "[[def cents(): ...|>]]\nx = 1",
        "use.py": "from [[money|>library]] import cents\ncents()",
    })  # fmt: skip


def test_a_language_that_is_followed_by_name_alone_gets_warnings():
    check({"a.lua": "[[function load_all() end|>]]\nfunction b() end", "b.lua": "load_all()  !warning"})


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.suffix)
def test_damaged_and_moved_code_never_breaks_a_review(sample):
    chance, lines = random.Random(15), sample.read_text(encoding="utf-8").split("\n")
    for _ in range(2):
        kept = "\n".join(
            line.replace("(", chance.choice(["(", "(", "(x, "])) for line in lines if chance.random() > 0.1
        )
        old = {sample.name: "\n".join(lines), f"copy/{sample.name}": "\n".join(lines)}
        new = {sample.name: kept, f"moved/here/{sample.name}": "\n".join(lines)}
        for finding in review(sides_between(old, new)):
            assert all(0 < use.line <= len(new[use.file.path].split("\n")) for use in finding.uses)
