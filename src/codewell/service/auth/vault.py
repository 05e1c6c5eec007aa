"""Encrypts the secrets that must be read again, so that the database alone does not give them away."""

import base64
import hashlib
import os
import secrets
from contextlib import suppress
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken, MultiFernet

from codewell.errors import Misconfigured
from codewell.service.core import Core
from codewell.settings import comma_list
from codewell.settings.sign_in import SignInSettings

KEY_FILE = "secret.key"
MIN_KEY_CHARS = 32

_ADVICE = "make one with `openssl rand -hex 32`, and give every server and worker the same"


class Unreadable(Misconfigured):
    """It was sealed with another key, or has been changed, or is too old."""


def seal(core: Core, text: str) -> str:
    return _cipher(core).encrypt(text.encode()).decode()


def unseal(core: Core, sealed: str, max_seconds: int | None = None) -> str:
    try:
        return _cipher(core).decrypt(sealed.encode(errors="replace"), max_seconds).decode()
    except InvalidToken:
        raise Unreadable(
            "a stored secret was encrypted with another key; add that key to CODEWELL_SECRET_KEY"
        ) from None


def check_key(core: Core) -> None:
    """Raises `Misconfigured` if nothing could be sealed."""
    _cipher(core)


def _cipher(core: Core) -> MultiFernet:
    """The first key seals, and any opens."""
    keys, file = comma_list(core.settings.section(SignInSettings).secret_key), core.settings.home / KEY_FILE
    if any(len(key) < MIN_KEY_CHARS for key in keys):
        raise Misconfigured(f"CODEWELL_SECRET_KEY needs at least {MIN_KEY_CHARS} characters; {_ADVICE}")
    if not keys and core.settings.database_url:  # replicas do not share a home folder
        raise Misconfigured(f"CODEWELL_SECRET_KEY is not set; {_ADVICE}")
    if not keys and not file.exists():
        _make_key(file)
    if file.exists():
        keys.append(file.read_text().strip())
    return MultiFernet(
        Fernet(base64.urlsafe_b64encode(hashlib.sha256(key.encode()).digest())) for key in keys
    )


def _make_key(file: Path) -> None:
    draft = file.with_name(f"{file.name}.{secrets.token_hex(8)}")
    draft.touch(mode=0o600)
    draft.write_text(secrets.token_hex(32))
    with suppress(FileExistsError):  # another process was first
        os.link(draft, file)
    draft.unlink()
