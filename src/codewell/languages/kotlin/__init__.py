"""Kotlin."""

from codewell.model.language import Language, Naming, deferred

KOTLIN = Language(
    "kotlin",
    extensions="kt kts",
    interpreters="kotlin",
    version=1,
    grammar="tree_sitter_kotlin",
    repair=deferred("codewell.languages.kotlin.repair:repair"),
    extractor=deferred("codewell.languages.kotlin.extractor:KotlinExtractor"),
    rules=deferred("codewell.languages.kotlin.rules:KotlinRules"),
    review=deferred("codewell.languages.kotlin.review:KotlinReview"),
    routes=deferred("codewell.languages.kotlin.routes:KotlinRoutes"),
    naming=Naming(constructors=("constructor",)),
    family="jvm",
)
