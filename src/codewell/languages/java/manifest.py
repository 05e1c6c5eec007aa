"""Maven's `pom.xml`, and Gradle's build scripts and version catalogues. A name is `group:artifact`."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from xml.etree import ElementTree

from codewell.graph.files import folders_above, join
from codewell.model.projects import Project, Requirement

FAMILY = "jvm"
FILES = r"pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|gradle\.properties|[^/]*\.versions\.toml"

_GRADLE_FILES = ("build.gradle.kts", "build.gradle", "gradle.properties")
_COORDINATES = re.compile(r"""["']([\w.-]+):([\w.-]+)(?::([^"':@\s]*)[^"'\s]*)?["']""")
_NAMED_COORDINATES = re.compile(
    r"""group *[:=] *["']([\w.-]+)["'], *name *[:=] *["']([\w.-]+)["'](?:, *version *[:=] *["']([^"'\n]*))?"""
)


def read(path: str, texts: Mapping[str, str]) -> Project:
    name = path.rpartition("/")[2]
    if name == "pom.xml":
        return _pom(path, texts)
    if name.endswith(".toml"):
        return Project(path, requires=tuple(_catalogue(texts[path])))
    return _build_script(path, texts) if name.startswith("build.") else Project(path)


def _pom(path: str, texts: Mapping[str, str]) -> Project:
    above = (join(folder, "pom.xml") for folder in folders_above(path))
    poms = [ElementTree.fromstring(texts[one].lstrip()) for one in above if one in texts]
    properties = {
        node.tag.rpartition("}")[2]: node.text or ""
        for pom in reversed(poms)
        for node in pom.iterfind("{*}properties/*")
    }

    def text(node: ElementTree.Element, tag: str) -> str:
        written = (node.findtext(f"{{*}}{tag}") or node.findtext(f"{{*}}parent/{{*}}{tag}") or "").strip()
        return re.sub(r"\$\{([^{}]+)\}", lambda found: properties.get(found[1], found[0]), written)

    def coordinates(node: ElementTree.Element) -> tuple[str, str]:
        return f"{text(node, 'groupId')}:{text(node, 'artifactId')}", text(node, "version")

    pom = poms[0]
    properties |= {f"project.{tag}": text(pom, tag) for tag in ("groupId", "version")}
    managed = dict(
        coordinates(node)
        for one in reversed(poms)
        for node in one.iterfind("{*}dependencyManagement/{*}dependencies/{*}dependency")
    )
    requires = []
    for node in pom.iterfind("{*}dependencies/{*}dependency"):
        name, version = coordinates(node)
        requires.append(Requirement(name, version or managed.get(name, ""), text(node, "scope") != "test"))
    return Project(path, *coordinates(pom), tuple(requires))


def _build_script(path: str, texts: Mapping[str, str]) -> Project:
    """A script is a program, so only what it writes as literals is seen."""
    folders = folders_above(path)
    scripts = [texts.get(join(folder, name), "") for folder in folders for name in _GRADLE_FILES]
    settings = [texts.get(join(folders[0], f"settings.gradle{end}"), "") for end in (".kts", "")]
    artifact = (
        _setting("artifactId|POM_ARTIFACT_ID", scripts[: len(_GRADLE_FILES)])
        or _setting(r"rootProject\.name", settings)
        or folders[0].rpartition("/")[2]
    )
    group, version = _setting("group|groupId|GROUP", scripts), _setting("version|VERSION_NAME", scripts)
    requires = [
        Requirement(f"{its_group}:{its_artifact}", wanted, not line.lstrip().startswith("test"))
        for line in texts[path].split("\n")
        if not line.lstrip().startswith("//")
        for its_group, its_artifact, wanted in _COORDINATES.findall(line) + _NAMED_COORDINATES.findall(line)
    ]
    return Project(path, f"{group}:{artifact}" if group and artifact else "", version, tuple(requires))


def _setting(key: str, texts: list[str]) -> str:
    """As a script writes it, in quotes, or as a properties file does, with no spaces."""
    pattern = re.compile(rf"""(?m)^[ \t]*(?:{key})(?: *=? *["']([\w.-]+)["'] *(?://.*)?|=([\w.-]+))$""")
    return next((found[1] or found[2] for text in texts if (found := pattern.search(text))), "")


def _catalogue(text: str) -> Iterator[Requirement]:
    tables = tomllib.loads(text)
    for library in tables.get("libraries", {}).values():
        if isinstance(library, str):
            group, artifact, *rest = library.split(":")
            yield Requirement(f"{group}:{artifact}", "".join(rest[:1]))
            continue
        version = library.get("version", "")
        if isinstance(version, dict):
            version = tables.get("versions", {}).get(version.get("ref"), "")
        name = library.get("module") or f"{library['group']}:{library['name']}"
        yield Requirement(name, version if isinstance(version, str) else "")
