"""The aliases and module folders that bundlers, test runners and frameworks give a project."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import re2

from codewell.graph.files import Files, folders_above, join
from codewell.languages.javascript.configs import Config, Pattern, strings_in

_CONFIG_NAME = re.compile(
    r"(?:webpack|rollup|rspack|jest)\b.*\.[cm]?[jt]s|jest\.config\.json|\.babelrc(?:\.\w+)?"
    r"|(?:(?:electron\.)?vite|vitest|rsbuild|rolldown|babel|vue|craco|next|astro|svelte|nuxt)"
    r"(?:\.[\w-]+)?\.config(?:\.[\w-]+)?\.(?:[cm]?[jt]s|json)"
)
_TOOLING_FOLDER = re.compile(r"(?:(?:^|/)\.?(?:build|configs?|internals|scripts|tools|webpack|jest))+$")
_IN_MANIFEST = re.compile(r'"(?:alias|moduleNameMapper|modulePaths|moduleDirectories|_moduleAliases)"')
_STAND_IN = re.compile(r"(?i)mock|stub")
_BY_DEPENDENCY = {
    "@sveltejs/kit": {"$lib": "src/lib"},
    "@vue/cli-service": {"@": "src"},
    "@docusaurus/core": {"@site": ""},
}

_QUIET = re2.Options()
_QUIET.log_errors = False


class Alias(NamedTuple):
    find: str | Pattern
    target: str  # a path in the repository, which may hold `$1` for a pattern's group

    def applied(self, name: str) -> str | None:
        if isinstance(self.find, Pattern):
            return self._substituted(self.find.text, name)
        start = self.find.removesuffix("/*").removesuffix("/")
        if self.find.endswith("$") and len(self.find) > 1:  # webpack's mark for the whole name
            return self.target if name == self.find[:-1] else None
        if name == start or name.startswith(start + "/"):
            return join(self.target.removesuffix("/*"), name[len(start) + 1 :])
        return None

    def _substituted(self, pattern: str, name: str) -> str | None:
        with suppress(re2.error):  # look-arounds are beyond it
            if found := re2.compile(pattern, _QUIET).match(name):
                groups = dict(enumerate(found.groups(), 1))
                start = re.sub(r"[$\\](\d)", lambda mark: groups.get(int(mark[1])) or "", self.target)
                return join(start, name[found.end() :].lstrip("/"))
        return None


class Project:
    """What the configuration files of one folder say. Each is read when a question first needs it."""

    def __init__(self, files: Files, folder: str, paths: list[str]) -> None:
        self.folder = folder
        self._files, self._paths = files, paths

    @cached_property
    def _texts(self) -> dict[str, str]:
        """The test runners' come last, as theirs only mirror what the bundler does."""
        texts = self._files.reader.texts(self._paths)
        return {path: texts[path] for path in sorted(texts, key=lambda path: (_is_for_tests(path), path))}

    @cached_property
    def configs(self) -> list[Config]:
        return [
            Config(path, text, self.folder)
            for path, text in self._texts.items()
            if not path.endswith("package.json") or _IN_MANIFEST.search(text)
        ]

    def depends_on(self, package: str) -> bool:
        return f'"{package}"' in self._texts.get(join(self.folder, "package.json"), "")

    def config_of(self, tool: str) -> Config | None:
        return next((one for one in self.configs if one.path.startswith(join(self.folder, f"{tool}."))), None)

    @cached_property
    def nuxt_source(self) -> str | None:
        """The folder that `~` stands for, in a Nuxt application."""
        config, app = self.config_of("nuxt"), join(self.folder, "app")
        if config is None:
            return None
        holds_app = join(app, "app.vue") in self._files or any(
            join(app, part) in self._files.folders for part in ("pages", "components", "composables")
        )
        return next(map(config.place, config.strings("srcDir")), app if holds_app else self.folder)

    @cached_property
    def aliases(self) -> list[Alias]:
        aliases = [
            alias
            for config in self.configs
            for alias in _written_aliases(config)
            if not (_is_for_tests(config.path) and _STAND_IN.search(alias.target))
        ]
        if svelte := self.config_of("svelte"):
            aliases += [Alias("$lib", svelte.place(path)) for path in [*svelte.strings("lib"), "src/lib"]]
        if self.nuxt_source is not None:
            aliases += [Alias(sign, self.nuxt_source) for sign in ("~", "@")]
            aliases += [Alias(sign, self.folder) for sign in ("~~", "@@")]
            aliases += [Alias(f"#{part}", join(self.folder, part)) for part in ("shared", "server")]
        for package, given in _BY_DEPENDENCY.items():
            if self.depends_on(package):
                aliases += [Alias(name, join(self.folder, path)) for name, path in given.items()]
        return aliases

    @cached_property
    def module_folders(self) -> list[str]:
        """Those that are searched as `node_modules` is."""
        folders = []
        for config in self.configs:
            listed = config.strings("moduleDirectories") + config.strings("modulePaths")
            if any("node_modules" in path for path in config.strings("modules")):
                listed += config.strings("modules")
            if "module-resolver" in self._texts[config.path]:
                listed += config.strings("root")
            folders += [config.place(path) for path in listed if "node_modules" not in path]
        return list(dict.fromkeys(folders))


def find_projects(files: Files) -> dict[str, Project]:
    """By folder. A configuration kept in `config/` or `build/` is for the folder above."""
    paths: dict[str, list[str]] = {}
    for name, named in files.by_file_name.items():
        for path in named if name == "package.json" or _CONFIG_NAME.fullmatch(name) else ():
            folder = folders_above(path)[0]
            if join(folder, "package.json") not in files:
                folder = _TOOLING_FOLDER.sub("", folder)
            paths.setdefault(folder, []).append(path)
    return {folder: Project(files, folder, own) for folder, own in paths.items()}


def _is_for_tests(path: str) -> bool:
    return path.rpartition("/")[2].startswith(("jest", "vitest", "package.json"))


def _written_aliases(config: Config) -> Iterator[Alias]:
    tables = [*config.values("alias"), *config.values("_moduleAliases"), config.added_aliases()]
    if config.values("plugins"):
        tables += config.values("entries")  # of Rollup's alias plugin
    for find, target in (pair for table in tables for pair in _entries(table)):
        pattern = Pattern(find) if isinstance(find, str) and find.startswith("^") else find
        if isinstance(pattern, str | Pattern):
            yield from (Alias(pattern, config.place(path)) for path in strings_in(target))
    for find, target in (pair for table in config.values("moduleNameMapper") for pair in _entries(table)):
        yield from (Alias(Pattern(f"(?:{find}).*"), config.place(path)) for path in strings_in(target))


def _entries(table: object) -> list[tuple[object, object]]:
    if isinstance(table, dict):
        return list(table.items())
    listed = table if isinstance(table, list) else []
    return [(entry.get("find"), entry.get("replacement")) for entry in listed if isinstance(entry, dict)]
