import inspect
import random

from codewell.graph.review import fitting
from codewell.graph.review.syntax import Call, Question
from codewell.languages.syntax import read_syntax
from tests.graph.reviewed import check


def test_python_counts_keywords_and_spreads():
    assert check({
        "shop.py": """
            def pay(cart, [[tip=0|>currency, *, tip=0]]): ...
            def ship(cart, [[fast|>express]]=False): ...
            def note(text[[|>, level=1]]): ...
            def swap([[a, b|>b, a]]): ...
            [[|>async ]]def wait(): ...
            """,
        "use.py": """
            from shop import *
            pay(1)  !error
            pay(1, tip=2)  !error
            pay(1[[|>, "EUR"]])
            pay(*given)  !warning
            pay(1, 2)  !warning
            run(pay)  !warning
            ship(1, True)
            ship(1, fast=True)  !error
            note(*given), run(note)
            swap(1, 2)  !warning
            swap(a=1, b=2)
            wait()  !warning
            with raises(TypeError):
                pay(1)  !warning
            """,
    }) == [
        "call_no_longer_fits pay", "call_no_longer_fits ship",
        "signature_changed pay", "signature_changed swap", "signature_changed wait",
    ]  # fmt: skip


def test_python_methods_and_constructors():
    check({
        "shop.py": """
            from dataclasses import dataclass, field
            class Cart:
                def __init__(self[[|>, owner]]): ...
                def add(self, item[[, count|>]]): ...
                @staticmethod
                def parse(text[[|>, strict]]): ...
                @classmethod
                def empty(cls[[|>, owner]]): ...
            class Big(Cart):
                def __init__(self):
                    super().__init__()  !error
                    Cart.__init__(self[[|>, 1]])
            class Plain(Cart): ...
            @dataclass
            class Own(Cart):
                size: int = 0
            @dataclass
            class Line:
                item: str
                [[|>price: int]]
                tags: list = field(default_factory=list)
            class Bare:
                [[def __init__(self, a): ...|>pass]]
            """,
        "use.py": """
            from shop import *
            Cart()  !error
            Plain()  !error
            Big(), Own()
            def use(cart: Cart, unknown):
                cart.add(1, 2)  !error
                Cart.add(cart, 1, 2)  !error
                Cart.add(cart, 1[[, 2|>]])
                unknown.add(1, 2)  !warning
                unknown.add(1)
                cart.parse("")  !error
                Cart.empty()  !error
                Cart.empty([[|>1]])
            Line("a")  !error
            Line("a"[[|>, 1]])
            Bare(1)  !error
            """,
    })  # fmt: skip


def test_python_decorators_overrides_and_moves():
    check({
        "shop.py": """
            @inject
            def injected(a[[|>, database]]): ...
            @functools.cache
            def cached(a[[|>, b]]): ...
            def wrapped(a[[|>, b]]): ...
            wrapped = partial(wrapped, b=1)  !warning
            [[def moved(a): ...|>from fees import moved]]
            class Base:
                def run(self[[|>, force]]): ...
            class Job(Base):
                def run(self): ...  !warning
            """,
        "fees.py": "[[|>def moved(a, b): ...]]",
        "use.py": """
            from shop import *
            injected(1)  !warning
            cached(1)  !error
            wrapped(1)
            moved(1)  !error
            def use(job: Base): job.run()  !warning
            """,
    })  # fmt: skip


def test_python_calls_fit_exactly_when_python_binds_them():
    chance = random.Random(15)
    for _ in range(400):
        parts = [chance.choice(["", name, f"{name}=0"]) for name in "abcd"]
        for place, marks in ((3, ["", "*", "*rest"]), (1, ["", "/"])):
            parts.insert(place, chance.choice(marks))
        source = f"def f({', '.join(filter(None, [*parts, chance.choice(['', '**more'])]))}): ..."
        try:
            exec(source, scope := {})
        except SyntaxError:
            continue
        [declared] = read_syntax(source.encode(), "python", Question(["f"], [])).declarations
        for _ in range(10):
            arguments, keywords = ("",) * chance.randrange(5), chance.sample("abcde", chance.randrange(3))
            try:
                fits = scope["f"](*arguments, **dict.fromkeys(keywords)) is None
            except TypeError:
                fits = False
            reason = fitting.misfit(Call(arguments, tuple(keywords)), declared.signature)
            assert fits == (reason is None), (inspect.signature(scope["f"]), arguments, keywords, reason)


