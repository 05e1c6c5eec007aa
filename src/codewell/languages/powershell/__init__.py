"""PowerShell, with the tests of Pester."""

from codewell.model.language import Conventions, Language, Naming

POWERSHELL = Language(
    "powershell",
    extensions="ps1 psm1 psd1",
    interpreters="pwsh",
    version=1,
    grammar="tree_sitter_powershell",
    naming=Naming(
        constructor_has_class_name=True,
        receivers=("$this",),
        bare_names_are_members=False,
        variables_hide_functions=False,
        imports_are_paths=True,
    ),
    conventions=Conventions(test_paths=(r"(?i:\.tests\.ps1$)",)),
)
