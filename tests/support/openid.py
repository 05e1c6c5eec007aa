"""A real OpenID provider: npm's `oidc-provider`, which `scripts/test` installs."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support.programs import unavailable

SCRIPT = Path(__file__).with_name("openid_provider.mjs")


def _package():
    """Where `npm install --global` puts it, for some prefix whose `bin` is on the PATH."""
    places = (Path(folder).parent / "lib/node_modules/oidc-provider" for folder in os.get_exec_path())
    return next((place for place in places if place.is_dir()), None)


def settings_for(port):
    return {
        "CODEWELL_OIDC_ISSUER": f"http://127.0.0.1:{port}/",
        "CODEWELL_OIDC_CLIENT_ID": "codewell",
        "CODEWELL_OIDC_CLIENT_SECRET": "the secret of the client",
        "CODEWELL_OIDC_NAME": "Acme ID",
    }


@contextmanager
def openid_provider(port, server_url, folder):
    """Yields a function that replaces its accounts, given as the claims of each."""
    if not (shutil.which("node") and _package()):
        unavailable("the OpenID tests were skipped: they need Node.js and npm's oidc-provider")
    accounts = folder / "accounts.json"
    command = ["node", SCRIPT, _package(), str(port), f"{server_url}/auth/callback", accounts]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert "listening\n" in process.stdout
            yield lambda **claims: accounts.write_text(json.dumps(claims))
        finally:
            process.kill()