def test_typescript_and_javascript():
    check({
        "shop.ts": """
            export function pay(cart: Cart[[|>, currency: string]], tip?: number) {}
            export const ship = (id: [[number|>string]]) => {}
            export const typed: Handler = ([[a|>a, b]]) => {}
            export function wider(id: number[[|> | string]][[|>, fast = false]]) {}
            [[export function find(): void|>]]
            export function find(id: number): void
            export function find(id?: number) {}
            export class Cart {
              constructor([[|>private owner: string]]) {}
              get size(): [[number|>bigint]] { return 1 }
              add(this: Cart, [[...items: number[]|>item: number]]) {}
            }
            export class Big extends Cart {
              constructor() { super() }  !error
            }
            """,
        "use.ts": """
            import { pay, ship, typed, wider, find, Cart } from './shop'
            const cart = new Cart  !error
            pay(cart)  !error
            pay(cart[[|>, 'EUR']])
            pay(...given)  !warning
            ship(7)  !error
            ship(id)  !warning
            wider(1)
            find()  !error
            find(1)
            cart?.add(1, 2)  !error
            cart.add(cart.size)
            """,
        "lib.js": "export function f(a[[|>, b]]) {}",
        "use.js": "import { f } from './lib'\nimport { pay } from './shop'\nf(1)  !warning\npay(1)  !warning",
    })  # fmt: skip


def test_go():
    check({
        "go.mod": "module example.com/shop",
        "shop.go": """
            package shop
            type Cart struct{}
            type Store interface { Save([[|>force bool]]) }
            type Disk struct{}
            func (Disk) Save() {}  !warning
            func (c *Cart) Add(a, b[[|>, c]] int) {}
            func Load() [[int|>(int, error)]] {}
            func Log(format string[[|>, values ...any]]) {}
            func Name(id [[int|>string]]) {}
            """,
        "use.go": """
            package shop
            func use(c *Cart, store Store) {
                c.Add(1, 2)  !error
                c.Add(three())  !warning
                (*Cart).Add(c, 1, 2[[|>, 3]])
                store.Save()  !error
                n := Load()  !error
                m[[|>, err]] := Load()
                Load()
                Log("")
                Name(1)  !error
            }
            """,
    })  # fmt: skip


def test_java():
    check({
        "Cart.java": """
            class Cart extends Base {
                [[|>Cart(String owner) {}]]
                void add(int a[[|>, int b]]) {}
                void put(int a) {}
                [[void put(int a, int b) {}|>]]
                void log(String format[[|>, Object... values]]) {}
                void name([[int|>String]] id) {}
                [[void inherited(int a) {}|>]]
            }
            """,
        "Base.java": "class Base { void inherited(int a) {} }",
        "Line.java": "record Line(String item[[|>, int price]]) {}",
        "Foreign.java": "class Foreign extends java.util.Date { void set(int a[[|>, int b]]) {} }",
        "Use.java": """
            class Use {
                void use(Cart cart, Foreign foreign) {
                    new Cart();  !error
                    new Line("a");  !error
                    cart.add(1);  !error
                    cart.put(1);
                    cart.put(1, 2);  !error
                    cart.log("");
                    cart.name(1);  !error
                    cart.name(next());  !warning
                    cart.inherited(1);
                    foreign.set(1);  !warning
                }
            }
            """,
    })  # fmt: skip


def test_a_language_without_signatures_gets_a_warning():
    check({"a.lua": "function pay(a[[|>, b]]) end\npay(1)  !warning\npay(1[[|>, 2]])"})


def test_rust():
    check({
        "Cargo.toml": '[package]\nname = "shop"',
        "src/cart.rs": """
            #[derive(Clone)]
            pub struct Cart;
            impl Cart {
                pub fn add(&mut self, item: u8[[|>, count: u8]]) {}
                [[pub fn total(&self) {}|>]]
                [[pub fn clone(&self) {}|>]]
            }
            pub fn name(id: [[u8|>&str]]) {}
            [[pub fn fee() {}|>]]
            """,
        "src/lib.rs": """
            mod cart;
            use cart::{Cart, name};
            fn run(c: &mut Cart) {
                c.add(1);  !error
                Cart::add(c, 1);  !error
                Cart::add(c, 1[[|>, 2]]);
                c.total();  !error
                c.clone();
                name(1);  !error
                cart::fee();  !error
            }
            """,
    })  # fmt: skip


