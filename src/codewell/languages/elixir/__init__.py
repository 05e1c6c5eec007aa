"""Elixir."""

import re

from codewell.model.code import Definition
from codewell.model.language import Language, Naming


class _Naming(Naming, frozen=True):
    def fits(self, definition: Definition, line: int, before: str, after: str) -> bool:
        """With another number of arguments it is another function, which an import may bring."""
        parameters = _arguments(definition.signature.partition(f" {definition.name}")[2]) or []
        given, is_piped = _arguments(after), re.search(r"\|>\s*(?:[\w.]+\.)?$", before[-200:]) is not None
        if given is None and not is_piped:
            return False
        defaults = sum("\\\\" in parameter for parameter in parameters)
        return 0 <= len(parameters) - len(given or ()) - is_piped <= defaults

    def imported_paths(self, name: str, importer: str) -> list[str]:
        """`Shop.LineItem` is in `shop/line_item.ex`."""
        in_snake_case = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()
        return [*super().imported_paths(name, importer), in_snake_case.replace(".", "/") + ".ex"]


def _arguments(text: str) -> list[str] | None:
    """Those in the parentheses that start the text, without what is nested in them. Keywords are one."""
    depth, outer = 0, ""
    for token in re.findall(r'(?s)"(?:[^"\\]|\\.)*+"|\w+:?|<<|>>|.', text) if text[:1] == "(" else ():
        depth += (token in ("(", "[", "{", "<<", "fn", "do")) - (token in (")", "]", "}", ">>", "end"))
        if not depth:
            parts = outer[1:].split(",") if outer[1:].strip() else []
            keywords = (at + 1 for at, part in enumerate(parts) if re.match(r"\s*\w+:\s", part))
            return parts[: next(keywords, len(parts))]
        outer += token if depth == 1 and token[0] != '"' else "_"
    return None


ELIXIR = Language(
    "elixir",
    extensions="ex exs",
    interpreters="elixir",
    grammar="tree_sitter_elixir",
    naming=_Naming(
        receivers=("__MODULE__",),
        private_prefixes=("defp ",),
        variables_hide_functions=False,
        sees_outer_names=False,
        imports=r"\s*alias\b",
    ),
)
