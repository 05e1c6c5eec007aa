"""Raising one language's version analyses its files again, and leaves the others alone."""

import pytest
from msgspec.structs import replace

from codewell.indexer import build
from codewell.indexer.pool import ParsePool
from codewell.languages.table import LANGUAGES
from codewell.model.language import Languages
from tests.support.repos import Repository
from tests.support.running import local_session
from tests.support.searching import index

FILES = {
    "a.py": "def a(): ...\n",
    "b.go": "package b\n",
    "c.rb": "def c; end\n",
    "README.md": "# Letters\n",
    "tool": "#!/usr/bin/env python3\ndef tool(): ...\n",
}


@pytest.mark.one_database
async def test_only_the_raised_language_is_analysed_again(environment, tmp_path, monkeypatch):
    repo, analyse, analysed = Repository(tmp_path / "letters", FILES), ParsePool.analyse, set()

    async def recording(pool, jobs):
        analysed.update(path for path, text in FILES.items() if text.encode() in [job.data for job in jobs])
        return await analyse(pool, jobs)

    async def analysed_after_raising(*names):
        rows = [replace(row, version=row.version + 1) if row.name in names else row for row in LANGUAGES]
        monkeypatch.setattr(build, "LANGUAGES", Languages(*rows))
        analysed.clear()
        async with local_session(environment) as session:
            await index(session, repo)
        return analysed

    monkeypatch.setattr(ParsePool, "analyse", recording)
    assert await analysed_after_raising() == set(FILES)
    assert await analysed_after_raising("go") == {"b.go"}
    assert await analysed_after_raising("go", "python") == {"a.py", "tool"}
