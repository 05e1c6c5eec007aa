"""The packages of a repository, and what each calls the crates that it depends on."""

import posixpath
import tomllib
from typing import Any, NamedTuple

from codewell.graph.files import Files, closeness, folders_above, join

_SECTIONS = ("dependencies", "dev-dependencies", "build-dependencies")
_TARGETS = ("bin", "test", "example", "bench")
_MALFORMED = (tomllib.TOMLDecodeError, KeyError, TypeError, AttributeError)


class Dependency(NamedTuple):
    key: str  # what the manifest calls it
    package: str
    folder: str | None  # if it is given by its path


class CargoPackage(NamedTuple):
    folder: str
    name: str
    library: str  # the path of its root module, which may not exist
    library_name: str
    roots: tuple[str, ...]  # of the other targets that it lists
    dependencies: tuple[Dependency, ...]


class Crates:
    def __init__(self, files: Files) -> None:
        texts = files.reader.texts(files.by_file_name.get("Cargo.toml", []))
        self._workspaces: dict[str, dict[str, Any]] = {}
        self.packages: dict[str, CargoPackage] = {}  # by folder
        for path in sorted(texts, key=lambda path: (path.count("/"), path)):
            folder = path.rpartition("/")[0]
            try:
                manifest = tomllib.loads(texts[path])
                if "workspace" in manifest:
                    self._workspaces[folder] = manifest["workspace"].get("dependencies", {})
                self.packages[folder] = self._package(folder, manifest)
            except _MALFORMED:
                continue  # a workspace's manifest, or a template: it names no crate
        self.roots = {root for one in self.packages.values() for root in (one.library, *one.roots)}

    def _package(self, folder: str, manifest: dict[str, Any]) -> CargoPackage:
        name, library = manifest["package"]["name"], manifest.get("lib", {})
        targets = (target for kind in _TARGETS for target in manifest.get(kind, ()))
        dependencies = (
            self._dependency(folder, key, wanted)
            for holder in (manifest, *manifest.get("target", {}).values())
            for section in _SECTIONS
            for key, wanted in holder.get(section, {}).items()
        )
        return CargoPackage(
            folder,
            name,
            _within(folder, library.get("path", "src/lib.rs")),
            _in_code(library.get("name", name)),
            tuple(_within(folder, target["path"]) for target in targets if "path" in target),
            tuple(dependencies),
        )

    def _dependency(self, folder: str, key: str, wanted: str | dict[str, Any]) -> Dependency:
        if isinstance(wanted, dict) and wanted.get("workspace"):
            above = folders_above(join(folder, "Cargo.toml"))
            folder = next((one for one in above if one in self._workspaces), folder)
            wanted = self._workspaces.get(folder, {}).get(key, {})
        table = wanted if isinstance(wanted, dict) else {}
        place = _within(folder, table["path"]) if "path" in table else None
        return Dependency(key, str(table.get("package", key)), place)

    def package_of(self, path: str) -> CargoPackage | None:
        return next(
            (self.packages[folder] for folder in folders_above(path) if folder in self.packages), None
        )

    def named(self, name: str, user: str) -> CargoPackage | str | None:
        """The package that code at `user` means by a name: one of ours, or the name of another."""
        own = self.package_of(user)
        for dependency in own.dependencies if own else ():
            ours = self.packages.get(dependency.folder) if dependency.folder is not None else None
            ours = ours or _nearest(
                [one for one in self.packages.values() if one.name == dependency.package], user
            )
            is_renamed = dependency.key != dependency.package
            if name == (ours.library_name if ours and not is_renamed else _in_code(dependency.key)):
                return ours or dependency.package
        return _nearest([one for one in self.packages.values() if one.library_name == name], user)


def _nearest(packages: list[CargoPackage], user: str) -> CargoPackage | None:
    return max(packages, key=lambda one: closeness(one.folder, user), default=None)


def _within(folder: str, path: str) -> str:
    joined = posixpath.normpath(join(folder, path))
    return "" if joined == "." else joined


def _in_code(name: str) -> str:
    return name.replace("-", "_")
