"""`package.json`."""

import json
import re
from collections.abc import Mapping

from codewell.model.projects import Project, Requirement

FAMILY, FILES = "javascript", r"package\.json"

_SECTIONS = ("dependencies", "peerDependencies", "optionalDependencies", "devDependencies")
_ALIASED = re.compile(r"npm:(@?[^@]+)(?:@(.*))?")


def read(path: str, texts: Mapping[str, str]) -> Project:
    manifest, requires = json.loads(texts[path]), []
    for section in _SECTIONS:
        for imported, wanted in (manifest.get(section) or {}).items():
            aliased = _ALIASED.fullmatch(wanted)
            name, version = (aliased[1], aliased[2] or "") if aliased else (imported, wanted)
            requires.append(Requirement(name, version, section != "devDependencies", imported))
    # A private package inside a workspace cannot be installed from elsewhere. One at the root can, by git.
    is_internal = manifest.get("private") and "/" in path
    name = "" if is_internal else manifest.get("name", "")
    return Project(path, name, manifest.get("version", ""), tuple(requires))
