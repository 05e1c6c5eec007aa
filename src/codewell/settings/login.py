"""The servers that `codewell login` has signed in to, in a file that only its user can read."""

import os
from pathlib import Path

import msgspec

from codewell.errors import Misconfigured


class Logins(msgspec.Struct):
    current: str | None = None
    tokens: dict[str, str] = msgspec.field(default_factory=dict)  # by server


def server_and_token(file: Path, url: str | None, token: str | None) -> tuple[str | None, str | None]:
    """What a command uses. CODEWELL_URL and CODEWELL_TOKEN win. A stored token goes only to its server."""
    if url == "none":
        return None, None
    if url and token:
        return url, token
    logins = read_logins(file)
    url = url or logins.current
    return url, token or logins.tokens.get(site_of(url or ""))


def site_of(url: str) -> str:
    return url.rstrip("/").removesuffix("/mcp").lower()


def read_logins(file: Path) -> Logins:
    try:
        return msgspec.json.decode(file.read_bytes(), type=Logins)
    except FileNotFoundError:
        return Logins()
    except msgspec.DecodeError:
        raise Misconfigured(f"{file} is damaged; delete it, and run `codewell login` again") from None


def save_logins(file: Path, logins: Logins) -> None:
    draft = file.with_suffix(f".{os.getpid()}")
    draft.touch(mode=0o600)
    draft.write_bytes(msgspec.json.encode(logins))
    draft.replace(file)
