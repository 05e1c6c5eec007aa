import random
import re

import pytest

from tests.graph.marked import Texts, check, edges, find, graph_of

SHOP = {
    "src/Item.php": """
        <?php
        namespace Shop;
        const LIMIT = 3;
        class Item {
            public function price() {}
            public static function free(): static { return new static(); }  // -> Item
        }
        function discount() {}
    """,
    "src/Other/Item.php": "<?php\nnamespace Shop\\Other;\nclass Item { function price() {} }\n",
    "src/helpers.php": "<?php\nif (!function_exists('slug')) { function slug() {} }\nfunction discount() {}\n",
}


def test_namespaces_and_imports():
    graph = check(SHOP | {
        "app/a.php": r"""
            <?php
            namespace App;
            use Shop\Item as Ware, Shop\Other;
            use Shop\{Other\Item, function discount as rebate, const LIMIT};
            function run(Item $item, Other\Item $same, \Shop\Item $full) {
                Ware::free();  // -> Item.free
                $item->price();  // -> Other/Item.php:Item.price
                $same->price();  // -> Other/Item.php:Item.price
                $full->price(LIMIT);  // -> src/Item.php:Item.price
                rebate();  // -> src/Item.php:discount
                discount();  // -> helpers.php:discount
                \Shop\discount();  // -> src/Item.php:discount
                slug();  // -> slug
            }
        """,
        "app/b.php": r"""
            <?php
            namespace Shop {
                discount();  // -> src/Item.php:discount
                namespace\Item::free();  // -> Item.free
            }
            namespace {
                use Vendor\Item;
                Item::free();  // -> nothing
            }
        """,
    })  # fmt: skip
    assert edges(graph, "src/Item.php:LIMIT", "in") == ["references run", "imports app/a.php"]


def test_letter_case_is_ignored(monkeypatch):
    def mentioning(texts, name):  # as the index does
        return [
            path for path, text in texts.texts(texts.languages).items() if re.search(rf"(?i)\b{name}\b", text)
        ]

    monkeypatch.setattr(Texts, "files_mentioning", mentioning)
    monkeypatch.setattr(Texts, "files_defining", mentioning)
    check(SHOP | {"a.php": r"""
        <?php
        use SHOP\item as Ware;
        WARE::FREE()->Price();  // -> Item.free, src/Item.php:Item.price
        new \shop\ITEM;  // -> src/Item.php:Item
        Slug();  // -> slug
    """})  # fmt: skip


def test_self_static_parent_and_traits():
    graph = check({
        "Base.php": """
            <?php
            interface Saves { function save(); }
            abstract class Base implements Saves {
                function __construct() {}
                function save() {}
                function greet() {}
                private function secret() {}
                /** @return $this */
                function tap() { return tap($this); }
                function chain() { return $this; }
            }
        """,
        "Traits.php": """
            <?php
            trait Polite {
                function greet() { $this->title(); }  // -> ?Cart.title
                function leave() {}
            }
            trait Curt { function leave() {} }
        """,
        "Cart.php": """
            <?php
            class Cart extends Base {
                use Polite, Curt { Curt::leave insteadof Polite; Polite::leave as bow; }
                function __construct() { parent::__construct(); }  // -> Base.__construct
                function save() { parent::save(); }  // -> Base.save
                function secret() {}
                function title() {
                    $this->greet();  // -> Polite.greet
                    parent::greet();  // -> Base.greet
                    static::leave();  // -> Curt.leave
                    self::save();  // -> Cart.save
                    $this->tap()->chain()->title();  // -> Base.tap, Base.chain, Cart.title
                    return new self;  // -> Cart
                }
            }
        """,
        "user.php": """
            <?php
            function user(Cart $cart, Saves $any, $unknown) {
                $cart?->bow();  // -> Polite.leave
                $any->save();  // -> Saves.save
                $unknown->title();  // -> ?Cart.title
                (new class extends Base { function own() {} })->own();  // -> user.own
                return [Cart::class, 'secret'];
            }
        """,
    })  # fmt: skip
    assert edges(graph, "Cart.php:Cart.save", "in") == ["calls Cart.title", "?calls user"]
    assert edges(graph, "Cart.php:Cart.__construct", "in") == ["calls Cart.title"]
    assert edges(graph, "Cart.php:Cart.secret", "in") == ["references user"]
    assert edges(graph, "Cart.php:Cart.secret", "out") == []
    assert edges(graph, "Traits.php:Curt", "in") == ["inherits Cart", "references Cart"]


