"""Compile one model to int8. Run as a process of its own, so that torch's memory leaves with it."""

import json
import logging
import re
import sys
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import cast

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import AutoTokenizer
from transformers.utils import logging as transformers_logging

from core.models.network import WINDOW, Card, Task
from core.models.reference import Reference, bare_tokenizer
from core.models.t5_graph import write_encoder


class _RowScaled(torch.nn.Module):
    """The same linear layer, given each token's input at the same scale.

    A feed-forward layer's activations are huge at a few tokens, which leaves the others no int8
    range. Scaling halves the error in roberta-base's answer margin (2.0 to 1.0) at no cost in time.
    """

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        scale = rows.amax(-1, keepdim=True).clamp(min=1.0)
        output = torch.nn.functional.linear(rows / scale, self.layer.weight) * scale
        return output + self.layer.bias


def _scale_rows(model: torch.nn.Module) -> None:
    for path, layer in list(model.named_modules()):
        if isinstance(layer, torch.nn.Linear) and re.search(r"\d\.output\.dense$", path):
            model.set_submodule(path, _RowScaled(layer))


def compile_model(name: str, task: Task, folder: Path) -> None:
    if task == "encode":
        card = Card(WINDOW, (), write_encoder(name, WINDOW, folder / "model.onnx"))
        tokenizer = bare_tokenizer(AutoTokenizer.from_pretrained(name))
    else:
        reference = Reference(name, task)
        card, tokenizer = reference.card, reference.tokenizer
        _export(reference, folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "card.json").write_text(json.dumps(asdict(card)))


def _export(reference: Reference, folder: Path) -> None:
    _scale_rows(reference)
    example = reference.tokenizer.encode("Is this an example?", "It traces the graph.")
    exact = folder / "exact.onnx"
    torch.onnx.export(
        reference,
        (torch.tensor([example.ids]), torch.tensor([example.type_ids])),
        exact,
        input_names=["ids", "types"],
        dynamic_axes={"ids": {1: "length"}, "types": {1: "length"}},
        opset_version=17,
        dynamo=False,
    )
    # Seven-bit weights cannot overflow on processors without VNNI, so all machines agree.
    quantize_dynamic(
        exact,
        folder / "model.onnx",
        op_types_to_quantize=["MatMul", "Gather"],
        per_channel=True,
        reduce_range=True,
        weight_type=QuantType.QInt8,
        use_external_data_format=True,  # Loading then leaves no second copy in memory.
    )
    exact.unlink()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    transformers_logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    try:
        compile_model(sys.argv[1], cast(Task, sys.argv[2]), Path(sys.argv[3]))
    except Exception as error:  # The parent reads the cause from standard output.
        print(str(error).partition("\n")[0])
        sys.exit(1)
