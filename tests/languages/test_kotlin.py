import pytest

from codewell.languages.jvm import library
from codewell.languages.kotlin.repair import parser, repair
from codewell.languages.parse import parse
from tests.graph.marked import check, edges

SHOP = {
    "shop/Item.kt": """
        package shop
        open class Item(val name: String = "") {
          open fun price() = 1
          fun maker(): Maker = Maker()
          companion object { fun free() = Item() }
        }
        class Book : Item() {
          override fun price() = 2
          fun pages() = 3
        }
        class Maker { fun price() = 4 }
        class Cart {
          val items = mutableListOf<Item>()
          fun add(item: Item) = apply { items += item }
          fun total() = 0
        }
        fun cart(fill: Cart.() -> Unit) = Cart().apply(fill)
        fun Item.label() = name
        fun Maker.label() = ""
    """,
}


def use(code, **others):
    return check(SHOP | {"shop/Use.kt": f"package shop{code}"} | others)


def test_packages_and_imports():
    graph = check({
        "money/Round.kt": "package shop.money\nfun roundPrice(n: Int) = n\nprivate fun hidden() = 1\n",
        "maps/Round.kt": """
            package shop.maps
            fun roundPrice(n: Int) = n
            fun area() = roundPrice(2)  // -> maps/Round.kt:roundPrice
            fun hidden() = 2
        """,
        "anywhere/Till.kt": """
            package shop.till
            import shop.maps.*
            import shop.money.*
            import shop.money.roundPrice
            import shop.maps.area as size
            import shop.money.gone
            fun total() {
              roundPrice(1)  // -> money/Round.kt:roundPrice
              shop.maps.roundPrice(1)  // -> maps/Round.kt:roundPrice
              size()  // -> area
              hidden()  // -> maps/Round.kt:hidden
            }
        """,
        "maps/Lock.kt": """
            package shop.maps
            import java.io.IOException
            import library.locked
            fun f(text: String) = text.locked()  // -> nothing
            fun g() = IOException("closed")  // -> nothing
        """,
        "maps/Own.kt": "package shop.maps\nfun String.locked() = 1\nclass IOException(message: String)\n",
        "Other.kt": """
            import library.roundPrice
            fun other() = roundPrice(1)  // -> nothing
        """,
    })  # fmt: skip
    assert edges(graph, "money/Round.kt:roundPrice", "in") == ["calls total", "imports anywhere/Till.kt"]


def test_extensions_are_chosen_by_their_receiver():
    use("""
        fun Item.price() = 0
        fun Book.label() = ""
        fun <T> List<T>.second() = this[1]
        @JvmName("ofItems") fun List<Item>.sum() = 1
        @JvmName("ofMakers") fun List<Maker>.sum() = 1
        val Cart.newest get() = items.last()
        infix fun Item.with(other: Item) = Cart()
        class Printer {
          fun Cart.print() = total()  // -> Cart.total
          fun run(cart: Cart) = cart.print()  // -> Printer.Cart.print
        }
        fun f(item: Item?, book: Book, cart: Cart) {
          item?.label()  // -> Item.label
          item!!.maker().label()  // -> Item.maker, Maker.label
          book.label()  // -> Book.label
          item.price()  // -> Item.kt:Item.price
          cart.items.second().price()  // -> List.second, Item.kt:Item.price
          cart.items.sum()  // -> List.sum@5
          cart.newest.maker()  // -> Item.maker
          (book with book).total()  // -> Item.with, Cart.total
          cart.print()  // -> nothing
        }
    """)


