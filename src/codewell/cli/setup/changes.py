"""Works out what `codewell setup` changes. A token is only ever named, never written."""

import re
import shlex
import shutil
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from codewell.cli.setup.clients import CLIENTS, ClientName, Entry, Launch, claude_folder
from codewell.cli.setup.files import ConfigFile
from codewell.errors import InvalidInput
from codewell.settings import LOGIN_FILE, Settings
from codewell.settings.login import read_logins, site_of
from codewell.sources.locations import repository_around

_INHERITED = (
    "CODEWELL_HOME",
    "CODEWELL_DATABASE_URL",
    "CODEWELL_EMBEDDINGS",
    "CODEWELL_TOOLSETS",
    "OPENAI_API_KEY",
    "OPENAI_BASE_URL",
    "GITHUB_TOKEN",
    "GITHUB_API_URL",
    "GITLAB_TOKEN",
    "GITLAB_URL",
    "SSH_AUTH_SOCK",
)
_BRIEF_TOOLSETS = "code,memory,brief,knowledge"  # so that the agent can write what the brief shows
_HOOKS = ("hooks", "SessionStart")
_OUR_HOOK = re.compile(r"(.*[ /\\])?codewell(\.exe)?'? brief --hook")


@dataclass(frozen=True)
class SetupRequest:
    client: ClientName
    url: str | None = None  # of a team server
    project: bool = False
    toolsets: str | None = None
    brief: bool = False
    remove: bool = False
    http: bool | None = None  # straight to `url`; the default in a shared file, as it needs no install


def plan(settings: Settings, request: SetupRequest) -> list[ConfigFile]:
    """The files, changed in memory. Nothing is saved until all of them could be read."""
    if request.brief and request.client != "claude":
        raise InvalidInput("--brief is for claude only")
    if request.toolsets and request.url:
        raise InvalidInput("a team server chooses its own tool groups; leave out --toolsets")
    if request.http and not request.url:
        raise InvalidInput("--http is for a team server; give its --url")
    files = [_with_server(settings, request)]
    if request.client == "claude" and (request.brief or request.remove):
        files.append(_with_hook(settings, request))
    return files


def needs_token(settings: Settings, request: SetupRequest) -> bool:
    """Whether the agent must be given one. Its user's own stdio server finds that of `codewell login`."""
    if not request.url or request.project or request.http:
        return bool(request.url)
    return site_of(request.url) not in read_logins(settings.home / LOGIN_FILE).tokens


def _with_server(settings: Settings, request: SetupRequest) -> ConfigFile:
    client = CLIENTS[request.client]
    path = _project() / client.project_file if request.project else client.user_file(settings.environment)
    file, keys = ConfigFile(path, is_private=not request.project), (client.section, "codewell")
    if request.remove:
        file.put(keys, None)
        return file
    if request.url and (request.project if request.http is None else request.http):
        entry = client.http(f"{_address(request.url)}/mcp")
    else:
        program, *arguments = _command(request)
        arguments += ["mcp", "--text-only"]
        launch = Launch(program, arguments, list(_INHERITED), needs_token(settings, request), request.project)
        entry = client.stdio(launch)
        if variables := _variables(settings, request):
            entry["env"] = variables | entry.get("env", {})
    file.put(keys, _merged(file.get(keys), entry), entry)
    return file


def _merged(old: object, new: Entry) -> Entry:
    """Keeps what the user has added to our entry."""
    if not isinstance(old, dict) or _server_of(old) != _server_of(new):
        return new  # so that nothing meant for one server is sent to another
    merged = {**old, **new}
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            merged[key] = {**old[key], **value}
    if isinstance(old.get("env_vars"), list) and "env_vars" in new:
        merged["env_vars"] = old["env_vars"] + [
            name for name in new["env_vars"] if name not in old["env_vars"]
        ]
    return merged


def _server_of(entry: Entry) -> tuple[object, object]:
    variables = entry.get("env")
    return entry.get("url"), variables.get("CODEWELL_URL") if isinstance(variables, dict) else None


def _variables(settings: Settings, request: SetupRequest) -> dict[str, str]:
    """An editor may not have this shell's variables, and must use the same index. These are not secret."""
    own = {} if request.project else settings.environment
    toolsets = request.toolsets or own.get("CODEWELL_TOOLSETS")
    variables = {
        "CODEWELL_HOME": own.get("CODEWELL_HOME") and str(settings.home),
        "CODEWELL_EMBEDDINGS": own.get("CODEWELL_EMBEDDINGS"),
    }
    if request.url:
        variables["CODEWELL_URL"] = _address(request.url)
    else:
        variables["CODEWELL_TOOLSETS"] = toolsets or (_BRIEF_TOOLSETS if request.brief else None)
    return {name: value for name, value in variables.items() if value}


def _with_hook(settings: Settings, request: SetupRequest) -> ConfigFile:
    folder = _project() / ".claude" if request.project else claude_folder(settings.environment)
    file = ConfigFile(folder / "settings.json", is_private=not request.project)
    groups = file.get(_HOOKS) or []
    if not isinstance(groups, list) or not all(_is_hook_group(group) for group in groups):
        raise InvalidInput(f"{file.path} was left as it is, because its SessionStart is not a list of hooks")
    others = [
        {**group, "hooks": kept}
        for group in groups
        if (kept := [hook for hook in group["hooks"] if not _is_ours(hook)]) or not group["hooks"]
    ]
    if not request.remove:
        server = ["env", f"CODEWELL_URL={_address(request.url)}"] if request.url else []
        command = shlex.join([*server, *_command(request), "brief", "--hook"])
        ours = [{"hooks": [{"type": "command", "command": command}]}]
        file.put(_HOOKS, groups if ours[0] in groups else others + ours, ours)
    elif others != groups:
        file.put(_HOOKS, others or None)
    return file


def _is_hook_group(group: object) -> bool:
    return isinstance(group, dict) and isinstance(group.get("hooks"), list)


def _is_ours(hook: Any) -> bool:
    return isinstance(hook, dict) and bool(_OUR_HOOK.fullmatch(str(hook.get("command"))))


def _command(request: SetupRequest) -> list[str]:
    """A shared file cannot hold this machine's path; the user's own does, since an editor's PATH differs."""
    if request.project:
        return ["codewell"]
    installed = shutil.which("codewell", path=sysconfig.get_path("scripts"))
    return [installed] if installed else [sys.executable, "-P", "-m", "codewell"]


def _project() -> Path:
    return repository_around(Path.cwd())


def _address(url: str) -> str:
    if not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w./~%-]*)?", url):
        raise InvalidInput(
            "give the server's address alone, as in https://codewell.example.com; "
            "the token goes in CODEWELL_TOKEN"
        )
    return url.rstrip("/").removesuffix("/mcp")
