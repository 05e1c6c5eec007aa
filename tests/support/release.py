"""What a released version stored, for the upgrade test.

With that release on PYTHONPATH, `python -m tests.support.release FOLDER` writes the dumps.
It uses nothing of Codewell that the release did not have.
"""

import asyncio
import gzip
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

from tests.support import postgres
from tests.support.credentials import github_token, sendgrid_key
from tests.support.repos import SHOP, Repository

MACHINE = "0123456789abcdef"
PLACEHOLDER = "/the/folder"  # stands for where the sources are
SECRETS = {"file": "walrus-in-prod", "token": github_token(1), "said": sendgrid_key(2)}
HIDDEN = {"ignored": "ignored_narwhal", "stash": "stashed_badger"}
LESSON = {"kind": "gotcha", "trigger": "a total is off by a cent", "action": "round once, at the end"}


def make_sources(folder):
    """The same commits each time."""
    with patch.dict(os.environ, GIT_AUTHOR_DATE="1700000000 +0000", GIT_COMMITTER_DATE="1700000000 +0000"):
        leaky = {
            ".env-prod": f"PASSWORD={SECRETS['file']}\n",
            "deploy.py": f'def deploy():\n    return connect("{SECRETS["token"]}")\n',
            ".gitignore": ".codewellignore\n",
            "private/plan.py": f"{HIDDEN['ignored']} = 1\n",
        }
        shop = Repository(folder / "shop", SHOP | leaky)
        shop.write({".codewellignore": "private/\n", "draft.py": f"{HIDDEN['stash']} = 1\n"})
        shop.git("stash", "--quiet", "--include-untracked")
        torn = Repository(folder / "torn", {"side.py": "branch = 'main'\n"})
        torn.git("switch", "--quiet", "--create", "other")
        torn.commit({"side.py": "branch = 'other'\n"})
        torn.git("switch", "--quiet", "main")
    return shop, torn


async def _use(environment, folder):
    from codewell.bridge.registry import Registry
    from codewell.memory.claude_code import Message
    from codewell.service.indexing import finish_vectors, reindex
    from codewell.service.memory.transcripts import ImportRequest, import_messages
    from codewell.service.tokens import create_token

    from codewell.model.tokens import TokenRequest
    from codewell.service.callers import LOCAL_USER
    from codewell.service.core import Session, open_core
    from codewell.settings import load_settings

    shop, torn = make_sources(folder)
    home = Path(environment["CODEWELL_HOME"])
    home.mkdir()
    (home / "machine").write_text(MACHINE)
    async with open_core(load_settings(environment)) as core:
        session, call = Session(core, LOCAL_USER), Registry("all").call
        for ref in ("main", "stash^3"):
            await finish_vectors(core, await reindex(session, str(shop), None, ref, full=False))
        core.on_progress = lambda *_: torn.git("switch", "--quiet", "other")
        await reindex(session, str(torn), None, None, full=False)
        core.on_progress = lambda *_: None
        torn.git("switch", "--quiet", "main")
        wrong = await call(session, "read_code", {"path": "side.py", "repo": "torn"})
        assert "'other'" in wrong.text, "the release should have stored the other branch's text"
        await call(
            session, "record_lesson", LESSON | {"project": "shop", "anchor": "Cart.total", "repo": "shop"}
        )
        for content in ("First draft", "Second draft"):
            await call(session, "write_doc", {"name": "design", "content": content, "project": "shop"})
        said = Message("m1", "c1", "user", f"Send the receipts with {SECRETS['said']}", datetime.now(UTC))
        await import_messages(session, ImportRequest([said]))
        return (await create_token(session, TokenRequest("reader", repos=["shop"]))).token


def _dump(kind, environment):
    if kind == "sqlite":
        with sqlite3.connect(Path(environment["CODEWELL_HOME"], "codewell.db")) as connection:
            return "\n".join(connection.iterdump())
    command = [
        postgres.find_postgres() / "pg_dump",
        "--inserts",
        "--no-owner",
        "--no-comments",
        environment["CODEWELL_DATABASE_URL"],
    ]
    lines = subprocess.check_output(command, text=True).splitlines()
    return "\n".join(line for line in lines if not line.startswith(("\\", "--", "SET transaction_timeout")))


def _write(output):
    with postgres.Postgres(postgres.find_postgres()) as server:
        for kind in ("sqlite", "postgresql"):
            with tempfile.TemporaryDirectory() as folder, postgres.new_database(server.url) as url:
                environment = {
                    "CODEWELL_HOME": f"{folder}/home",
                    "CODEWELL_TOOLSETS": "all",
                    "CODEWELL_DATABASE_URL": url if kind == "postgresql" else "",
                }
                token = asyncio.run(_use(environment, Path(folder)))
                stored = {"sql": _dump(kind, environment).replace(folder, PLACEHOLDER), "token": token}
                (output / f"{kind}.json.gz").write_bytes(gzip.compress(json.dumps(stored).encode()))


if __name__ == "__main__":
    _write(Path(sys.argv[1]))
