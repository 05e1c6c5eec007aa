import pytest

from tests.graph.marked import check, edges, graph_of

CART = """
    export interface Priced { price(): number }
    export class Item implements Priced { price() { return 1; } }
    export class Cart<T extends Priced = Item> {
      items: T[] = [];
      constructor(private gift: Item) {}
      add(item: T): this { return this; }
      total() {
        this.gift.price();  // -> Item.price
        this.items.map((item) => item.price());  // -> Priced.price
      }
    }
    export async function load(): Promise<Cart> {}
    export default function checkout() {}
"""


def test_modules_aliases_and_reexports():
    check({
        "tsconfig.base.json": '{\n  // shared\n  "compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["src/*"],},},\n}',
        "tsconfig.json": '{"extends": "./tsconfig.base.json"}',
        "src/shop/cart.ts": CART,
        "src/shop/index.ts": 'export * from "./cart.js";\nexport { load as fetchCart, default as pay } from "./cart";\n',
        "packages/tax/package.json": '{"name": "@acme/tax", "exports": {".": {"import": "./dist/index.js"}}}',
        "packages/tax/src/index.ts": "export const rate = () => 1;\n",
        "src/pay.ts": 'export { default } from "./shop/cart";\n',
        "src/far.ts": 'import settle from "./pay";\nsettle();  // -> checkout\n',
        "src/app.tsx": """
            import finish, { load as get } from "@/shop/cart";
            import * as shop from "./shop";
            import { fetchCart, pay } from "./shop";
            import { rate } from "@acme/tax";
            import { load } from "js-yaml";
            get();  // -> cart.ts:load
            finish();  // -> checkout
            shop.load();  // -> cart.ts:load
            fetchCart();  // -> cart.ts:load
            pay();  // -> checkout
            rate();  // -> rate
            load();  // -> nothing
            const Header = () => null;
            const page = <Header />;  // -> Header
        """,
    })  # fmt: skip


def test_commonjs():
    check({
        "lib/util.js": "exports.merge = function () {};\nfunction trim() {}\nexports.strip = trim;\n",
        "lib/pair.js": "function left() {}\nmodule.exports = { left, right() {} };\n",
        "lib/route.js": """
            module.exports = Route;
            function Route() {}
            Route.prototype.match = function () {};
            Route.prototype.run = function () {
              this.match();  // -> Route.match
            };
        """,
        "lib/app.js": """
            var app = (module.exports = {});
            app.set = function () {};
            app.init = function () {
              this.set();  // -> app.set
            };
        """,
        "index.js": "module.exports = require('./lib/route');\n",
        "test/use.js": """
            const util = require("../lib/util"), Path = require("..");
            const { left, right: other } = require("../lib/pair");
            util.merge();  // -> merge
            util.strip();  // -> trim
            left();  // -> left
            other();  // -> right
            new Path().run();  // -> Route, Route.run
            require("../lib/app").init();  // -> app.init
        """,
    })  # fmt: skip


def test_receivers():
    check({"cart.ts": CART, "use.ts": """
        import { Cart, Item, load } from "./cart";
        function each<T>(items: T[], visit: (item: T) => void): void {}
        async function use(cart: Cart | undefined, { item }: { item: Item }, byName: Map<string, Item>, any) {
          cart?.add(item).total();  // -> Cart.add, Cart.total
          (await load()).total();  // -> load, Cart.total
          new Cart(item).total();  // -> Cart, Cart.total
          byName.get("a")!.price();  // -> Item.price
          each([item], (one) => one.price());  // -> each, Item.price
          for (const one of cart.items) one.price();  // -> Item.price
          if (any instanceof Cart) any.total();  // -> Cart.total
          any.total();  // -> ?Cart.total
          [].concat().add();  // -> nothing
        }
    """})  # fmt: skip


def test_scope_this_and_super():
    graph = check({"a.ts": """
        export function run() {}
        function shadowed(run: () => void) {
          run();  // -> nothing
        }
        function blocks() {
          { const run = make(); run(); }  // -> nothing
          run();  // -> a.ts:run
          later();  // -> blocks.later
          function later() {}
        }
        class Base { run() {} stop() {} }
        class Job extends Base {
          constructor() {
            super();  // -> Base
          }
          run() {
            run();  // -> a.ts:run
            super.run();  // -> Base.run
            setTimeout(() => this.stop());  // -> Base.stop
            setTimeout(function () { this.stop(); });  // -> ?Base.stop
          }
        }
    """})  # fmt: skip
    assert edges(graph, "a.ts:Base", "in") == ["calls Job.constructor", "inherits Job"]


