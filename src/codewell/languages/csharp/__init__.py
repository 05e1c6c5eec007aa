"""C#."""

from codewell.model.language import Conventions, Language, Naming, deferred

CSHARP = Language(
    "csharp",
    extensions="cs csx",
    aliases="c# c-sharp c_sharp",
    version=1,
    grammar="tree_sitter_c_sharp",
    repair=deferred("codewell.languages.csharp.branches:with_every_branch"),
    extractor=deferred("codewell.languages.csharp.extractor:CSharpExtractor"),
    rules=deferred("codewell.languages.csharp.rules:CSharpRules"),
    review=deferred("codewell.languages.csharp.review:CSharpReview"),
    routes=deferred("codewell.languages.csharp.routes:CSharpRoutes"),
    naming=Naming(constructor_has_class_name=True, modules_are_namespaces=True),
    embedded_in="razor",
    conventions=Conventions(
        generated_paths=(r"\.(?:g|[Dd]esigner)\.\w+$",), test_marks=(r"\[(?:Test|Fact|Theory)",)
    ),
)
