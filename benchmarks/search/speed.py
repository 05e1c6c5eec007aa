"""Waiting times, as ratios to Semble in the same run. The two take turns, so that noise hits both."""

import asyncio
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


def seconds_for(tool: Codewell | Semble, folder: Path) -> float:
    started = time.perf_counter()
    subprocess.run(tool.search_command(QUERY, folder), env=tool.environment, check=True, capture_output=True)
    return time.perf_counter() - started


def stop_background_work(home: Path) -> None:
    """A cold search leaves a process embedding, which would slow whoever is timed next."""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"CODEWELL_HOME={home}".encode() in (process / "environ").read_bytes().split(b"\0"):
                os.kill(int(process.name), signal.SIGKILL)


def compare(label: str, ours: float, theirs: float, unit: str) -> None:
    print(f"{label}: {ours:.2f} {unit}, Semble {theirs:.2f} {unit}, ratio {ours / theirs:.2f}")


def cold(semble: Path, folder: Path, rounds: int) -> None:
    """Nothing indexed, and no database yet; the models are already downloaded."""
    ours, theirs = [], []
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as scratch:
            theirs.append(seconds_for(Semble(semble, Path(scratch, "semble")), folder))
            ours.append(seconds_for(Codewell(Path(scratch, "home")), folder))
            stop_background_work(Path(scratch, "home"))
    compare(f"cold CLI, {folder.name}", median(ours), median(theirs), "s")


def warm(tools: tuple[Codewell, Semble], question: Question, rounds: int) -> None:
    times = [[seconds_for(tool, question.folder) for tool in tools] for _ in range(rounds + 1)]
    ours, theirs = zip(*times[1:], strict=True)
    compare(f"warm CLI, {question.repo}", median(ours), median(theirs), "s")


async def round_trips(tools: tuple[Codewell, Semble], question: Question, queries: list[str]) -> None:
    times: list[list[float]] = [[], []]
    async with tools[0].mcp() as ours, tools[1].mcp() as theirs:
        for query in [QUERY] * 3 + queries:
            for tool, mcp, own in zip(tools, (ours, theirs), times, strict=True):
                started = time.perf_counter()
                await tool.ask(mcp, query, question.folder, 5)
                own.append(1000 * (time.perf_counter() - started))
    cuts = [quantiles(own[3:], n=20) for own in times]
    for label, index in (("p50", 9), ("p95", 18)):
        compare(f"MCP round trip, {question.repo}, {label}", cuts[0][index], cuts[1][index], "ms")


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
    options = arguments.parse_args()
    questions = all_questions(options)
    if "report" in options.only and options.reports:
        asyncio.run(long_and_short(options.work, [one for one in questions if one.set == "reports"]))
    labelled = [question for question in questions if question.set == "labelled"]
    chosen = [next(question for question in labelled if question.repo == name) for name in options.repos]
    tools = Codewell(options.work / "home"), Semble(options.semble, options.work / "semble")
    for question in chosen:
        tools[0].run("reindex", question.folder, "--name", question.repo)
        if "cold" in options.only:
            cold(options.semble, options.checkouts / question.repo, rounds=3)
        if "warm" in options.only:
            warm(tools, question, rounds=5)
        if "mcp" in options.only:
            asyncio.run(round_trips(tools, question, list(dict.fromkeys(q.query for q in labelled[::3]))))


if __name__ == "__main__":
    main()
