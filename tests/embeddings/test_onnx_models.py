"""Models other than the default. Ours gives a token its own axis, times one more than its position."""

import hashlib
import json
import shutil
from http.server import BaseHTTPRequestHandler

import numpy as np
import onnx
import pytest
from huggingface_hub import constants
from onnx import TensorProto, helper, numpy_helper

from codewell.embeddings import make_embedder
from codewell.embeddings.base import unit_length
from codewell.errors import EmbedderError
from codewell.settings import load_settings
from tests.support.loopback import LoopbackServer

WORDS = ["first", "second", "third", "[UNK]"]
TEXT = "first second third"
COMMIT = "c0ffee" * 6 + "c0de"


def write_model(folder, pooling=None, more_inputs=(), output="last_hidden_state"):
    model = {"type": "WordPiece", "vocab": {word: n for n, word in enumerate(WORDS)}, "unk_token": "[UNK]"}
    model |= {"continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "BertPreTokenizer"}}
    (folder / "onnx").mkdir(parents=True)
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer | {"model": model}))
    if pooling:
        (folder / "1_Pooling").mkdir()
        (folder / "1_Pooling/config.json").write_text(json.dumps(pooling))
    types = {"input_ids": TensorProto.INT64, "position_ids": TensorProto.INT32}
    types |= dict.fromkeys(more_inputs, TensorProto.FLOAT)
    graph = helper.make_graph(
        [
            helper.make_node("Gather", ["axes", "input_ids"], ["tokens"]),
            helper.make_node("Gather", ["factors", "position_ids"], ["positions"]),
            helper.make_node("Mul", ["tokens", "positions"], ["states"]),
            helper.make_node("ReduceMax", ["tokens"], ["pooled"], axes=[1], keepdims=0),
            helper.make_node("Identity", ["pooled"], [output]),
        ],
        "model",
        [helper.make_tensor_value_info(name, kind, [1, "length"]) for name, kind in types.items()],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("states", output)],
        [
            numpy_helper.from_array(np.eye(4, dtype=np.float32), "axes"),
            numpy_helper.from_array(np.arange(1, 129, dtype=np.float32)[:, None], "factors"),
        ],
    )
    onnx.save(
        helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)]),
        folder / "onnx/model.onnx",
        save_as_external_data=True,
        location="model.onnx_data",
        size_threshold=0,
    )
    return folder


@pytest.fixture
def local(tmp_path):
    home = {"CODEWELL_HOME": str(tmp_path / "home")}
    return lambda model: make_embedder(load_settings(home | {"CODEWELL_EMBEDDINGS": f"local:{model}"}))


@pytest.mark.parametrize(
    ("pooling", "expected"),
    [
        (None, [1, 2, 3, 0]),
        ({"pooling_mode_cls_token": False, "pooling_mode_mean_tokens": True}, [1, 2, 3, 0]),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, [1, 0, 0, 0]),
        ({"pooling_mode": "cls"}, [1, 0, 0, 0]),
        ({"pooling_mode_lasttoken": True}, [0, 0, 1, 0]),
        ({"pooling_mode_weightedmean_tokens": True}, [1, 4, 9, 0]),
    ],
)
def test_a_model_gets_its_positions_and_is_pooled_as_it_says(local, tmp_path, pooling, expected):
    vector = local(write_model(tmp_path / "model", pooling)).embed_query(TEXT)
    assert np.allclose(vector, unit_length(np.array(expected, float)))


def test_a_model_that_pools_by_itself_is_left_to(local, tmp_path):
    folder = write_model(tmp_path / "model", {"pooling_mode": "cls"}, output="sentence_embedding")
    assert np.allclose(local(folder).embed_query(TEXT), unit_length(np.array([1.0, 1, 1, 0])))


def test_what_keeps_a_model_from_running_is_named(local, tmp_path):
    (write_model(tmp_path / "bare") / "onnx/model.onnx_data").unlink()
    write_model(tmp_path / "decoder", more_inputs=["past_key_values.0.key"])
    write_model(tmp_path / "odd", {"pooling_mode": "attention"})
    for name, cause in {"bare": "data file", "decoder": "past_key_values", "odd": "way of pooling"}.items():
        with pytest.raises(EmbedderError, match=cause):
            local(tmp_path / name).embed([TEXT])


class _Hub(BaseHTTPRequestHandler):
    """The two routes of the Hugging Face hub that a download uses."""

    def do_GET(self):
        folder, path = self.server.folder, self.path.partition("?")[0]
        headers, status = {"X-Repo-Commit": COMMIT}, 200
        if "/tree/" in path:
            files = [str(file.relative_to(folder)) for file in folder.rglob("*.*")]
            body = json.dumps(
                [{"type": "file", "path": name, "size": 1, "oid": ""} for name in files]
            ).encode()
        elif (file := folder / path.split("/", 5)[-1]).name == self.server.forbidden:
            status, body = 403, b""
        elif file.is_file():
            body = file.read_bytes()
        else:
            status, body, headers["X-Error-Code"] = 404, b"", "EntryNotFound"
        self.send_response(status)
        for name, value in (headers | {"ETag": hashlib.sha1(body).hexdigest()}).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.mark.parametrize("pooling", [None, {"pooling_mode_cls_token": True}])
def test_a_download_brings_the_data_file_and_the_pooling_and_is_whole_or_not_used(
    local, tmp_path, monkeypatch, pooling
):
    folder = write_model(tmp_path / "model", pooling)
    expected = local(folder).embed([TEXT])
    with LoopbackServer(_Hub) as hub:
        hub.folder, hub.forbidden = folder, "model.onnx_data"
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        with pytest.raises(EmbedderError, match="cannot download"):
            local("acme/model").embed([TEXT])
        with pytest.raises(EmbedderError, match="is being downloaded"):
            local("acme/model").embed_query(TEXT)
        hub.forbidden = None
        assert np.array_equal(local("acme/model").embed([TEXT]), expected)
    shutil.rmtree(tmp_path / "home")
    assert np.array_equal(local("acme/model").embed([TEXT]), expected), "the hub is not needed again"


def test_minilm_keeps_its_name_and_its_vectors(local):
    embedder = local("Xenova/all-MiniLM-L6-v2")
    assert embedder.identity == "local:Xenova/all-MiniLM-L6-v2#128"
    assert np.allclose(
        embedder.embed(["verify the password"])[0, :6], [-0.05, 0.05, -0.06, -0.062, -0.005, 0.018], atol=0.01
    )
