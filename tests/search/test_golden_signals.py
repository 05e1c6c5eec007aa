"""The rankers were trained on the signals as they are, and a change of one may move no small ranking.

So `fixtures/ranking/signals.txt` has each signal's sum for a few queries. UPDATE_GOLDEN=1 accepts a change.
"""

import os
import shutil

import numpy as np
import pytest

from codewell.languages.table import LANGUAGES
from codewell.search.evidence import Evidence
from codewell.search.file_signals import file_signals
from codewell.search.leads import Leads
from codewell.search.query import parse_query
from codewell.search.shortlist import Shortlist
from codewell.search.signals import chunk_signals, function_signals
from codewell.search.traces import locate_frames
from codewell.service.repos.snapshots import open_snapshots
from tests.search.test_golden_ranking import FIXTURE
from tests.support.running import local_session

REPORT = """\
Mailbox.store accepts a message that is over the quota
We see this in post/mailbox.py whenever a failed delivery is retried, and the `Mailbox` keeps growing.
```python
Mailbox(12, quota=50).store(message)
```
  File "/srv/post/mailbox.py", line 8, in store
QuotaError: mailbox 12 is over its quota of 50 MB
"""
QUERIES = ("how are failed deliveries retried", "Mailbox", REPORT)


def sums(scope, text):
    evidence = Evidence(scope, parse_query(text), frames=locate_frames(LANGUAGES.conventions, scope, text))
    s = Shortlist(evidence, Leads(evidence))
    of_chunks = chunk_signals(s)
    levels = {
        "file": file_signals(s, of_chunks),
        "function": function_signals(s, of_chunks, np.arange(len(s.chunks))),
    }
    return {f"{level}.{one.name}": one.values.sum() for level, own in levels.items() for one in own}


@pytest.mark.one_database
async def test_signals_match_the_golden_file(environment, tmp_path):
    folder = shutil.copytree(FIXTURE / "repo", tmp_path / "repo")
    async with local_session(environment, CODEWELL_EMBEDDINGS="none") as session:
        [opened] = (await open_snapshots(session, str(folder), None)).opened
        scope = (await opened.view.corpus()).everything
    by_query = [sums(scope, query) for query in QUERIES]
    found = {name: [own[name] for own in by_query] for name in by_query[0]}

    golden = FIXTURE / "signals.txt"
    if os.environ.get("UPDATE_GOLDEN"):
        golden.write_text("".join(f"{name} {' '.join(f'{v:.4f}' for v in found[name])}\n" for name in found))
    kept = {
        name: list(map(float, values)) for name, *values in map(str.split, golden.read_text().splitlines())
    }
    assert found == {name: pytest.approx(values, abs=1e-3) for name, values in kept.items()}
