"""`Cargo.toml`."""

import tomllib
from collections.abc import Mapping
from typing import Any

from codewell.graph.files import folders_above, join
from codewell.model.projects import Project, Requirement

FAMILY, FILES = "rust", r"Cargo\.toml"

_SECTIONS = ("dependencies", "dev-dependencies", "build-dependencies")


def read(path: str, texts: Mapping[str, str]) -> Project:
    manifest, workspace = tomllib.loads(texts[path]), _workspace_of(path, texts)
    requires = []
    for holder in (manifest, *manifest.get("target", {}).values()):
        for section in _SECTIONS:
            for name, wanted in holder.get(section, {}).items():
                if isinstance(wanted, dict) and wanted.get("workspace"):
                    wanted = workspace.get("dependencies", {}).get(name, {})
                requires.append(_requirement(name, wanted, is_passed_on=section == "dependencies"))
    package = manifest.get("package", {})
    version = package.get("version", "")
    if isinstance(version, dict):
        version = workspace.get("package", {}).get("version", "")
    return Project(path, package.get("name", ""), version, tuple(requires))


def _workspace_of(path: str, texts: Mapping[str, str]) -> dict[str, Any]:
    above = (texts.get(join(folder, "Cargo.toml"), "") for folder in folders_above(path))
    tables = (tomllib.loads(text).get("workspace") for text in above if "[workspace" in text)
    return next(filter(None, tables), {})


def _requirement(name: str, wanted: str | dict[str, Any], *, is_passed_on: bool) -> Requirement:
    table = {"version": wanted} if isinstance(wanted, str) else wanted
    version = table.get("version", "")
    is_bare = version[:1].isdigit() and "*" not in version  # which Cargo reads with a caret
    return Requirement(table.get("package", name), f"^{version}" if is_bare else version, is_passed_on)
