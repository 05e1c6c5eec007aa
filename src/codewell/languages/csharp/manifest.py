"""Project files, the `Directory` files that they inherit, and `packages.config`. Names ignore letter case."""

import re
from collections.abc import Mapping
from xml.etree import ElementTree

from codewell.graph.files import folders_above, join
from codewell.model.projects import Project, Requirement

FAMILY = "csharp"
FILES = r"[^/]+\.csproj|Directory\.(?:Build|Packages)\.props|packages\.config"

_INHERITED = ("Directory.Build.props", "Directory.Packages.props")


def read(path: str, texts: Mapping[str, str]) -> Project:
    if path.endswith(".config"):
        listed = ElementTree.fromstring(texts[path].lstrip()).iter("package")
        return Project(
            path, requires=tuple(Requirement(p.get("id", "").lower(), p.get("version", "")) for p in listed)
        )
    if not path.endswith(".csproj"):
        return Project(path)
    paths = [path, *(join(folder, name) for folder in folders_above(path) for name in _INHERITED)]
    files = [ElementTree.fromstring(texts[one].lstrip()) for one in paths if one in texts]
    properties = {"MSBuildProjectName": _stem(path)} | {
        node.tag.rpartition("}")[2]: (node.text or "").strip()
        for file in reversed(files)
        for node in file.iterfind("{*}PropertyGroup/*")
    }

    def expanded(text: str) -> str:
        return re.sub(r"\$\((\w+)\)", lambda found: properties.get(found[1], found[0]), text)

    def items(tag: str) -> dict[str, str]:
        nodes = (node for file in reversed(files) for node in file.iterfind(f".//{{*}}{tag}[@Include]"))
        return {
            node.attrib["Include"].lower(): expanded(node.get("Version") or node.findtext("{*}Version") or "")
            for node in nodes
        }

    central = items("PackageVersion")
    requires = [
        Requirement(name, (version or central.get(name, "")).strip("[]"))
        for name, version in items("PackageReference").items()
    ]
    requires += [Requirement(_stem(one)) for one in items("ProjectReference")]  # it may be a sibling checkout
    name = properties.get("PackageId") or properties.get("AssemblyName") or _stem(path)
    version = properties.get("Version") or properties.get("VersionPrefix") or ""
    return Project(path, expanded(name).lower(), expanded(version), tuple(requires))


def _stem(path: str) -> str:
    return re.split(r"[\\/]", path)[-1].rpartition(".")[0]
