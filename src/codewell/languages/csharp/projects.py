"""What a file takes from its project: `global using` directives, `<Using>` items and references."""

import re
from functools import cached_property
from typing import NamedTuple

from codewell.graph.files import File, Files, folders_above, join

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_USING = re.compile(r"<Using\s([^<>]*)>")
_REFERENCE = re.compile(r"""<ProjectReference\s[^<>]*?["'\\/)]([^"'\\/()<>]+\.csproj)""")
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*["']([^"']*)""")


class Using(NamedTuple):
    name: str
    alias: str
    is_static: bool


class Projects:
    """A project is known by its folder. Files outside any belong to the root's."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._texts: dict[str, str] = {}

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

    def _settings(self, project: str) -> str:
        """The text of its project file, and of those that it inherits."""
        inherited = [
            join(folder, f"Directory.Build.{ending}")
            for folder in folders_above(join(project, "_"))
            for ending in ("props", "targets")
        ]
        if project not in self._texts:
            paths = [
                path for path in (*self._project_files.get(project, ()), *inherited) if path in self._files
            ]
            self._texts[project] = _COMMENT.sub("", "\n".join(self._files.reader.texts(paths).values()))
        return self._texts[project]

    def seen_from(self, project: str) -> list[str]:
        """Itself, and the projects that it refers to at any remove."""
        seen = [project]
        for folder in seen:
            names = set(_REFERENCE.findall(self._settings(folder)))
            paths = (path for name in sorted(names) for path in self._files.by_file_name.get(name, ()))
            seen += [other for other in dict.fromkeys(map(self.of, paths)) if other not in seen]
        return seen

    @cached_property
    def aliases(self) -> list[Using]:
        """Of every project."""
        return [using for project in self._project_files for using in self.usings(project) if using.alias]

    def usings(self, project: str) -> list[Using]:
        items = [dict(_ATTRIBUTE.findall(item)) for item in _USING.findall(self._settings(project))]
        removed = {item.get("Remove") for item in items}
        return [
            Using(name, item.get("Alias", ""), item.get("Static", "").lower() == "true")
            for item in items
            for name in item.get("Include", "").split(";")
            if name and name not in removed
        ]
