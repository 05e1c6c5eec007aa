"""PHP."""

from codewell.model.language import Conventions, Language, Naming

PHP = Language(
    "php",
    extensions="php phtml",
    interpreters="php",
    opening=r"(?i)\s*<\?(?:php\b|[=\s])",  # Drupal's `.module`; `.inc` and `.install` may be anything
    grammar="tree_sitter_php:language_php",
    naming=Naming(
        constructors=("__construct",),
        receivers=("$this", "self", "static"),
        bare_names_are_members=False,
        variables_hide_functions=False,
    ),
    conventions=Conventions(test_marks=(r"@test\b",), line_marks=(r"\(", " on line ")),
)
