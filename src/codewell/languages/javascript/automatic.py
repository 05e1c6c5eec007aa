"""The components and functions that Nuxt, or one of the unplugin tools, imports by itself."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from codewell.graph.files import Files, join
from codewell.languages.javascript.bundlers import Project
from codewell.languages.javascript.configs import Config, strings_in
from codewell.languages.javascript.spelling import pascal_case, words_of

_MODE = re.compile(r"(?:\.(?:client|server|global|island))*\.\w+$")


class _Folder(NamedTuple):
    path: str
    prefix: str = ""
    names_by_path: bool = True


class Automatic:
    """Those of one project."""

    def __init__(self, files: Files, project: Project) -> None:
        self._files, self._project = files, project
        self._family = files.table.family(files.table["javascript"])
        self._nuxt, self._vite = project.config_of("nuxt"), project.config_of("vite")

    @cached_property
    def components(self) -> dict[str, list[str]]:
        """The files of each name, in PascalCase. One may have a twin for the server."""
        named: dict[str, list[str]] = {}
        taken = set[str]()
        for folder in sorted(self._component_folders(), key=lambda folder: -len(folder.path)):
            for path in sorted(set(self._under(folder.path)) - taken):
                taken.add(path)
                name = _component_name(path.removeprefix(folder.path + "/"), folder)
                for spelling in (name, f"Lazy{name}") if self._nuxt else (name,):
                    named.setdefault(spelling, []).append(path)
        return named

    def _component_folders(self) -> Iterator[_Folder]:
        if self._nuxt is None:
            if self._project.depends_on("unplugin-vue-components"):
                by_path = self._vite is not None and True in self._vite.values("directoryAsNamespace")
                yield _Folder(join(self._project.folder, "src/components"), "", by_path)
            return
        yield from (folder for given in self._nuxt.values("components") for folder in self._listed(given))
        yield _Folder(self._place(self._nuxt, "components/global"))
        yield _Folder(self._place(self._nuxt, "components"))

    def _listed(self, given: object) -> Iterator[_Folder]:
        entries = given.get("dirs") if isinstance(given, dict) else given
        for entry in entries if isinstance(entries, list) else ():
            settings = entry if isinstance(entry, dict) else {"path": entry}
            if self._nuxt and isinstance(path := settings.get("path"), str):
                prefix, by_path = str(settings.get("prefix") or ""), settings.get("pathPrefix") is not False
                yield _Folder(self._place(self._nuxt, path), prefix, by_path)

    def modules_for(self, path: str) -> list[str]:
        """The files whose exports this one may use without importing them."""
        is_server = self._nuxt is not None and path.startswith(join(self._project.folder, "server/"))
        return self._server_modules if is_server else self._modules

    @cached_property
    def _server_modules(self) -> list[str]:
        folders = ("server/utils/**", "shared/utils", "shared/types")
        return [path for folder in folders for path in self._scanned(join(self._project.folder, folder))]

    @cached_property
    def _modules(self) -> list[str]:
        places = []
        if nuxt := self._nuxt:
            tables = [one for one in nuxt.values("imports") if isinstance(one, dict)]
            listed = ["composables", "utils", *strings_in([table.get("dirs") for table in tables])]
            if self._project.depends_on("@pinia/nuxt"):
                listed.append("stores")
            places = [self._place(nuxt, path) for path in [*listed, "~~/shared/utils", "~~/shared/types"]]
        elif self._vite and self._project.depends_on("unplugin-auto-import"):
            places = [self._vite.place(path) for path in self._vite.strings("dirs")]
        return list(dict.fromkeys(path for place in places for path in self._scanned(place)))

    def _scanned(self, place: str) -> list[str]:
        """A file, the files directly in a folder, or with a wildcard those at any depth."""
        folder, star, _ = place.partition("/*")
        paths = self._under(folder) if star else self._files.folders.get(folder, [folder])
        return [path for path in paths if self._files.languages.get(path) in self._family]

    def _under(self, folder: str) -> list[str]:
        languages = self._files.languages
        return [
            path for path in languages if path.startswith(folder + "/") and languages[path] in self._family
        ]

    def _place(self, config: Config, path: str) -> str:
        """In Nuxt, a relative path starts from the source folder."""
        aliased = (alias.applied(path) for alias in self._project.aliases)
        from_source = posixpath.normpath(join(self._project.nuxt_source or "", path))
        return next(filter(None, aliased), config.place(path) if path.startswith("<") else from_source)


def _component_name(path: str, folder: _Folder) -> str:
    """`base/foo/FooButton.vue` is `BaseFooButton`: folders that the file's name repeats count once."""
    *parents, stem = _MODE.sub("", path).split("/")
    if stem.lower() == "index" and parents:
        stem = parents.pop()
    parents = [folder.prefix, *(parents if folder.names_by_path else ())]
    own = words_of(stem)
    for start in range(len(parents)):
        repeated = words_of("-".join(parents[start:]))
        if repeated and own[: len(repeated)] == repeated:
            return pascal_case("-".join([*parents[:start], stem]))
    return pascal_case("-".join([*parents, stem]))