def test_properties():
    check(SHOP | {"src/Till.php": """
        <?php
        namespace Shop;
        enum Size { case Big; function label() {} }
        class Till {
            private ?Item $typed;
            /** @var Item[] */
            protected array $documented = [];
            private $assigned, $collected = [];
            public static Item $shared;
            function run() {
                $this->typed->price();  // -> src/Item.php:Item.price
                $this->documented[0]->price();  // -> src/Item.php:Item.price
                $this->assigned->price();  // -> Other/Item.php:Item.price
                $this->promoted->price();  // -> src/Item.php:Item.price
                self::$shared->price();  // -> src/Item.php:Item.price
                foreach ($this->collected as $key => $item) $item->price();  // -> Other/Item.php:Item.price
                Size::Big->label();  // -> Size.label
                Size::from(1)->label();  // -> Size.label
            }
            function __construct(private readonly Item $promoted, Other\\Item $other) {
                $this->assigned = $this->collected[] = $other;
            }
        }
    """})  # fmt: skip


def test_docblocks():
    check(SHOP | {"src/Bag.php": r"""
        <?php
        namespace Shop;
        /**
         * @template T
         * @implements \IteratorAggregate<int, T>
         */
        class Bag implements \IteratorAggregate {
            /** @return T|null the first, if any */
            function first() {}
            /**
             * @template R
             * @param callable(T, int): R $change
             * @return static<R>
             */
            function map($change) {}
        }
        /**
         * @extends Bag<Item>
         * @method static Item newest(int $age = 0)
         * @property-read Item $best
         * @mixin Other\Item
         */
        class Basket extends Bag {
            /** {@inheritdoc} */
            function first() { return unknown(); }
        }
        /**
         * @template T of object
         * @param class-string<T>|string $name
         * @return ($name is class-string<T> ? T : ($name is null ? Item : mixed))
         */
        function build($name) {}
        /**
         * @param array{a: int, b: array{c: int}} $shape
         * @param array<string, list<Item>> $nested
         * @param Item|mixed $vague
         */
        function user(Basket $basket, $shape, array $nested, $vague, $container) {
            $basket->first()->price();  // -> Basket.first, src/Item.php:Item.price
            foreach ($basket as $item) $item->price();  // -> src/Item.php:Item.price
            $basket->map(fn ($item) => $item->price());  // -> Bag.map, src/Item.php:Item.price
            Basket::newest()->price();  // -> src/Item.php:Item.price
            $basket->best->price();  // -> src/Item.php:Item.price
            $basket->price();  // -> Other/Item.php:Item.price
            build(Item::class)->price();  // -> build, src/Item.php:Item.price
            build('item')->price();  // -> build
            $container->make(Item::class)->price();  // -> src/Item.php:Item.price
            $nested['a'][0]->price();  // -> src/Item.php:Item.price
            $vague->price();  // -> nothing
            /** @var Other\Item $noted */
            $noted = unknown();
            $noted->price();  // -> Other/Item.php:Item.price
        }
    """})  # fmt: skip


