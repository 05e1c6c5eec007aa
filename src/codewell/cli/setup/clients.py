"""Where each coding agent keeps its MCP servers, and how it writes one down."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import platformdirs

from codewell.model.mcp import REPLY_HEADER, TEXT_ONLY

ClientName = Literal["claude", "cursor", "codex", "vscode"]
Entry = dict[str, Any]

TOKEN_VARIABLE = "CODEWELL_TOKEN"
_CLAUDE_TOKEN, _EDITOR_TOKEN = f"${{{TOKEN_VARIABLE}}}", f"${{env:{TOKEN_VARIABLE}}}"


@dataclass(frozen=True)
class Launch:
    """How to start the stdio server."""

    program: str
    arguments: list[str]
    inherited: list[str]  # the variables that it needs from the client's own environment
    needs_token: bool  # for a team server
    is_shared: bool  # written in the repository's own file


@dataclass(frozen=True)
class Client:
    title: str
    user_file: Callable[[Mapping[str, str]], Path]
    project_file: str
    section: str
    stdio: Callable[[Launch], Entry]
    http: Callable[[str], Entry]
    check: str  # how the user sees that it worked


def claude_folder(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def _stdio(launch: Launch, token: str, *more: str) -> Entry:
    entry: Entry = {"type": "stdio", "command": launch.program, "args": [*launch.arguments, *more]}
    return {**entry, "env": {TOKEN_VARIABLE: token}} if launch.needs_token else entry


def _vscode_stdio(launch: Launch) -> Entry:
    """In the user's own file ${workspaceFolder} can stop the server from starting, so there roots serve."""
    entry = _stdio(launch, _EDITOR_TOKEN)
    return {**entry, "cwd": "${workspaceFolder}"} if launch.is_shared else entry


def _headers(token: str) -> Entry:
    return {"headers": {"Authorization": f"Bearer {token}", REPLY_HEADER: TEXT_ONLY}}


CLIENTS: dict[ClientName, Client] = {
    "claude": Client(
        title="Claude Code",
        user_file=lambda variables: Path(variables.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json"),
        project_file=".mcp.json",
        section="mcpServers",
        stdio=lambda launch: _stdio(launch, _CLAUDE_TOKEN),
        http=lambda url: {"type": "http", "url": url, **_headers(_CLAUDE_TOKEN)},
        check="Start Claude Code in a repository; /mcp lists codewell.",
    ),
    "cursor": Client(
        title="Cursor",
        user_file=lambda _: Path.home() / ".cursor" / "mcp.json",
        project_file=".cursor/mcp.json",
        section="mcpServers",
        # Cursor has no setting for the folder that a server starts in.
        stdio=lambda launch: _stdio(launch, _EDITOR_TOKEN, "--directory", "${workspaceFolder}"),
        http=lambda url: {"url": url, **_headers(_EDITOR_TOKEN)},
        check="Restart Cursor; its MCP settings list codewell.",
    ),
    "codex": Client(
        title="Codex",
        user_file=lambda variables: Path(
            variables.get("CODEX_HOME") or Path.home() / ".codex", "config.toml"
        ),
        project_file=".codex/config.toml",
        section="mcp_servers",
        # Codex passes on only the variables that it is told to.
        stdio=lambda launch: {
            "command": launch.program,
            "args": launch.arguments,
            "env_vars": [*launch.inherited, TOKEN_VARIABLE] if launch.needs_token else launch.inherited,
        },
        http=lambda url: {
            "url": url,
            "bearer_token_env_var": TOKEN_VARIABLE,
            "http_headers": {REPLY_HEADER: TEXT_ONLY},
        },
        check="Start Codex in a repository; /mcp lists codewell.",
    ),
    "vscode": Client(
        title="VS Code",
        user_file=lambda _: platformdirs.user_config_path("Code", False, roaming=True) / "User" / "mcp.json",
        project_file=".vscode/mcp.json",
        section="servers",
        stdio=_vscode_stdio,
        http=lambda url: {"type": "http", "url": url, **_headers(_EDITOR_TOKEN)},
        check="In VS Code, the command MCP: List Servers shows codewell.",
    ),
}
