"""`go.mod`."""

import re
from collections.abc import Iterator, Mapping

from codewell.model.projects import Project, Requirement

FAMILY, FILES = "go", r"go\.mod"

_DIRECTIVE = re.compile(r"(?m)^[ \t]*(module|require|replace)\b[ \t]*(?:\(([^()]*)\)|(.*))")


def read(path: str, texts: Mapping[str, str]) -> Project:
    text = texts[path]
    replaced = {
        words[0]: words[words.index("=>") + 1 :] for words in _lines(text, "replace") if "=>" in words[:-1]
    }
    requires = []
    for imported, *version in _lines(text, "require"):
        name, *version = replaced.get(imported, [imported, *version])
        if name.startswith((".", "/")):  # a folder, which holds a module of the same name
            name = imported
        requires.append(Requirement(without_major_version(name), "".join(version[:1]), alias=imported))
    return Project(path, without_major_version(module_path(text)), "", tuple(requires))


def module_path(text: str) -> str:
    return next((words[0] for words in _lines(text, "module")), "")


def without_major_version(module: str) -> str:
    return re.sub(r"/v\d+$", "", module)


def _lines(text: str, directive: str) -> Iterator[list[str]]:
    for name, block, line in _DIRECTIVE.findall(re.sub(r"//.*", "", text)):
        if name == directive:
            yield from filter(None, (one.replace('"', "").split() for one in (block or line).split("\n")))
