"""Perl."""

from codewell.model.language import Conventions, Language, Naming


class _Naming(Naming, frozen=True):
    def imported_paths(self, name: str, importer: str) -> list[str]:
        return [name.replace("::", "/") + ".pm"]


PERL = Language(
    "perl",
    extensions="pl pm psgi",
    opening=r"use (?:strict|warnings|v5|Test2?::|Mojo::)",  # as a `.t` file does, unless it is another tool's
    interpreters="perl",
    version=1,
    grammar="tree_sitter_perl",
    extra="perl",
    naming=_Naming(
        receivers=("$self", "$class", "__PACKAGE__"),
        sees_outer_names=False,
        variables_hide_functions=False,
        imports=r"\s*use\b",
    ),
    conventions=Conventions(test_paths=(r"(?:^|/)t/.*\.t$",)),
)
