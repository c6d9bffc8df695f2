"""The int8 models against sentence-transformers and transformers themselves."""

import subprocess
import sys

import numpy as np
import pytest

from core.errors import OutageError
from core.models.local import Models
from core.models.network import Network, load
from core.models.reader import Reader
from core.models.reference import Reference
from core.settings import Settings

QUESTION = "When does the Málaga office open?"
TEXTS = [
    "The Málaga office opens at 08:30 on weekdays, and its reception closes at six.",
    "Budgets are reviewed every quarter by the finance team.",
    "Visitors to the office sign in at the door. " * 80,
]
DEFAULTS = Settings()


def test_embeddings_agree_with_sentence_transformers(models):
    from sentence_transformers import SentenceTransformer

    reference = SentenceTransformer(DEFAULTS.embedding_model).encode(TEXTS)
    assert (models.embedder.embed(TEXTS) * reference).sum(axis=1).min() > 0.98


def test_reranker_agrees_with_sentence_transformers(models):
    from sentence_transformers import CrossEncoder

    pairs = [(QUESTION, text) for text in TEXTS]
    reference = CrossEncoder(DEFAULTS.reranker_model).predict(pairs)
    assert models.reranker.scores(QUESTION, TEXTS) == pytest.approx(reference, abs=0.5)


@pytest.mark.parametrize("role", ["reader", "second_reader"])
def test_readers_agree_with_torch(models, role):
    reader = getattr(models, role)
    exact = Reference(getattr(DEFAULTS, f"{role}_model"), "read")
    in_torch = Reader(Network(exact.card, exact.tokenizer, exact.run), reader.pool)
    pairs = [(QUESTION, text) for text in TEXTS[:2]]
    for found, absent in (reader.read(pairs), in_torch.read(pairs)):
        span = found.best(0, len(TEXTS[0]))
        assert TEXTS[0][span.start : span.end].startswith("08:30")
        assert found.margin > 0 > absent.margin


def test_a_vector_does_not_depend_on_its_batch(models):
    alone = Models(DEFAULTS).embedder.embed(TEXTS[:1], background=True)
    assert np.array_equal(alone[0], models.embedder.embed(TEXTS)[0])


def test_a_later_start_needs_neither_torch_nor_the_hub(models):
    models.warm()
    script = (
        "import sys; from core.models.local import Models; from core.settings import Settings;"
        "Models(Settings()).warm(); print({'torch', 'huggingface_hub'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_model_that_cannot_be_prepared_is_an_outage(tmp_path):
    with pytest.raises(OutageError, match="Could not prepare the model"):
        load(str(tmp_path), "read", "cpu")


def test_the_scratch_folder_of_a_killed_preparation_is_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    killed = (
        "import os, subprocess; from core.models.network import load;"
        "subprocess.run = lambda *_, **__: os._exit(1); load('some/model', 'read', 'cpu')"
    )
    subprocess.run([sys.executable, "-c", killed], check=False)
    assert list(tmp_path.glob("citewell/*/model"))
    monkeypatch.setattr(sys, "executable", "false")
    with pytest.raises(OutageError, match="Could not prepare"):
        load("some/model", "read", "cpu")
    assert not list(tmp_path.glob("citewell/*/"))
