"""Writes docs/reference from the declarations of commands, settings and tools."""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import typer

from codewell.app import chosen_groups, features, offered_tools
from codewell.cli import make_app
from codewell.service.callers import Role
from codewell.settings import Settings
from codewell.settings.server import ServerSettings
from codewell.settings.sign_in import SignInSettings

FOLDER = Path(__file__).parent.parent / "docs" / "reference"


def _line(text: str | None) -> str:
    return " ".join((text or "").split()).replace("|", "\\|")


def commands(group: Any, prefix: str) -> Iterator[str]:
    for name, command in sorted(group.commands.items()):
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
            continue
        arguments = [
            p.name.upper() if p.required else f"[{p.name.upper()}]"
            for p in command.params
            if p.param_type_name == "argument"
        ]
        yield f"\n## `{' '.join([prefix, name, *arguments])}`\n\n{_line(command.help)}"
        if command.params:
            yield "\n| Argument | Meaning |\n|---|---|"
        for parameter in command.params:
            shown = (
                parameter.name.upper()
                if parameter.param_type_name == "argument"
                else ", ".join(parameter.opts + parameter.secondary_opts)
            )
            default = f"Default: `{parameter.default}`." if parameter.default else ""
            yield f"| `{shown}` | {_line(' '.join([parameter.help or '', default]))} |"


def variables() -> Iterator[str]:
    yield "\nEach is an environment variable, and an empty one counts as unset. Users that the environment"
    yield "defines (`USER_TOKEN_<ID>` and its kin) are in [Access](../access.md)."
    of_features = [section for _, feature in sorted(features().items()) for section in feature.settings]
    for section in (Settings, *of_features, ServerSettings, SignInSettings):
        yield f"\n## {inspect.cleandoc(section.__doc__ or '').splitlines()[0].rstrip('.')}\n"
        yield "| Variable | Default | Meaning |\n|---|---|---|"
        for field in msgspec.structs.fields(section):
            for meta in getattr(field.type, "__metadata__", ()):
                default = f"`{field.default}`" if field.default not in (None, "") else ""
                yield f"| `{field.encode_name}` | {default} | {_line(meta.description)} |"


def tools() -> Iterator[str]:
    yield "\n`CODEWELL_TOOLSETS` switches groups on. An argument with `?` is optional."
    for group in sorted(chosen_groups("all"), key=lambda name: name != "code"):
        yield f"\n## `{group}`\n\n| Tool | Does | Access |\n|---|---|---|"
        for tool in offered_tools(group).groups[group]:
            fields = tool.arguments.model_fields.items()
            signature = ", ".join(name if field.is_required() else f"{name}?" for name, field in fields)
            effect = "reads" if tool.read_only else "deletes" if tool.destructive else "writes"
            roles = "" if tool.roles == set(Role) else f"; {', '.join(sorted(tool.roles))}"
            yield f"| `{tool.name}({signature})` | {_line(tool.description)} | {effect}{roles} |"


def pages() -> dict[str, str]:
    bodies = {
        "commands": commands(typer.main.get_command(make_app()), "codewell"),
        "settings": variables(),
        "tools": tools(),
    }
    note = "<!-- Written by scripts/reference.py; change the declarations instead. -->"
    return {f"{name}.md": "\n".join([note, f"# {name.title()}", *body, ""]) for name, body in bodies.items()}


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, text in pages().items():
        (FOLDER / name).write_text(text)