def test_csharp():
    check({
        "Cart.cs": """
            using System;
            namespace Shop;
            public class Cart {
                public Cart([[|>string owner]]) {}
                public void Add(int item, [[int count = 1|>int amount = 1]]) {}
                public void Log(string format, [[object value|>params object[] values]]) {}
                [[public void Total() {}|>]]
            }
            public static class Extras { public static void Ship(this Cart cart[[|>, bool fast]]) {} }
            public static class More {
                public static void Wrap([[|>[NotNull] ]]this Cart cart) {}
                public static void Seal([[|>
                    ]]this Cart cart) {}
            }
            public record Line(string Item[[|>, int Price]]);
            [[public class Tax {}|>]]
            """,
        "Use.cs": """
            using System;
            namespace Shop;
            class Use {
                void Run(Cart cart) {
                    new Cart { };  !error
                    new Line("a");  !error
                    new Tax();  !error
                    cart.Add(1, count: 2);  !error
                    cart.Add(1, 2);
                    cart.Log("", 1);
                    cart.Ship();  !warning
                    cart.Wrap(); cart.Seal();
                    Extras.Ship(cart[[|>, true]]);
                    cart.Total();  !error
                }
            }
            """,
    })  # fmt: skip


def test_kotlin():
    check({
        "Cart.kt": """
            package shop
            class Cart(val owner: String[[|>, val size: Int]]) {
                fun add(item: Int, [[count|>amount]]: Int = 1) {}
                fun each([[|>step: Int = 1, ]]action: () -> Unit) {}
                fun map([[|>step: Int, ]]action: () -> Unit) {}
                [[fun total() {}|>]]
            }
            [[fun fee() {}|>]]
            """,
        "Use.kt": """
            package shop
            fun run(cart: Cart) {
                Cart("a")  !error
                cart.add(1, count = 2)  !error
                cart.add(1, 2)
                cart.each { }
                cart.map { }  !error
                cart.total()  !error
                fee()  !error
            }
            """,
    })  # fmt: skip


def test_php():
    check({
        "Cart.php": """
            <?php
            namespace Shop;
            class Cart {
                function __construct([[|>private string $owner]]) {}
                function add($item[[, $count|>]]) {}
                static function parse($text, $[[strict|>lax]] = false) {}
                [[function total() {}|>]]
            }
            """,
        "use.php": """
            <?php
            use Shop\\Cart;
            function run(Cart $cart) {
                new Cart;  !error
                $cart->add(1, 2);
                Cart::parse('', strict: true);  !error
                Cart::parse('', true);
                $cart->total();  !error
            }
            """,
    })  # fmt: skip


def test_ruby():
    check({
        "cart.rb": """
            class Cart
              def initialize([[|>owner]]); end
              def add(item, [[count|>amount]]: 1); end
              def log(text, [[level: 1|>options = {}]]); end
              def ship(to[[|>, fast]]); end
              [[def total; end|>]]
            end
            """,
        "use.rb": """
            cart = Cart.new  !error
            cart.add(1, count: 2)  !error
            cart.add 1
            cart.log("", level: 2)
            cart.ship(1) { }  !error
            cart.ship(*given)  !warning
            cart.total  !error
            """,
    })  # fmt: skip


def test_c_and_cpp():
    check({
        "cart.h": "int add(int item[[|>, int count]]);\n[[int fee(void);|>]]\nint note(char *text[[|>, ...]]);",
        "cart.c": """
            #include "cart.h"
            int add(int item[[|>, int count]]) { return 1; }
            [[int fee(void) { return 1; }|>]]
            int note(char *text[[|>, ...]]) { return 1; }
            """,
        "use.c": """
            #include "cart.h"
            int run(void) {
                add(1);  !error
                note("");
                return fee();  !error
            }
            """,
    })  # fmt: skip
    check({
        "box.hpp": """
            class Box {
             public:
              void put(int a[[|>, int b = 0]]);
              void take(int a[[|>, int b]]);
              [[void shake();|>]]
            };
            """,
        "box.cpp": """
            #include "box.hpp"
            void Box::put(int a[[|>, int b]]) {}
            void Box::take(int a[[|>, int b]]) {}
            [[void Box::shake() {}|>]]
            """,
        "use.cpp": """
            #include "box.hpp"
            void run(Box *box) {
                box->put(1);
                box->take(1);  !error
                box->shake();  !error
            }
            """,
    })  # fmt: skip
