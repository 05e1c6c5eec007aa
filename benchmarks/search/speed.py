"""Waiting times, as ratios to Semble in the same run. The two take turns, so that noise hits both.

It needs Linux, where it can adopt the processes that a command leaves behind.
"""

import asyncio
import ctypes
import json
import os
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median, quantiles

from benchmarks.search.examples import session_in
from benchmarks.search.questions import Question, all_questions, parser
from benchmarks.search.tools import Codewell, Semble
from codewell.model.answers import SearchRequest
from codewell.service.search.search import search

REPOS = ("flask", "tokio", "laravel-framework")
PARTS, REPORT_CHARS = ("cold", "warm", "mcp", "report"), 5000
QUERY = "how is an error turned into a response"
WARM_QUERIES = 7
PR_SET_CHILD_SUBREAPER = 36


def seconds_for(tool: Codewell | Semble, folder: Path, query: str = QUERY) -> float:
    started = time.perf_counter()
    subprocess.run(tool.search_command(query, folder), env=tool.environment, check=True, capture_output=True)
    return time.perf_counter() - started


def adopt_what_commands_leave() -> None:
    """The resident process and the background embedder outlive their command, and so become our children."""
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1)):
        raise OSError(ctypes.get_errno(), "cannot adopt orphans")


def children() -> list[int]:
    found = []
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            if f"\nPPid:\t{os.getpid()}\n".encode() in status.read_bytes():
                found.append(int(status.parent.name))
    return found


def end_children() -> None:
    """They would slow whoever is timed next. When one ends, its own children become ours."""
    while left := children():
        for child in left:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def compare(label: str, ours: float, theirs: float, unit: str) -> None:
    print(f"{label}: {ours:.3g} {unit}, Semble {theirs:.3g} {unit}, ratio {ours / theirs:.2f}", flush=True)


def cold(semble: Path, folder: Path, rounds: int) -> None:
    """Nothing indexed, no database and no resident process yet; the models are already downloaded."""
    ours, theirs = [], []
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as scratch:
            theirs.append(seconds_for(Semble(semble, Path(scratch, "semble")), folder))
            ours.append(seconds_for(Codewell(Path(scratch, "home")), folder))
            end_children()
    compare(f"cold CLI, {folder.name}", median(ours), median(theirs), "s")


def warm(tools: tuple[Codewell, Semble], name: str, folder: Path, queries: list[str]) -> None:
    """The first command starts our resident process, as it would a user's, and is given by itself."""
    times = [[seconds_for(tool, folder, query) for tool in tools] for query in [QUERY, *queries]]
    ours, theirs = zip(*times[1:], strict=True)
    compare(f"warm CLI, {name}", median(ours), median(theirs), "s")
    compare(f"warm CLI, {name}, starting the resident process", times[0][0], median(theirs), "s")
    end_children()


async def round_trips(tools: tuple[Codewell, Semble], name: str, folder: Path, queries: list[str]) -> None:
    times: list[list[float]] = [[], []]
    async with tools[0].mcp() as ours, tools[1].mcp() as theirs:
        for query in [QUERY] * 3 + queries:
            for tool, mcp, own in zip(tools, (ours, theirs), times, strict=True):
                started = time.perf_counter()
                await tool.ask(mcp, query, folder, 5)
                own.append(1000 * (time.perf_counter() - started))
    cuts = [quantiles(own[3:], n=20) for own in times]
    for label, index in (("p50", 9), ("p95", 18)):
        compare(f"MCP round trip, {name}, {label}", cuts[0][index], cuts[1][index], "ms")


def labelled(labels: Path, checkouts: Path) -> tuple[dict[str, Path], list[str]]:
    """Each repository's labelled folder, and a third of the queries of them all."""
    repos = json.loads((labels / "repos.json").read_text())
    folders = {repo["name"]: checkouts / repo["name"] / (repo.get("benchmark_root") or "") for repo in repos}
    annotations = (json.loads((labels / "annotations" / f"{name}.json").read_text()) for name in folders)
    queries = [label["query"] for own in annotations for label in own]
    return folders, list(dict.fromkeys(queries[::3]))


async def long_and_short(work: Path, reports: list[Question]) -> None:
    """In the service itself, so that no fixed cost of transport flatters the ratio."""
    long = [question.query[:REPORT_CHARS] for question in reports if len(question.query) >= REPORT_CHARS]
    place = [question for question in reports if question.repo == "sympy"][-1]
    times: dict[str, list[float]] = {"report": [], "short": []}
    async with session_in(work, CODEWELL_EMBEDDINGS="none") as session:
        for text in long * 2:
            for kind, query in (("report", text), ("short", " ".join(text.partition("\n")[0].split()[:6]))):
                started = time.perf_counter()
                await search(session, SearchRequest(query, repo=place.folder, ref=place.ref))
                times[kind].append(1000 * (time.perf_counter() - started))
    report, short = (median(own[len(long) :]) for own in times.values())
    print(
        f"{len(long)} reports on SymPy: {report:.0f} ms, six words {short:.0f} ms, ratio {report / short:.1f}"
    )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--semble", type=Path, required=True, help="the program, in its own environment")
    arguments.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    arguments.add_argument("--repos", nargs="*", default=REPOS)
    arguments.add_argument("--cold-rounds", type=int, default=3)
    options = arguments.parse_args()
    if "report" in options.only and options.reports:
        reports = [question for question in all_questions(options) if question.set == "reports"]
        asyncio.run(long_and_short(options.work, reports))
    folders, queries = labelled(options.labels, options.checkouts)
    tools = Codewell(options.work / "home"), Semble(options.semble, options.work / "semble")
    adopt_what_commands_leave()
    try:
        for name in options.repos:
            if "cold" in options.only:
                cold(options.semble, options.checkouts / name, options.cold_rounds)
            if {"warm", "mcp"} & set(options.only):
                tools[0].run("reindex", folders[name], "--name", name)
                end_children()
            if "warm" in options.only:
                warm(tools, name, folders[name], queries[:: len(queries) // WARM_QUERIES][:WARM_QUERIES])
            if "mcp" in options.only:
                asyncio.run(round_trips(tools, name, folders[name], queries))
                end_children()
    finally:
        end_children()


if __name__ == "__main__":
    main()
