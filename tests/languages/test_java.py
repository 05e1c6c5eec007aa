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
