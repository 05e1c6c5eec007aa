"""A component has one name in code and another in a template: `LineItem` and `line-item`."""

import re

from codewell.graph import ir

TAG = ir.VALUE | ir.MACRO  # the namespaces in which a template's tag is looked for
REGISTERED = "<components>"  # the export that holds what a file registers with `app.component(…)`


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.split(r"[-_.]|(?<=[a-z0-9])(?=[A-Z])", name) if word]


def pascal_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in re.split(r"[-_.]", name))


def camel_case(name: str) -> str:
    return name[:1].lower() + pascal_case(name)[1:]


def kebab_case(name: str) -> str:
    return re.sub(r"\B(?=[A-Z])", "-", name).lower()
