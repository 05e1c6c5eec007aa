"""Elixir."""

import re

from codewell.model.language import Language, Naming


class _Naming(Naming, frozen=True):
    def imported_paths(self, name: str, importer: str) -> list[str]:
        """`Shop.LineItem` is in `shop/line_item.ex`."""
        in_snake_case = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()
        return [*super().imported_paths(name, importer), in_snake_case.replace(".", "/") + ".ex"]


ELIXIR = Language(
    "elixir",
    extensions="ex exs",
    interpreters="elixir",
    grammar="tree_sitter_elixir",
    naming=_Naming(receivers=("__MODULE__",), private_prefixes=("defp ",), variables_hide_functions=False),
)
