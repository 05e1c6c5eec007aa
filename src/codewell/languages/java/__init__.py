"""Java. Its traces and its `@Test` are those of the other languages on the JVM too."""

from codewell.model.language import Conventions, Language, Naming, deferred

JAVA = Language(
    "java",
    extensions="java",
    version=1,
    grammar="tree_sitter_java",
    extractor=deferred("codewell.languages.java.extractor:JavaExtractor"),
    rules=deferred("codewell.languages.java.rules:JavaRules"),
    review=deferred("codewell.languages.java.review:JavaReview"),
    routes=deferred("codewell.languages.java.routes:JavaRoutes"),
    naming=Naming(constructor_has_class_name=True),
    family="jvm",
    conventions=Conventions(
        test_marks=(r"@\w*Test\b",),
        frames=(
            r"\bat (?:\S{1,200}/)?(?P<owner>[\w$.]+)\.[^\s.(]+\((?P<path>[\w$]+\.\w+):(?P<line>\d{1,9})\)",
        ),
        causes=("Caused by:",),
    ),
)
