"""Large sources: indexing time and memory, and ranked search."""

import argparse
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median, quantiles

import httpx2

from benchmarks.search.tools import Codewell, search

QUERIES = """how is memory allocated for a new buffer; retry after a timeout; parse command line options;
check permissions before opening a file; lock ordering to avoid deadlock; compute a checksum; flush the queue;
convert a string to a number; register a callback; free resources on error; schedule work for later;
read configuration; hash table resize; validate user input; compress data; generate random bytes;
log a warning once; sort a list; handle an interrupt; close the connection"""


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


def resident_mb(pid: int) -> float:
    """Of a process and its descendants. A page that several share counts once."""
    try:
        kilobytes = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
        children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
    except (OSError, IndexError):  # it has ended
        return 0
    return kilobytes / 1024 + sum(resident_mb(int(child)) for child in children.split())


def index(codewell: Codewell, source: Path, ref: str | None) -> None:
    started, peak = time.perf_counter(), 0.0
    command = [*codewell.command, "reindex", str(source), *(["--ref", ref] if ref else [])]
    with subprocess.Popen(command, env=codewell.environment) as indexer:
        while indexer.poll() is None:
            peak = max(peak, resident_mb(indexer.pid))
            time.sleep(0.1)
    if indexer.returncode:
        raise SystemExit(indexer.returncode)
    print(f"{source.name}: indexed in {time.perf_counter() - started:.1f} s, peak {peak:,.0f} MB in all")


def ranked(http: httpx2.Client, name: str) -> list[set[str]]:
    print(f"{name}: first search {milliseconds(lambda: search(http, 'warm up', name)) / 1000:.1f} s")
    times, answers = [], []
    for query in [query.strip() for query in QUERIES.split(";")] * 3:
        times.append(milliseconds(lambda query=query: answers.append(search(http, query, name, limit=10))))
    print(f"{name}: search p50 {median(times):.0f} ms, p95 {quantiles(times, n=20)[18]:.0f} ms")
    return [{result["file_path"] for result in answer["results"]} for answer in answers]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("home", type=Path, help="a new folder, to time a first index")
    arguments.add_argument("sources", type=Path, nargs="+")
    arguments.add_argument("--ref")
    arguments.add_argument("--embeddings", default="none")
    arguments.add_argument("--database", default="", help="a postgresql:// URL")
    arguments.add_argument("--hnsw", action="store_true", help="also compare exact scoring with HNSW")
    options = arguments.parse_args()
    variables = {"CODEWELL_EMBEDDINGS": options.embeddings, "CODEWELL_DATABASE_URL": options.database}
    codewell = Codewell(options.home, **variables)
    for source in options.sources:
        index(codewell, source, options.ref)
    with codewell.serve() as http:
        exact = [ranked(http, source.name) for source in options.sources]
        print(f"the server holds {resident_mb(codewell.server.pid):,.0f} MB")
    if options.hnsw:
        without_memory = Codewell(options.home, **variables, CODEWELL_VECTOR_CACHE_MB="0")
        index(without_memory, options.sources[0], options.ref)  # which builds the index
        with without_memory.serve() as http:
            for source, wanted in zip(options.sources, exact, strict=True):
                recall = mean(
                    len(a & b) / len(a) for a, b in zip(wanted, ranked(http, source.name), strict=True)
                )
                print(f"{source.name}: through HNSW, recall@10 of the exact answer is {recall:.3f}")


if __name__ == "__main__":
    main()
