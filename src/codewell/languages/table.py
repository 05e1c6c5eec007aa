"""The list of languages, and which of them a file is in. One with a grammar has its row in its folder."""

import re
from importlib.util import find_spec

from msgspec.structs import replace

from codewell.errors import InvalidInput
from codewell.languages.bash import BASH
from codewell.languages.c import CPP, C
from codewell.languages.csharp import CSHARP
from codewell.languages.dart import DART
from codewell.languages.elixir import ELIXIR
from codewell.languages.go import GO
from codewell.languages.graphql import GRAPHQL
from codewell.languages.groovy import GROOVY
from codewell.languages.haskell import HASKELL
from codewell.languages.hcl import HCL
from codewell.languages.java import JAVA
from codewell.languages.javascript import ASTRO, JAVASCRIPT, SVELTE, TSX, TYPESCRIPT, VUE
from codewell.languages.julia import JULIA
from codewell.languages.kotlin import KOTLIN
from codewell.languages.lua import LUA
from codewell.languages.objc import OBJC
from codewell.languages.ocaml import OCAML
from codewell.languages.perl import PERL
from codewell.languages.php import PHP
from codewell.languages.powershell import POWERSHELL
from codewell.languages.python import PYTHON
from codewell.languages.ruby import RUBY
from codewell.languages.rust import RUST
from codewell.languages.scala import SCALA
from codewell.languages.solidity import SOLIDITY
from codewell.languages.sql import SQL
from codewell.languages.swift import SWIFT
from codewell.languages.zig import ZIG
from codewell.model.language import Language, Languages


def as_installed(row: Language) -> Language:
    """Without its optional grammar it has a version of its own, so installing that analyses it again."""
    is_missing = row.extra and find_spec(row.grammar.partition(":")[0]) is None
    return replace(row, grammar="", version=-1) if is_missing else row


LANGUAGES = Languages(
    *(PYTHON, JAVASCRIPT, TYPESCRIPT, TSX, VUE, SVELTE, ASTRO, GO, RUST, JAVA),
    *(C, CPP, CSHARP, RUBY, PHP, KOTLIN, SWIFT, SCALA, ELIXIR, HASKELL, LUA, BASH, ZIG),
    *(DART, SQL, HCL, OBJC, POWERSHELL, SOLIDITY),
    *map(as_installed, (GRAPHQL, GROOVY, JULIA, OCAML, PERL)),
    Language("markdown", "md markdown mdx", content="documentation"),
    Language("rst", "rst", aliases="restructuredtext", content="documentation"),
    Language("asciidoc", "adoc asciidoc", content="documentation"),
    Language(
        "text",
        "txt text",
        file_names="readme license licence copying notice authors changelog",
        content="documentation",
    ),
    Language("html", "html htm xhtml", content="page"),
    Language("css", "css scss sass less"),
    Language("json", "json jsonc json5", aliases="json-with-comments", content="data"),
    Language("yaml", "yaml yml", content="data"),
    Language("toml", "toml", file_names="pipfile", content="data"),
    Language("ini", "ini cfg conf properties", file_names=".editorconfig", content="data"),
    Language("xml", "xml xsd xsl xslt plist csproj props targets", content="data"),
    Language("razor", "cshtml razor"),
    Language("erb", "erb haml slim", aliases="html+erb"),
    Language("proto", "proto", aliases="protobuf protocol-buffer"),
    Language("notebook", "ipynb", aliases="jupyter jupyter-notebook"),
    Language("dockerfile", "dockerfile", file_names="dockerfile containerfile", aliases="docker"),
    Language("make", "mk mak", file_names="makefile gnumakefile kbuild", interpreters="make"),
    Language("cmake", "cmake", file_names="cmakelists.txt"),
    Language("starlark", "bzl bazel star", aliases="bazel"),
    Language("nix", "nix"),
    Language("r", "r", interpreters="rscript"),
    Language("erlang", "erl hrl", interpreters="escript"),
    Language("clojure", "clj cljs cljc"),
    Language("fsharp", "fs fsi fsx", aliases="f#"),
    Language("vim", "vim", aliases="vim-script viml"),
    Language("assembly", "s asm"),
    Language("latex", "tex", content="prose"),
)

_BY_EXTENSION = {word: row.name for row in LANGUAGES for word in row.extensions.split()}
_BY_FILE_NAME = {word: row.name for row in LANGUAGES for word in row.file_names.split()}
_BY_INTERPRETER = {word: row.name for row in LANGUAGES for word in row.interpreters.split()}
_BY_ALIAS = {word: row.name for row in LANGUAGES for word in (row.name, *row.aliases.split())}


def language_of_path(path: str) -> str | None:
    """A `.h` file is `c` here; the parser reads it as C++ when its content is."""
    name = path.rpartition("/")[2].lower()
    stem, dot, extension = name.rpartition(".")
    by_extension = _BY_EXTENSION.get(extension) if dot else None
    by_stem = _BY_FILE_NAME.get(stem)  # as in `Dockerfile.dev`; but `authors.module` need not be text
    return _BY_FILE_NAME.get(name) or by_extension or (None if by_stem == "text" else by_stem)


def language_of_content(text: str) -> str | None:
    head = text[:200]
    by_opening = (row.name for row in LANGUAGES if row.opening and re.match(row.opening, head))
    return language_of_shebang(head.partition("\n")[0]) or next(by_opening, None)


def language_claiming(language: str | None, text: str) -> str | None:
    """A `.h` file may be Objective-C."""
    claims = (row.name for row in LANGUAGES if row.claims[0] == language and re.search(row.claims[1], text))
    return next(claims, language)


def language_of_shebang(first_line: str) -> str | None:
    if not first_line.startswith("#!"):
        return None
    for word in first_line[2:].split():
        program = word.rpartition("/")[2].lower()
        if program != "env" and not word.startswith("-") and "=" not in word:
            return _BY_INTERPRETER.get(re.sub(r"[\d.]+$", "", program))
    return None


def language_named(name: str) -> str | None:
    """By its name, an alias or an extension."""
    word = name.strip().lower().lstrip("*.").replace(" ", "-")
    return _BY_ALIAS.get(word) or _BY_EXTENSION.get(word) or _BY_FILE_NAME.get(word)


def languages_named(name: str) -> frozenset[str]:
    """The languages that a user means by a name."""
    language = language_named(name)
    if language is None:
        known = ", ".join(sorted(row.name for row in LANGUAGES))
        raise InvalidInput(f"unknown language {name[:40]!r}; use one of {known}")
    return frozenset({language, *LANGUAGES[language].includes.split()})


def has_grammar(language: str) -> bool:
    return bool(LANGUAGES[language].grammar)
