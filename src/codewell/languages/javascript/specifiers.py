"""Which file an import's specifier means: by tsconfig, by package.json, or by a bundler's aliases."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from codewell.graph.files import Files, closeness, folders_above, join
from codewell.languages.javascript.bundlers import Project, find_projects
from codewell.languages.javascript.configs import strings_in

_EXTENSIONS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".vue")
_WRITTEN_EXTENSION = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_BUILD_FOLDER = re.compile(r"^(?:\./)?(?:dist|build|lib|out|es|esm|cjs)/(?:(?:esm|cjs|types|src)/)?")
_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*+")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*+")|,(?=\s*[}\]])')
_TSCONFIGS = ("tsconfig.json", "jsconfig.json", "tsconfig.app.json", "tsconfig.base.json")
_MAX_EXTENDS = 32

Json = dict[str, Any]


class _Setting(NamedTuple):
    value: Any
    folder: str  # of the file that set it, which its paths start from


class _Tsconfig:
    """With what it inherits."""

    def __init__(self, folder: str, settings: dict[str, _Setting]) -> None:
        self._folder, self._settings = folder, settings

    def _place(self, path: str, start: str) -> str:
        own = path.removeprefix("${configDir}")
        return _normal(join(start, path) if own == path else join(self._folder, "." + own))

    def places(self, key: str) -> list[str]:
        value, start = self._settings.get(key, (None, ""))
        return [self._place(path, start) for path in strings_in(value)]

    @cached_property
    def paths(self) -> dict[str, list[str]]:
        table, start = self._settings.get("paths", (None, ""))
        start = next(iter(self.places("baseUrl")), start)
        patterns = table if isinstance(table, dict) else {}
        return {name: [self._place(one, start) for one in strings_in(to)] for name, to in patterns.items()}

    def covers(self, path: str) -> bool:
        is_unlimited = "include" not in self._settings and "files" not in self._settings
        patterns = [self._folder] if is_unlimited else self.places("include") + self.places("files")
        return any(_is_within(path, pattern.partition("*")[0]) for pattern in patterns) and not any(
            _is_within(path, pattern.removesuffix("/*").removesuffix("/**"))
            for pattern in self.places("exclude")
        )


class Specifiers:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._family = files.table.family(files.table["javascript"])
        self._jsons: dict[str, Json] = {}
        self._tsconfigs: dict[str, _Tsconfig] = {}
        self._tsconfigs_by_folder: dict[str, list[_Tsconfig]] = {}

    def path_of(self, importer: str, name: str) -> str | None:
        if _is_relative(name):
            return self._first([join(folders_above(importer)[0], name)])
        return self._first(self._mapped(importer, name))

    def entry_of(self, folder: str, name: str) -> str | None:
        """What `name` or `name/sub/path` means, for the package in that folder."""
        return self._first(self._entries(folder, "/".join([".", *_split(name)[1]])))

    def looks_local(self, importer: str, name: str) -> bool:
        """Whether no library could have this name, or an alias sends it into the repository."""
        if _is_relative(name) or name.startswith(("@/", "~", "#", "$lib")):
            return True
        patterns = (pattern for config in self._tsconfigs_above(importer) for pattern in config.paths)
        starts = [pattern[:-1] for pattern in patterns if pattern.endswith("/*")]
        starts += [
            f"{alias.find}/"
            for project in self.projects_above(importer)
            for alias in project.aliases
            if alias.target in self._files.folders
        ]
        return name.startswith(tuple(starts))

    def names_of(self, path: str) -> set[str]:
        """The specifiers that mean this file without spelling out its name."""
        names = {name for config in self._tsconfigs_above(path) for name in config.paths}
        for project in self.projects_above(path):
            names.update(alias.find.rstrip("$") for alias in project.aliases if isinstance(alias.find, str))
            manifest = self._json(join(project.folder, "package.json"))
            names.update(_table(manifest, "imports"))
            if isinstance(own := manifest.get("name"), str):
                names.update(own + subpath[1:] for subpath in (".", *_table(manifest, "exports")))
        return {name for name in names if "*" not in name and self.path_of(path, name) == path}

    def projects_above(self, path: str) -> list[Project]:
        return [self.projects[folder] for folder in folders_above(path) if folder in self.projects]

    @cached_property
    def projects(self) -> dict[str, Project]:
        return find_projects(self._files)

    def _first(self, stems: Iterable[str]) -> str | None:
        return next(filter(None, (self._file_at(_normal(stem)) for stem in stems)), None)

    def _file_at(self, path: str, follows_manifest: bool = True) -> str | None:
        stem = _WRITTEN_EXTENSION.sub("", path)  # `./a.js` may be written for `a.ts`
        options = [
            path,
            *(stem + end for end in _EXTENSIONS),
            *(join(path, "index" + end) for end in _EXTENSIONS),
        ]
        found = next((one for one in options if self._files.languages.get(one) in self._family), None)
        if found is None and follows_manifest and join(path, "package.json") in self._files:
            entries = (self._file_at(_normal(entry), False) for entry in self._entries(path, "."))
            return next(filter(None, entries), None)
        return found

    def _mapped(self, importer: str, name: str) -> Iterator[str]:
        """The places that a bare specifier may mean, the likeliest first."""
        for folder in folders_above(importer):
            for config in self._tsconfigs_for(folder, importer):
                yield from _matches(config.paths, name)
                yield from (join(base, name) for base in config.places("baseUrl"))
            if project := self.projects.get(folder):
                yield from filter(None, (alias.applied(name) for alias in project.aliases))
                yield from (join(root, name) for root in project.module_folders)
            if name.startswith("#"):
                for target in _matches(_table(self._json(join(folder, "package.json")), "imports"), name):
                    is_own = _is_relative(target)
                    yield from (
                        self._sources(folder, target) if is_own else self._in_workspace(importer, target)
                    )
        yield from self._in_workspace(importer, name)

    # Packages

    def _in_workspace(self, importer: str, name: str) -> Iterator[str]:
        package, subpath = _split(name)
        for folder in sorted(self._packages.get(package, []), key=lambda one: -closeness(one, importer)):
            yield from self._entries(folder, "/".join([".", *subpath]))

    def _entries(self, folder: str, subpath: str) -> Iterator[str]:
        manifest = self._json(join(folder, "package.json"))
        targets = list(_matches(_table(manifest, "exports"), subpath))
        if subpath == "." and not targets:
            keys = ("exports", "source", "svelte", "main", "module", "types")
            targets = list(strings_in([manifest.get(key) for key in keys]))
        for target in [*targets, subpath]:
            yield from self._sources(folder, target)

    def _sources(self, folder: str, target: str) -> Iterator[str]:
        """Where the source of a package's file may be. What is built is seldom in the repository."""
        unbuilt, path = _BUILD_FOLDER.sub("", target), _normal(join(folder, target))
        for config in self._tsconfigs_in(folder)[:1]:
            for built, root in zip(config.places("outDir"), config.places("rootDir"), strict=False):
                if built and _is_within(path, built):
                    yield join(root, path[len(built) + 1 :])
        yield join(folder, "src/" + unbuilt)
        yield path
        if unbuilt != target:
            yield from (join(folder, root + unbuilt) for root in ("source/", "src/lib/", "lib/", ""))

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        """The folders of each name."""
        manifests = self._files.by_file_name.get("package.json", [])
        for path, text in self._files.reader.texts(manifests).items():
            self._jsons[path] = _parsed(text)
        packages: dict[str, list[str]] = {}
        for path in manifests:
            packages.setdefault(str(self._json(path).get("name")), []).append(path.rpartition("/")[0])
        return packages

    # tsconfig

    def _tsconfigs_above(self, path: str) -> list[_Tsconfig]:
        return [config for folder in folders_above(path) for config in self._tsconfigs_for(folder, path)]

    def _tsconfigs_for(self, folder: str, importer: str) -> list[_Tsconfig]:
        """First those that take the importer in. A referenced project is no guide to any other file."""
        configs = self._tsconfigs_in(folder)
        if len(configs) < 2:
            return configs
        named = [self._tsconfig(path) for title in _TSCONFIGS if (path := join(folder, title)) in self._files]
        return list(dict.fromkeys([*(config for config in configs if config.covers(importer)), *named]))

    def _tsconfigs_in(self, folder: str) -> list[_Tsconfig]:
        """The folder's own, and the projects that they refer to."""
        if folder not in self._tsconfigs_by_folder:
            paths = [path for title in _TSCONFIGS if (path := join(folder, title)) in self._files]
            for path in paths:
                for reference in strings_in(self._json(path).get("references")):
                    place = _normal(join(folders_above(path)[0], reference))
                    place = place if place in self._files else join(place, "tsconfig.json")
                    if place in self._files and place not in paths:
                        paths.append(place)
            self._tsconfigs_by_folder[folder] = [self._tsconfig(path) for path in paths]
        return self._tsconfigs_by_folder[folder]

    def _tsconfig(self, path: str) -> _Tsconfig:
        if path not in self._tsconfigs:
            settings: dict[str, _Setting] = {}
            for link in self._lineage(path):
                own = self._json(link)
                for key, value in (own | _table(own, "compilerOptions")).items():
                    settings.setdefault(key, _Setting(value, folders_above(link)[0]))
            self._tsconfigs[path] = _Tsconfig(folders_above(path)[0], settings)
        return self._tsconfigs[path]

    def _lineage(self, path: str) -> list[str]:
        """A tsconfig and all that it extends, the strongest first. A later entry of a list is stronger."""
        lineage, pending = list[str](), [path]
        while pending and len(lineage) < _MAX_EXTENDS:
            if (link := pending.pop()) not in lineage:
                lineage.append(link)
                parents = strings_in(self._json(link).get("extends"))
                pending += filter(None, (self._extended(link, parent) for parent in parents))
        return lineage

    def _extended(self, path: str, name: str) -> str | None:
        stems = [join(folders_above(path)[0], name)]
        if not _is_relative(name):
            stems += self._in_workspace(path, name)
        options = (_normal(stem + end) for stem in stems for end in ("", ".json", "/tsconfig.json"))
        return next((option for option in options if self._files.languages.get(option) == "json"), None)

    def _json(self, path: str) -> Json:
        if path in self._files and path not in self._jsons:
            self._jsons[path] = _parsed(self._files.reader.texts([path])[path])
        return self._jsons.get(path, {})


