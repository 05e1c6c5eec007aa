import asyncio
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from safetensors.numpy import save_file

from codewell.app import beside_an_agent
from codewell.embeddings import transformer
from codewell.errors import EmbedderError
from codewell.search.terms import term, words
from codewell.service.sync import chores
from tests.support.postgres import execute
from tests.support.programs import eventually, free_port
from tests.support.repos import SHOP, Repository
from tests.support.running import local_session
from tests.support.searching import ask, index, paths, status_of


@pytest.fixture
def many(tmp_path):
    steps = "".join(f"def step_{n}():\n    return {n}\n\n\n" for n in range(500))
    return Repository(tmp_path / "many", {**SHOP, "steps.py": steps})


async def test_the_local_model_finds_code_that_shares_no_word_with_the_query(environment, shop):
    query = "login credentials authentication"
    assert not set(map(term, words(query))) & set(map(term, words(" ".join([*SHOP, *SHOP.values()]))))
    async with local_session(environment, CODEWELL_EMBEDDINGS="") as session:
        await index(session, shop)
        answer = await ask(session, shop, query)
    assert (answer.results[0].symbol, answer.snapshots[0].embedded) == ("verify_password", 1)


@pytest.mark.one_database
def test_a_one_off_search_answers_at_once_and_leaves_the_vectors_to_the_background(cli, shop, openai):
    cli.environment |= openai.environment
    first = cli.json("search", "checkout", cwd=shop.path)
    assert (
        first["results"] and first["snapshots"][0]["embedded"] == 0 and "words alone" in first["warnings"][0]
    )
    eventually(lambda: len(openai.embedded) > len(SHOP) + 1)
    eventually(lambda: cli.json("search", "checkout", cwd=shop.path)["warnings"] == [])


async def test_a_long_running_process_fills_vectors_behind_its_answers(environment, shop, openai):
    async with (
        local_session(environment | openai.environment) as session,
        beside_an_agent(session.core),
    ):
        assert (await ask(session, shop, "checkout")).snapshots[0].embedded == 0
        async with asyncio.timeout(60):
            while (await ask(session, shop, "checkout")).snapshots[0].embedded < 1:
                await asyncio.sleep(0.05)
    _probe, first, *_ = (text for text in openai.embedded if text != "checkout")
    assert first.startswith("README\n"), "summaries come before chunks"


@pytest.mark.one_database
async def test_vectors_that_nobody_waits_for_leave_half_of_the_cores_alone(environment, shop, monkeypatch):
    sizes = []
    monkeypatch.setattr(os, "cpu_count", lambda: 4)
    monkeypatch.setattr(transformer, "ThreadPoolExecutor", lambda n: sizes.append(n) or ThreadPoolExecutor(n))
    monkeypatch.setattr(transformer.Transformer, "_load", lambda self, download: lambda text: np.ones(4) / 2)
    async with local_session(environment, CODEWELL_EMBEDDINGS="") as session:
        await ask(session, shop, "checkout")
        [repo] = await chores.lacking_vectors(session.core)
        await chores.fill_unless_taken(session.core, repo)
        assert set(sizes[1:]) == {2}  # after the probe of one word
        shop.write({"more.py": "def more(): ...\n"})
        await index(session, shop)
        assert sizes[-1] == 4


async def test_a_rate_limit_halfway_keeps_progress_and_the_run_resumes(environment, many, openai):
    openai.dimensions = 64
    openai.fail = lambda request: 429 if request == 2 or request > 4 else None
    async with local_session(environment | openai.environment) as session:
        with pytest.raises(EmbedderError, match="429"):
            await index(session, many)
        status = await status_of(session, many)
        assert 0.2 < status.snapshots[0].embedded < 1 and "429" in status.warnings[0]
        during = await ask(session, many, "checkout")
        assert during.results and "words alone" in during.warnings[0]

        openai.fail = lambda _request: None
        await index(session, many)
        texts = [text for text in openai.embedded if text != "probe"]
        assert len(texts) == len(set(texts)) > 500
        assert (await ask(session, many, "checkout")).warnings == []


@pytest.mark.one_database
async def test_huge_and_empty_chunks_stay_within_the_apis_limits(environment, shop, openai):
    shop.write({f"data_{n}.py": f"TEXT = '{n}{'中 文' * 15_400}'\n" for n in range(60)})
    async with local_session(environment | openai.environment) as session:
        await index(session, shop)
        assert (await status_of(session, shop)).snapshots[0].embedded == 1


