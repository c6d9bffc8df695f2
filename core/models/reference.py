"""The models as torch runs them: the source of the int8 files, and the GPU path."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sentence_transformers import CrossEncoder, SentenceTransformer
from tokenizers import Tokenizer
from transformers import AutoModelForQuestionAnswering, AutoTokenizer, T5EncoderModel

from core.models.network import WINDOW, Card, Task


def bare_tokenizer(wrapped: Any) -> Tokenizer:
    """The tokenizer inside one of transformers', which neither pads nor cuts."""
    tokenizer = Tokenizer.from_str(wrapped.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


class Reference(torch.nn.Module):
    """One unpadded text in, one array out: a vector, logits, or a row for each word piece."""

    def __init__(self, name: str, task: Task, device: str = "cpu") -> None:
        super().__init__()
        self.task, self.device = task, device
        self.model: Any
        if task == "embed":
            self.model = SentenceTransformer(name, device=device)
            tokenizer = self.model.tokenizer
            size = self.model.get_embedding_dimension()
            self.card = Card(self.model.max_seq_length, (), size)
        elif task == "classify":
            encoder = CrossEncoder(name, device=device)
            self.model, tokenizer = encoder.model, encoder.tokenizer
            labels = tuple(label.lower() for _, label in sorted(self.model.config.id2label.items()))
            self.card = Card(WINDOW, labels, len(labels))
        elif task == "encode":
            self.model = T5EncoderModel.from_pretrained(name)
            tokenizer = AutoTokenizer.from_pretrained(name)
            self.card = Card(WINDOW, (), self.model.config.d_model)
        else:
            self.model = AutoModelForQuestionAnswering.from_pretrained(name)
            tokenizer = AutoTokenizer.from_pretrained(name)
            self.card = Card(WINDOW, ("start", "end"), 2)
        self.typed = "token_type_ids" in tokenizer.model_input_names
        self.tokenizer = bare_tokenizer(tokenizer)
        self.to(device).float().eval()

    def forward(self, ids: torch.Tensor, types: torch.Tensor) -> Any:
        inputs = {"input_ids": ids} | ({"token_type_ids": types} if self.typed else {})
        if self.task == "embed":
            vector = self.model(inputs | {"attention_mask": torch.ones_like(ids)})
            return torch.nn.functional.normalize(vector["sentence_embedding"])[0]
        output = self.model(**inputs)
        if self.task == "encode":
            return output.last_hidden_state[0]
        if self.task == "classify":
            return output.logits[0]
        return torch.cat((output.start_logits, output.end_logits))

    def run(self, ids: NDArray[np.int64], types: NDArray[np.int64]) -> NDArray[np.float32]:
        with torch.inference_mode():
            output = self(*(torch.from_numpy(array).to(self.device) for array in (ids, types)))
        return np.asarray(output.cpu(), dtype=np.float32)
