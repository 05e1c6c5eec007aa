"""Servers that speak OpenAI's API, each with the limits and the answers that it documents."""

import asyncio

import numpy as np
import pytest

from codewell.embeddings import make_embedder
from codewell.errors import EmbedderError
from codewell.service.repos.registration import remove
from codewell.settings import load_settings
from tests.support.openai_server import KEY
from tests.support.running import local_session
from tests.support.searching import ask, index

TEXTS = [f"{'abcdefghij'[n % 10]} {'klmnopqrstuvwxyz'[n % 16]} {'word ' * (n % 23)}" for n in range(300)]


def embedder_of(openai, **variables):
    openai.dimensions = 64
    return make_embedder(load_settings(openai.environment | variables))


def is_too_long(inputs):
    return any(len(text.split()) > 512 for text in inputs)


def vllm(inputs):
    message = "This model's maximum context length is 512 tokens. Please reduce the length of the input."
    return is_too_long(inputs) and (400, {"object": "error", "message": message, "type": "BadRequestError"})


def llama_cpp(inputs):
    message = "input is too large to process. increase the physical batch size"
    return is_too_long(inputs) and (500, {"error": {"code": 500, "message": message, "type": "server_error"}})


def tei(inputs, status=413):
    if len(inputs) > 32:
        message = f"batch size {len(inputs)} > maximum allowed batch size 32"
    elif is_too_long(inputs):
        message = "`inputs` must have less than 512 tokens."
    else:
        return None
    return status, {"message": message, "code": status, "type": "Validation"}


def newer_tei(inputs):
    return tei(inputs, 422)


def gemini(inputs):
    message = "* BatchEmbedContentsRequest.requests: at most 100 requests can be in one batch\n"
    return len(inputs) > 100 and (400, [{"error": {"message": message, "status": "INVALID_ARGUMENT"}}])


@pytest.mark.parametrize("server", [tei, newer_tei, gemini])
def test_a_limit_on_batches_is_found_and_kept(openai, server):
    openai.refuse, openai.omits_zeros = server, server is gemini
    embedder = embedder_of(openai)
    assert np.allclose(embedder.embed(TEXTS), [openai.vector(text) for text in TEXTS], atol=1e-6)
    openai.refuse = lambda inputs: server(inputs) and pytest.fail("it was refused again")
    assert len(embedder.embed(TEXTS)) == len(TEXTS)


@pytest.mark.parametrize("server", [vllm, tei, llama_cpp])
def test_a_text_too_long_for_the_model_is_embedded_by_its_start_and_the_others_whole(openai, server):
    openai.refuse, long = server, "start " * 520 + "end " * 900
    embedder = embedder_of(openai)
    vectors = embedder.embed([*TEXTS[:7], long, *TEXTS[7:20]])
    assert np.allclose(np.delete(vectors, 7, 0), [openai.vector(text) for text in TEXTS[:20]], atol=1e-6)
    assert vectors[7] @ openai.vector("start") > 0.99 and openai.requests < 20
    assert np.array_equal(embedder.embed_query(long), vectors[7])


@pytest.mark.one_database
async def test_a_text_refused_at_any_length_holds_up_no_other(environment, shop, openai, caplog):
    shop.write({"odd.py": "def unspeakable():\n    return 1\n"})
    openai.refuse = lambda inputs: any("unspeakable" in text for text in inputs) and (400, {})
    async with local_session(environment | openai.environment) as session:
        await index(session, shop)
        assert (await ask(session, shop, "checkout")).warnings == []
        answer = await ask(session, shop, "unspeakable")
    assert answer.results[0].symbol == "unspeakable" and "words alone" in answer.warnings[0]
    assert "found by its words alone" in caplog.text


@pytest.mark.one_database
async def test_vectors_that_arrive_after_their_repository_was_removed_are_not_stored(
    environment, shop, openai
):
    loop, removed = asyncio.get_running_loop(), []

    def remove_meanwhile(inputs):
        if inputs != ["probe"]:
            removed.append(asyncio.run_coroutine_threadsafe(remove(session, "shop"), loop).result(60))

    openai.refuse = remove_meanwhile
    async with local_session(environment | openai.environment) as session:
        await index(session, shop, "shop")
        table = session.core.database.vector_table(session.core.embedder.identity, openai.dimensions)
        assert len(removed) == 1 and await session.core.database.read(table.count) == 0


def test_a_server_that_refuses_everything_is_a_failure_and_gives_no_vectors(openai):
    openai.refuse = lambda _inputs: (400, [{"error": {"message": "Please pass a valid API key"}}])
    with pytest.raises(EmbedderError, match=r"400.*OPENAI_API_KEY"):
        embedder_of(openai).embed(TEXTS)
    assert openai.requests < 20


@pytest.mark.parametrize("code", ["insufficient_quota", "credit_balance_exhausted"])
def test_a_spent_quota_is_named_and_not_retried(openai, code):
    openai.refuse = lambda _inputs: (429, {"error": {"type": "insufficient_quota", "code": code}})
    with pytest.raises(EmbedderError, match="quota is used up"):
        embedder_of(openai).embed(TEXTS)
    assert openai.requests == 1


@pytest.mark.parametrize("end", ["", "/embeddings"])
def test_an_azure_deployment_gets_its_version_and_its_key(openai, end):
    openai.path = "/openai/deployments/small/embeddings?api-version=2024-10-21"
    openai.key_header = "api-key", KEY
    url = f"{openai.url}/openai/deployments/small{end}"
    with pytest.raises(EmbedderError, match=r"\?api-version="):
        embedder_of(openai, OPENAI_BASE_URL=url).embed(["text"])
    embedder = embedder_of(openai, OPENAI_BASE_URL=f"{url}?api-version=2024-10-21")
    assert np.allclose(embedder.embed(["text"]), openai.vector("text"))
    assert embedder.identity.endswith("/small#8000"), "a newer API version keeps the vectors"


def test_azures_v1_address_keeps_its_query(openai):
    openai.path = "/openai/v1/embeddings?api-version=preview"
    embedder = embedder_of(openai, OPENAI_BASE_URL=f"{openai.url}/openai/v1/?api-version=preview")
    assert np.allclose(embedder.embed_query("text"), openai.vector("text"))