def test_variables_hold_what_reaches_them():
    check({"a.php": """
        <?php
        class A { function f() {} function __invoke(): B {} }
        class B { function f() {} }
        function made() { return new A; }
        function user($x, $y, A ...$all) {
            $v = made();
            $v->f();  // -> A.f
            $v()->f();  // -> B.f
            $v = new B;
            $keeps = function () use ($v) { $v->f(); };  // -> B.f
            $lacks = function () { $v->f(); };  // -> nothing
            if ($x) { $v = new A; return; }
            $v->f();  // -> B.f
            if ($x) { $v = new A; }
            $v->f();  // -> ?A.f, ?B.f
            $w = new A;
            while ($x) {
                $w->f();  // -> ?A.f, ?B.f
                $w = new B;
            }
            if ($x instanceof A) { $x->f(); }  // -> A.f
            $x->f();  // -> nothing
            $x instanceof B && $x->f();  // -> B.f
            if (!$y instanceof B) { throw new Error; }
            $y->f();  // -> B.f
            [$a, $b] = [new A, new B];
            $b->f();  // -> B.f
            array_map(fn ($each) => $each->f(), $all);  // -> A.f
            try {} catch (B $caught) { $caught->f(); }  // -> B.f
            $class = A::class;
            (new $class)->f();  // -> A.f
        }
    """})  # fmt: skip


def test_includes_and_templates():
    graph = check({
        "lib/tools.php": "<?php function tool() {}",
        "web/page.phtml": """
            <?php require_once dirname(__DIR__) . '/lib/tools.php'; ?>
            <p><?= tool() ?></p>  // -> tool
        """,
        "web/old.php": "<?php include(ROOT . 'lib/tools.php');",
        "web/other.php": "<?php require __DIR__ . '/tools.php';",
    })  # fmt: skip
    assert edges(graph, "lib/tools.php", "in") == ["imports web/old.php", "imports web/page.phtml"]


@pytest.mark.parametrize("seed", range(3))
def test_broken_code_raises_nothing(seed):
    code = (
        "class trait A B \\ extends use as insteadof function fn namespace new static parent :: -> $this $a = => ( ) [ ]"
        " { } ; , if else foreach while switch case try catch match instanceof return 1 'a' #[ const require ... ?"
    )
    types = "A T $this $a | & < > ( ) { } [] , : :: ? is callable array class-string static ... 'a' * \n"
    choose = random.Random(seed)
    for _ in range(40):
        tags = [
            f"@{tag} " + "".join(choose.choices(types.split(" "), k=8))
            for tag in ("param", "return", "method")
        ]
        opening = f"<?php /** {' '.join(tags)} */ " + choose.choice(["class A {", "function f($a) {"])
        graph = graph_of({"a.php": opening + " ".join(choose.choices(code.split(), k=30)) + "}"})
        file = graph.files["a.php"]
        for index, site in file.sites:
            graph.edges_at(file, index, site)


def test_files_that_name_the_class_are_read_before_nearer_ones(monkeypatch):
    monkeypatch.setattr("codewell.graph.incoming.MAX_FILES", 2)
    check({
        "src/Lists.php": "<?php class Lists { static function get() {} }",
        "src/near.php": "<?php $cache->get();",
        "tests/far.php": "<?php Lists::get();  // -> Lists.get",
    })  # fmt: skip


def test_a_class_of_static_methods_is_not_taken_for_an_unknown_value():
    graph = graph_of({"a.php": """<?php
        class Lists { public static function get() {} }
        class Cache { static function get() {} function put() {} }
        function byValue($any) { $any->get(); }
        function byClass($any) { $any::get(); }
    """})  # fmt: skip
    assert edges(graph, "a.php:Lists.get", "in") == ["?calls byClass"]
    assert edges(graph, "a.php:Cache.get", "in") == ["?calls byValue", "?calls byClass"]


def test_a_class_that_our_own_namespace_lacks_is_unresolved():
    graph = graph_of(
        {
            "app/Models/User.php": r"<?php namespace App\Models; class User {}",
            "app/go.php": r"""<?php namespace App;
                use App\Models\Gone; use Vendor\Models\Row;
                function go() { Gone::find(2); Row::find(2); }""",
        }
    )
    assert graph.hop(find(graph, "app/go.php:go"), "out").unresolved == 1
