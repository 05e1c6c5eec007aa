"""A change of ranking shows up as a diff of `fixtures/ranking/golden.txt`. Set UPDATE_GOLDEN=1 to accept one."""

import os
import shutil
from pathlib import Path

import pytest

from tests.support.running import local_session
from tests.support.searching import ask, index

FIXTURE = Path(__file__).parents[1] / "fixtures" / "ranking"
QUERIES = {  # with the file that any acceptable ranking puts first
    "how are failed deliveries retried": "post/retry.py",
    "rate limit": "post/limits/bucket.go",
    "Mailbox": "post/mailbox.py",
    "tests for the mailbox quota": "tests/test_mailbox.py",
    "parse an address": "web/address.ts",
    "configuration loading": "post/config.py",
    "mailbox 12 is over its quota of 50 MB": "post/mailbox.py",
}


@pytest.mark.one_database
async def test_rankings_match_the_golden_file(environment, tmp_path):
    folder = shutil.copytree(FIXTURE / "repo", tmp_path / "repo")
    lines = []
    # A quantised model's last digits depend on the processor, so with vectors only the winner is kept.
    for embeddings, kept in (("none", 3), ("local", 1)):
        async with local_session(environment, CODEWELL_EMBEDDINGS=embeddings) as session:
            await index(session, folder)
            for query, best in QUERIES.items():
                results = (await ask(session, folder, query, limit=kept)).results
                assert results[0].file_path == best, (embeddings, query)
                lines += [
                    f"{embeddings}: {query}",
                    *(f"    {r.file_path}:{r.start_line} {r.symbol}" for r in results),
                ]
    if os.environ.get("UPDATE_GOLDEN"):
        (FIXTURE / "golden.txt").write_text("\n".join([*lines, ""]))
    assert lines == (FIXTURE / "golden.txt").read_text().splitlines()