def test_lambdas_have_receivers_and_parameters():
    use("""
        fun total() = 1
        fun interface Watcher { fun saw(item: Item) }
        fun watch(watcher: Watcher) {}
        fun f(cart: Cart, stock: Map<String, Item>) {
          cart { total() }  // -> cart, Cart.total
          total()  // -> Use.kt:total
          cart.items.forEach { it.price() }  // -> Item.price
          cart.items.map { it.maker() }.first().price()  // -> Item.maker, Maker.price
          cart.items.forEach { cart.apply { it.price() } }  // -> Item.price
          cart.items.filterIsInstance<Book>().map(Book::maker).last().price()  // -> Maker.price
          cart.let { it.total() }  // -> Cart.total
          with(Maker()) { price() }  // -> Maker, Maker.price
          cart.run { items[0] }.also { one -> one.price() }  // -> Item.price
          cart.apply { Maker().apply { this@apply.price() } }  // -> Maker, Maker.price
          for ((_, item) in stock) item.price()  // -> Item.price
          stock.forEach { (_, item) -> item.price() }  // -> Item.price
          watch { it.price() }  // -> watch, Item.price
          Watcher { it.price() }  // -> Watcher, Item.price
          val lazily by lazy { Maker() }
          lazily.price()  // -> Maker.price
        }
        fun local(total: () -> Int, cart: Cart) = cart.apply { total() }  // -> nothing
    """)


def test_a_receiver_of_unknown_type_leaves_doubt():
    use("""
        fun Cart.receipt() = ""
        fun Cart.price() = 1
        class Till {
          fun total() = 1
          fun f() {
            library().apply { total() }  // -> ?Till.total
            library { total() }  // -> Till.total
            library().receipt()  // -> ?Cart.receipt
            library().price()  // -> ?Item.price
          }
        }
    """)


def test_default_named_and_variadic_arguments():
    use("""
        fun ship(item: Item, count: Int = 1, done: () -> Unit = {}) {}
        fun ship(note: String, vararg makers: Maker) {}
        fun ship(weight: Long) {}
        fun ship(anything: Any) {}
        interface Store { fun open(hour: Int = 9) }
        class Kiosk : Store { override fun open(hour: Int) {} }
        fun f(book: Book, makers: Array<Maker>, kiosk: Kiosk) {
          ship(book)  // -> ship@2
          ship(count = 2, item = book)  // -> ship@2
          ship(book) { }  // -> ship@2
          ship("a", *makers)  // -> ship@3
          ship("a")  // -> ship@3
          ship(1)  // -> ship@4
          ship(kiosk)  // -> ship@5
          ship(library())  // -> ?ship@2, ?ship@4, ?ship@5
          kiosk.open()  // -> Kiosk.open
        }
    """)


def test_objects_companions_and_aliases():
    graph = use("""
        object Registry { fun find() = Item() }
        typealias Basket = Cart
        typealias Filler = Cart.() -> Unit
        enum class Size { SMALL; fun next() = this }
        data class Line(val item: Item, val count: Int)
        class Money private constructor(cents: Int) {
          constructor(text: String) : this(1)
          fun zero() = 1
          class Nested { fun f() = zero() }  // -> Money.zero@12
          companion object {
            fun zero() = 0
            operator fun invoke(cents: Int) = Money("")
          }
        }
        class Euro : Money("1")  // -> Money.constructor
        fun f(line: Line, fill: Filler) {
          Registry.find().price()  // -> Registry.find, Item.price
          Item.free()  // -> Item.free
          Item.Companion.free()  // -> Item.free
          Basket().total()  // -> Basket, Cart.total
          Size.valueOf("SMALL").next()  // -> Size.next
          line.copy(count = 2).item.price()  // -> Item.price
          val (item, _) = line
          item.price()  // -> Item.price
          Money(1).zero()  // -> Money.invoke, Money.zero@9
          val other: Filler = { total() }  // -> Cart.total
          object : Item() { fun g() = maker() }  // -> Item.maker
        }
    """)
    assert edges(graph, "shop/Use.kt:Money.constructor", "in") == ["calls Money.invoke", "calls Euro"]


def test_a_property_is_invoked_only_if_the_arguments_fit():
    use("""
        class Rule(val check: Cart.(Item) -> Unit) {
          constructor(note: String) : this(library())  // -> nothing
        }
        fun Rule.check(note: String, done: () -> Unit) {}
        fun f(rule: Rule, cart: Cart, item: Item) {
          rule.check(cart, item)  // -> Rule.check@2
          rule.check("a") { }  // -> Rule.check@5
        }
    """)


