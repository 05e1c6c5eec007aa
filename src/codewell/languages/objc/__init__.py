"""Objective-C. A method is named by the first part of its selector, and its signature shows the rest."""

import re

from codewell.model.code import Definition
from codewell.model.language import Language, Naming

_ENUM = re.compile(rb"typedef\s+NS_(?:\w+_)?(?:ENUM|OPTIONS)\s*\(\s*[\w ]+,(\s*\w+\s*)\)")
_ANNOTATION = re.compile(
    rb"(?<!define )\b(?:(?:NS_|UI_APPEARANCE|FOUNDATION_EXP|[A-Z_]*(?:AVAILAB|DEPRECAT))[A-Z_]+|__unused)\b"
    rb"(?:\((?:[^()\n]|\([^()\n]*\))*\))?"
)


def _without_macros(source: bytes) -> bytes:
    """Apple's `NS_ENUM(NSInteger, State)` becomes `enum State`, and its annotations go."""

    def as_enum(found: re.Match[bytes]) -> bytes:
        before = re.sub(rb"[^\n]", b" ", found[0][: found.start(1) - found.start()])
        return b"enum" + before[4:] + found[1] + b" "

    return _ANNOTATION.sub(lambda found: b" " * len(found[0]), _ENUM.sub(as_enum, source))


class _Naming(Naming, frozen=True):
    def fits(self, definition: Definition, line: int, before: str, after: str) -> bool:
        """A message must have the rest of the selector too."""
        if definition.kind != "method":
            return True
        return _labels(f"{definition.name}{after}") == _labels(definition.signature)


def _labels(text: str) -> list[str]:
    """The words before colons, up to the bracket that ends the message and outside any others."""
    depth, labels = 0, []
    for label, bracket in re.findall(r'"(?:[^"\\\n]|\\.)*+"|\b(\w++)\s*:|([\[\](){}])', text):
        depth += bracket in ("[", "(", "{")
        depth -= bracket in ("]", ")", "}")
        if depth < 0:
            break
        if label and not depth:
            labels.append(label)
    return labels


OBJC = Language(
    "objc",
    extensions="m mm",
    claims=("c", r"@(?<![^\n]@)(?:interface|protocol|class) "),
    aliases="objective-c objective-c++",
    version=1,
    grammar="tree_sitter_objc",
    repair=_without_macros,
    naming=_Naming(
        receivers=("self",),
        bare_names_are_members=False,
        imports_are_paths=True,
    ),
)
