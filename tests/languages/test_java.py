from tests.graph.marked import check, edges

SHOP = {
    "src/main/java/shop/Item.java": """
        package shop;
        public class Item {
          public int price() { return 1; }
          public static Item free() { return new Item(); }  // -> Item
        }
    """,
    "src/main/java/shop/Cart.java": """
        package shop;
        import java.util.List;
        public class Cart {
          public Item first;
          public Cart() { this(1); }  // -> Cart.Cart@7
          public Cart(int size) {}
          public List<Item> items() { return null; }
          public void add(Item item) {}
          public void add(String name) {}
          public void add(String name, int count) {}
          public static class Builder { public Cart build() { return null; } }
        }
    """,
    "src/main/java/other/Item.java": "package other;\npublic class Item { public int price() { return 2; } }\n",
}


def test_packages_and_imports():
    check(SHOP | {
        "src/test/java/shop/Same.java": """
            package shop;
            import other.*;
            class Same { void f(Item item) { item.price(); } }  // -> shop/Item.java:Item.price
        """,
        "src/main/java/app/Single.java": """
            package app;
            import other.Item;
            import shop.*;
            import shop.Cart.Builder;
            import static shop.Item.free;
            class Single {
              void f(Item item, Cart cart) {
                item.price();  // -> other/Item.java:Item.price
                cart.items();  // -> Cart.items
                new Builder().build();  // -> Cart.Builder, Cart.Builder.build
                free();  // -> Item.free
                shop.Item.free();  // -> Item.free
              }
            }
        """,
        "src/main/java/shop/Foreign.java": """
            package shop;
            import org.library.Item;
            class Foreign { void f(Item item) { item.price(); } }  // -> nothing
        """,
        "src/main/java/app/Wild.java": """
            package app;
            import static shop.Item.*;
            class Wild { void f() { free().price(); } }  // -> Item.free, shop/Item.java:Item.price
        """,
    })  # fmt: skip


def test_receivers_and_shadowing():
    check(SHOP | {"src/main/java/shop/Use.java": """
        package shop;
        class Use<T extends Item> {
          Item item;
          T bounded;
          void f(Cart cart, Object any) {
            item.price();  // -> shop/Item.java:Item.price
            other.Item item = null;
            item.price();  // -> other/Item.java:Item.price
            this.item.price();  // -> shop/Item.java:Item.price
            bounded.price();  // -> shop/Item.java:Item.price
            cart.first.price();  // -> shop/Item.java:Item.price
            var made = new Cart.Builder().build();  // -> Cart.Builder, Cart.Builder.build
            made.items().get(0).price();  // -> Cart.items, shop/Item.java:Item.price
            made.items().forEach(one -> one.price());  // -> Cart.items, shop/Item.java:Item.price
            made.items().add(null);  // -> Cart.items
            if (any instanceof Cart found) found.items();  // -> Cart.items
            ((Cart) any).items();  // -> Cart.items
          }
        }
    """})  # fmt: skip


def test_overloads_are_chosen_by_their_arguments():
    graph = check(SHOP | {"src/main/java/shop/Use.java": """
        package shop;
        class Use {
          void f(Cart cart) {
            cart.add(new Item());  // -> Item, Cart.add@9
            cart.add("tea");  // -> Cart.add@10
            cart.add("tea", 2);  // -> Cart.add@11
            cart.add(Library.make());  // -> ?Cart.add@9, ?Cart.add@10
          }
          void plain() { new Cart(); }
          void sized() { new Cart(3); }
        }
    """})  # fmt: skip
    assert edges(graph, "src/main/java/shop/Cart.java:Cart.Cart", "in") == ["calls Use.plain"]


def test_this_super_and_inherited_methods():
    graph = check({"Jobs.java": """
        interface Task { void run(); default void log() {} }
        class Base { void stop() {} void reset() {} }
        class Job extends Base implements Task {
          public void run() {
            stop();  // -> Job.stop
            super.stop();  // -> Base.stop
            this.reset();  // -> Base.reset
            log();  // -> Task.log
            new Thread() { public void run() { reset(); } };  // -> Base.reset
          }
          void stop() {}
          void start(Task task) { task.run(); }  // -> Task.run
        }
    """})  # fmt: skip
    assert edges(graph, "Jobs.java:Job.run", "in") == ["?calls Job.start"]
    assert {"inherits Base", "inherits Task"} <= set(edges(graph, "Jobs.java:Job", "out"))


