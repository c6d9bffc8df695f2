"""The embedder, the classifiers and the reader, each loaded on first use."""

import os
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from core.models.network import Floats, Network, Task, core_count, load
from core.models.reader import Reader
from core.settings.answering import AnsweringSettings

_T = TypeVar("_T")


@dataclass(frozen=True)
class Embedder:
    name: str
    network: Callable[[], Network]
    pool: Executor
    background_pool: Executor

    @property
    def dimensions(self) -> int:
        return self.network().card.size

    def fits(self, text: str) -> bool:
        """Whether the whole text is inside the model's window."""
        network = self.network()
        return network.count(text) + 2 <= network.card.window

    def embed(self, texts: Sequence[str], background: bool = False) -> Floats:
        """One unit row for each text. Background work yields the cores to questions."""
        network = self.network()
        pool = self.background_pool if background else self.pool
        rows = network.run([(text,) for text in texts], pool)
        return np.array(rows, dtype=np.float32).reshape(len(texts), network.card.size)


@dataclass(frozen=True)
class Classifier:
    network: Network
    pool: Executor

    @property
    def labels(self) -> Sequence[str]:
        return self.network.card.labels

    @property
    def window(self) -> int:
        return self.network.card.window

    def count(self, text: str) -> int:
        return self.network.count(text)

    def is_word(self, word: str) -> bool:
        """Whether the model's vocabulary holds it whole, as it does common words and names."""
        return self.count(word) == 1

    def logits(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """One row for each pair, one column for each label."""
        rows = self.network.run(pairs, self.pool)
        return np.array(rows, dtype=np.float32).reshape(len(pairs), len(self.labels))

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        """A one-label model's logit for the query against each text."""
        return [float(row[0]) for row in self.logits([(query, text) for text in texts])]


class Models:
    """Safe to share between threads."""

    def __init__(self, settings: AnsweringSettings) -> None:
        self._settings = settings
        self._networks: dict[tuple[str, Task], Network] = {}
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._pool = ThreadPoolExecutor(core_count(), "model")
        self._callers = ThreadPoolExecutor(thread_name_prefix="model-caller")
        background = ThreadPoolExecutor(core_count(), "sync-model", initializer=_step_back)
        name = settings.embedding_model
        self.embedder = Embedder(name, partial(self._load, name, "embed"), self._pool, background)

    @property
    def reranker(self) -> Classifier:
        return self.classifier(self._settings.reranker_model)

    @property
    def reader(self) -> Reader:
        return Reader(self._load(self._settings.reader_model, "read"), self._pool)

    @property
    def second_reader(self) -> Reader:
        return Reader(self._load(self._settings.second_reader_model, "read"), self._pool)

    @property
    def answerability(self) -> Classifier:
        return self.classifier(self._settings.answerability_model)

    def classifier(self, name: str) -> Classifier:
        return Classifier(self._load(name, "classify"), self._pool)

    def beside(self, work: Callable[..., _T], *arguments: object) -> Future[_T]:
        """Start one model's work, so that another's can use the other cores meanwhile."""
        return self._callers.submit(work, *arguments)

    def warm(self) -> None:
        """Load what every question needs."""
        names = ("second_reader", "answerability", "reader", "reranker")
        loading = [self.beside(getattr, self, name) for name in names]
        self.embedder.network()
        for model in loading:
            model.result()

    def _load(self, name: str, task: Task) -> Network:
        with self._locks[name]:
            if (name, task) not in self._networks:
                self._networks[name, task] = load(name, task, self._settings.device)
            return self._networks[name, task]


def _step_back() -> None:
    if sys.platform == "linux":  # Elsewhere a priority belongs to the whole process.
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 19)
