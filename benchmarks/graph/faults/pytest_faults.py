"""The pytest plugin behind `python_suite.Runner`. It runs under the broken repository's own interpreter."""

import builtins
import inspect
import json
import os
import resource
import signal
import time

import pytest
from _pytest.nodes import Node
from _pytest.runner import runtestprotocol

SLOW = 0.3  # processor seconds; such a test is not run again, so it never counts as failing
MAX_HANGS = 2

active, reached, hangs = int(os.environ["FAULT"]), set(), []


def is_on(number):
    reached.add(number)
    return number == active


def hang(*_):
    hangs.append(1)
    pytest.fail("it hangs")


builtins.__fault__ = is_on
Node._repr_failure_py = lambda *_, **__: "failed"  # a traceback costs more than most tests
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
signal.signal(signal.SIGPROF, hang)
signal.signal(signal.SIGALRM, hang)
signal.setitimer(signal.ITIMER_PROF, 30)


def run(item, following):
    signal.setitimer(signal.ITIMER_PROF, 3 * SLOW, 1)
    signal.setitimer(signal.ITIMER_REAL, 20, 5)
    try:
        return runtestprotocol(item, log=False, nextitem=following)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)


def survey(items):
    """A test is `[the file that runs it, the file that defines it, its name there, its number of cases]`."""
    found = {"on_import": sorted(reached), "reached": {}, "passed": [], "test_of": {}, "tests": []}
    numbers = {}
    for item, following in zip(items, [*items[1:], None], strict=True):
        function = inspect.unwrap(item.function)
        key = item.nodeid.partition("::")[0], item.location[0], function.__qualname__
        number = found["test_of"][item.nodeid] = numbers.setdefault(key, len(numbers))
        if number == len(found["tests"]):
            found["tests"].append([*key, 0])
        found["tests"][number][3] += 1
        reached.clear()
        start = time.process_time()
        if all(report.passed for report in run(item, following)) and time.process_time() - start < SLOW:
            found["passed"].append(item.nodeid)
            found["reached"][item.nodeid] = sorted(reached)
    return found


def attempt(items, fault, cases):
    global active
    active, by_name = fault, {item.nodeid: item for item in items}
    failed = [case for case in cases if case not in by_name]
    chosen = [by_name[case] for case in cases if case in by_name]
    for item, following in zip(chosen, [*chosen[1:], None], strict=False):
        if any(report.failed for report in run(item, following)):
            failed.append(item.nodeid)
        if len(hangs) >= MAX_HANGS:
            break
    return {"failed": failed}


def pytest_runtestloop(session):
    signal.setitimer(signal.ITIMER_PROF, 0)
    items = [item for item in session.items if isinstance(item, pytest.Function)]
    questions, answers = map(int, os.environ["FAULT_PIPES"].split())
    with os.fdopen(questions) as asked, os.fdopen(answers, "w", buffering=1) as told:
        told.write("ready\n")
        for question in map(json.loads, asked):
            if (child := os.fork()) == 0:
                try:
                    told.write(json.dumps(attempt(items, *question) if question else survey(items)) + "\n")
                    os._exit(0)
                finally:
                    os._exit(1)
            if os.waitpid(child, 0)[1]:
                told.write("null\n")
            told.write("ready\n")
    os._exit(0)
