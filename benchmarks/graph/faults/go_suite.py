"""Where Go can be broken, and its tests' verdict on each fault."""

import os
import re
import resource
import subprocess

from codewell.languages.parse import parse

SOURCES = "*.go"
SLOW = 0.3  # processor seconds; such a test is not run again, so it never counts as failing
MAX_HANGS = 2

SWITCH = """package faultswitch

import ("fmt"; "os"; "strconv"; "sync/atomic")

var active, _ = strconv.Atoi(os.Getenv("FAULT"))
var log, _ = os.OpenFile(os.Getenv("FAULT_LOG"), os.O_APPEND|os.O_WRONLY, 0)
var reached [100000]int32

func On(number int) bool {
	if active < 0 && atomic.CompareAndSwapInt32(&reached[number], 0, 1) {
		fmt.Fprintln(log, number)
	}
	return number == active
}
"""


def is_source(path):
    return not re.search(rb"(?m)^package main$|^//go:build ignore", path.read_bytes())


def places(source):
    def visit(node, function):
        if node.type in ("function_declaration", "method_declaration"):
            function = node.start_point[0] + 1
        elif function and node.type == "if_statement":
            yield function, *node.child_by_field_name("condition").byte_range, "negate"
        elif function and node.type == "return_statement" and (result := _lone_result(node)):
            yield function, *node.byte_range, result
        elif function and node.parent.type in ("block", "statement_list") and _can_be_dropped(node):
            yield function, *node.byte_range, "drop"
        for child in node.named_children:
            yield from visit(child, function)

    return list(visit(parse(source, "go").tree.root_node, 0))


def _lone_result(statement):
    """The type that it returns, if it is one and no variable can hide its name."""
    function = statement
    while function.type not in ("function_declaration", "method_declaration", "func_literal"):
        function = function.parent
    result = function.child_by_field_name("result")
    if result is None or result.type == "parameter_list" or statement.parent.type == "labeled_statement":
        return None
    name = result.text.decode()
    is_safe = re.fullmatch(r"[*\[\]]*(?:[A-Z]\w*|bool|string|int\d*|byte|error|any|interface\{\})", name)
    return name if is_safe and statement.text != b"return nil" else None


def _can_be_dropped(node):
    if node.type == "assignment_statement":
        return node.named_children[0].named_children[0].type in ("selector_expression", "index_expression")
    is_call = node.type == "expression_statement" and not node.text.startswith(b"panic(")
    return is_call or node.type in ("inc_statement", "dec_statement")


def switch(kind, number, code):
    """What goes before and after the code, and the code as the fault has it."""
    if kind == "negate":
        return f" faultIsOn({number}) != bool(", ")", f"!({code})"
    if kind == "drop":
        return f"if !faultIsOn({number}) {{ ", " }", ""
    return f"if faultIsOn({number}) {{ return *new({kind}) }}; ", "", "return nil"


def write(root, path, source):
    path.write_bytes(source)
    module = re.search(r"(?m)^module (\S+)", (root / "go.mod").read_text())[1]
    package = re.search(rb"(?m)^package \w+", source)[0].decode()
    (path.parent / "fault_switch.go").write_text(
        f'{package}\nimport "{module}/faultswitch"\nfunc faultIsOn(n int) bool {{ return faultswitch.On(n) }}'
    )
    (root / "faultswitch").mkdir(exist_ok=True)
    (root / "faultswitch/switch.go").write_text(SWITCH)


def _limit():
    resource.setrlimit(resource.RLIMIT_CPU, (1, 1))
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))


def _processor_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


class Runner:
    """Each package is compiled once. Each test has a process of its own, since a panic ends it."""

    def __init__(self, root, options):
        self._root, self._log = root, root / "reached.log"
        self.tests, self._covering = [], {}
        for folder in sorted({path.parent for path in root.rglob("*_test.go")}):
            build = ["go", "test", "-c", "-vet=off", "-ldflags=-s -w", "-o", "suite.test"]
            if (
                subprocess.run(build, cwd=folder, check=False).returncode
                or not (folder / "suite.test").exists()
            ):
                continue
            sound = os.environ | {"FAULT": "-1"}
            listed = subprocess.check_output(
                ["./suite.test", "-test.list=."], cwd=folder, env=sound, text=True
            ).split()
            for path in sorted(folder.glob("*_test.go")):
                file = path.relative_to(root).as_posix()
                names = re.findall(r"(?m)^func ((?:Test|Example|Fuzz)\w*)\(", path.read_text())
                self.tests += [[file, file, name, 1] for name in names if name in listed]
        for test in range(len(self.tests)):
            self._log.write_text("")
            start = _processor_seconds()
            if self._run(test, -1, seconds=2) == 0 and _processor_seconds() - start < SLOW:
                for number in set(map(int, self._log.read_text().split())):
                    self._covering.setdefault(number, []).append(test)
        self.reached = self._covering.keys()

    def _run(self, test, fault, seconds):
        file, _, name, _ = self.tests[test]
        try:
            return subprocess.run(
                ["./suite.test", f"-test.run=^{name}$"],
                cwd=(self._root / file).parent,
                env=os.environ | {"FAULT": str(fault), "FAULT_LOG": str(self._log), "GOMAXPROCS": "1"},
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                preexec_fn=_limit,
                timeout=seconds,
                check=False,
            ).returncode
        except subprocess.TimeoutExpired:
            return -1

    def failing(self, number):
        failed, hangs = set(), 0
        for test in self._covering[number]:
            if status := self._run(test, number, seconds=15):
                failed.add(test)
            if (hangs := hangs + (status < 0)) >= MAX_HANGS:
                break
        return failed

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass
