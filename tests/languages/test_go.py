from tests.graph.marked import check, edges

SHOP = {
    "go.mod": "module example.com/shop/v2\n",
    "cart/cart.go": """
        package cart
        type Priced interface { Price() int }
        type Item struct{}
        type Base struct{}
        type Cart struct { *Base; Items []Item; ByName map[string]*Item }
        type Box[T any] struct { value T }
        func New() (*Cart, error) { return &Cart{}, nil }  // -> Cart
        func Sum(p Priced) int { return p.Price() }  // -> Priced.Price
    """,
    "cart/methods.go": """
        package cart
        func (i Item) Price() int { return 1 }
        func (b *Base) Close() {}
        func (b Box[V]) Get() V { return b.value }
        func (c *Cart) Total() int { c.Close(); return Sum(nil) }  // -> Base.Close, Sum
    """,
}


def test_packages_receivers_and_shadowing():
    check(SHOP | {"go-tax/tax.go": "package tax\nfunc Rate() {}\n", "main.go": """
        package main
        import (
            "errors"
            "example.com/shop/v2/cart"
            other "example.com/shop/v2/cart"
            "example.com/shop/v2/go-tax"
        )
        func run(box cart.Box[cart.Item], value any) {
            errors.New("x")  // -> nothing
            other.New()  // -> cart.go:New
            tax.Rate()  // -> Rate
            box.Get().Price()  // -> Box.Get, Item.Price
            value.(*cart.Cart).Total()  // -> Cart.Total
            switch v := value.(type) {
            case cart.Item:
                v.Price()  // -> Item.Price
            }
            cart, _ := cart.New()  // -> cart.go:New
            cart.Total()  // -> Cart.Total
            cart.Close()  // -> Base.Close
            cart.ByName["a"].Price()  // -> Item.Price
            for _, item := range cart.Items {
                item.Price()  // -> Item.Price
            }
            run := func() {}
            run()  // -> nothing
        }
    """})  # fmt: skip


def test_an_interface_call_possibly_reaches_each_implementation():
    graph = check(SHOP)
    assert edges(graph, "cart/methods.go:Item.Price", "in") == ["?calls Sum"]
    assert edges(graph, "cart/cart.go:Priced.Price", "in") == ["calls Sum", "?inherits Item.Price"]
    assert "contains Cart.Total" in edges(graph, "cart/cart.go:Cart", "out")


def test_twins_under_build_tags_are_both_possible():
    check({
        "a_linux.go": "package a\nfunc open() {}\n",
        "a_windows.go": "package a\nfunc open() {}\n",
        "a.go": "package a\nfunc f() { open() }  // -> ?a_linux.go:open, ?a_windows.go:open\n",
    })  # fmt: skip


def test_a_receiver_may_have_the_name_of_its_type():
    check({"nav.go": """
        package main
        type nav struct{}
        func (nav *nav) load() {}
        func (nav *nav) copy(other *nav) *nav {
            nav.load()  // -> nav.load
            other.copy(nav).load()  // -> nav.copy, nav.load
        }
    """})  # fmt: skip
