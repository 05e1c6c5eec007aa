"""Which of a file's symbols are tests, and what each says."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from codewell.graph.files import File, Files, Symbol
from codewell.model.code import CALLABLE_KINDS

_TEST_NAMES = ("test", "Test", "should", "it_")

Terms = Callable[[str], set[int]]


class Wording(NamedTuple):
    title: set[int]  # the terms of its name, and of the group or class around it
    body: set[int]  # with those of the helpers, fixtures and tables of its file that it names


# Neither holds its file, so an entry goes when its graph does.
_TESTS: WeakKeyDictionary[File, list[int]] = WeakKeyDictionary()
_WORDINGS: WeakKeyDictionary[File, list[Wording]] = WeakKeyDictionary()


def is_test_code(files: Files, symbol: Symbol) -> bool:
    """A test, or something that only tests use."""
    found = symbol.definition
    is_inline = symbol.file.language.has_inline_tests and ("test" in found.qualified or found.kind == "test")
    return is_inline or files.table.is_test_path(symbol.file.path)


def has_test_name(symbol: Symbol) -> bool:
    return symbol.definition.name.startswith(symbol.file.language.conventions.test_names or _TEST_NAMES)


def tests_in(files: Files, paths: Iterable[str]) -> dict[File, list[Symbol]]:
    """The innermost titled tests, and functions named or marked as tests. Failing those, the file."""
    loaded = files.load(paths)
    for file, lines in _lines(files, [file for file in loaded if file not in _TESTS]):
        _TESTS[file] = [symbol.number for symbol in _find_tests(files, file, lines)]
    return {file: [Symbol(file, number) for number in _TESTS[file]] for file in loaded}


def wordings(files: Files, tests: dict[File, list[Symbol]], terms: Terms) -> dict[Symbol, Wording]:
    for file, lines in _lines(files, [file for file in tests if file not in _WORDINGS]):
        _WORDINGS[file] = [_wording(test, lines, terms) for test in tests[file]]
    return {test: one for file, own in tests.items() for test, one in zip(own, _WORDINGS[file], strict=True)}


def _lines(files: Files, wanted: list[File]) -> list[tuple[File, list[str]]]:
    texts = files.reader.texts([file.path for file in wanted]) if wanted else {}
    return [(file, texts[file.path].split("\n")) for file in wanted]


def _find_tests(files: Files, file: File, lines: list[str]) -> list[Symbol]:
    conventions = files.table.conventions
    groups = {found.parent for found in file.definitions if found.kind == "test"}
    tests = []
    for symbol in file.symbols():
        found = symbol.definition
        if found.kind == "test" and symbol.number not in groups:
            tests.append(symbol)
        elif found.kind in ("function", "method") and symbol.parent.definition.kind not in CALLABLE_KINDS:
            opening = " ".join(lines[found.doc_line - 1 : found.start_line + 2])
            head = opening.partition(found.name + "(")[0]
            is_named = has_test_name(symbol) and "fixture" not in head
            if (is_named and is_test_code(files, symbol)) or re.search(
                "|".join(conventions.test_marks), head
            ):
                tests.append(symbol)
    name = file.path.rpartition("/")[2].lower()
    if not tests and ("test" in name or "spec" in name) and name not in conventions.test_helpers:
        return [Symbol(file, -1)]
    return tests


def _wording(test: Symbol, lines: list[str], terms: Terms) -> Wording:
    found = test.definition
    around = test.parent.definition.name if test.number >= 0 <= found.parent else ""
    names = {site.name for _, site in test.file.sites_between(found.start_line, found.end_line)}
    helpers = [
        one.definition for name in names for one in test.file.named.get(name, ())[:1] if not test.holds(one)
    ]
    spans = [found, *(one for one in helpers if one.parent in (-1, found.parent))]
    body = "\n".join(line for one in spans for line in lines[one.start_line - 1 : one.end_line])
    return Wording(terms(f"{around} {found.name}"), terms(body))
