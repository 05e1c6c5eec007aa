from codewell.graph.dependencies import Link
from codewell.graph.graph import Graph, Neighbours
from codewell.languages.table import LANGUAGES
from tests.graph.marked import Texts, check, edges, find, graph_of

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


def test_a_crate_goes_by_the_name_that_its_user_gives_it():
    check({
        "Cargo.toml": '[workspace.dependencies]\nscales = { package = "acme-weights", path = "weights" }\n',
        "weights/Cargo.toml": '[package]\nname = "acme-weights"\n',
        "weights/src/lib.rs": "pub fn weigh() {}\n",
        "old/weights/Cargo.toml": '[package]\nname = "acme-weights"\n',
        "old/weights/src/lib.rs": "pub fn weigh() {}\n",
        "labels/Cargo.toml": '[package]\nname = "acme-labels"\n[lib]\nname = "stickers"\npath = "all.rs"\n',
        "labels/all.rs": "pub fn print() {}\n",
        "rand/Cargo.toml": '[package]\nname = "rand"\n',
        "rand/src/lib.rs": "pub fn random() {}\n",
        "app/Cargo.toml": """
            [package]
            name = "app"
            [dependencies]
            scales.workspace = true
            acme-labels = { path = "../labels" }
            rand = { package = "fastrand", version = "2" }
            [target.'cfg(unix)'.dev-dependencies]
            old-scales = { package = "acme-weights", path = "../old/weights" }
        """,
        "app/src/main.rs": """
            fn main() {
                old_scales::weigh();  // -> old/weights/src/lib.rs:weigh
                scales::weigh();  // -> weights/src/lib.rs:weigh
                stickers::print();  // -> print
                rand::random();  // -> nothing
            }
        """,
    })  # fmt: skip


def test_a_module_belongs_to_the_one_that_declares_it():
    check({
        "Cargo.toml": '[package]\nname = "depot"\n',
        "src/lib.rs": 'mod gate;\n#[cfg_attr(unix, path = "sys/posix.rs")]\nmod native;\npub fn lift() {}\n',
        "src/gate.rs": '#[path = "extra/gate_tests.rs"]\n#[cfg(test)]\nmod tests;\npub fn lift() {}\n',
        "src/extra/gate_tests.rs": """
            mod helpers;
            fn lifts() {
                super::lift();  // -> gate.rs:lift
                crate::lift();  // -> lib.rs:lift
                helpers::prepare();  // -> prepare
            }
        """,
        "src/extra/helpers.rs": "pub fn prepare() { super::super::lift(); }  // -> gate.rs:lift\n",
        "src/sys/posix.rs": "fn f() { super::lift(); }  // -> lib.rs:lift\n",
        "tests/all.rs": "mod cases;\nmod support;\n",
        "tests/support.rs": "pub fn start() {}\n",
        "tests/cases.rs": "fn case() { crate::support::start(); }  // -> start\n",
    })  # fmt: skip


def test_a_wildcard_from_twin_modules_is_one_of_several():
    check({
        "src/lib.rs": """
            pub use self::system::*;
            #[cfg(unix)] #[path = "unix.rs"] mod system;
            #[cfg(windows)] #[path = "windows.rs"] mod system;
            fn f() { sleep(); fork(); }  // -> ?unix.rs:sleep, ?windows.rs:sleep, fork
        """,
        "src/unix.rs": "pub fn sleep() {}\npub fn fork() {}\n",
        "src/windows.rs": "pub fn sleep() {}\n",
    })  # fmt: skip


def test_macros_across_files_and_crates():
    check({
        "kit/Cargo.toml": '[package]\nname = "kit"\n',
        "kit/src/lib.rs": "#[macro_use]\nmod logging;\nmod private;\nmod user;\npub fn emit() {}\n",
        "kit/src/logging.rs": """
            macro_rules! note { ($text:expr) => { $crate::emit() }; }  // -> emit
            #[macro_export]
            macro_rules! shout { () => {}; }
        """,
        "kit/src/private.rs": "macro_rules! vec { () => {}; }\nmacro_rules! hush { () => {}; }\npub(crate) use hush;\n",
        "kit/src/user.rs": """
            struct Job { id: u8 }
            impl Job { fn run(&self) {} }
            fn f() {
                note!("a");  // -> note
                vec![1];  // -> ?vec
                crate::private::hush!();  // -> hush
                check!(name, |job: Job| { job.run() });  // -> Job.run
                assert_eq!(Job { id: 1 }.run(), ());  // -> Job, Job.run
            }
        """,
        "app/src/main.rs": "#[macro_use]\nextern crate kit;\nmod cli;\nfn main() { kit::shout!(); }  // -> shout\n",
        "app/src/cli.rs": "fn f() { shout!(); }  // -> shout\n",
    })  # fmt: skip


def test_traits_on_library_types_and_within_bounds():
    check({
        "src/lib.rs": """
            mod other;
            pub trait Slug { fn slug(&self) -> Page; fn len(&self); }
            impl Slug for str { fn slug(&self) -> Page {} fn len(&self) {} }
            pub trait Logged { fn log(&self) {} }
            impl<T: Debug> Logged for T {}
            trait Parse { fn parse() -> Self; fn again() { Self::parse(); } }  // -> Parse.parse
            struct Page;
            struct Pages;
            impl Page { fn show(&self) -> Option<Page> {} }
            impl From<Pages> for Page { fn from(all: Pages) -> Self {} }
            impl From<u8> for Page { fn from(number: u8) -> Self {} }
            impl Iterator for Pages { type Item = Page; }
            enum Outcome<T> { Done(T), Moved { to: Page } }
            fn f<T: Parse>(title: &str, pages: Pages, outcome: Outcome<Page>) {
                title.slug().log();  // -> str.slug, Logged.log
                title.len();  // -> nothing
                T::parse();  // -> Parse.parse
                Page::from(pages);  // -> Page.from@11
                for page in pages { page.show(); }  // -> Page.show
                pages.filter_map(|page| page.show()).next().unwrap().log();  // -> Page.show, Logged.log
                if let Outcome::Done(page) = outcome { page.show(); }  // -> Page.show
                if let Outcome::Moved { to } = outcome { to.show(); }  // -> Page.show
                format!("{f}", f = f());  // -> f
            }
        """,
        "src/other.rs": "fn f(title: &str) { title.slug(); }  // -> nothing\n",
    })  # fmt: skip


def test_a_library_of_another_repository_with_a_name_of_its_own():
    library = {
        "Cargo.toml": '[package]\nname = "md-5"\n[lib]\nname = "md5"',
        "src/lib.rs": "pub fn digest() {}",
    }
    user = {
        "Cargo.toml": '[package]\nname = "app"\n[dependencies]\nmd-5 = "1"',
        "src/main.rs": "fn main() { md5::digest(); }",
    }
    links = {"app": (Link("hashes", "rust", "", "md-5", "md-5", ()),)}
    graph = Graph(Texts(user), LANGUAGES, Neighbours("app", {"hashes": Texts(library)}, links))
    assert edges(graph, "src/main.rs:main", "out") == ["calls digest"]


def test_a_name_whose_import_leads_nowhere_is_unresolved():
    source = "use crate::gone::{make, Thing};\nuse std::mem::swap;\nfn go() { make(); Thing::new(); swap(); drop(1); }"
    graph = graph_of({"src/lib.rs": source})
    assert graph.hop(find(graph, "src/lib.rs:go"), "out").unresolved == 2
