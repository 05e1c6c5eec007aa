"""Go."""

from codewell.model.language import Conventions, Language, deferred

GO = Language(
    "go",
    extensions="go",
    aliases="golang",
    version=1,
    grammar="tree_sitter_go",
    extractor=deferred("codewell.languages.go.extractor:GoExtractor"),
    rules=deferred("codewell.languages.go.rules:GoRules"),
    review=deferred("codewell.languages.go.review:GoReview"),
    routes=deferred("codewell.languages.go.routes:GoRoutes"),
    conventions=Conventions(
        test_names=("Test", "Example", "Fuzz"),
        version_marks=(r"@v.*",),  # gin@v1.9.1/tree.go
    ),
)
