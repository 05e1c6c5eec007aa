"""Compares the graph's call edges with an independent resolver's, on real repositories.

    python benchmarks/graph/calls.py FOLDER [NAME ...] [--by LANGUAGE] [--answers FOLDER] [--show VERDICT]

FOLDER holds a checkout of each repository. It needs `jedi`, `go`, and `node` with `typescript` on NODE_PATH.
For another language, `--by` names the resolver `LANGUAGE_calls.py`, which says what it needs.
Each resolver prints one JSON object for each call site: `path`, `line`, `name`, `is_method`, `targets` (the
path, line and name of its declarations in the repository), `judged` (it knows what the name means) and
`counts` (it means a symbol of the repository).

Our edges come from a real index, and count only if a hop to their target's callers finds them too.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from codewell.app import open_core
from codewell.graph.files import Symbol
from codewell.service.callers import LOCAL_USER
from codewell.service.core import Session
from codewell.service.repos.snapshots import open_snapshots
from codewell.settings import load_settings

HERE = Path(__file__).parent
JEDI = (sys.executable, HERE / "python_calls.py", "{root}")
GO = ("go", "run", HERE / "go_calls.go", "{root}")
TYPESCRIPT = ("node", "--max-old-space-size=6000", HERE / "typescript_calls.cjs", "{root}")
RESOLVERS = {
    "flask": JEDI,
    "starlette": JEDI,
    "requests": JEDI,
    "trpc": (*TYPESCRIPT, "tsconfig.json", "packages"),
    "zod": (*TYPESCRIPT, "packages/zod/tsconfig.json", "packages/zod/src"),
    "chi": GO,
    "gin": GO,
}


def reference_sites(root, answers, language=None):
    saved = answers / f"{root.name}.jsonl"
    if not saved.exists():
        usual = (
            GO
            if (root / "go.mod").exists()
            else (*TYPESCRIPT, "tsconfig.json", ".")
            if (root / "tsconfig.json").exists()
            else JEDI
        )
        named = language and (sys.executable, HERE / f"{language}_calls.py", "{root}")
        command = [str(word).format(root=root) for word in named or RESOLVERS.get(root.name, usual)]
        saved.write_bytes(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return [json.loads(line) for line in saved.read_text().splitlines()]


def our_edges(graph, paths):
    """The resolved targets of the calls at each (path, line, name)."""
    edges = defaultdict(set)
    callers = {}
    for file in graph.files.load(sorted(path for path in paths if path in graph.files)):
        for index, site in file.sites:
            for edge in graph.edges_at(file, index, site):
                if edge.kind == "calls" and not edge.doubt:
                    # An edge counts only if asking for its target's callers finds it too.
                    if edge.target not in callers:
                        callers[edge.target] = set(graph.hop(edge.target, "in").edges)
                    if edge in callers[edge.target]:
                        edges[file.path, edge.line, site.name].add(edge.target)
    return edges


def agrees(symbol: Symbol, site):
    found = symbol.definition
    for path, line, name in site["targets"]:
        # A variable or a field may be assigned in several places; we list the first.
        is_there = found.start_line <= line <= found.end_line or found.kind in ("field", "variable")
        if path == symbol.file.path and is_there and name in (found.name, "default"):
            return True
    return False


def compare(sites, edges):
    """Lists of (site, our symbol or None), by verdict."""
    by_place, verdicts = defaultdict(list), defaultdict(list)
    for site in sites:
        place = site["path"], site["line"], site["name"]
        by_place[place].append(site)
        if site["counts"]:
            is_found = any(agrees(symbol, site) for symbol in edges.get(place, ()))
            verdicts["found" if is_found else "missed"].append((site, None))
    for place, symbols in edges.items():
        for symbol in symbols:
            there = by_place.get(place) or [
                dict(zip(("path", "line", "name"), place, strict=True), judged=False, targets=[])
            ]
            right = next((site for site in there if agrees(symbol, site)), None)
            verdict = "right" if right else "wrong" if all(site["judged"] for site in there) else "unjudged"
            verdicts[verdict].append((right or there[0], symbol))
    return verdicts


def row(name, verdicts):
    def share(good, bad, methods_only):
        counts = [
            sum(not methods_only or site["is_method"] for site, _ in verdicts[key]) for key in (good, bad)
        ]
        return sum(counts), counts[0] / (sum(counts) or 1)

    cells = []
    for methods_only in (False, True):
        calls, recall = share("found", "missed", methods_only)
        cells += [f"{calls:,}", f"{share('right', 'wrong', methods_only)[1]:.3f}", f"{recall:.3f}"]
    return f"| {name} | {' | '.join(cells)} | {len(verdicts['unjudged']):,} |"


def show(verdicts, wanted):
    for verdict in wanted:
        for site, symbol in verdicts[verdict]:
            place = f"{site['path']}:{site['line']} {site['name']}"
            ours = f"{symbol.file.path}:{symbol.definition.qualified}" if symbol else "-"
            print(f"{verdict} {place}: ours {ours}; theirs {site['targets'][:2]}")


async def main(options, scratch):
    print("| Repository | Calls | Precision | Recall | Method calls | Precision | Recall | Unjudged edges |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    async with open_core(
        load_settings({"CODEWELL_HOME": str(scratch / "home"), "CODEWELL_EMBEDDINGS": "none"})
    ) as core:
        for name in options.names or RESOLVERS:
            root = (options.folder / name).resolve()
            sites = reference_sites(root, options.answers or scratch, options.by)
            [opened] = (await open_snapshots(Session(core, LOCAL_USER), str(root), None)).opened
            graph = await core.graphs().of(opened.view)
            verdicts = compare(
                sites, await asyncio.to_thread(our_edges, graph, {site["path"] for site in sites})
            )
            print(row(name, verdicts), flush=True)
            show(verdicts, options.show)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--by", metavar="LANGUAGE")
    parser.add_argument("--answers", type=Path, help="keep the resolvers' answers here, and reuse them")
    parser.add_argument("--show", nargs="+", default=[], choices=("wrong", "missed", "unjudged"))
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(parser.parse_args(), Path(scratch)))
