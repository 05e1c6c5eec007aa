"""C#."""

from codewell.model.language import Conventions, Language, Naming

CSHARP = Language(
    "csharp",
    extensions="cs csx",
    aliases="c# c-sharp c_sharp",
    grammar="tree_sitter_c_sharp",
    naming=Naming(constructor_has_class_name=True, modules_are_namespaces=True),
    conventions=Conventions(
        generated_paths=(r"\.(?:g|[Dd]esigner)\.\w+$",), test_marks=(r"\[(?:Test|Fact|Theory)",)
    ),
)
