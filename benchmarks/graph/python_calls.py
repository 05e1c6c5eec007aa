"""Lists a repository's call sites, with what Jedi says each means. See `calls.py` for the format."""

import ast
import json
import os
import sys
from pathlib import Path

import jedi


def callees(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            yield node.func
        yield from getattr(node, "decorator_list", ())


def sites(root, path, project, sources):
    text = path.read_text(encoding="utf-8")
    script, lines = jedi.Script(text, path=path, project=project), text.encode().split(b"\n")
    for callee in callees(ast.parse(text)):
        if not isinstance(callee, ast.Name | ast.Attribute):
            continue
        name = callee.id if isinstance(callee, ast.Name) else callee.attr
        column = len(lines[callee.end_lineno - 1][: callee.end_col_offset].decode()) - 1
        found = answer(script.goto, callee.end_lineno, column, follow_imports=True)
        is_alias = any(one.type in ("statement", "param") for one in found)
        values = answer(script.infer, callee.end_lineno, column) if is_alias else []
        inside = [
            one
            for one in found + values
            if one.module_path and any(map(one.module_path.is_relative_to, sources))
        ]
        yield {
            "path": str(path.relative_to(root)),
            "line": callee.end_lineno,
            "name": name,
            "is_method": isinstance(callee, ast.Attribute) and not is_module(script, callee.value),
            "judged": bool(found) and (bool(values) or any(one.type != "param" for one in found)),
            "counts": any(one.type in ("function", "class") and one in inside for one in found),
            "targets": [[os.path.relpath(one.module_path, root), one.line, one.name] for one in inside],
        }


def answer(question, *place, **options):
    try:
        return question(*place, **options)
    except (AttributeError, ValueError, RecursionError) as error:  # Jedi's own; the site stays unjudged
        print(f"Jedi failed at {place}: {error!r}", file=sys.stderr)
        return []


def is_module(script, node):
    if not isinstance(node, ast.Name | ast.Attribute):
        return False
    found = answer(script.goto, node.end_lineno, node.end_col_offset - 1, follow_imports=True)
    return any(one.type == "module" for one in found)


if __name__ == "__main__":
    root, *_ = sources = [Path(folder).resolve() for folder in sys.argv[1:]]  # then its libraries
    # The checkout must come before an installed copy of the same package.
    folders = [str(folder) for source in sources for folder in (source / "src", source)]
    project = jedi.Project(root, sys_path=[*folders, *sys.path[1:]])
    for path in sorted(root.rglob("*.py")):
        for site in sites(root, path, project, sources):
            print(json.dumps(site))
