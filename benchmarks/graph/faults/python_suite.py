"""Where Python can be broken, and pytest's verdict on each fault."""

import ast
import json
import os
import subprocess
from itertools import accumulate
from pathlib import Path

SOURCES = "*.py"


def is_source(path):
    return (path.parent / "__init__.py").exists()


def places(source):
    starts = [0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]

    def span(node):
        return starts[node.lineno - 1] + node.col_offset, starts[node.end_lineno - 1] + node.end_col_offset

    def visit(node, function):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            function = node.lineno
        elif function and isinstance(node, ast.If):
            yield function, *span(node.test), "negate"
        elif function and isinstance(node, ast.Return) and node.value and ast.unparse(node.value) != "None":
            yield function, *span(node.value), "forget"
        elif function and _can_be_dropped(node):
            start, end = span(node)
            if not source[starts[node.lineno - 1] : start].strip():
                yield function, start, end, "drop"
        for child in ast.iter_child_nodes(node):
            yield from visit(child, function)

    return list(visit(ast.parse(source), 0))


def _can_be_dropped(node):
    if isinstance(node, ast.Assign):
        return isinstance(node.targets[0], ast.Attribute | ast.Subscript)
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Call | ast.Await)
    return isinstance(node, ast.AugAssign | ast.Raise)


def switch(kind, number, code):
    """What goes before and after the code, and the code as the fault has it."""
    return {
        "negate": (f" __fault__({number}) == (not (", "))", f"not ({code})"),
        "forget": (f" None if __fault__({number}) else (", ")", "None"),
        "drop": (f"if not __fault__({number}): ", "", "pass"),
    }[kind]


def write(root, path, source):
    path.write_bytes(source)


class Runner:
    """Talks to `pytest_faults.py`, which collects the tests once and forks for each fault."""

    def __init__(self, root, options):
        self._root = root
        self._command = [
            options.python,
            "-m",
            "pytest",
            "-p",
            "pytest_faults",
            "--assert=plain",
            *options.tests,
        ]
        self._command += [
            "--continue-on-collection-errors",
            "-o",
            "addopts=",
            "-W",
            "ignore::pytest.PytestWarning",
        ]
        self._server = self._start(-1)
        first = self._ask(self._server, None)
        self.tests, self._passing = first["tests"], first["passed"]
        self._on_import, self._covering = set(first["on_import"]), {}
        for case in self._passing:
            for number in first["reached"][case]:
                self._covering.setdefault(number, []).append(case)
        self._test_of = first["test_of"]
        self.reached = self._on_import | self._covering.keys()

    def _start(self, fault):
        paths = os.pathsep.join(map(str, [self._root / "src", self._root, Path(__file__).parent]))
        (questions, ask), (read, answers) = os.pipe(), os.pipe()
        process = subprocess.Popen(
            self._command,
            cwd=self._root,
            env=os.environ
            | {"PYTHONPATH": paths, "FAULT": str(fault), "FAULT_PIPES": f"{questions} {answers}"},
            pass_fds=(questions, answers),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        os.close(questions)
        os.close(answers)
        return process, os.fdopen(ask, "wb", buffering=0), os.fdopen(read)

    @staticmethod
    def _ask(server, question):
        _, ask, read = server
        if not read.readline():
            return None  # the suite cannot even be collected
        ask.write(json.dumps(question).encode() + b"\n")
        return json.loads(read.readline())

    @staticmethod
    def _stop(server):
        process, ask, read = server
        ask.close()
        read.close()
        process.wait()

    def failing(self, number):
        if number in self._on_import:
            server = self._start(number)
            answer = self._ask(server, [number, self._passing]) or {"failed": self._passing}
            self._stop(server)
        else:
            answer = self._ask(self._server, [number, self._covering[number]])
        return {self._test_of[case] for case in answer["failed"]} if answer else set()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stop(self._server)
