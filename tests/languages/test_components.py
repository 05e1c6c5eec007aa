"""Vue, Svelte and Astro files."""

import random

import pytest

from codewell.languages.facts import extract_facts
from codewell.languages.parse import parse
from tests.graph.marked import check, edges, graph_of
from tests.languages.test_definitions import FIXTURES

MONEY = "export function format() {}\nexport class Line { total() {} }\nexport const lines: Line[] = [];\n"


def test_vue_with_script_setup():
    graph = check({"money.ts": MONEY, "LineItem.vue": "<template><li /></template>", "Button.vue": "", "Cart.vue": """
        <template>
          <!-- <LineItem /> é {{ format() }} -->  // -> nothing
          <line-item :price="format(1)" />  // -> LineItem.vue, format
          <button @click="pay(); format()">Don't</button>  // -> pay, format
          <ul><li :title="one.total()" v-for="(one, at) in lines">  // -> Line.total
            <input :value="a > b">{{ one.total() }}  // -> Line.total
          </li></ul>
          <Button #default="{ format }">{{ format() }}</Button>  // -> Button.vue
          {{ format() }}  // -> format
        </template>
        <script setup lang="ts">
        import { format, lines } from "./money"
        import LineItem from "./LineItem.vue"
        import Button from "./Button"
        function pay<T>(): void {
          format()  // -> format
        }
        </script>
        <style>a::after { content: "{{ format() }}" }</style>  // -> nothing
    """})  # fmt: skip
    assert edges(graph, "LineItem.vue", "in") == ["calls Cart.vue", "imports Cart.vue"]


def test_vue_with_options():
    check({
        "money.ts": MONEY,
        "Row.vue": "<script>export default { methods: { flash() {} } }</script>",
        "sized.js": "export default { methods: { resize() {} } }",
        "Cart.vue": """
            <template lang="pug">
            div
              pager(@turn="save()")  // -> Row.vue, save
              p {{ format() }}  // -> format
            </template>
            <script>
            import Row from "./Row.vue"
            import sized from "./sized"
            import { format } from "./money"
            export default defineComponent({
              components: { Pager: Row },
              extends: Row,
              mixins: [sized],
              watch: { page() { this.save() } },  // -> save
              created() { this.save() },  // -> save
              methods: {
                save() {
                  this.resize(this.flash())  // -> resize, flash
                },
              },
            })
            </script>
        """,
    })  # fmt: skip


def test_a_component_through_a_barrel_a_route_and_the_application():
    graph = check({
        "ui/Badge.vue": "",
        "ui/index.ts": 'export { default as Chip } from "./Badge.vue";\n',
        "main.ts": 'import { Chip } from "./ui";\napp.component("small-tag", Chip);\n',
        "routes.ts": 'export const routes = [{ component: () => import("./ui/Badge.vue") }];\n',
        "A.vue": '<script setup>import { Chip } from "./ui"</script><Chip />  // -> Badge.vue\n',
        "B.vue": "<template><small-tag /></template>  // -> Badge.vue\n",
        "C.vue": "<template><SmallTag /></template>  // -> Badge.vue\n<Badge />  // -> nothing\n",
    })  # fmt: skip
    assert "references routes.component" in edges(graph, "ui/Badge.vue", "in")


def test_what_nuxt_imports_by_itself():
    check({
        "nuxt.config.ts": "export default {imports: {dirs: ['./stock']},"
        " components: [{path: '~/kit', prefix: 'K', pathPrefix: false}]}",
        "app/components/shop/cart/CartLine.vue": "",
        "app/components/menu/index.client.vue": "",
        "app/kit/form/Field.vue": "",
        "app/composables/money.ts": "export function format() {}\nexport function hidden() {}",
        "app/composables/use-till.ts": "export default function () {}",
        "app/composables/deep/far.ts": "export function far() {}",
        "app/stock/count.ts": "export function count() {}",
        "layers/base/nuxt.config.ts": "export default {}",
        "layers/base/utils/pad.ts": "export function pad() {}",
        "server/utils/db.ts": "export function format() {}",
        "server/api/cart.ts": "export default handler(() => format())  // -> db.ts:format\n",
        "app/pages/index.vue": """
            <script setup lang="ts">
            import { count as howMany } from "#imports"
            defineProps<{ hidden: () => void }>()
            useTill(howMany(), pad())  // -> use-till.ts:default, count, pad
            far()  // -> nothing
            </script>
            <template>
              <ShopCartLine :price="format()" :a="hidden()" />  // -> CartLine.vue, money.ts:format
              <lazy-shop-cart-line />  // -> CartLine.vue
              <Menu /><KField />  // -> index.client.vue, Field.vue
              <menu /><CartLine />  // -> nothing
            </template>
        """,
    })  # fmt: skip


def test_svelte():
    graph = check({"package.json": '{"devDependencies": {"@sveltejs/kit": "2"}}', "src/lib/money.ts": MONEY,
                   "src/lib/Row.svelte": "", "src/routes/+page.svelte": """
        <script lang="ts">
          import { format, lines } from "$lib/money";
          import Row from "$lib/Row.svelte";
          const open = writable(false);
          function tip() {}
        </script>
        <p class="a {$open ? "}" : format()}" use:tip>It's</p>  // -> format, tip
        {#each lines as one, at (at)}
          {@const same = one}
          <Row {one} on:click={() => same.total()} {...format()} />  // -> Row.svelte, Line.total, format
        {:else if format()}  // -> format
        {/each}
        {#await tip() then format}{format()}{/await}  // -> tip
        {#snippet cell(tip)}{tip()}{/snippet}  // -> nothing
        {@html format()}  // -> format
    """})  # fmt: skip
    assert edges(graph, "src/routes/+page.svelte:open", "in") == ["references src/routes/+page.svelte"]


def test_astro():
    check({"money.ts": MONEY, "Row.astro": "<li />", "Page.astro": """
        ---
        import Row from "./Row.astro";
        import * as money from "./money";
        const due: string = money.format();  // -> format
        ---
        <Row title={money.format()}>It's {due}</Row>  // -> Row.astro, format
        {money.lines.map((one) => (
          <Row>It's {one.total()}</Row>  // -> Row.astro, Line.total
        ))}
        <script type="application/ld+json">{ "a": money.format() }</script>  // -> nothing
    """})  # fmt: skip


def test_an_unfinished_expression_costs_no_other():
    graph = graph_of({"a.vue": '<script>function f() {}</script>\n<p :a="(((" v-for="( in" :b="f()" />'})
    assert edges(graph, "a.vue:f", "in") == ["calls a.vue"]


@pytest.mark.parametrize("language", ["vue", "svelte", "astro"])
def test_damaged_markup_keeps_every_line_in_place(language):
    chance, whole = random.Random(language), (FIXTURES / f"sample.{language}").read_bytes()
    scraps = [b"", b"{", b"}", b"{{", b'"', b"<", b"</p>", b"<!--", b"{/if}", b"=", "é".encode()]
    for _ in range(150):
        cut = chance.randrange(len(whole))
        source = whole[:cut] + chance.choice(scraps) + whole[cut + chance.choice([0, 3, 9999]) :]
        parsed = parse(source, language)
        assert extract_facts(parsed, source, language)
        for found in parsed.definitions:
            assert found.name.encode() in b"".join(source.split(b"\n")[found.start_line - 1 : found.end_line])
