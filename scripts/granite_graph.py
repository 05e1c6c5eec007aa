"""Writes the default model's ONNX graph. It holds the names and shapes of the weights, and none of them.

The graph takes one text, as its tokens' vectors with their positions added, and gives the text's vector.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper

from codewell.embeddings import granite
from codewell.embeddings.base import Vectors, unit_length

HEADS, EPSILON = 12, 1e-12
RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators
# Any two of the model's vectors have a cosine near 0.5. The direction that these unrelated topics share is
# taken out of every vector, so that 0 means unrelated, as it does for other models.
TOPICS = (
    "weather,a train ticket,cooking rice,tax law,a football match,the ocean,an old song,database backups,"
    "hiring,a broken window,medicine,gardening,invoices,deploying a server,history of Rome,"
    "a meeting on Monday,painting,unit tests,electric cars,holidays,chess,a customer's complaint,"
    "mountains,printing"
)


class Layers:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []

    def encoder(self, tokens: str) -> str:
        states = self._normalised(tokens, "embeddings")
        for number in range(granite.LAYERS):
            states = self._layer(states, f"encoder.layer.{number}", is_last=number == granite.LAYERS - 1)
        share = self._add("ReduceSum", self._add("Mul", states, "common"))
        common_part = self._add("Mul", share, "common")
        return self._add("Sub", states, common_part)

    def _layer(self, states: str, name: str, *, is_last: bool) -> str:
        keys, values = (self._dense(states, f"{name}.attention.self.{part}") for part in ("key", "value"))
        if is_last:  # the text's vector is its first token's, so the others need not be finished
            states = self._add("Slice", states, "zero", "one", "one")
        queries = self._dense(states, f"{name}.attention.self.query")
        seen = self._add("MultiHeadAttention", queries, keys, values, num_heads=HEADS, domain=RUNTIME)
        seen = self._dense(seen, f"{name}.attention.output.dense")
        states = self._normalised(self._add("Add", states, seen), f"{name}.attention.output")
        wide = self._add("Gelu", self._dense_by_token(states, f"{name}.intermediate.dense"), domain=RUNTIME)
        narrow = self._dense_by_token(wide, f"{name}.output.dense")
        return self._normalised(self._add("Add", states, narrow), f"{name}.output")

    def _dense(self, states: str, name: str) -> str:
        return self._add("Add", self._product(states, name), f"{name}.bias")

    def _dense_by_token(self, states: str, name: str) -> str:
        """A few tokens are fifty times as loud as the rest here, and would take all 8 bits for themselves."""
        peaks = self._add("ReduceMax", self._add("Abs", states), axes=[2])
        product = self._product(self._add("Div", states, peaks), name)
        return self._add("Add", self._add("Mul", product, peaks), f"{name}.bias")

    def _product(self, states: str, name: str) -> str:
        weights = f"{name}.weight", f"{name}.weight.scale"
        return self._add("DynamicQuantizeMatMul", states, *weights, domain=RUNTIME)

    def _normalised(self, states: str, name: str) -> str:
        weights = f"{name}.LayerNorm.weight", f"{name}.LayerNorm.bias"
        return self._add("LayerNormalization", states, *weights, epsilon=EPSILON)

    def _add(self, operator: str, *inputs: str, **attributes: object) -> str:
        output = str(len(self.nodes))
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output


def placeholder(name: str, values: np.ndarray) -> TensorProto:
    return TensorProto(
        name=name,
        dims=values.shape,
        data_type=helper.np_dtype_to_tensor_dtype(values.dtype),
        data_location=TensorProto.EXTERNAL,
        external_data=[onnx.StringStringEntryProto(key="location", value="given")],
    )


def write_graph(weights: granite.Tensors, common: Vectors) -> None:
    layers = Layers()
    vector = layers.encoder("tokens")
    graph = helper.make_graph(
        layers.nodes,
        granite.MODEL,
        [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, [1, "length", granite.WIDTH])],
        [helper.make_tensor_value_info(vector, TensorProto.FLOAT, [1, 1, granite.WIDTH])],
        [
            *(
                numpy_helper.from_array(np.array([n], np.int64), name)
                for n, name in enumerate(("zero", "one"))
            ),
            numpy_helper.from_array(common, "common"),
            *(placeholder(name, values) for name, values in sorted(weights.items())),
        ],
    )
    operators = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
    model = helper.make_model(graph, ir_version=9, opset_imports=operators)
    granite.GRAPH.write_bytes(model.SerializeToString())


def main() -> None:
    weights = granite.quantise(granite.read_published(Path(hf_hub_download(granite.MODEL, granite.WEIGHTS))))
    del weights["positions"]
    write_graph(weights, np.zeros(granite.WIDTH, np.float32))
    with TemporaryDirectory() as home:
        topics = granite.GraniteEmbedder(granite.MODEL, Path(home)).embed(TOPICS.split(","))
    write_graph(weights, unit_length(topics.mean(axis=0)))


if __name__ == "__main__":
    main()
