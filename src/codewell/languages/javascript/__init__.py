"""JavaScript, TypeScript and TSX, which share an extractor, rules and a version."""

from msgspec.structs import replace

from codewell.model.language import Conventions, Language, Naming, deferred

JAVASCRIPT = Language(
    "javascript",
    extensions="js jsx mjs cjs",
    file_names="jakefile",
    interpreters="node nodejs bun",
    grammar="tree_sitter_javascript",
    folder="javascript",
    extractor=deferred("codewell.languages.javascript.extractor:EcmaExtractor"),
    rules=deferred("codewell.languages.javascript.rules:EcmaRules"),
    naming=Naming(constructors=("constructor",)),
    family="javascript",
    embedded_in="vue svelte astro",
    conventions=Conventions(
        test_paths=(r"(?i:(?:^|/)__(?:tests|mocks)__/)",),
        generated_paths=(r"(?i:(?:^|/)node_modules/)", r"\.snap$"),
        declaration_paths=(r"\.d\.[cm]?ts$",),
        folder_stems=("index",),
        dependency_folders=("node_modules",),
    ),
)
TYPESCRIPT = replace(
    JAVASCRIPT,
    name="typescript",
    extensions="ts mts cts",
    file_names="",
    interpreters="deno ts-node tsx",
    includes="tsx",
    grammar="tree_sitter_typescript:language_typescript",
)
TSX = replace(
    JAVASCRIPT,
    name="tsx",
    extensions="tsx",
    file_names="",
    interpreters="",
    grammar="tree_sitter_typescript:language_tsx",
    embedded_in="",
)
