"""Test runners: which files each runs, and how to tell it to run some, all or none of them.

The arguments go through a shell's `$(…)`, so none may hold a space or a pattern that could match a file.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from codewell.graph.files import Files, folders_above, join
from codewell.graph.suite import tests_in

MAX_ARGUMENT_CHARS = 20_000  # in one; and Windows allows little more for a whole command

# Code that a runner loads for every test, though none imports it.
RUNNERS_OWN = re.compile(
    r"(?:^|/)(?:[^/]*\.(?:config|setup|workspace)|setup(?:Tests|-tests)?)\.[cm]?[jt]sx?$"
)
# That, and the other code that a runner or a build finds by its name.
SET_UP = re.compile(
    rf"{RUNNERS_OWN.pattern}|(?:^|/)(?:__mocks__|migrations)/|\.gradle(?:\.kts)?$|\.\w+rc\.[cm]?js$"
    r"|(?:^|/)(?:(?:conftest|setup|noxfile|sitecustomize)\.py|build\.rs|(?:spec|test|rails)_helper\.rb)$"
)

_PLAIN = re.compile(r"[\w./@+=,:()$~%-]*")
_LAUNCHERS = ("subprocess", "pytester", "child_process", "execa", "os/exec", "ProcessBuilder", "cargo_bin")
_NO_TEST = "no-test-is-affected"


class Runner(NamedTuple):
    languages: tuple[str, ...]  # whose changes can be followed to its tests; none means any
    files: Callable[[Files], list[str]]  # all that it would run
    some: Callable[[Files, Sequence[str]], list[str]]
    everything: tuple[str, ...]
    nothing: tuple[str, ...]  # no arguments at all would run everything


def starting_programs(files: Files, suite: Iterable[str]) -> set[str]:
    """The test files that start a process, which may run any of the code."""
    mentioning = {path for word in _LAUNCHERS for path in files.reader.files_mentioning(word)}
    texts = files.reader.texts(sorted(mentioning.intersection(suite)))
    return {path for path, text in texts.items() if any(word in text for word in _LAUNCHERS)}


def _matching(pattern: str) -> Callable[[Files], list[str]]:
    return lambda files: sorted(filter(re.compile(pattern).search, files.languages))


def _text(files: Files, *paths: str) -> str:
    return "\n".join(files.reader.texts([path for path in paths if path in files]).values())


def _project(files: Files, path: str, *manifests: str) -> str:
    above = (one for one in folders_above(path) if any(join(one, name) in files for name in manifests))
    return next(above, "")


def _plain(paths: Iterable[str]) -> list[str]:
    """A path that a shell would split or expand gives way to a folder above it."""
    found = (next(one for one in [path, *folders_above(path)] if _PLAIN.fullmatch(one)) for path in paths)
    return [f"./{one}" if one[:1] in ("", "-", "@") else one for one in dict.fromkeys(found)]


def _pytest_files(files: Files) -> list[str]:
    settings = _text(files, "pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")

    def setting(name: str) -> list[str]:
        found = re.search(rf"(?m)^{name} *= *(\[[^\]]*\]|.*(?:\n[ \t]+\S.*)*)", settings)
        return re.findall(r"""[^\s"',\[\]]+""", re.sub("#.*", "", found[1])) if found else []

    names = setting("python_files") or ["test_*.py", "*_test.py"]
    roots = [root.removeprefix("./").rstrip("/") for root in setting("testpaths") if root != "."]
    skipped = setting("norecursedirs") or [".*", "build", "dist", "node_modules", "venv"]
    skipped += [path.rstrip("/") for path in re.findall(r"--ignore[= ]([\w./-]+)", settings)]

    def fits(path: str, patterns: list[str]) -> bool:
        return any(fnmatchcase(one, it) for it in patterns for one in (path, path.rpartition("/")[2]))

    return sorted(
        path
        for path in files.languages
        if path.endswith(".py") and fits(path, names)
        if not roots or any(fnmatchcase(one, root) for root in roots for one in [path, *folders_above(path)])
        if not any(fits(one, skipped) for one in [path, *folders_above(path)[:-1]])
    )


def _jest(files: Files, paths: Sequence[str]) -> list[str]:
    """Its arguments are regular expressions."""
    return [re.sub(r"[^\w/-]|^-", ".", path) + "$" for path in paths]


def _vitest(files: Files, paths: Sequence[str]) -> list[str]:
    """Its arguments are parts of paths, so a plain ending will do."""
    return [re.split(r"[^\w./-]", path)[-1].lstrip("/-") for path in paths]


