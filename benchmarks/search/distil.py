"""Distils MiniLM into a 256-dimension Model2Vec folder, for `static:` and for Semble.

Each token's vector is the transformer's output for that token alone, reduced by PCA and scaled down
for common tokens. Use it where a published Model2Vec model cannot be downloaded.
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from safetensors.numpy import save_file

from codewell.embeddings.onnx import MINILM

DIMENSIONS, BATCH = 256, 512


def main(folder: Path) -> None:
    tokenizer = Path(hf_hub_download(MINILM, "tokenizer.json"))
    model = onnxruntime.InferenceSession(hf_hub_download(MINILM, "onnx/model_quantized.onnx"))
    vocabulary = json.loads(tokenizer.read_text())["model"]["vocab"]
    ids = np.array([[vocabulary["[CLS]"], token, vocabulary["[SEP]"]] for token in range(len(vocabulary))])
    rows = []
    for batch in np.array_split(ids, len(ids) // BATCH):
        inputs = {"input_ids": batch, "attention_mask": np.ones_like(batch), "token_type_ids": 0 * batch}
        rows.append(model.run(None, inputs)[0].mean(axis=1))
    vectors = np.concatenate(rows)
    vectors -= vectors.mean(axis=0)
    vectors = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -DIMENSIONS:]
    frequency = 1 / np.arange(2, len(vectors) + 2)  # the vocabulary is roughly in order of frequency
    vectors *= (1e-4 / (1e-4 + frequency / frequency.sum()))[:, None]
    folder.mkdir(parents=True, exist_ok=True)
    save_file({"embeddings": np.ascontiguousarray(vectors, np.float32)}, folder / "model.safetensors")
    shutil.copyfile(tokenizer, folder / "tokenizer.json")
    (folder / "config.json").write_text(json.dumps({"model_type": "model2vec", "normalize": True}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
