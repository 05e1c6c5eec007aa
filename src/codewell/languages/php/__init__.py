"""PHP."""

from codewell.model.language import Conventions, Language, Naming, deferred

PHP = Language(
    "php",
    extensions="php phtml",
    interpreters="php",
    opening=r"(?i)\s*<\?(?:php\b|[=\s])",  # Drupal's `.module`; `.inc` and `.install` may be anything
    version=1,
    grammar="tree_sitter_php:language_php",
    extractor=deferred("codewell.languages.php.extractor:PhpExtractor"),
    rules=deferred("codewell.languages.php.rules:PhpRules"),
    review=deferred("codewell.languages.php.review:PhpReview"),
    routes=deferred("codewell.languages.php.routes:PhpRoutes"),
    naming=Naming(constructors=("__construct",)),
    conventions=Conventions(test_marks=(r"@test\b",), line_marks=(r"\(", " on line ")),
)