def _go_files(files: Files) -> list[str]:
    """As `./...` finds them: not those of another module, unless a workspace joins it."""
    found = _matching(r"_test\.go$")(files)
    found = [path for path in found if not re.search(r"(?:^|/)(?:testdata/|vendor/|[._])", path)]
    return [path for path in found if "go.work" in files or not _project(files, path, "go.mod")]


def _go(files: Files, paths: Sequence[str]) -> list[str]:
    tests = (test for own in tests_in(files, paths).values() for test in own if test.number >= 0)
    names = f"-run=^({'|'.join(sorted({test.definition.name for test in tests}))})$"
    folders = dict.fromkeys(f"./{path.rpartition('/')[0]}".rstrip("/") for path in paths)
    return [names, *folders] if len(names) <= MAX_ARGUMENT_CHARS else list(folders)


def _cargo(files: Files, paths: Sequence[str]) -> list[str]:
    """Whole packages, since tests and examples in comments may be in any of their files."""
    manifests = dict.fromkeys(join(_project(files, path, "Cargo.toml"), "Cargo.toml") for path in paths)
    names = [
        re.search(r"""(?ms)^\[package\].*?^name *= *["']([\w-]+)""", _text(files, one)) for one in manifests
    ]
    return [f"--package={name[1]}" for name in names if name] if all(names) else ["--workspace"]


def _classes(paths: Iterable[str]) -> list[str]:
    """The star takes in nested classes."""
    return sorted({path.rpartition("/")[2].partition(".")[0] + "*" for path in paths})


def _maven(files: Files, paths: Sequence[str]) -> list[str]:
    named = f"-Dtest={','.join(_classes(paths))}"
    return [named, "-Dsurefire.failIfNoSpecifiedTests=false"] if len(named) <= MAX_ARGUMENT_CHARS else []


def _gradle(files: Files, paths: Sequence[str]) -> list[str]:
    """A filter fails in a project where nothing matches it, so each project's task gets its own."""
    by_task: dict[str, list[str]] = {}
    included = re.findall(r"""["']:?([\w:.-]+)["']""", _text(files, "settings.gradle", "settings.gradle.kts"))
    for path in paths:
        project = path.rpartition("src/test/")[0].strip("/").replace("/", ":")
        if project and project not in included:
            return ["test"]
        by_task.setdefault(f":{project}:test".replace("::", ":"), []).append(path)
    return [
        word for task, own in by_task.items() for word in (task, *(f"--tests={one}" for one in _classes(own)))
    ]


def _files_with_tests(pattern: str) -> Callable[[Files], list[str]]:
    def found(files: Files) -> list[str]:
        paths = [
            p
            for p in _matching(pattern)(files)
            if files.table.is_test_path(p) and files.language_of(p).grammar
        ]
        return [file.path for file, tests in tests_in(files, paths).items() if tests]

    return found


_SCRIPTS = ("javascript", "typescript", "tsx", "vue", "svelte")
_SCRIPT_TESTS = _matching(r"(?:(?:^|[./])(?:test|spec)|(?:^|/)__tests__/.*)\.[cm]?[jt]sx?$")
_JVM = ("java", "kotlin")

RUNNERS = {
    "pytest": Runner(
        ("python",), _pytest_files, lambda _, paths: _plain(paths), (), ("--collect-only", "-qq")
    ),
    "jest": Runner(_SCRIPTS, _SCRIPT_TESTS, _jest, (), ("--passWithNoTests", _NO_TEST)),
    "vitest": Runner(_SCRIPTS, _SCRIPT_TESTS, _vitest, (), ("--passWithNoTests", _NO_TEST)),
    "go": Runner(("go",), _go_files, _go, ("./...",), ("-run=^$", "./...")),
    "cargo": Runner(("rust",), _matching(r"\.rs$"), _cargo, ("--workspace",), ("--workspace", "--no-run")),
    "maven": Runner(
        _JVM,
        _matching(
            r"(?:^|/)src/test/(?:.*/)?(?:Test\w*|\w*(?:Tests?|TestCase|Spec))\.(?:java|kt|groovy|scala)$"
        ),
        _maven,
        (),
        ("-DskipTests",),
    ),
    "gradle": Runner(_JVM, _files_with_tests(r"(?:^|/)src/test/"), _gradle, ("test",), ("testClasses",)),
    "paths": Runner((), _files_with_tests(""), lambda _, paths: list(paths), (), ()),
}