@pytest.mark.parametrize("next_model", ["openai:other", "openai"])
async def test_vectors_of_two_models_never_mix(environment, shop, openai, next_model):
    async with local_session(environment | openai.environment) as session:
        await index(session, shop)
    openai.dimensions = 384
    async with local_session(environment | openai.environment, CODEWELL_EMBEDDINGS=next_model) as session:
        between = await ask(session, shop, "checkout")
        assert between.results[0].symbol == "checkout" and between.snapshots[0].embedded == 0
        assert (await index(session, shop)).snapshot.id == between.snapshots[0].snapshot_id
        after = await ask(session, shop, "checkout")
        assert (after.snapshots[0].embedded, after.warnings) == (1, [])


@pytest.mark.one_database
async def test_a_wrong_key_is_named_and_not_repeated(environment, shop, openai):
    async with local_session(environment | openai.environment, OPENAI_API_KEY="sk-wrong") as session:
        with pytest.raises(EmbedderError, match="401; check OPENAI_API_KEY") as failure:
            await index(session, shop)
    assert "sk-wrong" not in str(failure.value)


@pytest.mark.one_database
def test_a_machine_with_every_vector_but_no_model_downloads_it(cli, shop, tmp_path):
    cli.environment["CODEWELL_EMBEDDINGS"] = ""
    cli.ok("reindex", shop)
    shutil.rmtree(tmp_path / "home" / "cache")
    cli.environment["HF_HUB_CACHE"] = str(tmp_path / "hub")
    assert "is being downloaded" in cli.json("search", "checkout", cwd=shop.path)["warnings"][0]
    eventually(lambda: cli.json("search", "checkout", cwd=shop.path)["warnings"] == [], seconds=180)


@pytest.mark.one_database
def test_without_the_hub_words_answer_and_the_warning_names_the_cure(cli, shop, tmp_path):
    cli.environment |= {
        "CODEWELL_EMBEDDINGS": "",
        "HF_HOME": str(tmp_path / "hub"),
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}",
    }
    answer = cli.json("search", "checkout", cwd=shop.path)
    assert (
        answer["results"][0]["symbol"] == "checkout" and "CODEWELL_EMBEDDINGS=local:" in answer["warnings"][0]
    )
    failed = cli.run("reindex", shop)
    assert (
        failed.returncode == 1 and "searchable by words" in failed.stderr and "Traceback" not in failed.stderr
    )


@pytest.mark.one_database
async def test_a_static_model_is_read_from_a_model2vec_folder(environment, shop, tmp_path):
    vocabulary = {"[UNK]": 0, "password": 1, "secret": 2, "cart": 3, "trolley": 4}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": {
            "type": "WordPiece",
            "vocab": vocabulary,
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
        },
    }
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    tensors = {
        "embeddings": np.eye(3, dtype=np.float16),
        "mapping": np.array([0, 1, 1, 2, 2]),
        "weights": np.ones(5),
    }
    save_file(tensors, tmp_path / "model.safetensors")
    async with local_session(environment, CODEWELL_EMBEDDINGS=f"static:{tmp_path}") as session:
        await index(session, shop)
        assert await paths(session, shop, "secret") == ["shop/passwords.py"]
        assert "shop/cart.py" in await paths(session, shop, "trolley")


@pytest.mark.one_database("postgresql")
@pytest.mark.parametrize("once_fitted", [False, True])
async def test_vectors_too_many_for_memory_are_searched_through_hnsw(environment, many, openai, once_fitted):
    if once_fitted:
        async with local_session(environment | openai.environment) as session:
            await index(session, many)
    async with local_session(environment | openai.environment, CODEWELL_VECTOR_CACHE_MB="0") as session:
        await index(session, many)
        answer = await ask(session, many, "compare the salted hash", explain=True)
    signals = {signal.name: signal.value for signal in answer.results[0].explanation}
    assert (answer.results[0].symbol, signals["chunk_meaning"], answer.warnings) == ("verify_password", 1, [])
    [(definition,)] = execute(
        environment["CODEWELL_DATABASE_URL"],
        "SELECT indexdef FROM pg_indexes WHERE indexname LIKE 'vectors%hnsw'",
    )
    assert "halfvec_ip_ops" in definition
