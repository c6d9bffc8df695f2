"""Build the int8 ONNX graph of a Flan-T5 encoder, one weight matrix at a time.

Tracing Flan-T5-large in torch and quantizing the result holds several copies of its weights, which
is more memory than the hosts that can run the result have.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open
from transformers import T5Config
from transformers.models.t5.modeling_t5 import T5Attention
from transformers.utils.hub import cached_file

_RUNTIME = "com.microsoft"
_FUSED = {"DynamicQuantizeMatMul", "FastGelu", "MultiHeadAttention"}


def write_encoder(name: str, window: int, target: Path) -> int:
    """The graph takes `ids` and gives a row for each. Returns the width of a row."""
    config = T5Config.from_pretrained(name)
    if config.model_type != "t5" or config.feed_forward_proj != "gated-gelu":
        raise ValueError("It is not a Flan-T5 model.")
    graph = _Graph(str(cached_file(name, "model.safetensors")), config)
    rows, bias = graph.embedded("ids"), graph.position_bias("ids", window)
    for block in range(config.num_layers):
        rows = graph.add("Add", rows, graph.attention(rows, bias, f"encoder.block.{block}.layer.0"))
        rows = graph.add("Add", rows, graph.feed_forward(rows, f"encoder.block.{block}.layer.1"))
    graph.save(graph.add("Squeeze", graph.norm(rows, "encoder.final_layer_norm"), [0]), target)
    return int(config.d_model)


class _Graph:
    """Each method adds nodes, and returns the name of their output."""

    def __init__(self, weights_file: str, config: Any) -> None:
        self._weights_file, self._config = weights_file, config
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """An input that is not a name becomes a constant."""
        return self._add_node(operator, inputs, 1, attributes)[0]

    def embedded(self, ids: str) -> str:
        table = self._weight("shared").astype(np.float16)
        return self.add("Cast", self.add("Gather", table, ids), to=TensorProto.FLOAT)

    def position_bias(self, ids: str, window: int) -> str:
        buckets = T5Attention._relative_position_bucket(  # type: ignore[no-untyped-call]
            torch.arange(-window, window),
            num_buckets=self._config.relative_attention_num_buckets,
            max_distance=self._config.relative_attention_max_distance,
        )
        by_bucket = self._weight("encoder.block.0.layer.0.SelfAttention.relative_attention_bias")
        by_distance = by_bucket[buckets.numpy()].T[None]
        places = self.add("Range", 0, self.add("Gather", self.add("Shape", ids), 1), 1)
        distances = self.add("Sub", places, self.add("Unsqueeze", places, [1]))
        return self.add("Gather", by_distance, self.add("Add", distances, window), axis=2)

    def attention(self, rows: str, bias: str, layer: str) -> str:
        names = [f"{layer}.SelfAttention.{part}" for part in "qkv"]
        inputs = self._split(self._linear(self.norm(rows, f"{layer}.layer_norm"), *names), 3)
        heads = self._config.num_heads
        mixed = self.add("MultiHeadAttention", *inputs, "", "", bias, num_heads=heads, scale=1.0)
        return self._linear(mixed, f"{layer}.SelfAttention.o")

    def feed_forward(self, rows: str, layer: str) -> str:
        names = [f"{layer}.DenseReluDense.wi_{part}" for part in (0, 1)]
        gate, value = self._split(self._linear(self.norm(rows, f"{layer}.layer_norm"), *names), 2)
        gated = self.add("Mul", self.add("FastGelu", gate), value)
        return self._linear(gated, f"{layer}.DenseReluDense.wo")

    def norm(self, rows: str, name: str) -> str:
        epsilon = self._config.layer_norm_epsilon
        return self.add("SimplifiedLayerNormalization", rows, self._weight(name), epsilon=epsilon)

    def save(self, output: str, target: Path) -> None:
        ids = helper.make_tensor_value_info("ids", TensorProto.INT64, [1, "length"])
        rows = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        model = helper.make_model(
            helper.make_graph(self._nodes, "encoder", [ids], [rows]),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)],
            ir_version=9,
        )
        while self._constants:  # Moved one by one, so that no second copy of all is made.
            model.graph.initializer.append(self._constants.pop())
        onnx.save(model, target, save_as_external_data=True, location=f"{target.name}.data")

    def _linear(self, rows: str, *names: str) -> str:
        """Seven-bit weights, and each row of the input at its own scale, as in `compile`."""
        weights = np.concatenate([self._weight(name) for name in names]).T
        steps = np.abs(weights).max(axis=0).clip(min=1e-9) / 63
        scale = self.add("ReduceMax", self.add("Abs", rows), axes=[-1])
        quantized = np.round(weights / steps).astype(np.int8)
        product = self.add("DynamicQuantizeMatMul", self.add("Div", rows, scale), quantized, steps)
        return self.add("Mul", product, scale)

    def _split(self, rows: str, parts: int) -> list[str]:
        return self._add_node("Split", (rows,), parts, {"axis": -1})

    def _weight(self, name: str) -> Any:
        with safe_open(self._weights_file, "pt") as file:
            return file.get_tensor(f"{name}.weight").float().numpy()

    def _add_node(
        self, operator: str, inputs: tuple[Any, ...], count: int, attributes: dict[str, Any]
    ) -> list[str]:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        outputs = [f"node{len(self._nodes)}.{at}" for at in range(count)]
        domain = _RUNTIME if operator in _FUSED else ""
        self._nodes.append(helper.make_node(operator, names, outputs, domain=domain, **attributes))
        return outputs

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
