"""Exact and regex search in a running server, beside ripgrep, and their lines beside git grep's."""

import argparse
import resource
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import httpx2

from benchmarks.search.tools import Codewell, search

PATTERNS = {
    "exact": ["no such text anywhere", "timeout", "unexpected token", "TODO", "spin_lock_irqsave("],
    "regex with a literal": [
        r"fn \w+_timeout\(",
        r"(TODO|FIXME)\(\w+\)",
        r"[A-Z]{3,}_ERROR_[A-Z]+",
        r"static \w+ \w+_probe\(",
        r"(?i)deadlock",
    ],
    "exact, in most files": ["return"],
    "regex with a literal that is in most files": [r"struct \w+ \w+\[\d+\]", r"return -E[A-Z]+;"],
    "regex without": [
        r"\w{12}\s+\w{12}\s+\w{12}",
        r"[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}",
        r"[a-z][A-Z]{2}[a-z]",
    ],
}
WARM_UP, ROUNDS = 4, 5


def timed(work: Callable[[], object], processor_seconds: Callable[[], float]) -> tuple[float, float]:
    """Milliseconds of waiting, and of the processor's time."""
    started, used = time.perf_counter(), processor_seconds()
    work()
    return 1000 * (time.perf_counter() - started), 1000 * (processor_seconds() - used)


def used_by(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def used_by_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def agreement(http: httpx2.Client, source: Path, pattern: str, mode: str) -> str:
    [status] = http.get("/api/code/status", params={"repo": source.name}).json()["repos"]
    left_out = {note["path"] for note in status["left_out"]}
    command = ["git", "grep", "-nzI", "-F" if mode == "exact" else "-P", "-e", pattern]
    output = subprocess.run(command, cwd=source, capture_output=True).stdout.decode(errors="replace")
    places = (row.split("\0")[:2] for row in output.split("\n") if row)
    expected = {(path, int(line)) for path, line in places if path not in left_out}
    found, cursor = set(), ""
    while cursor is not None:
        page = search(http, pattern, source.name, mode=mode, limit=100, cursor=cursor)
        found |= {(result["file_path"], result["start_line"]) for result in page["results"]}
        cursor = page["cursor"]
    return f"; {len(found ^ expected)} unlike git grep's"


def compare(http: httpx2.Client, server: int, source: Path, pattern: str, mode: str) -> tuple[float, str]:
    ask = partial(search, http, pattern, source.name, mode=mode, limit=100)
    command = ["rg", "--count", *(["--fixed-strings"] if mode == "exact" else []), "-e", pattern, "."]
    ripgrep = partial(subprocess.run, command, cwd=source, capture_output=True)
    total = ask()["total"]
    rounds = [
        (*timed(ask, partial(used_by, server)), *timed(ripgrep, used_by_children)) for _ in range(ROUNDS)
    ]
    ours, our_work, theirs, their_work = map(median, zip(*rounds, strict=True))
    return ours / theirs, (
        f"{ours:.0f} ms, ripgrep {theirs:.0f} ms, ratio {ours / theirs:.2f}"
        f" (processor: {our_work:.0f} and {their_work:.0f} ms); {total:,} lines"
    )


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("home", type=Path, help="where the index is kept between runs")
    arguments.add_argument("source", type=Path, help="a working tree")
    arguments.add_argument("--git-grep", action="store_true", help="also compare every line with git's")
    options = arguments.parse_args()
    source = options.source.resolve()
    codewell = Codewell(options.home, CODEWELL_EMBEDDINGS="none", CODEWELL_RESIDENT_SECONDS="0")
    codewell.run("reindex", source)
    with codewell.serve() as http:
        server = codewell.server.pid
        warm_up = partial(search, http, "warm up", source.name, mode="exact")
        for number in range(1, WARM_UP + 1):
            waited, worked = timed(warm_up, partial(used_by, server))
            print(f"the server's search {number}: {waited:.0f} ms (processor: {worked:.0f} ms)")
        for kind, patterns in PATTERNS.items():
            mode, ratios = "exact" if kind.startswith("exact") else "regex", []
            for pattern in patterns:
                ratio, report = compare(http, server, source, pattern, mode)
                ratios.append(ratio)
                print(f"  {pattern}: {report}", end="")
                print(agreement(http, source, pattern, mode) if options.git_grep else "")
            print(f"{kind}: {min(ratios):.2f} to {max(ratios):.2f} x ripgrep")


if __name__ == "__main__":
    main()
