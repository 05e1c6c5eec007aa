"""The only reader of the environment.

A section is a struct whose fields are variables: `poll_seconds` is `CODEWELL_POLL_SECONDS` unless
the field names another. The reference in the docs is generated from the sections.
"""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast

import msgspec
from msgspec import Meta, field

from codewell.errors import Misconfigured
from codewell.home import home_of

LOGIN_FILE = "login.json"  # in the home folder, once `codewell login` has been run


class Section(msgspec.Struct, frozen=True, kw_only=True, rename=lambda name: f"CODEWELL_{name.upper()}"):
    def __repr__(self) -> str:
        return f"{type(self).__name__}(…)"  # some values are secrets


SectionT = TypeVar("SectionT", bound=Section)


class Settings(Section, frozen=True, kw_only=True):
    """Storage, indexing and search"""

    home_folder: Annotated[
        str | None, Meta(description="SQLite file, clones and caches. Default: the user's data folder.")
    ] = field(name="CODEWELL_HOME", default=None)
    database_url: Annotated[
        str | None, Meta(description="`postgresql://…`, with pgvector. Default: SQLite in the home folder.")
    ] = None
    embeddings: Annotated[
        str,
        Meta(description="`local[:hub id or folder]`, `openai[:model]`, `static:hub id or folder`, `none`."),
    ] = "local"
    openai_api_key: Annotated[str | None, Meta(description="For `openai` embeddings and agents.")] = field(
        name="OPENAI_API_KEY", default=None
    )
    openai_base_url: Annotated[
        str | None,
        Meta(description="An OpenAI-compatible server: Ollama, vLLM, or Azure with `?api-version=`."),
    ] = field(name="OPENAI_BASE_URL", default=None)
    github_token: Annotated[
        str | None, Meta(description="Clones and reads private repositories. Sent only to the GitHub host.")
    ] = field(name="GITHUB_TOKEN", default=None)
    github_api_url: Annotated[str, Meta(description="Change it for GitHub Enterprise Server.")] = field(
        name="GITHUB_API_URL", default="https://api.github.com"
    )
    github_app_id: Annotated[
        str | None, Meta(description="Act as this GitHub App, wherever it is installed.")
    ] = field(name="GITHUB_APP_ID", default=None)
    github_app_private_key: Annotated[
        str | None, Meta(description="That App's key: the PEM itself, or the path of its file.")
    ] = field(name="GITHUB_APP_PRIVATE_KEY", default=None)
    gitlab_url: Annotated[
        str, Meta(pattern="^https?://[^/@]+(/|$)", description="Change it for a self-managed GitLab.")
    ] = field(name="GITLAB_URL", default="https://gitlab.com")
    gitlab_token: Annotated[
        str | None, Meta(description="Clones and reads private projects. Sent only to `GITLAB_URL`.")
    ] = field(name="GITLAB_TOKEN", default=None)
    poll_seconds: Annotated[float, Meta(gt=0, description="How often remotes are checked for pushes.")] = 300
    max_file_kb: Annotated[int, Meta(gt=0, le=65536, description="Larger files are left out.")] = 2048
    encodings: Annotated[str, Meta(description="The encodings that files may be in, by comma.")] = (
        "utf-8,utf-8-sig,utf-16,cp1252"
    )
    parse_seconds: Annotated[
        float, Meta(gt=0, description="A file that takes longer to parse is chunked by lines.")
    ] = 10
    patience_seconds: Annotated[
        float,
        Meta(ge=0, description="How long a server waits for indexing before it reports progress instead."),
    ] = 12
    cache_mb: Annotated[int, Meta(gt=0, description="Memory for hot snapshots, in each process.")] = 2048
    vector_cache_mb: Annotated[
        int,
        Meta(ge=0, description="On PostgreSQL, a snapshot with more vectors than this is searched by HNSW."),
    ] = 512
    keep_seconds: Annotated[
        float, Meta(ge=0, description="How long a replaced snapshot still answers to its id.")
    ] = 3600
    resident_seconds: Annotated[
        int, Meta(ge=0, description="How long a process stays ready for the next command. 0 keeps none.")
    ] = 900
    toolsets: Annotated[str, Meta(description="MCP tool groups, by comma, or `all`.")] = "code"
    url: Annotated[
        str | None, Meta(description="The CLI's team server, or `none`. Default: that of `codewell login`.")
    ] = None
    token: Annotated[str | None, Meta(description="The CLI's token for that server.")] = None

    environment: dict[str, str] = field(name="", default_factory=dict)
    _sections: dict[Any, Any] = field(name=" ", default_factory=dict)

    @property
    def home(self) -> Path:
        return home_of(self.home_folder)

    def section(self, section: type[SectionT]) -> SectionT:
        """Another section, read from the same environment."""
        if section not in self._sections:
            self._sections[section] = _read(section, self.environment)
        return cast(SectionT, self._sections[section])

    def prefixed(self, prefix: str) -> dict[str, str]:
        """Families such as `USER_TOKEN_<ID>`, by lower-case id."""
        return {
            name.removeprefix(prefix).lower(): value
            for name, value in self.environment.items()
            if name.startswith(prefix)
        }


def load_settings(environment: Mapping[str, str] | None = None) -> Settings:
    """An empty variable counts as unset, since that is what compose files pass for one."""
    given = os.environ if environment is None else environment
    variables = {name: value.strip() for name, value in given.items() if value.strip()}
    for name in given.keys() - variables.keys():
        # A list of grants that came out empty by mistake must not grant everything.
        if name.startswith("USER_REPOS_") and name.replace("REPOS", "TOKEN", 1) in variables:
            raise Misconfigured(f"{name} is empty; list the repositories, or * for all, or unset it")
    settings = msgspec.structs.replace(_read(Settings, variables), environment=variables)
    if environment is None and (settings.url or (settings.home / LOGIN_FILE).exists()):
        from codewell.settings.login import server_and_token

        url, token = server_and_token(settings.home / LOGIN_FILE, settings.url, settings.token)
        return msgspec.structs.replace(settings, url=url, token=token)
    return settings


def child_environment() -> dict[str, str]:
    """What a program that we start inherits."""
    return dict(os.environ)


def comma_list(value: str | None) -> list[str]:
    return [item.strip() for item in (value or "").split(",") if item.strip()]


def _read(section: type[SectionT], variables: Mapping[str, str]) -> SectionT:
    try:
        return msgspec.convert(variables, section, strict=False)
    except msgspec.ValidationError as error:
        raise Misconfigured(re.sub(r"(.*) - at `\$\.(\w+)`", r"\2 is not valid: \1", str(error))) from None