def _parsed(text: str) -> Json:
    """A configuration file that cannot be read maps no imports, which then show as `possible`."""
    try:
        config = json.loads(_TRAILING_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text)))
    except (ValueError, RecursionError):
        return {}
    return config if isinstance(config, dict) else {}


def _table(config: Json, key: str) -> Json:
    value = config.get(key)
    return value if isinstance(value, dict) else {}


def _matches(patterns: Json, name: str) -> Iterator[str]:
    yield from strings_in(patterns.get(name))
    for pattern in sorted(patterns, key=lambda pattern: -pattern.find("*")):
        before, star, after = pattern.partition("*")
        if star and name.startswith(before) and name.endswith(after):
            matched = name[len(before) : len(name) - len(after)]
            yield from (target.replace("*", matched) for target in strings_in(patterns[pattern]))


def _split(name: str) -> tuple[str, list[str]]:
    """The package, and the parts of the path within it."""
    parts, length = name.split("/"), 2 if name.startswith("@") else 1
    return "/".join(parts[:length]), parts[length:]


def _is_relative(name: str) -> bool:
    return name.partition("/")[0] in (".", "..")


def _is_within(path: str, place: str) -> bool:
    return not place or f"{path}/".startswith(place.rstrip("/") + "/")


def _normal(path: str) -> str:
    normal = posixpath.normpath(path)
    return "" if normal == "." else normal
