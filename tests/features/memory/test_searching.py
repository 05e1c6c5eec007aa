"""Search by meaning, and without it."""

import asyncio
import random

import pytest

from codewell.app import offered_tools
from codewell.features.memory.model.index import KindIndex
from codewell.features.memory.model.kinds.core_memory import Summary
from codewell.features.memory.model.ranking import rank, terms_of
from codewell.features.memory.model.records import EVERYTHING, Change, encode
from codewell.features.memory.service.upkeep import embed_all
from tests.support.memory import team_at_work
from tests.support.running import local_session

call = offered_tools("memory").call


@pytest.mark.one_database
async def test_the_local_model_finds_a_paraphrase(environment):
    async with local_session(environment, CODEWELL_EMBEDDINGS="local") as session:
        filler = "The quarterly report lists revenue by region and product. " * 30
        for content in (
            "Lunch is served at noon.",
            f"{filler}\n\nCustomers who forget a password get a reset link.",
        ):
            await call(session, "archival_memory_insert", {"content": content})
        await embed_all(session.core)
        for query, word in (
            ("locked out of account, lost login credentials", "password"),
            ("midday meal", "Lunch"),
        ):
            found = (await call(session, "archival_memory_search", {"query": query})).data
            assert len(found["results"]) == 1 and not found["warnings"]
            whole = await call(session, "get_record", {"record_id": found["results"][0]["id"]})
            assert word in whole.text


async def test_an_outage_leaves_words_and_a_warning(environment, openai):
    async with team_at_work(environment, **openai.environment) as team:
        owner = team.owner
        assert (await owner.check_memory_health())["healthy"]
        await owner.write_core_memory(block_label="api_keys", value="hunter")
        passage = await owner.archival_memory_insert(content="Invoices are numbered by year.")
        assert not (await owner.search_memory(query="invoices"))["warnings"]
        assert passage["content"] in openai.embedded and not any("hunter" in text for text in openai.embedded)

        openai.dimensions = 64  # another model, under the same name
        found = await owner.search_memory(query="invoices numbered by year")
        assert not found["warnings"] and found["results"][0]["score"] > 0.6

        openai.fail = lambda _number: 401
        await owner.archival_memory_insert(content="Receipts are kept for a decade.")
        found = await owner.archival_memory_search(query="receipts")
        assert len(found["results"]) == 1 and "searched by words alone" in found.text
        async with asyncio.timeout(60):
            while (health := await owner.check_memory_health())["healthy"]:
                await asyncio.sleep(0.1)
        assert health.each("job", "failures") == ["embedding memory"] and health["failures"][0]["error"]
        assert "the kinds are" in await team.member.fails.search_memory(query="key", kind="failure")
        assert (await team.member.check_memory_health()).each("error", "failures") == [None]


@pytest.mark.parametrize("seed", range(5))
def test_an_index_fed_change_by_change_ranks_as_a_fresh_one(seed):
    chance, vocabulary = random.Random(seed), [f"w{letter}x" for letter in "abcdefghijkl"]
    gradual, fresh, latest = KindIndex(Summary), KindIndex(Summary), {}
    for tick in range(1, 300):
        number, text = chance.randrange(60), " ".join(chance.choices(vocabulary, k=chance.randint(1, 9)))
        place = "team", "", chance.choice(["live", "live", "removed"]), None, None, None
        latest[number] = Change(f"r{number}", tick, number, encode(Summary(text, "")), *place, None, None)
        gradual.feed([latest[number]])
    fresh.feed(sorted(latest.values(), key=lambda change: change.tick))
    for every_word in (False, True):
        terms = terms_of(" ".join(chance.sample(vocabulary, 2)), every_word=every_word)
        first, second = (
            rank([s.look(EVERYTHING, None, terms, None)], 10, every_word=every_word) for s in (gradual, fresh)
        )
        assert first == second != []
