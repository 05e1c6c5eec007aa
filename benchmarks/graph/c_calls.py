"""Call sites in C and C++, as clang resolves them, in the format of calls.py.

    python benchmarks/graph/c_calls.py ROOT

It needs `libclang` from PyPI, gcc for the compiler's own headers, and a `compile_commands.json` in ROOT.

A site is a call whose name is written in a compiled file: of a function, a method, a macro, a pointer in a
field or a variable, or a class that is constructed. Its target is the definition, matched between translation
units by clang's USR. Not listed: code that this configuration leaves out, calls inside a macro's body, and
those with no name of their own (operators, conversions, destructors). Calls that depend on a template's
parameter are listed, but not judged.
"""

import ctypes
import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

from clang import cindex
from clang.cindex import CursorKind as Kind

ROOT = Path(sys.argv[1]).resolve()
FUNCTIONS = {Kind.FUNCTION_DECL, Kind.CXX_METHOD, Kind.FUNCTION_TEMPLATE}
CLASSES = {Kind.CLASS_DECL, Kind.STRUCT_DECL, Kind.CLASS_TEMPLATE, Kind.UNION_DECL}
WRAPPERS = {Kind.UNEXPOSED_EXPR, Kind.PAREN_EXPR}
NAMES = {Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR}
BUILDERS = {Kind.VAR_DECL, Kind.CXX_NEW_EXPR, Kind.CXX_FUNCTIONAL_CAST_EXPR}
FLAGS = re.compile(r"-(?:[DUI]|isystem|iquote|include|std=)")

lib = cindex.conf.lib
lib.clang_getFileLocation.argtypes = [cindex.SourceLocation, *[ctypes.c_void_p] * 4]
lib.clang_getFileName.argtypes = [ctypes.c_void_p]


@cache
def tracked():
    return set(subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines())


@cache
def content(path):
    return (ROOT / path).read_bytes()


@cache
def path_of(handle):
    path = os.path.relpath(os.path.realpath(lib.clang_getFileName(handle)), ROOT) if handle else None
    return path if path in tracked() else None


def place(cursor):
    """The path, line and offset. In a macro's argument, that is where the argument is written."""
    file, line, offset = ctypes.c_void_p(), ctypes.c_uint(), ctypes.c_uint()
    lib.clang_getFileLocation(cursor.location, *map(ctypes.byref, (file, line)), None, ctypes.byref(offset))
    return path_of(file.value), line.value, offset.value


def kind_of(cursor):
    try:
        return cursor.kind
    except ValueError:  # one that the bindings do not list
        return None


def written(cursor):
    """What a template's instance was made from."""
    while (template := lib.clang_getSpecializedCursorTemplate(cursor)) is not None:
        if template == cursor or is_specialization(cursor):
            break
        cursor = template
    return cursor


def is_specialization(cursor):
    start = cursor.extent.start
    path = start.file and path_of(ctypes.cast(start.file.obj, ctypes.c_void_p).value)
    return bool(path and re.match(rb"template\s*<\s*>", content(path)[start.offset : start.offset + 20]))


def plain_name(cursor):
    return cursor.spelling.partition("<")[0]


def target(cursor):
    path, line, _ = place(cursor)
    return path and (path, line, plain_name(cursor))


