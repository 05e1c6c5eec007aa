"""Compares the routes that Codewell lists with those that an application reports of itself.

    python benchmarks/graph/routes.py CHECKOUT [--show] -- COMMAND...

COMMAND runs in the checkout, with the application's dependencies, and prints a JSON list of `[method, path,
handler]`. A handler is `[file, line]`, or null if it is not known to be in the repository. The reporters
are in `route_reporters/`, and each says how to run it.

A route agrees if its method and path do, whatever its parameters are called. `ANY` agrees with every method.
What a library serves under a mount is left out, since only the mount's prefix can be known. A path with
a gap at its start agrees if the rest does.
"""

import argparse
import asyncio
import json
import re
import subprocess
import tempfile
from pathlib import Path

from codewell.app import open_core
from codewell.model.routes import RoutesRequest
from codewell.service.callers import LOCAL_USER
from codewell.service.core import Session
from codewell.service.graph.routes import routes
from codewell.settings import load_settings


def plain(path):
    path = re.sub(r"\(\?P<\w+>[^)]*\)|<[^>]*>|\{[^}]*\}|:\w+", ":", path.replace("(.:format)", ""))
    return "/" + re.sub(r"[\\^$]", "", path).replace("/(", "(/").lstrip("…/")


async def ours(root, home):
    settings = load_settings({"CODEWELL_HOME": home, "CODEWELL_EMBEDDINGS": "none"})
    async with open_core(settings) as core:
        found = []
        while page := (
            await routes(Session(core, LOCAL_USER), RoutesRequest("", str(root), offset=len(found)))
        ).routes:
            found += page
        return found


def agrees(route, method, path):
    return plain(route.path) == plain(path) and (route.method == method or "ANY" in (route.method, method))


def is_handler(route, handler):
    symbol, (file, line) = route.symbol, handler
    return symbol is not None and symbol.file_path == file and symbol.start_line <= line <= symbol.end_line


def main(options, home):
    reported = json.loads(subprocess.check_output(options.command, cwd=options.checkout).splitlines()[-1])
    listed = asyncio.run(ours(options.checkout.resolve(), home))
    mounts = [route for route in listed if route.note and route.path.endswith("/*")]
    listed = [route for route in listed if route not in mounts]
    beneath = tuple(plain(route.path[:-1]) for route in mounts if route.path != "/*")
    matched = [(one, [route for route in listed if agrees(route, *one[:2])]) for one in reported]
    matched = [
        (one, found) for one, found in matched if found or one[2] or not plain(one[1]).startswith(beneath)
    ]
    missed = [one for one, found in matched if not found]
    extra = [route for route in listed if not any(route in found for _, found in matched)]
    judged = [(one, found) for one, found in matched if found and one[2]]
    wrong = [(one, found) for one, found in judged if not any(is_handler(route, one[2]) for route in found)]
    print(
        "| Application | Reported | Found | With a gap | Not reported | Right handler |\n|---|" + "--:|" * 5
    )
    cells = (
        len(matched),
        len(matched) - len(missed),
        sum(bool(found and found[0].note) for _, found in matched),
        len(extra),
        f"{len(judged) - len(wrong)} of {len(judged)}",
    )
    print(f"| {options.checkout.name} | {' | '.join(map(str, cells))} |")
    if options.show:
        print(*(f"missed {one}" for one in missed), sep="\n")
        print(*(f"extra {one.method} {one.path} {one.file_path}:{one.line}" for one in extra), sep="\n")
        print(
            *(f"handler {one}: ours {found[0].symbol and found[0].symbol.name}" for one, found in wrong),
            sep="\n",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("command", nargs="+")
    parser.add_argument("--show", action="store_true", help="list the differences")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), scratch)
