"""`pyproject.toml`, `setup.cfg`, `setup.py`, `Pipfile` and requirements files."""

import ast
import configparser
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from codewell.model.projects import Project, Requirement

FAMILY = "python"
FILES = (
    r"pyproject\.toml|setup\.cfg|setup\.py|Pipfile|(?:requirements/[^/]*|[^/]*requirements[^/]*)\.(?:txt|in)"
)

# Lenient, as pip's files also hold options, hashes and addresses.
_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:$|[;#@\\]|\(?([<>=!~][^;#\\)]*))")
_EGG = re.compile(r"#egg=([\w.-]+)")


def read(path: str, texts: Mapping[str, str]) -> Project:
    name, text = path.rpartition("/")[2], texts[path]
    if name == "pyproject.toml":
        return _pyproject(path, tomllib.loads(text))
    if name == "setup.cfg":
        return _setup_cfg(path, text)
    if name == "setup.py":
        return _setup_py(path, text)
    if name == "Pipfile":
        tables = tomllib.loads(text)
        listed = tables.get("packages", {}) | tables.get("dev-packages", {})
        return Project(path, requires=tuple(_from_table(listed)))
    return Project(path, requires=tuple(_from_lines(text.split("\n"))))


def _pyproject(path: str, tables: dict[str, Any]) -> Project:
    project, tools = tables.get("project", {}), tables.get("tool", {})
    poetry = tools.get("poetry", {})
    groups = [*tables.get("dependency-groups", {}).values(), tools.get("uv", {}).get("dev-dependencies", [])]
    requires = [
        *_from_lines(project.get("dependencies", []), is_passed_on=True),
        *_from_table(poetry.get("dependencies", {}), is_passed_on=True),
        *_from_table(poetry.get("dev-dependencies", {})),
    ]
    for lines in [*project.get("optional-dependencies", {}).values(), *groups]:
        requires += _from_lines(lines)
    for group in poetry.get("group", {}).values():
        requires += _from_table(group.get("dependencies", {}))
    described = poetry | project
    return Project(path, _normal(described.get("name", "")), described.get("version", ""), tuple(requires))


def _setup_cfg(path: str, text: str) -> Project:
    config = configparser.RawConfigParser(strict=False)
    try:
        config.read_string(text)
    except configparser.Error as error:
        raise ValueError(str(error)) from error
    needed = config.get("options", "install_requires", fallback="")
    extras = config["options.extras_require"].values() if "options.extras_require" in config else ()
    requires = [
        *_from_lines(needed.split("\n"), is_passed_on=True),
        *_from_lines("\n".join(extras).split("\n")),
    ]
    name, version = (config.get("metadata", key, fallback="") for key in ("name", "version"))
    return Project(path, _normal(name), version if version[:1].isdigit() else "", tuple(requires))


def _setup_py(path: str, text: str) -> Project:
    """Only what is written as literals, there or in a variable. The file is never run."""
    tree = ast.parse(text)
    variables = {
        target.id: node.value
        for node in ast.walk(tree)
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    given = {
        keyword.arg: keyword.value
        for call in calls
        if getattr(call.func, "id", getattr(call.func, "attr", "")) == "setup"
        for keyword in call.keywords
    }

    def value(key: str) -> ast.expr | None:
        node = given.get(key)
        return variables.get(node.id) if isinstance(node, ast.Name) else node

    def strings(key: str) -> list[str]:
        nodes = ast.walk(node) if isinstance(node := value(key), ast.List | ast.Tuple | ast.Dict) else ()
        return [one.value for one in nodes if isinstance(one, ast.Constant) and isinstance(one.value, str)]

    name, version = (
        str(one.value) if isinstance(one, ast.Constant) else "" for one in map(value, ("name", "version"))
    )
    requires = [
        *_from_lines(strings("install_requires"), is_passed_on=True),
        *_from_lines(strings("extras_require") + strings("tests_require")),
    ]
    return Project(path, _normal(name), version, tuple(requires))


def _from_lines(lines: Iterable[object], *, is_passed_on: bool = False) -> Iterator[Requirement]:
    for line in (line for line in lines if isinstance(line, str)):  # a group may include another
        if found := _REQUIREMENT.match(line):
            version = (found[2] or "").partition(" --")[0].strip()
            yield Requirement(_normal(found[1]), version, is_passed_on)
        elif egg := _EGG.search(line):
            yield Requirement(_normal(egg[1]), "", is_passed_on)


def _from_table(table: dict[str, Any], *, is_passed_on: bool = False) -> Iterator[Requirement]:
    for name, wanted in table.items():
        version = wanted.get("version", "") if isinstance(wanted, dict) else wanted
        yield Requirement(_normal(name), version if isinstance(version, str) else "", is_passed_on)


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
