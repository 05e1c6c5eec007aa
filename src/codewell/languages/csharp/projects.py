"""What a file takes from its project: `global using` directives, and the project file's `<Using>` items."""

import re
from functools import cached_property
from typing import NamedTuple

from codewell.graph.files import File, Files, folders_above, join

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_USING = re.compile(r"<Using\s([^<>]*)>")
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*["']([^"']*)""")


class Using(NamedTuple):
    name: str
    alias: str
    is_static: bool


class Projects:
    """A project is known by its folder. Files outside any belong to the root's."""

    def __init__(self, files: Files) -> None:
        self._files = files

    @cached_property
    def _project_files(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in sorted(path for path in self._files.languages if path.lower().endswith(".csproj")):
            found.setdefault(path.rpartition("/")[0], []).append(path)
        return found

    def of(self, path: str) -> str:
        return next((folder for folder in folders_above(path) if folder in self._project_files), "")

    def files_with_global_usings(self, project: str) -> list[File]:
        files = self._files
        paths = [
            path
            for path in files.reader.files_mentioning("global")
            if files.languages[path] == "csharp" and self.of(path) == project
        ]
        return [file for file in files.load(sorted(paths)) if file.facts.exports]

    @cached_property
    def aliases(self) -> list[Using]:
        """Of every project."""
        return [using for project in self._project_files for using in self.usings(project) if using.alias]

    def usings(self, project: str) -> list[Using]:
        inherited = [
            join(folder, f"Directory.Build.{ending}")
            for folder in folders_above(join(project, "_"))
            for ending in ("props", "targets")
        ]
        paths = [path for path in (*self._project_files.get(project, ()), *inherited) if path in self._files]
        items = [
            dict(_ATTRIBUTE.findall(item))
            for text in self._files.reader.texts(paths).values()
            for item in _USING.findall(_COMMENT.sub("", text))
        ]
        removed = {item.get("Remove") for item in items}
        return [
            Using(name, item.get("Alias", ""), item.get("Static", "").lower() == "true")
            for item in items
            for name in item.get("Include", "").split(";")
            if name and name not in removed
        ]