def test_smart_casts():
    use("""
        fun f(item: Item, any: Any, other: Any) {
          if (item is Book) item.price()  // -> Book.price
          item.price()  // -> Item.price
          item is Book && item.pages() > 1  // -> Book.pages
          when (any) {
            is Book -> any.price()  // -> Book.price
            is Maker -> any.price()  // -> Maker.price
          }
          if (any !is Cart) return
          any.total()  // -> Cart.total
          require(other is Maker) { "no" }
          other.price()  // -> Maker.price
          (if (true) Book() else item).price()  // -> Book, Item.price
        }
        fun Item.size() = if (this is Book) pages() else 0  // -> Book.pages
    """)


def test_expect_and_actual():
    graph = check({
        "src/commonMain/kotlin/Clock.kt": """
            package time
            expect fun now(zone: Int = 0): Long
            fun stamp() = now()  // -> commonMain/kotlin/Clock.kt:now
        """,
        "src/jvmMain/kotlin/Clock.kt": "package time\nactual fun now(zone: Int) = 1L\n",
        "src/jsMain/kotlin/Clock.kt": "package time\nactual fun now(zone: Int) = 2L\n",
        "src/jvmTest/kotlin/Use.kt": "package time\nfun f() = now()  // -> jvmMain/kotlin/Clock.kt:now\n",
    })  # fmt: skip
    assert edges(graph, "src/jsMain/kotlin/Clock.kt:now", "in") == ["?calls stamp"]


def test_an_expect_class_is_its_actual():
    check({
        "src/commonMain/kotlin/Pipe.kt": """
            package io
            expect class Pipe() { fun close() }
            expect class Failure(message: String)
            fun open() = Pipe()
            fun Pipe.drain() = close()  // -> commonMain/kotlin/Pipe.kt:Pipe.close
        """,
        "src/jvmMain/kotlin/Pipe.kt": """
            package io
            actual typealias Failure = java.io.IOException
            actual class Pipe { actual fun close() {}; fun channel() {} }
            fun f() {
              Pipe().drain()  // -> jvmMain/kotlin/Pipe.kt:Pipe, Pipe.drain
              open().channel()  // -> open, Pipe.channel
              Failure("a")  // -> jvmMain/kotlin/Pipe.kt:Failure
            }
        """,
    })  # fmt: skip


def test_operators_and_anonymous_objects_have_types():
    use("""
        operator fun Item.div(parts: Int) = Maker()
        infix fun Int.and(mask: Long) = 0L
        val special = object : Item() { override fun price() = 0 }
        fun f(item: Item, cart: Cart, bits: Int) {
          (item / 2).price()  // -> Maker.price
          (cart.items + item).first().price()  // -> Item.price
          special.price()  // -> Item.price
          bits and 1  // -> nothing
          bits and 1L  // -> Int.and
        }
    """)


def test_java_calls_kotlin():
    graph = check(SHOP | {
        "shop/Till.kt": """
            @file:JvmName("Tills")
            package shop
            val main = Till()
            @JvmName("sumOf") fun sum(cart: Cart) = 0
            class Till {
              var item = Item()
              var isOpen = true
              @get:JvmName("cart") val cart = Cart()
              @JvmField val maker = Maker()
              companion object { @JvmStatic fun create() = Till() }
            }
            object Bank { fun pay() {} }
            fun flag(on: Boolean) {}
            fun flag(on: Boolean?) {}
        """,
        "app/Use.java": """
            package app;
            import shop.*;
            import static shop.ItemKt.label;
            class Use {
              void f(Till till, Item item) {
                ItemKt.label(item);  // -> Item.label
                label(new Maker());  // -> Maker, Maker.label
                Tills.sumOf(till.cart());  // -> sum, Till.cart
                Tills.getMain().getItem().price();  // -> main, Till.item, Item.price
                till.setItem(item);  // -> Till.item
                till.setOpen(till.isOpen());  // -> Till.isOpen
                till.maker.price();  // -> Maker.price
                Till.create();  // -> Till.create
                Item.Companion.free();  // -> Item.free
                Tills.flag(true);  // -> flag@14
                Tills.flag(null);  // -> flag@15
                Bank.INSTANCE.pay();  // -> Bank.pay
                till.cart().getItems().forEach(one -> one.price());  // -> Till.cart, Cart.items, Item.price
              }
            }
        """,
    })  # fmt: skip
    assert edges(graph, "shop/Till.kt:Till.isOpen", "in") == ["calls Use.f"]


