"""A home that another model embedded answers throughout its new embedding."""

import copy
from types import SimpleNamespace

import numpy as np

from bot.root import Citewell
from core.types import Answer, Question
from ingest_jobs import sync_vectors

FILES = {
    "bikes.md": "# Bikes\n\nThe bike shed is behind dock 6.\n",
    "leave.md": "# Leave\n\nStaff get 25 days of annual leave.\n",
    "vans.md": "# Vans\n\nThe van keys are kept at reception.\n",
}
ASKED = {"Where is the bike shed?": "dock 6", "Where are the van keys kept?": "reception"}


def twice_as_wide(real):
    def embed(texts, background=False):
        return np.tile(real.embed(texts), 2) / np.float32(2**0.5)

    return SimpleNamespace(name="wide", dimensions=2 * real.dimensions, fits=real.fits, embed=embed)


def test_questions_are_answered_with_a_notice_until_all_is_embedded_again(
    make_citewell, models, monkeypatch
):
    monkeypatch.setattr(sync_vectors, "_BATCH", 1)
    with make_citewell(FILES) as old:
        assert not old.library.syncing(old.source_names)
    noticed = []

    def ask_all():
        for question, expected in ASKED.items():
            outcome = app.engine.ask(Question(question, app.source_names))
            assert isinstance(outcome, Answer) and expected in outcome.citations[0].quote
        noticed.append(any("sync is under way" in notice for notice in outcome.notices))

    with Citewell(old.settings) as app:
        app.models = copy.copy(models)
        app.models.embedder = twice_as_wide(models.embedder)
        ask_all()
        [report] = app.syncer().run(progress=lambda step: step.stage == "embedding" and ask_all())
        ask_all()
        holiday = app.models.embedder.embed(["vacation allowance"])[0]
        [nearest] = app.library.search(None, holiday, app.source_names, 1)
    assert (report.error, report.embedded, report.changed) == (None, 3, ())
    assert (noticed, nearest.document) == ([True] * 4 + [False], "leave.md")