@pytest.mark.parametrize(
    "export",
    [
        "export default memo(Row);",
        "export default React.memo(forwardRef(Row)) as typeof Row;",
        "export default connect(pick, act)(Row);",
        "export default compose(withTheme, memo)(withRouter(Row));",
        "module.exports = observer(Row);",
    ],
)
def test_a_wrapped_default_export_is_what_it_wraps(export):
    check({
        "Row.tsx": f"function Row() {{ return <li />; }}\n{export}\n",
        "List.tsx": 'import Entry from "./Row";\nconst list = <Entry />;  // -> Row.tsx:Row\n',
    })  # fmt: skip


def test_any_other_wrapper_is_a_step_on_the_way():
    graph = check({
        "store.js": "function reducer() {}\nexport default createStore(reducer);\n",
        "Field.jsx": "export default forwardRef((props, ref) => <input />);\n",
        "list.js": "export default handler(function list() {});\n",
        "Page.jsx": "export default function Page() {}\n",
        "Card.jsx": """
            function Head() {}
            export const Card = memo(() => null);
            Card.Head = Head;
            export const Tabs = Object.assign(Card, { Tab: Head });
            export const Later = lazy(() => import("./Page"));
        """,
        "app.jsx": """
            import store from "./store";
            import Field from "./Field";
            import show from "./list";
            import { Card, Tabs } from "./Card";
            store();  // -> store.js:default
            show();  // -> list.js:list
            <Field />;  // -> Field.jsx:default
            <Card />;  // -> Card
            <Card.Head />;  // -> Head
            <Tabs.Tab />;  // -> Head
        """,
    })  # fmt: skip
    assert edges(graph, "store.js:reducer", "in") == ["references default"]
    assert edges(graph, "Page.jsx:Page", "in") == ["references Later"]
    assert graph.files["Card.jsx"].named["Card"][0].definition.kind == "function"


def test_properties_of_an_intersection():
    check({
        "client.ts": """
            type Client = Options & { get: () => void } & { post: () => void };
            export function use(client: Client) {
              client.get();  // -> Client.get
              client.post();  // -> Client.post
            }
            class Reply { text() {} }
            type Pending = { text: () => void } & Promise<Reply>;
            export async function wait(pending: Pending) {
              pending.text();  // -> Pending.text
              (await pending).text();  // -> Reply.text
            }
        """,
    })  # fmt: skip


def test_a_package_provides_the_source_of_its_built_entries():
    graph = graph_of({
        "tax/package.json": '{"name": "@acme/tax", "exports": {".": "./dist/index.js", "./*": "./dist/by/*.js"}}',
        "tax/src/index.ts": "",
        "tax/src/by/state.ts": "",
    })  # fmt: skip
    rules = graph.resolver.rules["typescript"]
    assert rules.provided("tax", "@acme/tax").file.path == "tax/src/index.ts"
    assert rules.provided("tax", "@acme/tax/state").file.path == "tax/src/by/state.ts"
    assert rules.provided("tax", "@acme/tax/county") is None


def test_a_callback_takes_its_types_from_a_rest_parameter():
    check({"web.ts": """
        class Reply { text() {} }
        class Fault { code() {} }
        type Step = (reply: Reply) => void;
        interface Route {
          (...steps: [(fault: Fault) => void, (fault: Fault) => void]): Array<Reply>
          // No semicolon ends the one above.
          <M extends Step>(path: string, ...steps: [Step & M, Step]): void
          (path: string, ...steps: Step[]): void;
        }
        declare const get: Route;
        get(() => {}, (fault) => fault.code());  // -> get, Fault.code
        get("/", (reply) => reply.text(), () => {});  // -> get, Reply.text
        get("/", (reply) => reply.text());  // -> get, Reply.text
        get("/", a, b, (reply) => reply.text());  // -> get, Reply.text
    """})  # fmt: skip
