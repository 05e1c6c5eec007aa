"""From an empty home to the first answer of `codewell search`: time and memory, beside a peer."""

import argparse
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from statistics import median

from benchmarks.search.scale import resident_mb
from benchmarks.search.speed import QUERY, adopt_what_commands_leave, end_children
from benchmarks.search.tools import Codewell, Semble

LOOK_EVERY_SECONDS = 0.5


def first_answer(tool: Codewell | Semble, source: Path) -> tuple[float, float]:
    """Seconds, and the peak in MB of the command and all that it started."""
    started, peak = time.perf_counter(), 0.0
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with (
        subprocess.Popen(tool.search_command(QUERY, source), env=tool.environment, **pipes) as command,
        ThreadPoolExecutor(1) as thread,
    ):
        ending = thread.submit(lambda: (command.communicate()[1], time.perf_counter()))
        while not wait([ending], LOOK_EVERY_SECONDS).done:
            peak = max(peak, resident_mb(command.pid))
        errors, ended = ending.result()
    if command.returncode:
        raise SystemExit(errors.decode())
    return ended - started, peak


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("sources", type=Path, nargs="+")
    arguments.add_argument("--semble", type=Path, help="the program, in its own environment")
    arguments.add_argument("--release", help="the PYTHONPATH of an earlier Codewell")
    arguments.add_argument("--rounds", type=int, default=3)
    options = arguments.parse_args()
    adopt_what_commands_leave()
    tools = {"Codewell": Codewell}
    if options.semble:
        tools["Semble"] = lambda home: Semble(options.semble, home)
    if options.release:
        tools["the release"] = lambda home: Codewell(home, PYTHONPATH=options.release)
    for source in options.sources:
        runs = {name: [] for name in tools}
        for name in [*tools] * options.rounds:  # in turns, so that noise hits all
            with tempfile.TemporaryDirectory() as scratch:
                home = Path(scratch, "home")
                try:
                    runs[name].append(first_answer(tools[name](home), source.resolve()))
                finally:
                    end_children()
        seconds = {name: median(run[0] for run in own) for name, own in runs.items()}
        for name, own in runs.items():
            ratio = (
                ""
                if name == "Codewell"
                else f"; Codewell takes {seconds['Codewell'] / seconds[name]:.2f} of that"
            )
            print(
                f"{source.name}, {name}: {seconds[name]:.2f} s, {max(run[1] for run in own):,.0f} MB{ratio}"
            )


if __name__ == "__main__":
    main()
