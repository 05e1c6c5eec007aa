"""Lua."""

from codewell.model.language import Conventions, Language, Naming


class _Naming(Naming, frozen=True):
    """`require("shop")` may mean `shop/init.lua`."""

    def imported_paths(self, name: str, importer: str) -> list[str]:
        stem, file = super().imported_paths(name, importer)
        return [stem, file, f"{stem}/init{file.removeprefix(stem)}"]

    def import_word(self, path: str) -> str:
        stem = super().import_word(path)
        return path.rpartition("/")[0].rpartition("/")[2] if stem == "init" else stem


LUA = Language(
    "lua",
    extensions="lua rockspec",
    file_names=".luacheckrc",
    interpreters="lua luajit",
    version=1,
    grammar="tree_sitter_lua",
    naming=_Naming(
        private_prefixes=("local function ",),
        bare_names_are_members=False,
        imports=r"local (?=.*\brequire\b)",
    ),
    conventions=Conventions(folder_stems=("init",)),
)
