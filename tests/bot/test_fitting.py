"""The fits behind a calibration recover what made their data, and a refitted file is taken up."""

import numpy as np
import pytest

from bot.evaluation.fitting.regression import FOLDS, logistic, ridge, softmax
from bot.root import Citewell
from core.calibration import shipped_calibration, sigmoid, weigh
from core.errors import SettingsError
from core.settings import Settings


def test_a_logistic_blend_gives_true_probabilities():
    dice = np.random.default_rng(1)
    signals = [{"sign": x, "noise": y} for x, y in dice.normal(5, 2, (4000, 2))]
    labels = [dice.random() < sigmoid(row["sign"] - 4) for row in signals]
    weights = logistic(signals, labels)
    assert sigmoid(weigh(weights, {"sign": 4, "noise": 9})) == pytest.approx(0.5, abs=0.06)


def test_a_softmax_favours_the_right_member_of_a_group():
    groups = np.random.default_rng(2).normal(size=(200, 4, 2))
    weights = softmax(
        [([{"sign": x, "noise": y} for x, y in g], g[:, 0] == g[:, 0].max()) for g in groups]
    )
    assert weights["sign"] > 10 * abs(weights["noise"])


def test_a_folds_probe_owes_nothing_to_that_folds_labels():
    rows = np.random.default_rng(3).normal(size=(100, 6))
    folds = np.arange(100) % FOLDS
    first, *_, whole = ridge(rows, np.where(folds == 0, rows[:, 0], 0.0), folds, 0.1)
    assert np.allclose(first, 0)
    assert whole[0] > 0.05


def test_another_model_is_uncalibrated_until_the_home_has_a_file_for_it(tmp_path):
    settings = Settings(home=tmp_path, reranker_model="another")
    models = Citewell(settings).models
    assert models.uncalibrated == ["another"]
    file = tmp_path / "calibration.json"
    shipped_calibration().model_copy(update={"models": models.names}).write(file)
    assert Citewell(settings).models.uncalibrated == []
    file.write_text("{")
    with pytest.raises(SettingsError, match="citewell calibrate"):
        _ = Citewell(settings).models