def test_the_most_specific_overload_wins():
    check({"Out.java": """
        import java.util.*;
        import java.util.function.*;
        class Out {
          void put(long n) {}
          void put(double n) {}
          void put(Integer n) {}
          void put(Object any) {}
          void put(CharSequence text) {}
          void put(char[] text) {}
          void put(Collection<?> all) {}
          void put(String first, Object... rest) {}
          void on(Runnable task) {}
          void on(Consumer<Out> task) {}
          void f(int n, Integer boxed, char[] text, ArrayList<String> all) {
            put(n);  // -> Out.put@5
            put(n * 1.5);  // -> Out.put@6
            put(boxed);  // -> Out.put@7
            put(this);  // -> Out.put@8
            put(n + "th");  // -> Out.put@9
            put(text);  // -> Out.put@10
            put(all);  // -> Out.put@11
            put(all.size());  // -> Out.put@5
            put("a", 1, 2);  // -> Out.put@12
            on(() -> {});  // -> Out.on@13
            on(out -> out.put(1));  // -> Out.on@14, Out.put@5
          }
        }
    """})  # fmt: skip


def test_a_librarys_overload_is_not_ours():
    check({"Sink.java": """
        class Sink extends java.io.Writer {
          public void write(char[] text, int start, int count) {}
          class Part { void close() {} }
          void f(Sink other) {
            write("text");  // -> nothing
            other.new Part().close();  // -> Sink.Part, Sink.Part.close
          }
        }
    """})  # fmt: skip


def test_streams_and_functional_interfaces_carry_types():
    check(SHOP | {"src/main/java/shop/Use.java": """
        package shop;
        import java.util.*;
        interface Visitor { void visit(Item item); default void done() {} }
        class Use {
          Visitor make() { return item -> item.price(); }  // -> shop/Item.java:Item.price
          void f(List<Cart> carts, Map<String, Item> stock) {
            carts.stream().map(Cart::items).findAny().get().get(0).price();  // -> shop/Item.java:Item.price
            stock.forEach((name, item) -> item.price());  // -> shop/Item.java:Item.price
            for (var entry : stock.entrySet()) entry.getValue().price();  // -> shop/Item.java:Item.price
          }
        }
    """})  # fmt: skip


def test_lomboks_methods_are_uses_of_their_fields():
    graph = check(SHOP | {
        "src/main/java/shop/Order.java": """
            package shop;
            import lombok.*;
            @Data @Builder(toBuilder = true) class Order {
              private Item item;
              private boolean paid;
              @With private final int count;
              @Singular private List<String> notes;
              @Getter(AccessLevel.NONE) private int secret;
              private int size;
              int getSize() { return size; }
            }
            @Value class Price { Item item; }
            @Accessors(fluent = true) class Tag { @Getter @Setter Item item; }
            @SuperBuilder class Base { int id; }
            @SuperBuilder @Getter class Sub extends Base { Item item; }
        """,
        "src/main/java/shop/Use.java": """
            package shop;
            class Use {
              void read(Order order) { order.getItem().price(); }  // -> Order.item, shop/Item.java:Item.price
              void f(Order order, Price price, Tag tag) {
                order.setPaid(order.isPaid());  // -> Order.paid
                order.withCount(1).getSize();  // -> Order.count, Order.getSize
                order.getSecret();  // -> nothing
                order.setCount(1);  // -> nothing
                Order.builder().note("a").build().isPaid();  // -> Order.notes, Order, Order.paid
                order.toBuilder().count(1);  // -> Order.count
                price.getItem();  // -> Price.item
                tag.item(null).item().price();  // -> Tag.item, shop/Item.java:Item.price
                Sub.builder().id(1).item(null);  // -> Base.id, Sub.item
              }
            }
        """,
        "src/main/java/shop/Use.kt": "package shop\nfun show(order: Order) = order.item\n",
    })  # fmt: skip
    assert edges(graph, "src/main/java/shop/Order.java:Order.item", "in") == [
        "calls Use.read",
        "references show",
    ]


def test_a_records_accessor_is_its_component():
    graph = check(SHOP | {"src/main/java/shop/Line.java": """
        package shop;
        record Line(Item item, int count) {
          Line { }
          Line(Item item) { this(item, 1); }  // -> Line.Line@4
          public int count() { return count; }
          int total() { return item().price() * count(); }  // -> Line.item, shop/Item.java:Item.price, Line.count@6
        }
    """})  # fmt: skip
    assert edges(graph, "src/main/java/shop/Line.java:Line.item", "in") == ["calls Line.total"]


def test_an_override_has_its_bases_parameters():
    graph = check({"Jobs.java": """
        class Base<T> { void run(T job) {} void run(int times) {} }
        class Sub extends Base<String> {
          void run(String job) {}
          void f(Base<String> base) { base.run(1); }  // -> Base.run
          void g(Base<String> base) { base.run("a"); }  // -> Base.run
        }
    """})  # fmt: skip
    assert edges(graph, "Jobs.java:Sub.run", "in") == ["?calls Sub.g"]
