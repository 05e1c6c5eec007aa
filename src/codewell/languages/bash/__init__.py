"""Bash and its kin, with the tests of Bats."""

import re

from codewell.model.language import Conventions, Language, Naming


def _name_tests(source: bytes) -> bytes:
    """`@test "title" {` becomes a function, whose name spans the title."""
    if b"@test" not in source:
        return source
    text = bytearray(source)
    for match in re.finditer(rb"(?m)^@test +\S.*\S(?= \{$)", source):
        start, end = match.span()
        text[start : end + 1] = b"bats_".ljust(end - start - 1, b"_") + b"()"
    return bytes(text)


class _Naming(Naming, frozen=True):
    def imported_paths(self, name: str, importer: str) -> list[str]:
        return [*super().imported_paths(name, importer), f"{name}.bash"]  # as Bats's `load` has it


BASH = Language(
    "bash",
    extensions="sh bash bats zsh ksh",
    file_names=".bashrc .bash_profile .profile .zshrc pkgbuild",
    interpreters="sh bash dash ash ksh zsh bats",
    aliases="shell",
    grammar="tree_sitter_bash",
    repair=_name_tests,
    naming=_Naming(variables_hide_functions=False, members_are_fields=True, imports_are_paths=True),
    conventions=Conventions(test_paths=(r"\.bats$",)),
)
