"""Which file a JavaScript import means, however the project is configured."""

import json

import pytest

from tests.graph.marked import check, graph_of


def paths(table, **more):
    return json.dumps({"compilerOptions": {"paths": table}, **more})


TO_SOURCE, TO_OLD = {"at/*": ["../src/*"]}, {"at/*": ["../old/*"]}

# Each makes `at/tax` mean `src/tax.ts`.
PROJECTS = {
    "the last base": {
        "tsconfig.json": '{"extends": ["./ts/a", "./ts/b.json", "./ts/c.json"]}',
        "ts/a.json": paths(TO_OLD),
        "ts/b.json": paths(TO_SOURCE),
        "ts/c.json": '{"extends": "../tsconfig.json", "compilerOptions": {"strict": true}}',
    },
    "paths and baseUrl from different bases": {
        "jsconfig.json": '{"extends": ["./ts/a.json", "./ts/b.json"]}',
        "ts/a.json": paths({"at/*": ["*"]}),
        "ts/b.json": '{"compilerOptions": {"baseUrl": "../src"}}',
    },
    "a base in a workspace package": {
        "tsconfig.json": '{"extends": "@shop/settings/web.json"}',
        "settings/package.json": '{"name": "@shop/settings"}',
        "settings/web.json": paths({"at/*": ["${configDir}/src/*"]}),
    },
    "the reference that includes the file": {
        "tsconfig.json": '{"files": [], "references": [{"path": "./ts/node.json"}, {"path": "./web"}]}',
        "ts/node.json": paths(TO_OLD, include=["../old/**/*"]),
        "web/tsconfig.json": paths(TO_SOURCE, include=["../src/**/*.ts"]),
    },
    "vite, by URL": {
        "vite.config.mts": "export default defineConfig(() => ({resolve: {alias: "
        "{at: fileURLToPath(new URL('./src', import.meta.url))}}}))"
    },
    "vite, by pattern": {
        "vite.config.js": r"const alias = [{find: /^at\//, replacement: `${__dirname}/src/`}];"
        "export default {resolve: {alias}}"
    },
    "vite, from the root": {"vite.config.js": "export default {resolve: {alias: {'at/': '/src/'}}}"},
    "webpack, through a helper": {
        "build/webpack.base.conf.js": "function up(dir) { return path.join(__dirname, '..', dir) }\n"
        "module.exports = {resolve: {alias: {at$: up('old'), at: up('src')}}}"
    },
    "webpack, chained": {
        "vue.config.js": "const r = (dir) => path.resolve(process.cwd(), dir)\n"
        "exports.chainWebpack = (c) => c.resolve.alias.set('x', r('old')).set('at', r('src'))"
    },
    "webpack, assigned": {"next.config.js": "config.resolve.alias['at'] = path.join(__dirname, 'src')"},
    "rollup": {"rollup.config.mjs": "export default {plugins: [alias({entries: {at: './src'}})]}"},
    "babel": {".babelrc": r'{"plugins": [["module-resolver", {"alias": {"^at/(.+)": "./src/\\1"}}]]}'},
    "jest, without its mocks": {
        "package.json": '{"jest": {"moduleNameMapper": '
        '{"^at/tax$": "<rootDir>/mocks/tax.ts", "^at/(?!x)": "x", "^at/(.*)$": "<rootDir>/src/$1"}}}',
        "mocks/tax.ts": "export function rate() {}",
    },
    "sveltekit": {"svelte.config.js": "export default {kit: {alias: {'at/*': 'src/*'}}}"},
}


def resolves(project, specifier):
    return check({
        **project,
        "old/tax.ts": "export function rate() {}",
        "src/tax.ts": "export function rate() {}",
        "src/app.ts": f'import {{ rate }} from "{specifier}";\nrate();  // -> src/tax.ts:rate\n',
    })  # fmt: skip


@pytest.mark.parametrize("name", PROJECTS)
def test_an_alias(name):
    resolves(PROJECTS[name], "at/tax")


@pytest.mark.parametrize(
    ("path", "text", "specifier"),
    [
        ("package.json", '{"imports": {"#money/*": {"import": "./dist/*.js"}}}', "#money/tax"),
        ("webpack.config.js", "exports.resolve = {modules: ['node_modules', 'src']}", "tax"),
        ("jest.config.js", "module.exports = {modulePaths: ['<rootDir>/src']}", "tax"),
        ("svelte.config.js", "export default {kit: {files: {lib: 'src'}}}", "$lib/tax"),
        ("nuxt.config.ts", "export default defineNuxtConfig({srcDir: 'src/'})", "~/tax"),
        ("nuxt.config.ts", "export default defineNuxtConfig({srcDir: 'old'})", "~~/src/tax"),
        ("package.json", '{"devDependencies": {"@vue/cli-service": "5"}}', "@/tax"),
    ],
)
def test_a_convention(path, text, specifier):
    resolves({path: text}, specifier)


def test_a_default_export_is_found_through_an_alias_that_hides_its_file():
    check({
        "tsconfig.json": paths({"levy": ["./src/tax.ts"]}),
        "src/tax.ts": "export default function rate() {}",
        "app/main.ts": 'import due from "levy";\ndue();  // -> rate\n',
    })  # fmt: skip


def test_an_alias_stays_in_its_project():
    check({
        "web/vite.config.js": "export default {resolve: {alias: {at: '/src'}}}",
        "web/src/tax.ts": "export function rate() {}",
        "api/main.ts": 'import { rate } from "at/tax";\nrate();  // -> nothing\n',
    })  # fmt: skip


def test_only_an_import_of_missing_source_is_unresolved():
    specifiers = ["at/gone", "./gone", "./look.css", "at/logo.svg?url", "left-pad"]
    graph = graph_of({
        "vite.config.js": "const a = b, b = a, f = (x) => f(x + x); export default {alias: {a, f: f('x'), at: '/src'}}",
        "src/main.js": "".join(f'import "{name}";\n' for name in specifiers),
    })  # fmt: skip
    file = graph.files["src/main.js"]
    lost = [site.name for index, site in file.sites if graph.resolver.targets(file, index) is None]
    assert lost == ["at/gone", "./gone"]
