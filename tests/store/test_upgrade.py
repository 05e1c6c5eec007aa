"""What a release stored opens whole, less what it should never have kept."""

import gzip
import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from codewell.app import offered_tools
from codewell.embeddings.onnx import MINILM
from codewell.errors import NotFound
from codewell.model.answers import FileRequest
from codewell.service.auth.access import authenticate
from codewell.service.code.files import read
from codewell.service.core import Session
from tests.support import release
from tests.support.programs import unavailable
from tests.support.running import local_session
from tests.support.searching import ask, index, paths, status_of
from tests.support.stored import count_rows, stored_bytes

RELEASES = sorted((Path(__file__).parents[1] / "fixtures" / "releases").iterdir())


def restore(folder, database_kind, environment, sources):
    stored = json.loads(gzip.decompress((folder / f"{database_kind}.json.gz").read_bytes()))
    sql, home = stored["sql"].replace(release.PLACEHOLDER, str(sources)), Path(environment["CODEWELL_HOME"])
    (home / "cache" / release.MACHINE).mkdir(parents=True)
    (home / "cache" / release.MACHINE / "old.segment").write_text(release.SECRETS["file"])
    (home / "machine").write_text(release.MACHINE)
    if database_kind == "sqlite":
        with closing(sqlite3.connect(home / "codewell.db")) as connection:
            connection.executescript(f"PRAGMA journal_mode = WAL; {sql}")
    else:
        psql = shutil.which("psql") or unavailable("restoring a dump needs psql")
        command = [psql, "--quiet", "--set=ON_ERROR_STOP=1", environment["CODEWELL_DATABASE_URL"]]
        subprocess.run(command, input=sql, text=True, check=True, stdout=subprocess.DEVNULL)
    return stored["token"], sql


@pytest.mark.empty_database
@pytest.mark.parametrize("folder", RELEASES, ids=lambda folder: folder.name)
async def test_a_release_is_upgraded(folder, database_kind, environment, tmp_path):
    shop, torn = release.make_sources(tmp_path)
    token, sql = restore(folder, database_kind, environment, tmp_path)
    vectors_before = sum(line.startswith("INSERT") and "vectors_" in line[:30] for line in sql.splitlines())
    assert release.SECRETS["said"] in sql

    async with local_session(
        environment, CODEWELL_EMBEDDINGS=f"local:{MINILM}", CODEWELL_TOOLSETS="all"
    ) as session:
        core, call = session.core, offered_tools("all").call
        at_start = await stored_bytes(core)
        assert b"def checkout" in at_start and b"Send the receipts" in at_start
        for secret in (*release.SECRETS.values(), release.HIDDEN["stash"]):
            assert secret.encode() not in at_start
        assert 0 < await count_rows(core, "vectors_") < vectors_before
        [before] = (await status_of(session, "shop")).snapshots
        assert (before.commit, before.stale, before.embedded) == (shop.head, True, 1)

        reader = Session(core, await authenticate(core, token))
        assert (await paths(reader, "shop", "charge the card"))[0] == "shop/checkout.py"
        assert '"[redacted]"' in (await read(reader, FileRequest("deploy.py", repo="shop"))).content
        assert (await ask(reader, "shop", release.HIDDEN["ignored"], mode="exact")).total == 0
        assert release.HIDDEN["ignored"].encode() not in await stored_bytes(core)
        with pytest.raises(NotFound, match="unknown repository"):
            await ask(reader, "torn", "branch")
        assert (await read(session, FileRequest("side.py", repo=str(torn)))).content == "branch = 'main'"

        lessons = await call(session, "list_code_notes", {"symbol": "Cart.total", "repo": "shop"})
        assert release.LESSON["action"] in lessons.text
        assert "Second draft" in (await call(session, "read_doc", {"name": "design", "project": "shop"})).text
        assert b"First draft" in at_start
        assert (await index(session, "shop")).snapshot.commit_id == shop.head
