"""`composer.json`."""

import json
import re
from collections.abc import Mapping

from codewell.model.projects import Project, Requirement

FAMILY, FILES = "php", r"composer\.json"


def read(path: str, texts: Mapping[str, str]) -> Project:
    manifest = json.loads(texts[path])
    requires = [
        # Composer's tilde lets the last number rise, as Bundler's `~>` does.
        Requirement(name.lower(), re.sub(r"^~", "~>", wanted), section == "require")
        for section in ("require", "require-dev")
        for name, wanted in (manifest.get(section) or {}).items()
    ]
    return Project(path, manifest.get("name", "").lower(), manifest.get("version", ""), tuple(requires))
