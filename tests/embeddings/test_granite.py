import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
from huggingface_hub import hf_hub_download
from safetensors.numpy import save_file

from codewell.embeddings import granite, make_embedder
from codewell.embeddings.base import unit_length
from codewell.errors import EmbedderError
from codewell.settings import load_settings

# What the `transformers` package gives in 32 bits, with its first token's vector at unit length.
REFERENCE = np.load(Path(__file__).with_name("granite_reference.npy"))
TEXTS = [
    "verify the password",
    "def total(cart):\r\n    return sum(item.price for item in cart)\r\n",
    "Größe prüfen 検索 🙂 <s> </s>",
]


@pytest.fixture
def local(tmp_path):
    home = {"CODEWELL_HOME": str(tmp_path / "home")}
    return lambda model="": make_embedder(load_settings(home | {"CODEWELL_EMBEDDINGS": f"local:{model}"}))


@pytest.fixture
def copy(tmp_path):
    (tmp_path / "copy").mkdir()
    for name in ("tokenizer.json", granite.WEIGHTS):
        shutil.copyfile(hf_hub_download(granite.MODEL, name), tmp_path / "copy" / name)
    return tmp_path / "copy"


def test_the_default_gives_the_reference_vectors_less_their_common_direction(local):
    assert local().identity == "local:ibm-granite/granite-embedding-30m-english#128,8-bit"
    held = onnx.load(granite.GRAPH, load_external_data=False).graph.initializer
    [common] = [onnx.numpy_helper.to_array(one) for one in held if one.name == "common"]
    expected = unit_length(REFERENCE - np.outer(REFERENCE @ common, common))
    vectors = local().embed(TEXTS)
    assert (vectors * expected).sum(axis=1).min() > 0.98
    assert abs(vectors[0] @ vectors[1]) < 0.25 < REFERENCE[0] @ REFERENCE[1]
    # Other vectors under the same identity would be mixed with those that users have stored.
    assert np.allclose(vectors[0, :8], [0.026, -0.016, -0.01, 0.027, 0.032, -0.065, 0.008, 0.018], atol=0.015)


def test_a_copy_in_a_folder_gives_the_same_vectors_whatever_became_of_the_cache(local, copy, tmp_path):
    expected = local(copy).embed(TEXTS)
    [cached] = (tmp_path / "home").rglob("*.weights")
    whole = cached.read_bytes()
    assert np.array_equal(local(copy).embed(TEXTS), expected)
    cached.write_bytes(whole[:-1000] + bytes(1000))
    assert np.array_equal(local(copy).embed(TEXTS), expected) and cached.read_bytes() == whole
    assert np.array_equal(local().embed(TEXTS), expected)


def test_weights_that_are_cut_short_or_another_models_are_named(local, copy):
    weights = copy / granite.WEIGHTS
    for size in (30_000_000, 100, 0):
        with weights.open("r+b") as file:
            file.truncate(size)
        with pytest.raises(EmbedderError, match="is damaged; download it again"):
            local(copy).embed(TEXTS)
    save_file({"embeddings": np.eye(3, dtype=np.float32)}, weights)
    with pytest.raises(EmbedderError, match="needs weights in ONNX"):
        local(copy).embed(TEXTS)
