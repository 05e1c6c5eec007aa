"""Gemspecs and `Gemfile`. They are programs, so only what they write as literals is seen."""

import re
from collections.abc import Mapping

from codewell.model.projects import Project, Requirement

FAMILY, FILES = "ruby", r"[^/]+\.gemspec|Gemfile|gems\.rb"

_REQUIREMENT = re.compile(
    r"""(?m)^[ \t]*(?:gem|\w+\.add_(runtime_|development_)?dependency)[ (]+(?:["']|%q<)([\w.-]+)["'>]"""
    r"""(?:\.freeze)?(?:, *\[?["']([^"'\n]*))?"""
)
_NAME = re.compile(r"""(?:\.name *= *|Specification\.new[ (]+)["']([\w.-]+)["']""")
_VERSION = re.compile(r"""\.version *= *["'](\d[\w.]*)["']""")


def read(path: str, texts: Mapping[str, str]) -> Project:
    text, is_gem = texts[path], path.endswith(".gemspec")
    requires = tuple(
        Requirement(name, version, is_gem and purpose != "development_")
        for purpose, name, version in _REQUIREMENT.findall(text)
    )
    if not is_gem:
        return Project(path, requires=requires)
    named, version = _NAME.search(text), _VERSION.search(text)
    name = named[1] if named else path.rpartition("/")[2].removesuffix(".gemspec")
    return Project(path, name, version[1] if version else "", requires)