def test_kotlin_calls_java():
    graph = use("""
        fun read(order: Order) = order.item.price()  // -> Item.price
        fun write(order: Order) { order.item = Item() }
        fun f(order: Order) {
          Order.of(1).each { it.price() }  // -> Order.of@6, Order.each, Item.price
          Order.of("a")  // -> Order.of@7
          order.`in`()  // -> Order.in
        }
    """, **{"shop/Order.java": """package shop;
        public class Order {
          private Item item;
          public Item getItem() { return item; }
          public void setItem(Item item) {}
          public static Order of(int number) { return null; }
          public static Order of(String code) { return null; }
          public void each(java.util.function.Consumer<Item> action) {}
          public void in() {}
        }
    """})  # fmt: skip
    assert edges(graph, "shop/Order.java:Order.getItem", "in") == ["references read"]
    assert edges(graph, "shop/Order.java:Order.setItem", "in") == ["references write"]


def test_what_the_grammar_takes_for_something_else():
    use("""
        fun <T> make(count: Int = 0, block: () -> Unit = {}): T = TODO()
        fun f(item: Item, count: Int) {
          make<Item> { }  // -> make
          make<Item>(count)  // -> make
          if (!item.maker().price().equals(1)) return  // -> Item.maker, Maker.price
        }
    """)


def test_a_long_chain_is_followed_from_its_end():
    chain = ".add(item)\n" * 120
    use(f"\nfun f(item: Item) = Cart()\n{chain}.total()  // -> Cart.total\n")


@pytest.mark.parametrize(
    ("source", "definitions"),
    [
        ("class A { fun f() {} }\nfun g() {}", "class A 1, method A.f 1, function g 2"),
        ("@Preview\nfun Show() {}\nfun g() {}", "function Show 1, function g 3"),
        ("@Keep(1)\nenum class A {\n  B\n}", "enum A 1, constant A.B 3"),
        ("@Keep(1) @Other annotation class A\n@Keep data object B", "class A 1, object B 2"),
        (
            "class A {\n  class B\n  private constructor(val x: Int) {\n  }\n}",
            "class A 1, class A.B 2, field A.B.x 3",
        ),
        ("fun `adds up`() {}", "function adds up 1"),
        ('fun f(x: Any) = when (x) {\n  is Int if x > 1 -> $$"a"\n  else -> open(x)\n}', "function f 1"),
        ("fun f() = run {\n  inline = true\n}", "function f 1"),
        ("class A\n// Why.\ninternal constructor(\n  val x: Int,\n)", "class A 1, field A.x 4"),
        ('class A {\n  val x\n    @JvmName("x")\n    get() = 1\n}', "class A 1, field A.x 2"),
        ("fun f() {\n  val x = 1\n  get(x)\n  val y = 2\n  set(x, y)\n}", "function f 1"),
        ("context(log: Log)\nfun f() {}", "function f 2"),
    ],
)
def test_repairs_keep_definitions_and_their_lines(source, definitions):
    source = f"{source}\n".encode()
    parsed = parse(source, "kotlin")
    assert ", ".join(f"{d.kind} {d.qualified} {d.start_line}" for d in parsed.definitions) == definitions
    assert not parsed.tree.root_node.has_error
    assert (len(repair(source)), repair(source).count(b"\n")) == (len(source), source.count(b"\n"))


def test_the_library_outline_is_all_declarations():
    root = parser().parse(library.SOURCE.read_bytes()).root_node
    assert not root.has_error
    assert not [node.text for node in root.named_children if node.type.endswith("expression")]
