"""Reads `linguist-language` from a tree's `.gitattributes` files."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from codewell.settings import Settings
from codewell.sources.repository import plain_folder

ATTRIBUTES_FILE = ".gitattributes"
_LANGUAGE = "linguist-language"


def declared_languages(files: Mapping[str, str], paths: Iterable[str], settings: Settings) -> dict[str, str]:
    """Git's answer for each path, given the text of the attribute files.

    Git reads copies of them in a folder of ours, so nothing else counts, and a commit needs no checkout.
    """
    if not any(_LANGUAGE in text for text in files.values()):
        return {}
    with tempfile.TemporaryDirectory() as folder:
        for path in filter(_stays_inside, files):
            copy = Path(folder, path)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(files[path].encode())
        git = plain_folder(Path(folder), settings)
        git = replace(
            git,
            config={"core.attributesFile": os.devnull, "core.ignoreCase": "false"},
            environment={**git.environment, "GIT_ATTR_NOSYSTEM": "1", "GIT_FLUSH": "0"},
        )
        names = b"".join(os.fsencode(path) + b"\0" for path in filter(_stays_inside, paths))
        records = git.records("check-attr", "-z", "--stdin", _LANGUAGE, stdin=names)
    values = zip(records[::3], records[2::3], strict=True)
    return {path: value for path, value in values if value not in ("unspecified", "set", "unset")}


def _stays_inside(path: str) -> bool:
    """A tree that git did not write can hold any name."""
    return {"", ".", ".."}.isdisjoint(path.split("/"))
