"""JavaScript, TypeScript and the components written in them, which share rules and a version."""

from functools import partial

from msgspec.structs import replace

from codewell.model.language import Conventions, Language, Naming, deferred

JAVASCRIPT = Language(
    "javascript",
    extensions="js jsx mjs cjs",
    file_names="jakefile",
    interpreters="node nodejs bun",
    version=1,
    grammar="tree_sitter_javascript",
    folder="javascript",
    extractor=deferred("codewell.languages.javascript.extractor:EcmaExtractor"),
    rules=deferred("codewell.languages.javascript.rules:EcmaRules"),
    review=deferred("codewell.languages.javascript.review:JavaScriptReview"),
    routes=deferred("codewell.languages.javascript.routes:EcmaRoutes"),
    naming=Naming(constructors=("constructor",)),
    family="javascript",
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
    repair=deferred("codewell.languages.javascript.repairs:separate_signatures"),
    review=deferred("codewell.languages.javascript.review:TypeScriptReview"),
)
TSX = replace(
    TYPESCRIPT,
    name="tsx",
    extensions="tsx",
    interpreters="",
    includes="",
    grammar="tree_sitter_typescript:language_tsx",
)


def _component(name: str) -> Language:
    templates = "codewell.languages.javascript.templates"
    return replace(
        TSX,
        name=name,
        extensions=name,
        dialect=partial(deferred(f"{templates}:script_language"), name),
        repair=partial(deferred(f"{templates}:only_scripts"), name),
        extractor=partial(deferred("codewell.languages.javascript.components:ComponentExtractor"), name),
        is_component=True,
    )


VUE, SVELTE, ASTRO = _component("vue"), _component("svelte"), _component("astro")
