"""What a language says about itself. `languages/` fills these in; `search/` and `graph/` are given them."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from importlib import import_module
from itertools import chain
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import astuple

from codewell.model.code import Definition

# In any language.
TEST_PATHS = (
    r"(?i:(?:^|/)(?:tests?|specs?|testdata|fixtures|e2e|[^/]*[._-]tests?|tests?[_-][^/]*)/)",
    r"[a-z]Tests?/|(?:^|/)(?:test_[^/]*|tests\.\w+)$|[._-](?:tests?|spec|unittest)\.\w+$",
    r"[a-z0-9](?:Tests?|Spec|Suite)\.\w+$|_test_[^/]*$",
)


class Conventions(Struct, frozen=True, cache_hash=True):
    """Habits that show in a path, a test or a pasted trace, as regular expressions unless noted.

    A trace does not name its language, and projects borrow each other's habits, so all of them always apply.
    """

    test_paths: tuple[str, ...] = ()
    generated_paths: tuple[str, ...] = ()
    declaration_paths: tuple[str, ...] = ()  # of files whose implementation is elsewhere
    folder_stems: tuple[str, ...] = ()  # words: the names of files that stand for their folder

    test_names: tuple[str, ...] = ()  # words: how the name of a test function starts
    test_marks: tuple[str, ...] = ()  # an annotation that makes a function a test
    test_helpers: tuple[str, ...] = ()  # words: file names that look like a test's and hold none

    frames: tuple[str, ...] = ()  # a frame's `path`, its `line`, and perhaps the dotted name of its `owner`
    reversed_frames: tuple[str, ...] = ()  # the same, in a trace that prints the innermost last
    line_marks: tuple[str, ...] = ()  # what stands for the colon in `path:line`
    causes: tuple[str, ...] = ()  # the words that start the trace of an earlier error
    version_marks: tuple[str, ...] = ()  # the version in the name of an installed package's folder
    dependency_folders: tuple[str, ...] = ()  # words: where packages are installed


class Naming(Struct, frozen=True):
    """How code names its definitions. Most of this is for a language that has no `rules`."""

    constructors: tuple[str, ...] = ()
    constructor_has_class_name: bool = False

    receivers: tuple[str, ...] = ("self", "this", "Self")
    private_prefixes: tuple[str, ...] = ("private ",)  # of a signature
    bare_names_are_members: bool = True  # `save()` in a method may mean its type's `save`
    variables_hide_functions: bool = True
    members_are_fields: bool = False  # the language has no methods
    imports_are_paths: bool = False  # rather than dotted names
    overloads: bool = False  # a base or another file may hold another function of the same full name
    sees_outer_names: bool = True  # a bare name in `Shop.Cart` may mean one of `Shop`'s
    imports: str = ""  # a regular expression: a line that brings in the names that it lists
    wildcard_imports: str = ""  # one that brings in all of a module's, which then hide the file's own
    modules_are_namespaces: bool = False  # any file may open one, so it says little about that file

    def is_hidden(self, path: str, definition: Definition) -> bool:
        """Whether a name in another file cannot mean it."""
        return False

    def fits(self, definition: Definition, line: int, before: str, after: str) -> bool:
        """Whether a name on that line, between those texts, is sure to mean that namesake in its file."""
        return True

    def imported_paths(self, name: str, importer: str) -> list[str]:
        """How the path of an imported file may end, the likeliest first."""
        stem = name if self.imports_are_paths else name.replace(".", "/")
        return [stem, stem + posixpath.splitext(importer)[1]]

    def import_word(self, path: str) -> str:
        """A word that every import of this file holds."""
        return path.rpartition("/")[2].partition(".")[0]


class Language(Struct, frozen=True):
    """One row of the table. Its lists of names are words separated by spaces, in lower case."""

    name: str
    extensions: str = ""
    file_names: str = ""
    interpreters: str = ""  # in a shebang
    opening: str = ""  # a regular expression: how a file starts, for one whose name says nothing
    claims: tuple[str, str] = ("", "")  # another language's files in which a regular expression is found
    aliases: str = ""
    includes: str = ""  # the other languages that a user means by this one
    content: Literal["code", "documentation", "prose", "data", "page"] = "code"
    conventions: Conventions = Conventions()

    # Analysis. Raise `version` when the same content would give another result.
    version: int = 0
    grammar: str = ""  # `module`, or `module:function` when the function is not `language`
    extra: str = ""  # the optional dependencies that bring the grammar, if a plain install lacks it
    folder: str = ""  # which holds its query, `NAME.scm`, if that is not the folder `NAME`
    dialect: Callable[[bytes], str] | None = None  # the language to parse a source as
    repair: Callable[[bytes], bytes] | None = None  # of what the grammar cannot read; keeps every offset
    bodies: Callable[[bytes], list[tuple[int, int]]] | None = None  # stretches that an outline can do without
    only_declares: Callable[[bytes, Sequence[Definition]], bool] | None = None
    extractor: Callable[..., Any] | None = None  # a `languages.extractor.Extractor`

    # The graph
    rules: Callable[..., Any] | None = None  # a `graph.resolve.rules.Rules`
    review: Callable[..., Any] | None = None  # a `languages.signatures.SignatureReader`
    routes: Callable[..., Any] | None = None  # a `graph.routes.frameworks.Frameworks`, with its `syntax`
    naming: Naming = Naming()
    family: str = ""  # languages of one family can name each other's definitions
    embedded_in: str = ""  # the languages whose files hold its code, which is not parsed there
    is_component: bool = False  # other code uses a whole file, as it would a function
    has_inline_tests: bool = False  # they sit beside the code that they test


class Languages:
    """A table of languages."""

    def __init__(self, *rows: Language) -> None:
        self._by_name = {row.name: row for row in rows}
        self._families: dict[str, set[str]] = {}
        for row in rows:
            self._families.setdefault(row.family or row.name, set()).add(row.name)
        columns = zip(*(astuple(row.conventions) for row in rows), strict=True)
        self.conventions = Conventions(*(tuple(dict.fromkeys(chain(*column))) for column in columns))

    def __iter__(self) -> Iterator[Language]:
        return iter(self._by_name.values())

    def __getitem__(self, name: str) -> Language:
        """A name that the table lacks is a language of which nothing is known."""
        return self._by_name.get(name) or Language(name)

    def is_test_path(self, path: str) -> bool:
        return self._test_path.search(path) is not None

    @cached_property
    def _test_path(self) -> re.Pattern[str]:
        return re.compile("|".join(TEST_PATHS + self.conventions.test_paths))

    def family(self, language: Language) -> set[str]:
        """The languages whose code can name this one's definitions."""
        return self._families.get(language.family or language.name, {language.name})


def deferred(target: str) -> Callable[..., Any]:
    """Stands for `module:Class`, and imports it when called. Every search reads the table, and needs none."""
    module, _, name = target.partition(":")
    return lambda *arguments: getattr(import_module(module), name)(*arguments)
