"""Dart."""

from codewell.model.language import Language, Naming


class _Naming(Naming, frozen=True):
    def imported_paths(self, name: str, importer: str) -> list[str]:
        """`package:shop/cart.dart` is in the package's `lib` folder."""
        package, _, path = name.removeprefix("package:").partition("/")
        return [f"{package}/lib/{path}", f"lib/{path}"] if name.startswith("package:") else [name]


DART = Language(
    "dart",
    extensions="dart",
    version=1,
    grammar="tree_sitter_dart",
    naming=_Naming(constructor_has_class_name=True, receivers=("this",)),
)
