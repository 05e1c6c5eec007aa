"""Compares the call edges from one repository into another with an independent resolver's.

    python benchmarks/graph/across.py FOLDER USER:LIBRARY ... [--answers FOLDER] [--show VERDICT]

FOLDER holds a checkout of each. The resolvers and the verdicts are those of `calls.py`. The resolver is told
where the library's source is; Codewell has only the two repositories, registered apart. An edge counts only
if a hop to its target's callers, asked from the library, finds it too.
"""

import argparse
import asyncio
import json
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from calls import GO, JEDI, TYPESCRIPT, compare, row, show

from codewell.app import open_core
from codewell.graph.files import Symbol
from codewell.service.callers import LOCAL_USER
from codewell.service.core import Session
from codewell.service.graph.neighbourhood import graph_in, neighbourhood
from codewell.service.repos.registration import reindex
from codewell.service.repos.snapshots import open_snapshots
from codewell.settings import load_settings


def reference_sites(user, library, answers):
    """The user's sites, with only the targets that are in the library."""
    saved = answers / f"{user.name}+{library.name}.jsonl"
    if not saved.exists():
        resolver = GO if (user / "go.mod").exists() else JEDI
        if (user / "tsconfig.json").exists():
            resolver = (*TYPESCRIPT, "tsconfig.json", ".")
        command = [*(str(word).format(root=user) for word in resolver), library]
        saved.write_bytes(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    sites, prefix = [json.loads(line) for line in saved.read_text().splitlines()], f"../{library.name}/"
    for site in sites:
        first_is_theirs = bool(site["targets"]) and site["targets"][0][0].startswith(prefix)
        theirs = [
            [path.removeprefix(prefix), *rest] for path, *rest in site["targets"] if path.startswith(prefix)
        ]
        site.update(targets=theirs, counts=site["counts"] and first_is_theirs)
    return sites


def our_edges(of_user, of_library, paths):
    edges = defaultdict(set)
    for file in of_user.files.load(sorted(path for path in paths if path in of_user.files)):
        for index, site in file.sites:
            for edge in of_user.edges_at(file, index, site):
                if edge.kind != "calls" or edge.doubt or edge.target.file.repo != of_library.files.repo:
                    continue
                target = Symbol(of_library.files[edge.target.file.path], edge.target.number)
                callers = (one for one in of_library.hop(target, "in").edges if not one.doubt)
                if (file.repo, file.path, edge.line) in {(e.file.repo, e.file.path, e.line) for e in callers}:
                    edges[file.path, edge.line, site.name].add(target)
    return edges


async def verdicts_of(user, library, answers, home):
    sites = reference_sites(user, library, answers)
    async with open_core(load_settings({"CODEWELL_HOME": home, "CODEWELL_EMBEDDINGS": "none"})) as core:
        session, graphs = Session(core, LOCAL_USER), []
        for root in (user, library):
            await reindex(session, str(root), root.name, None, full=False)
        for root in (user, library):
            [opened] = (await open_snapshots(session, root.name, None)).opened
            graphs.append(await graph_in(session, await neighbourhood(session, opened, with_dependents=True)))
        return compare(sites, await asyncio.to_thread(our_edges, *graphs, {site["path"] for site in sites}))


def main(options, scratch):
    print(
        "| User, library | Calls | Precision | Recall | Method calls | Precision | Recall | Unjudged edges |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for number, pair in enumerate(options.pairs):
        user, library = ((options.folder / name).resolve() for name in pair.split(":"))
        verdicts = asyncio.run(verdicts_of(user, library, options.answers or scratch, f"{scratch}/{number}"))
        print(row(f"{user.name}, {library.name}", verdicts), flush=True)
        show(verdicts, options.show)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("pairs", nargs="+", metavar="USER:LIBRARY")
    parser.add_argument("--answers", type=Path, help="keep the resolvers' answers here, and reuse them")
    parser.add_argument("--show", nargs="+", default=[], choices=("wrong", "missed", "unjudged"))
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
