from tests.graph.marked import check, edges

SHOP = {
    "shop/Cargo.toml": '[package]\nname = "acme-shop"\n',
    "shop/src/lib.rs": "pub mod cart;\nmod tax;\npub use cart::Cart as Basket;\npub use tax::*;\npub fn root() {}\n",
    "shop/src/tax.rs": "pub fn rate() {}\n",
    "shop/src/cart/mod.rs": """
        mod totals;
        pub trait Priced { fn price(&self) -> u32; fn double(&self) -> u32 { self.price() } }  // -> Priced.price
        pub struct Item;
        impl Priced for Item {
            fn price(&self) -> u32 { 1 }
        }
        pub struct Cart { pub first: Item, pub items: Vec<Item> }
        impl Cart {
            pub fn new() -> Self { Self { first: Item, items: vec![] } }  // -> Cart
            pub fn load() -> Result<Cart, Error> { Ok(Self::new()) }  // -> Cart.new
            pub fn first(&self) -> Option<&Item> { None }
        }
    """,
    "shop/src/cart/totals.rs": """
        use super::{Cart, Priced};
        impl Cart {
            pub fn total(&self) -> u32 {
                crate::tax::rate();  // -> rate
                super::super::root();  // -> root
                self.first.price()  // -> Item.price
            }
        }
    """,
}


def test_use_and_mod():
    check(SHOP | {"app/Cargo.toml": '[package]\nname = "app"\n', "app/src/main.rs": """
        use acme_shop::{self, cart::{self as basket, Item}, rate as levy, Basket};
        use std::collections::HashMap;
        fn helper() {}
        fn main() {
            levy();  // -> rate
            Basket::new().total();  // -> Cart.new, Cart.total
            basket::Cart::new();  // -> Cart.new
            HashMap::new();  // -> nothing
            inner::deep();  // -> inner.deep
        }
        mod inner {
            pub fn deep() { helper(); }  // -> nothing
        }
        mod tests {
            use super::*;
            fn check() { assert_eq!(Basket::new().total(), helper()); }  // -> Cart.new, Cart.total, helper
        }
    """})  # fmt: skip


def test_receivers_and_shadowing():
    check(SHOP | {"shop/tests/use.rs": """
        use acme_shop::cart::*;
        struct Wrapper(Cart);
        impl Deref for Wrapper { type Target = Cart; fn deref(&self) -> &Cart { &self.0 } }
        enum Slot { Full(Item), Empty }
        fn run() {}
        fn f<T: Priced>(shared: Arc<Mutex<Cart>>, any: &dyn Priced, bounded: T, wrapper: Wrapper, slot: Slot) {
            let cart = Cart::load()?;  // -> Cart.load
            cart.total();  // -> Cart.total
            shared.lock().unwrap().total();  // -> Cart.total
            wrapper.total();  // -> Cart.total
            any.price();  // -> Priced.price
            bounded.price();  // -> Priced.price
            if let Some(item) = cart.first() { item.double(); }  // -> Cart.first, Priced.double
            for item in cart.items.iter() { item.price(); }  // -> Item.price
            cart.items.first();  // -> nothing
            match slot { Slot::Full(item) => item.price(), Slot::Empty => 0 };  // -> Item.price
            let cart = cart.first().unwrap();  // -> Cart.first
            cart.price();  // -> Item.price
            run();  // -> use.rs:run
            let run = || 1;
            run();  // -> nothing
        }
    """})  # fmt: skip


def test_traits():
    graph = check(SHOP)
    assert edges(graph, "shop/src/cart/mod.rs:Priced", "in") == [
        "inherits Item",
        "imports shop/src/cart/totals.rs",
    ]
    assert edges(graph, "shop/src/cart/mod.rs:Item.price", "in") == [
        "calls Cart.total",
        "?calls Priced.double",
    ]
    assert edges(graph, "shop/src/cart/mod.rs:Item", "out") == ["inherits Priced", "contains Item.price"]
    assert "imports shop/src/lib.rs" in edges(graph, "shop/src/tax.rs", "in")
