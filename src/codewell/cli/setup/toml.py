"""Edits one table of a TOML file in place. It has the functions of `jsonc`."""

from collections.abc import MutableMapping, Sequence
from typing import Any

import tomlkit


def get(text: str, keys: Sequence[str]) -> object:
    found = tomlkit.parse(text).unwrap()
    for key in keys[:-1]:
        found = found.get(key, {})
        if not isinstance(found, dict):
            raise ValueError(f"its {key} is not a table")
    return found.get(keys[-1])


def put(text: str, keys: Sequence[str], value: object) -> str:
    if get(text, keys) == value:
        return text
    document = tomlkit.parse(text)
    parent: MutableMapping[str, Any] = document
    for key in keys[:-1]:
        parent = parent.setdefault(key, tomlkit.table(is_super_table=True))
    _assign(parent, keys[-1], value)
    return f"{document.as_string().rstrip()}\n".lstrip("\n")


def _assign(table: MutableMapping[str, Any], key: str, value: object) -> None:
    """Touches only what differs, since comments belong to the lines around them."""
    if value is None:
        del table[key]
    elif isinstance(value, dict) and isinstance(inner := table.get(key), dict):
        for name in [*value, *(name for name in inner if name not in value)]:
            _assign(inner, name, value.get(name))
    elif table.get(key) != value:
        table[key] = value