class Calls:
    def __init__(self):
        self.sites = {}
        self.definitions = defaultdict(set)  # by USR
        self.seen = set()

    def read(self, unit):
        path_of.cache_clear()  # handles last only as long as their unit
        for cursor in unit.cursor.get_children():
            if kind_of(cursor) not in (Kind.MACRO_DEFINITION, Kind.INCLUSION_DIRECTIVE):
                path, _, offset = place(cursor)
                if path and (path, offset, cursor._kind_id, cursor.spelling) not in self.seen:
                    self.seen.add((path, offset, cursor._kind_id, cursor.spelling))
                    self.walk(cursor)

    def walk(self, top):
        pending = [top]
        while pending:
            cursor = pending.pop()
            kind, children = kind_of(cursor), list(cursor.get_children())
            pending += children
            if kind == Kind.MACRO_INSTANTIATION:
                self.add_macro(cursor)
            elif kind in FUNCTIONS and cursor.is_definition() and (found := target(cursor)):
                self.definitions[cursor.get_usr()].add(found)
            elif kind == Kind.CALL_EXPR and is_construction(cursor):
                self.add_construction(cursor, children)
            elif kind == Kind.CALL_EXPR and children and not re.match(r"operator\b", cursor.spelling):
                self.add_call(children[0])
            elif kind in BUILDERS and (construction := construction_in(cursor, children)):
                self.add_construction(construction, children)

    def add_macro(self, use):
        path, _, offset = place(use)
        if re.match(rb"\w+\s*\(", content(path)[offset : offset + 200]):
            macro = use.referenced
            self.add(use, use.spelling, targets=[macro and target(macro)])

    def add_call(self, callee):
        while kind_of(callee) in WRAPPERS and (inner := list(callee.get_children())):
            callee = inner[0]
        if kind_of(callee) not in NAMES:
            return
        meant, is_method = callee.referenced, kind_of(callee) == Kind.MEMBER_REF_EXPR
        if meant is None or kind_of(meant) == Kind.OVERLOADED_DECL_REF:
            self.add(callee, meant.spelling if meant else callee.spelling, is_method, judged=False)
        elif kind_of(meant) in FUNCTIONS:
            meant = written(meant)
            definition, declared = meant.get_definition(), target(meant)
            if definition or not declared:
                self.add(callee, plain_name(meant), is_method, [target(definition or meant)])
            else:
                abstract = [declared] if meant.is_pure_virtual_method() else []
                self.add(callee, plain_name(meant), is_method, abstract, usr=meant.get_usr())
        elif kind_of(meant.semantic_parent) in (*FUNCTIONS, Kind.CONSTRUCTOR, Kind.DESTRUCTOR):
            self.add(callee, meant.spelling, is_method)  # a parameter or a local variable
        else:
            self.add(callee, meant.spelling, is_method, [target(meant.get_definition() or meant)])

    def add_construction(self, construction, children):
        """The site is the class's name, where that is written."""
        name = plain_name(construction)
        for reference in children:
            built = reference.referenced if kind_of(reference) in (Kind.TYPE_REF, Kind.TEMPLATE_REF) else None
            if built and kind_of(built) in CLASSES and plain_name(built) == name:
                self.add(reference, name, targets=[target(built.get_definition() or built)])
                break

    def add(self, cursor, name, is_method=False, targets=(), judged=True, usr=None):
        path, line, offset = place(cursor)
        is_written = path and re.fullmatch(r"\w+", name) and content(path).startswith(name.encode(), offset)
        if is_written:
            site = {"path": path, "line": line, "name": name, "is_method": is_method, "judged": judged}
            site |= {"targets": list(filter(None, targets)), "usr": usr}
            self.sites.setdefault((path, offset), site)

    def linked(self):
        """A function whose definition was not compiled is not judged."""
        for _, site in sorted(self.sites.items()):
            if usr := site.pop("usr"):
                site["targets"] = sorted(self.definitions[usr]) or site["targets"]
                site["judged"] = bool(site["targets"])
            yield site | {"counts": bool(site["targets"])}


def is_construction(call):
    return call.referenced is not None and kind_of(call.referenced) == Kind.CONSTRUCTOR


def construction_in(cursor, children):
    """`Cart cart(1)`, `new Cart` or `Cart(1)`, but not the copy in `Cart cart = other`."""
    last = children[-1] if children else None
    while last is not None and kind_of(last) == Kind.UNEXPOSED_EXPR:
        last = next(last.get_children(), None)
    if last is None or kind_of(last) != Kind.CALL_EXPR or not is_construction(last):
        return None
    path, _, offset = place(cursor)
    is_copy = path and re.match(rb"\w+\s*=", content(path)[offset : offset + 200])
    return None if is_copy else last


def flags_of(entry):
    words = entry.get("arguments") or shlex.split(entry["command"])
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if FLAGS.match(word) or FLAGS.fullmatch(before)
    ]


def main():
    builtin = subprocess.check_output(["gcc", "-print-file-name=include"], text=True).strip()
    entries = {entry["file"]: entry for entry in json.loads((ROOT / "compile_commands.json").read_text())}
    calls, index = Calls(), cindex.Index.create()
    for file, entry in sorted(entries.items()):
        if os.path.relpath(file, ROOT) not in tracked():
            continue
        os.chdir(entry["directory"])
        flags = [*flags_of(entry), "-isystem", builtin, "-w", "-ferror-limit=0"]
        unit = index.parse(file, flags, options=cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD)
        if errors := [found for found in unit.diagnostics if found.severity >= cindex.Diagnostic.Error]:
            print(f"{file}: {len(errors)} errors; the first is {errors[0]}", file=sys.stderr)
        calls.read(unit)
    for site in calls.linked():
        print(json.dumps(site))


if __name__ == "__main__":
    main()
