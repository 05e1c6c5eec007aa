"""Call sites in Rust, as rust-analyzer resolves them, in the format of calls.py.

    python benchmarks/graph/rust_calls.py ROOT

It needs `rust-analyzer`, `cargo`, and the standard library's source in RUST_SRC_PATH. The workspace's crates
are read with all their features and with `cfg(test)`, and without third-party dependencies or build scripts.

A site is the name in a call, a method call, a macro call or a struct literal, also in a macro's arguments.
A name that rust-analyzer does not resolve is not judged, and neither is `Self`, which it leads to the `impl`.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlparse

import tree_sitter_rust
from tree_sitter import Language, Parser, Query, QueryCursor

ROOT = Path(sys.argv[1]).resolve()
RUST = Language(tree_sitter_rust.language())
OFFLINE = {"CARGO_NET_OFFLINE": "true"}
CALLED = """[
    (identifier) @function (scoped_identifier name: (identifier) @function)
    (field_expression field: (field_identifier) @method)]"""
BUILT = "[(type_identifier) @function (scoped_type_identifier name: (_) @function)]"
SITES = Query(
    RUST,
    f"""
    (call_expression function: {CALLED})
    (call_expression function: (generic_function function: {CALLED}))
    (struct_expression name: {BUILT})
    (struct_expression name: (generic_type_with_turbofish type: (_) @function))
    (macro_invocation macro: [(identifier) @function (scoped_identifier name: (_) @function)])
    (token_tree (identifier) @token . [(token_tree) "!"])
    """,
)


def project():
    command = ["cargo", "metadata", "--no-deps", "--offline", "--format-version=1"]
    packages = json.loads(subprocess.check_output(command, cwd=ROOT))["packages"]
    targets = [(package, target) for package in packages for target in package["targets"]]
    libraries = {
        package["name"]: (number, target["name"])
        for number, (package, target) in enumerate(targets)
        if {"lib", "rlib"} & set(target["kind"])
    }
    crates = []
    for number, (package, target) in enumerate(targets):
        required = {found["name"]: found["rename"] for found in package["dependencies"] if found.get("path")}
        needed = [(name, libraries[name]) for name in (*required, package["name"]) if name in libraries]
        crates.append({
            "root_module": target["src_path"],
            "edition": target["edition"],
            "is_workspace_member": True,
            "cfg": ["test", *(f'feature="{feature}"' for feature in package["features"])],
            "deps": [
                {"crate": library, "name": (required.get(name) or own_name).replace("-", "_")}
                for name, (library, own_name) in needed
                if library != number
            ],
        })  # fmt: skip
    sysroot = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
    source = os.environ["RUST_SRC_PATH"]
    return {"sysroot": sysroot, "sysroot_src": source, "sysroot_project": standard(source), "crates": crates}


def standard(source):
    """Listed here, since cargo would fetch the standard library's own dependencies to list it."""
    names = ["core", "alloc", "std"]
    crates = [
        {
            "display_name": name,
            "root_module": f"{source}/{name}/src/lib.rs",
            "edition": "2024",
            "is_workspace_member": False,
            "deps": [{"crate": number, "name": earlier} for number, earlier in enumerate(names[:position])],
        }
        for position, name in enumerate(names)
    ]
    return {"crates": crates}


def definitions():
    """For each (path, row, column) that holds a name, the same for its definitions."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "rust-project.json").write_text(json.dumps(project()))
        dump = subprocess.check_output(["rust-analyzer", "lsif", folder], env=os.environ | OFFLINE)
    paths, starts, owners = {}, {}, {}
    result_sets, results, items = {}, {}, defaultdict(list)
    for entry in map(json.loads, dump.splitlines()):
        match entry["label"]:
            case "document":
                paths[entry["id"]] = os.path.relpath(unquote(urlparse(entry["uri"]).path), ROOT)
            case "range":
                starts[entry["id"]] = entry["start"]["line"], entry["start"]["character"]
            case "contains":
                owners |= dict.fromkeys(entry["inVs"], entry["outV"])
            case "next":
                result_sets[entry["outV"]] = entry["inV"]
            case "textDocument/definition":
                results[entry["outV"]] = entry["inV"]
            case "item":
                items[entry["outV"]] += entry["inVs"]
    places = {found: (paths[owners[found]], *starts[found]) for found in starts if found in owners}
    return {
        places[found]: [places[one] for one in items[results.get(result_set)] if one in places]
        for found, result_set in result_sets.items()
    }


@cache
def parsed(path):
    source = (ROOT / path).read_bytes()
    return source.split(b"\n"), Parser(RUST).parse(source).root_node


def place_of(path, node):
    row, column = node.start_point
    return path, row, len(parsed(path)[0][row][:column].decode().encode("utf-16-le")) // 2


def target(path, row, column):
    """None for a library's name, a parameter or a local variable."""
    if path.startswith(".."):
        return None
    lines, root = parsed(path)
    start = len(lines[row].decode()[:column].encode())
    node = root.descendant_for_point_range((row, start), (row, start + 1))
    is_item = node.parent.child_by_field_name("name") == node and node.parent.type != "field_pattern"
    is_in_macro = node.prev_sibling is not None and node.prev_sibling.type in ("fn", "struct")
    return (path, row + 1, node.text.decode()) if is_item or is_in_macro else None


def main():
    defined = definitions()
    for path in sorted({path for path, _, _ in defined if not path.startswith("..")}):
        for kind, nodes in QueryCursor(SITES).captures(parsed(path)[1]).items():
            for node in sorted(set(nodes), key=lambda node: node.start_byte):
                name, before = node.text.decode(), node.prev_sibling and node.prev_sibling.type
                if kind == "token" and (before == "fn" or node.next_sibling.text[:1] not in (b"(", b"!")):
                    continue
                found = defined.get(place_of(path, node)) if name != "Self" else None
                targets = list(filter(None, (target(*one) for one in found or ())))
                site = {"path": path, "line": node.start_point[0] + 1, "name": name, "targets": targets}
                site |= {"is_method": before == ".", "judged": found is not None, "counts": bool(targets)}
                print(json.dumps(site))


if __name__ == "__main__":
    main()
